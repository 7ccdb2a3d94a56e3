"""The controller: a call from measurements to a torque, and the requests of its operator."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.control.cycle import act, sense
from compliant_control.control.departure import Departure
from compliant_control.control.faults import FAULTS, explain
from compliant_control.control.phases import HOLD, PHASES
from compliant_control.control.state import make_core
from compliant_control.errors import Refused, suggest
from compliant_control.kernels import Array, bind
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.path import Path, duration

log = logging.getLogger(__name__)

_LABELS = [(phase, fault) for fault in FAULTS for phase in PHASES]
MOVED = 0.02
"""rad by which the arm may be pushed while its route is planned."""


@dataclass(slots=True)
class Command:
    torque: Array
    """N·m (N for a prismatic joint), in the order of `joint_names`. Finite and within limits."""
    phase: str
    """hold, move_to_start, approach, press, slide, retract or fault."""
    fault: str | None
    """The name of the fault that has latched, if one has."""


class Controller:
    """Presses the scenario's tool on its surface and slides it along its path.

    The constructor loads the arm and compiles all that `step` needs. With `autostart`, the first
    step starts the task from wherever the arm is; without, the arm holds until `start`.
    Call every method from one thread.
    """

    def __init__(self, scenario: Scenario, autostart: bool = True) -> None:
        self.scenario = scenario
        self.arm = Arm(scenario)
        self.joint_names = list(self.arm.joint_names)
        core, self._evaluate = make_core(scenario, self.arm)
        self._core, self._progress = core, core.progress
        self._sense, self._act = bind(sense, core), bind(act, core)
        self.telemetry = core.row
        """The last step as one row; see `telemetry.row_dtype`. Each step overwrites it."""
        self._inputs = (core.joints.positions, core.joints.velocities, core.sensor.reading)
        self._torque, self._size = core.torque, self.arm.size
        control = scenario.control
        speed = min(control.move_speed, scenario.limits.speed / 2)
        self._departure = Departure(self.arm, core.surface, control.clearance, speed)
        self._work: Iterator[None] | None = None
        if autostart:
            self.start()

    def step(self, time: float, positions: Any, velocities: Any, wrench: Any) -> Command:
        """Answer one measurement. This reads no clock, and raises nothing.

        time: seconds, on any clock.
        positions, velocities: in the order of `joint_names`. Velocities may be None.
        wrench: force then moment, as the sensor reports it. None if there is no sensor.
        """
        q, v, w = self._inputs
        try:
            if not (len(positions) == len(velocities) == self._size and len(wrench) == 6):
                raise ValueError
            self.telemetry[0], q[:], v[:], w[:] = time, positions, velocities, wrench
        except Exception:
            self._salvage(time, positions, velocities, wrench)
        try:
            self._sense()
            self._evaluate()
            phase, fault = _LABELS[self._act()]
            if self._work is not None and next(self._work, True):
                self._work = None
        except Exception:
            return self._survive()
        return Command(self._torque.copy(), phase, fault)

    @property
    def path(self) -> Path:
        return self._core.path

    @property
    def at_rest(self) -> bool:
        """Whether the arm holds still, with the tool unloaded and no request under way."""
        p = self._progress
        return p.at_rest and self._work is None and not (p.trip or p.depart)

    @property
    def completed(self) -> bool:
        """Whether the whole path is done, and the arm holds again."""
        return self._progress.completed and self.at_rest

    @property
    def fault_message(self) -> str | None:
        """The cause of the latched fault, and its fix."""
        name = FAULTS[self._progress.fault]
        return name and explain(name, self._progress.fault_value)

    @property
    def longest_run(self) -> float:
        """A generous bound on the seconds that the task takes."""
        control, limits = self.scenario.control, self.scenario.limits
        search = (control.clearance + limits.search_depth) / (control.approach_speed or 0.002)
        move = 10 * self.arm.reach / self._departure.speed
        return 30 + move + search + 2 * duration(self.path, self.scenario.path.speed)

    def start(self) -> None:
        """Run the task from the beginning, from wherever the arm is."""
        p = self._progress
        if p.fault and not p.resume:
            raise Refused(f"The fault {FAULTS[p.fault]} is latched. Clear it first.")
        if (p.phase != HOLD and not p.resume) or p.depart or self._work is not None:
            raise Refused("The task is already running. Stop it first.")
        p.completed = False
        self._work = self._depart()

    def stop(self) -> None:
        """Slow down, retract and hold."""
        self._work = None
        self._progress.stop = True

    def trip(self, fault: str) -> None:
        """Latch a fault that was seen from outside. The next steps bring the arm to rest."""
        if fault is None or fault not in FAULTS:
            raise Refused(f"There is no fault {fault}. {suggest(str(fault), filter(None, FAULTS))}")
        self._work = None
        self._progress.trip = self._progress.trip or FAULTS.index(fault)

    def _depart(self) -> Iterator[None]:
        """Plan the way to the start, a little in each cycle, and set off once the arm rests."""
        core, p = self._core, self._progress
        while not p.fault:
            if p.phase != HOLD or not core.joints.known:
                yield
                continue
            start = core.dynamics.q.copy()
            plan = yield from self._departure.plan(start, core.path)
            while not (p.at_rest or p.fault):
                yield
            if p.fault or np.abs(core.dynamics.q - start).max() > MOVED:
                continue
            if plan is None:
                p.trip = FAULTS.index("unreachable")
                return
            route, (waypoints, durations) = core.route, plan
            route.waypoints[: len(waypoints)] = [core.dynamics.q, *waypoints[1:]]
            route.arrivals[1 : len(waypoints)] = np.cumsum(durations)
            route.coasting[:], route.count, route.leg = 0.0, len(waypoints), 0
            p.depart = True
            return

    def _salvage(self, time: Any, *measurements: Any) -> None:
        """Copy the inputs one by one, with NaN for whatever is missing or misshapen."""
        for target, value in zip(
            (self.telemetry[:1], *self._inputs), (time, *measurements), strict=True
        ):
            try:
                target[:] = math.nan if value is None else np.reshape(value, target.shape)
            except Exception:
                target[:] = math.nan

    def _survive(self) -> Command:
        """After an exception: fault, and move the last command toward gravity compensation."""
        if not self._progress.fault and not self._progress.trip:
            log.exception("The control step failed.")
        self.trip("internal_error")
        out, gravity = self._core.output, np.nan_to_num(self._core.dynamics.gravity)
        goal = np.clip(0 * gravity if out.driver_adds_gravity else gravity, -out.limit, out.limit)
        out.command[:] += np.clip(goal - out.command, -out.most_change, out.most_change)
        self._torque[:] = out.command[self.arm.order]
        return Command(
            self._torque.copy(), "fault", FAULTS[self._progress.fault] or "internal_error"
        )
