"""What an operator can do with a controller. Each request takes effect in the next step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path as Folder
from typing import Any

import numpy as np

from compliant_control.control.cell import Cell
from compliant_control.control.departure import DirectPlanner
from compliant_control.control.faults import FAULTS, NONE, UNREACHABLE
from compliant_control.control.gains import make_gains
from compliant_control.control.phases import FAULT, HOLD, PHASES
from compliant_control.control.planning import JointTrajectory, Plan
from compliant_control.control.sequence import may_tare
from compliant_control.control.state import Core
from compliant_control.errors import Refused, suggest
from compliant_control.kernels import Array, norm
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario, task
from compliant_control.scenario.declare import declaration, declarations
from compliant_control.scenario.live import with_live
from compliant_control.sensing.wrench import tare
from compliant_control.task.path import Path, duration, make_path
from compliant_control.task.time_scaling import rewind

MOVED = 0.02
"""rad by which the arm may be pushed while its route is planned."""
REPLANS = 2
"""How often a route is planned anew as obstacles change meanwhile. Then the margin decides."""
DETOUR = 120.0
"""Seconds that planning and going around obstacles are given."""
HIGHEST_TARGET = 0.8
"""The share of the force limit up to which the target may be raised."""

LATCHED = "The fault {} is latched. Clear it first."
RUNNING = "The task is already running. Stop it first."
MOVING = "The {} is not at rest yet. Wait until it is, and try again."


def check_fault_name(fault: str) -> None:
    if fault is None or fault not in FAULTS:
        raise Refused(f"There is no fault {fault}. {suggest(str(fault), filter(None, FAULTS))}")


class Operation:
    """The half of `Controller` that is not the step. A request that cannot be met is Refused."""

    def __init__(self, scenario: Scenario, arm: Arm, core: Core) -> None:
        self.scenario, self.arm = scenario, arm
        self.surface, self.path = core.surface, core.path
        """The path of the task, or of the next one if it has just been replaced."""
        self._core, self._progress = core, core.progress
        self.cell = Cell(scenario, arm, core)
        self._departure = DirectPlanner.of(scenario, arm, core.surface)
        self._work: Iterator[None] | None = None
        self._started = False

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
    def longest_run(self) -> float:
        """A generous bound on the seconds that the task takes."""
        control, limits = self.scenario.control, self._core.limits
        search = (control.clearance + limits.search_depth) / (control.approach_speed or 0.002)
        move = 10 * self.arm.reach / self._departure.speed + DETOUR * bool(self.cell.obstacles)
        return 30 + move + search + 2 * duration(self.path, self.scenario.path.speed)

    def start(self) -> None:
        """Run the task from the beginning, from wherever the arm is."""
        p = self._progress
        if p.trip or (p.fault and not p.resume):
            raise Refused(LATCHED.format(FAULTS[p.fault or p.trip]))
        if self._core.shadow.standing_by:
            raise Refused("Another controller has the arm. Take it over first.")
        if self._is_running():
            raise Refused(RUNNING)
        self._set_off()

    def stop(self) -> None:
        """Slow down, retract and hold."""
        self._work, self._started = None, False
        self._progress.stop = True

    def trip(self, fault: str) -> None:
        """Latch a fault that was seen from outside. The next steps bring the arm to rest."""
        check_fault_name(fault)
        if fault == "shutdown" or not self._core.shadow.on:
            self._work = None
        self._progress.trip = self._progress.trip or FAULTS.index(fault)
        self._progress.resume = False

    def clear_fault(self) -> None:
        """Go back to `hold`. If the cause is still there, the fault latches again."""
        p = self._progress
        if (p.fault or p.trip) and not self.at_rest:
            raise Refused(MOVING.format("arm"))
        p.resume = bool(p.fault)

    def tare(self) -> None:
        """Take what the sensor reads now for zero. The arm must rest, with the tool free."""
        core, force = self._core, norm(self._core.sensor.mean_force)
        if not core.sensor.present:
            raise Refused("There is no sensor to tare: sensor.present is false.")
        if not self.at_rest:
            doing = PHASES[self._progress.phase]
            raise Refused(f"The arm is not at rest, in the phase {doing}. Stop it, and try again.")
        if core.sensor.blind > 0 or core.sensor.mean_count == 0:
            raise Refused("The sensor gives no reading. Check it, and try again.")
        if force > core.max_tare:
            raise Refused(
                f"The sensor reads {force:.1f} N, which looks like contact. Free the tool, check "
                "sensor.tool_mass, or raise sensor.max_tare."
            )
        if not may_tare(core):
            raise Refused("The tool is on or near the surface. Move it clear, and try again.")
        tare(core.sensor)

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        """The scenario that `change` would lead to. This changes nothing; any thread may ask."""
        scenario, limit = with_live(self.scenario, settings), self._core.limits.force
        make_gains(scenario)
        if "force.target" in settings and scenario.force.peak > HIGHEST_TARGET * limit:
            raise Refused(
                f"force.target of {scenario.force.peak:g} N is too close to the force limit of "
                f"{limit:g} N. Keep to {HIGHEST_TARGET * limit:g} N, or start with a higher "
                "limits.force."
            )
        return scenario

    def change(self, settings: Mapping[str, Any]) -> None:
        """Set live settings by their dotted keys: all of them or none. Each blends in."""
        core = self._core
        self.scenario = scenario = self.check_change(settings)
        core.gain_goals, core.feed.cruise = make_gains(scenario), scenario.path.speed
        if "force.target" in settings:
            core.force_loop.forces[:] = scenario.force.peak
            self._progress.retarget = True

    def path_through(self, points: Any) -> Path:
        """One pass along points in the root frame, for `follow`. Slow; any thread may ask."""
        return make_path(self.scenario_through(points), self._core.surface)

    def scenario_through(self, points: Any) -> Scenario:
        """The scenario with that pass for its path."""
        old = self.scenario.path
        try:
            given = np.asarray(points).tolist()
            waypoints = declaration(task.Polyline, "waypoints").kind.parse(given, Folder())
        except ValueError as error:
            raise Refused(f"The new path {error}") from None
        shared = {name: getattr(old, name) for name in declarations(task.PathSettings)}
        settings = replace(task.Polyline(**shared, waypoints=waypoints), laps=1.0)
        return replace(self.scenario, path=settings, source="The new path")

    def follow(self, path: Path) -> None:
        """Replace the path. A task under way retracts and goes there; an arm that holds stays."""
        self.path, self._progress.completed = path, False
        if self._started and self._is_running() and not self._progress.trip:
            self._progress.stop = True
            self._set_off()

    def await_routes(self) -> None:
        """Plan around obstacles within a step no more: hold until `cell.question` is answered."""
        self.cell.plans_elsewhere = True

    def stand_by(self) -> None:
        """Give up the task, and be ready to take the arm from whoever commands it now.

        Until `take_over`, nothing is monitored and the commands are not for use. Given the other's
        commands through `note_applied`, the observer learns the model's error meanwhile.
        """
        self._work, self._core.shadow.standing_by = None, True

    def take_over(self, fault: str | None = "guard_takeover") -> None:
        """Command the arm from here on, starting from the last torque of `note_applied`.

        With a fault, latch it afresh, which unloads the tool. With None, hold where the arm is.
        """
        shadow = self._core.shadow
        shadow.on = shadow.standing_by = shadow.informed = False
        if fault is not None:
            self._progress.fault = self._progress.trip = NONE
            self.trip(fault)

    def _is_running(self) -> bool:
        p = self._progress
        return p.phase not in (HOLD, FAULT) or p.depart or self._work is not None

    def _set_off(self) -> None:
        self._progress.completed, self._started = False, True
        self.cell.forget()
        self._work = self._depart()

    def _depart(self) -> Iterator[None]:
        """Plan the way to the start, a little in each cycle, and set off once the arm rests."""
        core, p, replans = self._core, self._progress, 0
        while not p.fault:
            if p.phase != HOLD or not core.joints.known:
                yield
                continue
            core.path, start = self.path, core.dynamics.steady_q.copy()
            rewind(core.feed)
            obstacles = self.cell.obstacles
            way = yield from self._way_from(start)
            while not (p.at_rest or p.fault):
                yield
            moved = not core.shadow.on and np.abs(core.dynamics.steady_q - start).max() > MOVED
            if p.fault or moved:
                continue
            if self.cell.obstacles != obstacles and (replans := replans + 1) <= REPLANS:
                continue
            if isinstance(way, str):
                p.trip, self.cell.why_not = UNREACHABLE, way
            else:
                way.install(core.route, core.dynamics.steady_q)
                p.depart = True
            return

    def _way_from(self, start: Array) -> Work[Plan]:
        if self.cell.obstacles:
            return (yield from self.cell.way_from(start))
        plan = yield from self._departure.plan(start, self._core.path)
        return JointTrajectory.stopping_at(*plan) if plan else ""
