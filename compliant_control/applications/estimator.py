"""What the estimators of all applications share: the time, and a state that is always finite."""

from abc import ABC, abstractmethod
from typing import Any

from compliant_control.control.faults import FROZEN_JOINTS, NONE
from compliant_control.control.signals import (
    Demand,
    Estimate,
    JointCommand,
    Measurement,
    Mode,
    make_clock,
    make_measurement,
    zeros,
)
from compliant_control.kernels import Array, Indices, assign, kernel, within
from compliant_control.scenario import Scenario
from compliant_control.sensing.clock import tick
from compliant_control.sensing.screening import CREEPING

BRIDGE = 0.02
"""Seconds for which joint states that are no numbers are bridged by dead reckoning."""


class ApplicationEstimate(Estimate):
    """An application adds its own fields."""

    motion: Array  # As in Measurement.
    wrench: Array
    reported: Array  # The last velocities.
    last_torque: Array  # What the motors really got, with gravity.


def estimate_fields(scenario: Scenario, order: Indices) -> dict[str, Any]:
    """Those of a new ApplicationEstimate."""
    names = ("q", "v", "gravity", "friction", "applied", "last_torque", "reported")
    arrays = zeros(len(order), *names)
    blank = make_measurement(scenario, len(order))
    clock = make_clock(scenario)
    return arrays | {
        "clock": clock,
        "command_period": clock.period,
        "order": order,
        "motion": blank.motion,
        "wrench": blank.wrench,
    }


@kernel
def _is_frozen(measurement: Measurement, estimate: ApplicationEstimate) -> bool:
    """Whether a state that says that the joints move is the last one, to the last bit."""
    for i, j in enumerate(estimate.order):
        moved = measurement.positions[i] != estimate.q[j]
        if moved or measurement.velocities[i] != estimate.reported[i]:
            return False
    return not within(measurement.velocities, CREEPING)


class JointEstimator(ABC):
    """An `Estimator` that keeps q and v finite. The rest is `update`'s, once they are known."""

    @staticmethod
    @kernel
    def read(
        measurement: Measurement,
        mode: Mode,
        demand: Demand,
        command: JointCommand,
        estimate: ApplicationEstimate,
    ) -> None:
        clock = estimate.clock
        tick(clock, measurement.time[0])
        good = within(measurement.positions, 1e6) and within(measurement.velocities, 1e6)
        estimate.known = estimate.known or good
        estimate.blind = 0.0 if good else estimate.blind + clock.dt
        frozen = good and _is_frozen(measurement, estimate)
        estimate.lost = estimate.lost + clock.dt if frozen or not good else 0.0
        estimate.flaw = FROZEN_JOINTS if frozen else NONE
        good = good and not (frozen and estimate.lost > BRIDGE)
        assign(estimate.reported, measurement.velocities)
        estimate.fresh = good and clock.stuck == 0
        estimate.informed = measurement.informed
        for i, j in enumerate(estimate.order):
            reckoned = estimate.v[j] * (estimate.lost <= BRIDGE)
            estimate.v[j] = measurement.velocities[i] if good else reckoned
            estimate.q[j] = (
                measurement.positions[i] if good else estimate.q[j] + reckoned * clock.dt
            )
            estimate.applied[j] = measurement.applied[i]
            theirs = estimate.applied[j] + command.added[j]
            estimate.last_torque[j] = theirs if estimate.informed else command.total[j]
        assign(estimate.motion, measurement.motion)
        assign(estimate.wrench, measurement.wrench)

    def estimate(
        self, mode: Mode, reference: Any, demand: Demand, command: JointCommand, estimate: Any
    ) -> None:
        if estimate.known:
            self.update(reference, estimate)

    @abstractmethod
    def update(self, reference: Any, estimate: Any) -> None:
        """Complete the estimate, `gravity` included."""

    def learn(self, mode: Mode, reference: Any, estimate: Any) -> None:  # noqa: B027 (optional)
        """As `Estimator.learn`."""
