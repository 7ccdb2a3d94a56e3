"""What the stages of every application share. They are plain Python, in the one cycle.

An application's `system.py` defines `System`, which gives `ApplicationSystem` its five parts: an
estimator, a supervisor, a generator, a law and a recorder. The output is the usual one.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from compliant_control.control.faults import NONE
from compliant_control.control.output.effort import Effort
from compliant_control.control.phases import FAULT, HOLD, WORK
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.signals import (
    Demand,
    Estimate,
    JointCommand,
    Measurement,
    Mode,
    Requests,
    make_clock,
    make_command,
    make_measurement,
    zeros,
)
from compliant_control.control.supervision.latch import (
    Finding,
    Latch,
    check_silence,
    enter,
    has_failed,
    latches,
    make_latch,
    open_cycle,
    resume,
    stand_by,
    time_jump,
)
from compliant_control.control.system import System
from compliant_control.control.telemetry import make_telemetry
from compliant_control.errors import Refused
from compliant_control.kernels import Array, Indices, bind
from compliant_control.scenario import Scenario
from compliant_control.sensing.clock import tick

BRIDGE = 0.02
"""Seconds for which joint states that are no numbers are bridged by dead reckoning."""
STILL = 0.05
"""rad/s or m/s, below which a joint counts as still."""
SETTLED = 0.2
"""Seconds for which a system must be still, to count as at rest."""


class ApplicationEstimate(Estimate):
    """An application adds its own fields."""

    motion: Array  # As in Measurement.
    wrench: Array
    last_torque: Array  # What the motors really got, with gravity.


def estimate_fields(scenario: Scenario, order: Indices) -> dict[str, Any]:
    """Those of a new ApplicationEstimate."""
    arrays = zeros(len(order), "q", "v", "gravity", "friction", "applied", "last_torque")
    blank = make_measurement(scenario, len(order))
    clock = make_clock(scenario)
    return arrays | {
        "clock": clock,
        "command_period": clock.period,
        "order": order,
        "motion": blank.motion,
        "wrench": blank.wrench,
    }


class JointEstimator(ABC):
    """An `Estimator` that keeps q and v finite. The rest is `update`'s, once they are known."""

    def read(
        self,
        measurement: Measurement,
        mode: Mode,
        demand: Demand,
        command: JointCommand,
        estimate: ApplicationEstimate,
    ) -> None:
        tick(estimate.clock, float(measurement.time[0]))
        if np.abs(measurement.positions).sum() + np.abs(measurement.velocities).sum() < 1e6:
            estimate.q[estimate.order] = measurement.positions
            estimate.v[estimate.order] = measurement.velocities
            estimate.known = True
            estimate.blind = 0.0
        else:
            estimate.blind += estimate.clock.dt
            estimate.v *= estimate.blind <= BRIDGE
            estimate.q += estimate.v * estimate.clock.dt
        estimate.fresh = estimate.blind == 0 and estimate.clock.stuck == 0
        estimate.motion[:] = measurement.motion
        estimate.wrench[:] = measurement.wrench
        estimate.informed = measurement.informed
        estimate.applied[estimate.order] = measurement.applied
        estimate.last_torque[:] = (
            estimate.applied + command.added if estimate.informed else command.total
        )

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


