"""What every application's controller shares with the core: stamps, checks, limits and faults."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from compliant_control.control.controller import Command, copy_inputs
from compliant_control.control.faults import FAULTS, explain
from compliant_control.control.history import History, recall, remember
from compliant_control.control.operation import LATCHED, MOVING, RUNNING, check_fault_name
from compliant_control.control.output import make_output_for, send
from compliant_control.control.phases import FAULT, HOLD, PHASES, WORK
from compliant_control.control.telemetry import row_dtype
from compliant_control.errors import Refused
from compliant_control.kernels import Array, bind, kernel
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.scenario.live import with_live
from compliant_control.sensing.clock import Clock, tick

BRIDGE = 0.02
"""Seconds for which joint states that are no numbers are bridged by dead reckoning."""
SETTLED = 0.2
"""Seconds for which a system must be still, to count as at rest."""

log = logging.getLogger(__name__)


class ApplicationController(ABC):
    """Has the interface of `Controller`. A subclass gives `begin`, `work` and `rest`.

    These read `q` and `v` (always finite), `dt`, `elapsed` (in this phase), `motion` and `wrench`
    (as given, NaN where absent), and `applied` (the last torque, with gravity). They write what
    they want recorded to `row`, keep `gravity` current, and return torques that include it.
    """

    longest_run: float
    """A generous bound on the seconds that the task takes."""

    def __init__(
        self,
        scenario: Scenario,
        autostart: bool,
        shadow: bool,
        *,
        arm: Arm,
        joint_names: Sequence[str],
        torque_limit: Array,
        torque_rate: Array | None = None,
    ) -> None:
        self.scenario, self.arm, self.joint_names = scenario, arm, list(joint_names)
        n, period = len(joint_names), 1 / scenario.control.rate
        self.telemetry = np.zeros(row_dtype(n).itemsize // 8)
        self.row: Any = self.telemetry.view(row_dtype(n))[0]
        self.wrench, self.motion = self.row["wrench"], self.row["motion"]
        self.q, self.v, self.gravity, self._wanted = np.zeros((4, n))
        self.dt, self.elapsed, self.phase = period, 0.0, HOLD
        self.would_be_faults: list[tuple[float, str, str]] = []
        self.fault_message: str | None = None
        self.output = make_output_for(scenario, torque_limit, torque_rate)
        self.applied = self.output.total
        self._inputs = (self.row["positions"], self.row["velocities"], self.wrench)
        self._noted = np.full(len(self.motion), np.nan)
        self._clock = Clock(period=period, timeout=max(scenario.limits.timeout, 3 * period))
        self._history = History(rows=np.zeros((round(1 / period), len(self.telemetry))))
        self._tick = bind(_tick, self._clock, self.telemetry)
        self._send = bind(send, self.output, self._wanted, self.gravity, period)
        self._remember = [bind(remember, self._history, self.telemetry, f) for f in (False, True)]
        self._shadow, self._known, self._done, self._starting = shadow, False, False, autostart
        self._fault: str | None = None
        self._blind = self._still = 0.0

    @abstractmethod
    def begin(self) -> None:
        """Set the task up, from the present state."""

    @abstractmethod
    def work(self) -> Array:
        """The task's torque. It calls `finish` when it is done, or `trip`."""

    @abstractmethod
    def rest(self) -> Array:
        """The torque that brings the system to rest, and holds it. `elapsed` is 0 at first."""

    def is_still(self) -> bool:
        return bool(np.abs(self.v).max() < 0.05)

    def step(self, time: float, positions: Any, velocities: Any, wrench: Any) -> Command:
        copy_inputs((self.telemetry[:1], *self._inputs), (time, positions, velocities, wrench))
        self.motion[:], self._noted[:] = self._noted, math.nan
        self._sense()
        if self._known:
            self._wanted[:] = self._torque()
            if not self._send():
                self.trip("internal_error")
            self._still = self._still + self.dt if self.phase != WORK and self.is_still() else 0.0
        row = self.row
        row["phase"], row["fault"] = self.phase, FAULTS.index(self._fault)
        row["torque"] = self.output.command
        self._remember[self._fault is not None]()
        return Command(self.output.command.copy(), PHASES[self.phase], self._fault)

    def note_motion(self, motion: Any) -> None:
        copy_inputs((self._noted,), (motion,))

    def note_applied(self, torque: Any) -> None:
        """Say which command the driver really got, if it was another's."""
        if np.shape(torque) == self.applied.shape and np.isfinite(torque).all():
            self.applied[:] = torque + self.gravity * self.output.driver_adds_gravity

    @property
    def at_rest(self) -> bool:
        return self._still >= SETTLED and not self._starting

    @property
    def completed(self) -> bool:
        return self._done and self.at_rest

    @property
    def fault_cycles(self) -> Any:
        rows = recall(self._history) if self._history.frozen else self._history.rows[:0]
        return rows.view(self.row.dtype)[:, 0]

    def start(self) -> None:
        if self._fault:
            raise Refused(LATCHED.format(self._fault))
        if self.phase == WORK:
            raise Refused(RUNNING)
        self._starting, self._done = True, False

    def stop(self) -> None:
        self._starting = False
        if self.phase == WORK:
            self._enter(HOLD)

    def finish(self) -> None:
        self._done = self.phase == WORK
        self.stop()

    def trip(self, fault: str, value: float = 0.0) -> None:
        """Latch a fault. In a shadow it is only listed."""
        check_fault_name(fault)
        if self._shadow and fault != "shutdown":
            if all(name != fault for _, name, _ in self.would_be_faults):
                self.would_be_faults.append((self._clock.last, fault, explain(fault, value)))
        elif self._fault is None:
            self._fault, self.fault_message, self._starting = fault, explain(fault, value), False
            self._enter(FAULT)

    def clear_fault(self) -> None:
        if self._fault and not self.at_rest:
            raise Refused(MOVING.format("system"))
        if self._fault:
            self._fault, self.fault_message, self.phase = None, None, HOLD

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        if others := [key for key in settings if not key.startswith("application.")]:
            raise Refused(f"{others[0]} has no effect on an application. Set one of application.*.")
        return with_live(self.scenario, settings)

    def change(self, settings: Mapping[str, Any]) -> None:
        """A subclass reads its live settings from `scenario` in each cycle."""
        self.scenario = self.check_change(settings)

    def _enter(self, phase: int) -> None:
        self.phase, self.elapsed, self._still = phase, 0.0, 0.0
        self.output.switching = True

    def _sense(self) -> None:
        clock, (q, v, _) = self._clock, self._inputs
        self._tick()
        self.dt = clock.dt
        if np.abs(q).sum() + np.abs(v).sum() < 1e6:
            self.q[:], self.v[:], self._known, self._blind = q, v, True, 0.0
        else:
            self._blind += self.dt
            self.v *= self._blind <= BRIDGE
            self.q += self.v * self.dt
        if self._blind > BRIDGE:
            self.trip("non_finite_input", self._blind)
        elif clock.stuck > clock.timeout:
            self.trip("stale_input")
        elif clock.jumped and self.phase == WORK:
            self.trip("time_jump" if clock.interval < 0 else "stale_input", clock.interval)

    def _torque(self) -> Array:
        """After an exception, gravity alone."""
        try:
            if self._starting:
                self._starting = False
                self._enter(WORK)
                self.begin()
            torque = self.work() if self.phase == WORK else self.gravity
            if self.phase != WORK:  # Perhaps only since `work`.
                torque = self.rest()
        except Exception:
            if self._fault is None:
                log.exception("The control step failed.")
            self.trip("internal_error")
            torque = self.gravity
        self.elapsed += self.dt
        return torque


@kernel
def _tick(clock: Clock, row: Array) -> None:
    tick(clock, row[0])
