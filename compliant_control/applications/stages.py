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
from compliant_control.kernels import Array, Indices, Struct, assign, bind, kernel, within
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
        estimate.fresh = good and clock.stuck == 0
        estimate.informed = measurement.informed
        for i, j in enumerate(estimate.order):
            reckoned = estimate.v[j] * (estimate.blind <= BRIDGE)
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


class WorkSequencer(Struct):
    """The phases `hold`, `work` and `fault`, and the faults that every application can have."""

    latch: Latch
    last_dt: float = 0.0

    @kernel
    def begin(self, requests: Requests, estimate: Estimate, mode: Mode) -> None:
        """Take up the requests, and check the inputs."""
        open_cycle(mode)
        mode.waits = not estimate.known
        mode.elapsed += self.last_dt
        self.last_dt = estimate.clock.dt * estimate.known
        if mode.standing_by:
            enter(mode, stand_by(requests, mode))
            return
        resume(requests, mode)
        if requests.stop and mode.phase == WORK:
            enter(mode, HOLD)
        self.trip((requests.trip, 0.0), estimate, mode)
        self.trip(check_silence(estimate, BRIDGE), estimate, mode)
        if estimate.clock.jumped and mode.phase == WORK:
            self.trip(time_jump(estimate.clock), estimate, mode)
        if requests.start and estimate.known and not mode.fault:
            enter(mode, WORK)
        requests.start = requests.start and not estimate.known and mode.fault == NONE
        requests.stop = False
        requests.trip = NONE

    @kernel
    def trip(self, found: Finding, estimate: Estimate, mode: Mode) -> None:
        """Latch a fault, if that is one."""
        if latches(self.latch, found, estimate.clock.last, mode):
            enter(mode, FAULT)

    @kernel
    def check_demand(self, estimate: Estimate, demand: Demand, mode: Mode) -> None:
        """Latch a torque that is no number."""
        if has_failed(estimate, demand, mode) and mode.phase != FAULT:
            enter(mode, FAULT)


class WorkSupervisor(ABC):
    """A `Supervisor` that adds an application's own faults, and its end, to a WorkSequencer."""

    answers_at_once = True
    """Whether the cycle in which the work ends is done again, to begin the stop."""
    still = STILL
    """The speed below which its joints count as still."""
    _still_for = 0.0

    @cached_property
    def sequencer(self) -> WorkSequencer:
        """It has the latch."""
        return WorkSequencer(latch=make_latch())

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
        self.sequencer.begin(requests, estimate, mode)

    def review(
        self, estimate: Any, reference: Any, demand: Demand, command: JointCommand, mode: Mode
    ) -> bool:
        if mode.standing_by:
            mode.at_rest = self.is_still(estimate, reference, mode)
            return False
        worked = mode.phase == WORK
        for found in self.findings(estimate, reference, command, mode):
            self.sequencer.trip(found, estimate, mode)
        self.sequencer.check_demand(estimate, demand, mode)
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


def precompile(stage: Any, name: str, *signals: Any) -> None:
    """Compile one kernel of a cycle that is plain Python, for the signals that it will get."""
    owner = [stage] if isinstance(stage, Struct) else []
    call = bind(getattr(type(stage), name), *owner, *signals)
    setattr(stage, name, lambda *_: call())


class ApplicationSystem(System):
    """Composes the pipeline. `parts` are the rest of its stages and signals, by their names."""

    def __init__(
        self, scenario: Scenario, joint_names: Sequence[str], output: Effort, **parts: Any
    ) -> None:
        self.scenario = scenario
        self.joint_names = list(joint_names)
        sequencer = parts["supervisor"].sequencer
        self.latch = sequencer.latch
        n = len(joint_names)
        p = Pipeline(
            measurement=make_measurement(scenario, n),
            requests=Requests(),
            demand=Demand(**zeros(n, "force_torque", "motion_torque", "sliding")),
            output=output,
            command=make_command(n),
            telemetry=make_telemetry(n, scenario.control.rate),
            **parts,
        )
        precompile(p.telemetry, "note_measurement", p.measurement)
        precompile(p.estimator, "read", p.measurement, p.mode, p.demand, p.command, p.estimate)
        precompile(sequencer, "begin", p.requests, p.estimate, p.mode)
        precompile(sequencer, "check_demand", p.estimate, p.demand, p.mode)
        if isinstance(p.law, Struct):
            precompile(p.law, "act", p.mode, p.estimate, p.reference, p.command, p.demand)
        precompile(output, "send", p.mode, p.estimate, p.demand, p.command)
        precompile(p.telemetry, "note_outcome", p.mode, p.estimate, p.demand, p.command)
        super().__init__(p, lambda: None, partial)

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
