"""Whether an arm can do a task, found before it moves."""

from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np

from compliant_control.cspace import rules
from compliant_control.cspace.branches import best_branch, candidates, waypoints_of
from compliant_control.cspace.collision import WORKPIECE, Collision
from compliant_control.cspace.course import Course, Tracer
from compliant_control.cspace.demands import Demands, demands_of
from compliant_control.cspace.findings import Finding, Place, finding, listed
from compliant_control.cspace.stopping import room_to_stop
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, as_vec
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, task
from compliant_control.task.described import make_surface
from compliant_control.task.laying import make_path
from compliant_control.task.outline import path_points
from compliant_control.task.path import Path
from compliant_control.task.strokes import path_start
from compliant_control.task.tool import RoundTool

INFEASIBLE = "infeasible"
"""The fault of a run that the check has refused."""
OTHER_BRANCHES = 4
"""Branches of the inverse kinematics that are tried for a start that passes."""
CURVATURE_SAMPLES = 400
"""The most points of a lap at which the tool is fitted to the surface."""


@dataclass
class Verdict:
    """What the check found, and the course and the demands by which it judged."""

    problems: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    course: Course = field(default_factory=Course)
    demands: Demands | None = None

    @property
    def feasible(self) -> bool:
        """Whether the task may run. Warnings do not hinder it."""
        return not self.problems

    @property
    def refusal(self) -> str:
        """The message for a task that is not feasible."""
        reasons = " ".join(f"[{problem.kind}] {problem.message}" for problem in self.problems)
        return f"The task fails the check. {reasons} To run it anyway, set check to false."


class Check:
    """The check of one task. Joint positions are in chain order."""

    def __init__(self, scenario: Scenario, arm: Arm | None = None) -> None:
        self._unknown = isinstance(scenario.surface, task.Unknown)
        self.scenario = scenario = _as_expected(scenario)
        self.arm = arm = Arm(scenario) if arm is None else arm
        self._surface = surface = make_surface(scenario)
        fits = True
        try:
            self._path = make_path(scenario, surface)
        except ScenarioError:  # If a sharp tool can follow the path, the ball is to blame.
            sharp = replace(scenario, robot=replace(scenario.robot, tool_radius=0.0))
            self._path = make_path(sharp, surface)
            fits = False
        places = _places(self._path, arm.tool_radius if fits else 0.0)
        self._misfits = rules.curvature(scenario, surface, places)
        if not (fits or self._misfits):
            what = "the tool is larger than a hollow that the path runs through from here"
            self._misfits = [finding("curvature", places[0], what, "Lower robot.tool_radius.")]
        self.collision = Collision(scenario, arm, surface, self._path)
        self._tracer = Tracer(arm, self._path, scenario.control.clearance)

    def verdict(self, start: Array | None = None) -> Verdict:
        """For an arm that sets off from `start`, or by default as the simulated one does."""
        if self._misfits:
            return Verdict(list(self._misfits))
        if start is None and self.scenario.plant.start is not None:
            start = self.arm.per_joint(self.scenario.plant.start, "plant.start")
        if start is None:
            poses = best_branch(self.arm, self._surface, waypoints_of(self._path))
            return self._judge(self._tracer.trace(poses[0] if poses else None))
        verdict = self._judge(self._tracer.trace(start))
        verdict.problems += self._stuck(start)
        return verdict

    def other_start(self) -> Array | None:
        """A pose from which the task passes, if one of a few branches of the arm has one."""
        if self._misfits:
            return None
        batches = islice(candidates(self.arm, waypoints_of(self._path)[0]), 2)
        for start in islice(chain.from_iterable(batches), OTHER_BRANCHES):
            if (verdict := self._judge(self._tracer.trace(start))).feasible:
                return verdict.course.stations[0].q
        return None

    def _judge(self, course: Course) -> Verdict:
        verdict = Verdict(course=course, warnings=self._caveats())
        problems = verdict.problems
        if course.obstruction:
            problems.append(course.obstruction)
        if not course.stations:
            return verdict
        # An arm that runs out of reach is singular and fast just before, which is no news.
        ends_stretched = course.obstruction is not None and course.obstruction.kind != "joint_limit"
        if "reach" not in [problem.kind for problem in problems]:
            problems += rules.singularities(course.stations)
        if all(problem.kind not in ("singularity", "reach") for problem in problems):
            verdict.warnings += rules.ill_conditioning(course.stations)
        if len(sliding := course.sliding) > 1 and not ends_stretched:
            verdict.demands = demands = demands_of(self.scenario, self.arm, self._path, sliding)
            if not course.obstruction:
                problems += rules.joint_limits(self.arm, self._path, demands)
            problems += rules.speeds(self.scenario, self.arm, demands)
            problems += rules.torques(self.arm, demands)
        hits = list(rules.collisions(self.collision, course.stations))
        problems += hits or room_to_stop(self.scenario, self.arm, course.stations, verdict.demands)
        return verdict

    def _stuck(self, start: Array) -> list[Finding]:
        """An arm may set off from the workpiece, but not from inside an obstacle."""
        for near in self.collision.too_near(start):
            if near.distance <= 0 and not near.other.body and near.other.name != WORKPIECE:
                where = f"Where the arm starts, at {listed(start[self.arm.order])}"
                mend = "Move the arm clear, or correct the obstacle."
                return [Finding("collision", f"{where}: {rules.too_near(near)}. {mend}")]
        return []

    def _caveats(self) -> list[Finding]:
        caveats = []
        if unread := self.collision.unread:
            message = (
                f"The meshes of {', '.join(unread)} cannot be read, so capsules stand in for "
                "them. Source the workspace that holds them, and name the file in robot.urdf."
            )
            caveats.append(Finding("collision", message))
        if self._unknown:
            message = (
                "The surface is unknown, so a plane through the path's first point stands in for "
                "it. Leave the arm room for its real height and slopes."
            )
            caveats.append(Finding("curvature", message))
        return caveats


def _as_expected(scenario: Scenario) -> Scenario:
    """An unknown surface as the plane where it is expected, approached from above its range."""
    if not isinstance(unknown := scenario.surface, task.Unknown):
        return scenario
    plane = task.Plane(point=path_start(scenario), normal=-as_vec(unknown.approach))
    control = replace(scenario.control, clearance=scenario.control.clearance + unknown.range)
    return replace(scenario, surface=plane, control=control)


def _places(path: Path, tool_radius: float) -> list[Place]:
    """Contact points along as much of a lap as is run."""
    rows = round(min(path.lap_length, path.length) / path.step) + 1
    points = path_points(path, RoundTool(radius=tool_radius), len(path.rows))
    chosen = np.linspace(0, rows - 1, min(rows, CURVATURE_SAMPLES)).round().astype(int)
    return [Place(i * path.step, tuple(points[i].tolist())) for i in chosen.tolist()]
