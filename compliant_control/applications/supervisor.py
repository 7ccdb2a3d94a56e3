"""What the supervisors of all applications share: the phases, the requests and the latch."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from compliant_control.applications.estimator import BRIDGE
from compliant_control.control.faults import NONE
from compliant_control.control.phases import FAULT, HOLD, WORK
from compliant_control.control.signals import (
    Demand,
    Estimate,
    JointCommand,
    Mode,
    Requests,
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
from compliant_control.kernels import Struct, kernel

STILL = 0.05
"""rad/s or m/s, below which a joint counts as still."""
SETTLED = 0.2
"""Seconds for which a system must be still, to count as at rest."""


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