class WorkSupervisor(ABC):
    """A `Supervisor` with the phases `hold`, `work` and `fault`."""

    answers_at_once = True
    """Whether the cycle in which the work ends is done again, to begin the stop."""
    still = STILL
    _still_for = _last_dt = 0.0

    @cached_property
    def latch(self) -> Latch:
        """What a shadow would have latched."""
        return make_latch()

    @abstractmethod
    def findings(
        self, estimate: Any, reference: Any, command: JointCommand, mode: Any
    ) -> Iterable[Finding]:
        """The application's own faults. The first one latches."""

    @abstractmethod
    def is_done(self, reference: Any, mode: Mode) -> bool:
        """Whether the work is."""

    def is_still(self, estimate: Any, reference: Any, mode: Any) -> bool:
        """Whether nothing moves."""
        return bool(np.abs(estimate.v).max() < self.still)

    def supervise(
        self,
        requests: Requests,
        estimate: Any,
        reference: Any,
        demand: Demand,
        command: JointCommand,
        mode: Any,
    ) -> None:
        open_cycle(mode)
        mode.waits = not estimate.known
        mode.elapsed += self._last_dt
        self._last_dt = estimate.clock.dt * estimate.known
        if mode.standing_by:
            enter(mode, stand_by(requests, mode))
            mode.at_rest = estimate.known and self.is_still(estimate, reference, mode)
            return
        resume(requests, mode)
        if requests.stop and mode.phase == WORK:
            enter(mode, HOLD)
        self._trip((requests.trip, 0.0), estimate, mode)
        self._trip(check_silence(estimate, BRIDGE), estimate, mode)
        if estimate.clock.jumped and mode.phase == WORK:
            self._trip(time_jump(estimate.clock), estimate, mode)
        if requests.start and estimate.known and not mode.fault:
            enter(mode, WORK)
        requests.start = requests.start and not (estimate.known or mode.fault)
        requests.stop = False
        requests.trip = NONE

    def review(
        self, estimate: Any, reference: Any, demand: Demand, command: JointCommand, mode: Mode
    ) -> bool:
        if mode.standing_by:
            return False
        worked = mode.phase == WORK
        for found in self.findings(estimate, reference, command, mode):
            self._trip(found, estimate, mode)
        if has_failed(estimate, demand, mode) and mode.phase != FAULT:
            enter(mode, FAULT)
        if mode.phase == WORK and self.is_done(reference, mode):
            mode.completed = True
            enter(mode, HOLD)
        if worked and mode.phase != WORK and self.answers_at_once:
            return True
        still = mode.phase != WORK and self.is_still(estimate, reference, mode)
        before = 0.0 if mode.entered else self._still_for
        self._still_for = before + estimate.clock.dt if still else 0.0
        mode.at_rest = self._still_for >= SETTLED
        return False

    def _trip(self, found: Finding, estimate: Estimate, mode: Mode) -> None:
        if latches(self.latch, found, estimate.clock.last, mode):
            enter(mode, FAULT)


class Precompiled:
    """A stage that is a struct, with one method compiled for the signals that it will be given."""

    def __init__(self, stage: Any, method: str, *signals: Any) -> None:
        self._stage = stage
        call = bind(getattr(type(stage), method), stage, *signals)
        setattr(self, method, lambda *_: call())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stage, name)


class ApplicationSystem(System):
    """Composes the pipeline. `parts` are the rest of its stages and signals, by their names."""

    def __init__(
        self, scenario: Scenario, joint_names: Sequence[str], output: Effort, **parts: Any
    ) -> None:
        self.scenario = scenario
        self.joint_names = list(joint_names)
        self.latch = parts["supervisor"].latch
        n = len(joint_names)
        demand = parts.pop("demand", None) or make_demand(n)
        command = make_command(n)
        pipeline = Pipeline(
            measurement=make_measurement(scenario, n),
            requests=Requests(),
            demand=demand,
            output=Precompiled(output, "send", parts["mode"], parts["estimate"], demand, command),
            command=command,
            telemetry=make_telemetry(n, scenario.control.rate),
            **parts,
        )
        super().__init__(pipeline, lambda: None, partial)

    @property
    def is_running(self) -> bool:
        return self.pipeline.mode.phase == WORK and not self.pipeline.requests.stop

    def stop(self) -> None:
        self.pipeline.requests.start = False
        super().stop()

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        live = ("application.", *(f"{section}." for section in self.scenario.kind.needs))
        if others := [key for key in settings if not key.startswith(live)]:
            raise Refused(
                f"{others[0]} has no effect on an application. Set one of {'*, '.join(live)}*."
            )
        return super().check_change(settings)


def make_demand(joints: int) -> Demand:
    """No torque yet."""
    return Demand(**zeros(joints, "force_torque", "motion_torque", "sliding"))
