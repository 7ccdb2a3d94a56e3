"""Whether an arm can do a task, found before it moves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from compliant_control.cspace import caveats, rules
from compliant_control.cspace.branches import candidates
from compliant_control.cspace.collision import WORKPIECE
from compliant_control.cspace.course import Course, joined
from compliant_control.cspace.demands import Demands, demands_of, directions
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.findings import Finding, Place, Which, capitalized, finding, listed
from compliant_control.cspace.itinerary import Itinerary
from compliant_control.cspace.job import NothingLeft, plan_job
from compliant_control.cspace.ripple import coarse_mesh
from compliant_control.cspace.site import Site, step_name, strokes_named
from compliant_control.cspace.start import Start
from compliant_control.cspace.survey import REASONS
from compliant_control.cspace.tool_size import size_advice
from compliant_control.kernels import Array, as_vec
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, paths
from compliant_control.task.described import make_surface
from compliant_control.task.frame import PartFrame
from compliant_control.task.job import Job
from compliant_control.task.laying import Misfit
from compliant_control.task.orientation import cutter_axis
from compliant_control.task.path import Path, waypoint_at
from compliant_control.task.surface import MESH, probe

INFEASIBLE = "infeasible"
"""The fault of a run that the check has refused."""
OTHER_BRANCHES = 4
"""Branches of the inverse kinematics that are tried for a start that passes."""


@dataclass
class Verdict:
    """What the check found, and the course and the demands by which it judged."""

    problems: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    course: Course | None = None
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
    """The check of one job. Joint positions are in chain order."""

    def __init__(self, scenario: Scenario, arm: Arm | None = None) -> None:
        self.scenario = scenario
        self.arm = arm = Arm(scenario) if arm is None else arm.for_job(scenario)
        self._told = make_surface(scenario)
        self.site = Site(scenario, arm, self._told)
        self.collision = self.site.collision
        self.job = Job([])
        """It has no strokes if one could not be laid, or if nothing is left of a step."""
        self._warnings = [*caveats.stand_ins(scenario, self.collision.unread)]
        self._warnings += caveats.unused(scenario)
        try:
            self.job = plan_job(scenario, arm, self._told)
        except Misfit as misfit:
            self._misfits = self._with_advice([self._not_laid(misfit)])
        except NothingLeft as nothing:
            self.job = Job([], nothing.left_out)
            self._misfits = [self._nothing_left(nothing)]
        else:
            self._misfits = self._with_advice(list(self._in_each_step(self.site.fit.findings)))
            self._warnings += caveats.left_out(scenario, self.job)
        if self._told.kind == MESH and not self._misfits:
            self._warnings += caveats.moved_through(scenario, self._told.facets)
            self._warnings += self._in_each_step(self.site.fit.crowding)
            self._warnings += coarse_mesh(scenario, self._told.facets, self.job)

    def verdict(self, start: Array | None = None, *, first_move: bool = True) -> Verdict:
        """For an arm that sets off from `start`, or by default as the simulated one does.

        A node leaves out `first_move`: it plans that move as it sets off, among live obstacles.
        """
        if self._misfits:
            return Verdict(list(self._misfits), list(self._warnings))
        if start is None and self.scenario.plant.start is not None:
            start = self.arm.per_joint(self.scenario.plant.start, "plant.start")
        if start is None:
            return self._judge(self._usual_start, first_move)
        stuck = self._stuck(start)
        verdict = self._judge(start, first_move and not stuck)
        verdict.problems += stuck
        return verdict

    def other_start(self) -> Array | None:
        """A pose from which the task passes, if one of a few branches of the arm has one."""
        if self._misfits:
            return None
        batches = islice(candidates(self.arm, waypoint_at(self.job.strokes[0].path, 0.0)), 2)
        for start in islice(chain.from_iterable(batches), OTHER_BRANCHES):
            if (verdict := self._judge(start, False)).feasible and verdict.course:
                return verdict.course.q[0]
        return None

    @cached_property
    def _planner(self) -> DirectPlanner:
        return DirectPlanner.of(self.scenario, self.arm, self._told)

    @cached_property
    def _usual_start(self) -> Array:
        start = Start(self.scenario, self.arm, self._told, self.job)
        poses = start.beside(), start.first, self.arm.posture, self.arm.middle
        return next(q for q in poses if q is not None)

    def _judge(self, start: Array, first_move: bool) -> Verdict:
        trip = Itinerary(self.site, self._planner, self.job, start, first_move=first_move)
        verdict = Verdict(warnings=list(self._warnings))
        demands = []
        for step in range(len(self.scenario.steps)):
            courses = [course for course in trip.courses if course.which[0].step == step]
            obstruction = trip.obstruction(step)
            problems = [obstruction] if obstruction else []
            if courses:
                demands += self._judge_step(courses, problems, verdict.warnings)
            blocked = trip.blocked_move(step)
            if blocked and all(problem.kind != "collision" for problem in problems):
                problems.append(blocked)
            verdict.problems += problems
        verdict.course = joined(trip.courses) if trip.courses else None
        verdict.demands = joined(demands) if demands else None
        return verdict

    def _judge_step(
        self, courses: list[Course], problems: list[Finding], warnings: list[Finding]
    ) -> list[Demands]:
        """Add to the findings. `problems` holds the step's obstruction, if it has one."""
        scenario = self.scenario
        arm = self.arm
        course = joined(courses)
        obstructions = [problem.kind for problem in problems]
        # An arm that runs out of reach is singular and fast just before, which is no news.
        if "reach" not in obstructions:
            problems += rules.singularities(course)
        if all(problem.kind not in ("singularity", "reach") for problem in problems):
            warnings += rules.ill_conditioning(course)
        slides = [(self.job.strokes[one.which[0].stroke], one.sliding) for one in courses]
        slides = [
            pair for pair in slides if len(pair[1]) > 1 and {*obstructions} <= {"joint_limit"}
        ]
        each = [demands_of(arm, *pair, scenario.margins.friction) for pair in slides]
        if each:
            demands = joined(each)
            if not obstructions:
                problems += rules.braking(arm, demands)
                problems += rules.winding(arm, slides[0][0].path, slides[0][1])
            problems += rules.speeds(arm, demands, slides[0][0].speed, scenario.limits.speed)
            problems += rules.torques(arm, demands)
        hits = list(rules.collisions(self.collision, course))
        if stopping := self.site.stopping:
            for way in directions(slides[0][0].path) if each else ():
                hits = hits or stopping.findings(demands.stations, way * demands.velocities)
            hits = hits or stopping.findings(course)
        problems += hits
        return each

    def _stuck(self, start: Array) -> list[Finding]:
        """An arm may set off from the workpiece, but not from inside an obstacle."""
        for near in self.collision.too_near(start):
            if near.distance <= 0 and not near.other.body and near.other.name != WORKPIECE:
                where = f"Where the arm starts, at {listed(start[self.arm.order])}"
                mend = "Move the arm clear, or correct the obstacle."
                return [Finding("collision", f"{where}: {rules.too_near(near)}. {mend}")]
        return []

    def _with_advice(self, misfits: list[Finding]) -> list[Finding]:
        advice = size_advice(self.scenario, self.arm) if misfits else ""
        return [replace(misfit, message=misfit.message + advice) for misfit in misfits]

    def _in_each_step(self, test: Callable[[Path, Which], Iterator[Finding]]) -> Iterator[Finding]:
        """What a test of the tool's shape finds first in each. A planned step has nothing left."""
        steps = self.scenario.steps
        done = {i for i, step in enumerate(steps) if isinstance(step.path, paths.Planned)}
        for stroke, which in zip(
            self.job.strokes, strokes_named(self.scenario, self.job), strict=True
        ):
            if stroke.step not in done:
                for found in test(self.site.lowered(stroke.path), which):
                    done.add(stroke.step)
                    yield found

    def _not_laid(self, misfit: Misfit) -> Finding:
        draft = misfit.draft
        tool = self.arm.tool
        point = as_vec(draft.curve.points(misfit.distances[:1])[0])
        height, normal = probe(self.site.surface, point)
        point -= height * normal
        origin = point + tool.standoff * normal
        cutter = tool.type == "cylinder"
        axis = cutter_axis(PartFrame.of(self.scenario), draft) if cutter else -np.array(normal)
        name = capitalized(step_name(self.scenario, draft.step))
        s = float(misfit.distances[0])
        place = Place(s, tuple(point), 0.0, tuple(origin), tuple(axis), draft.step, None, name)
        return finding("curvature", place, misfit.what, misfit.mend)

    def _nothing_left(self, nothing: NothingLeft) -> Finding:
        most = nothing.left_out[0]
        kind = next(kind for kind, reason in REASONS if reason == most.reason)
        message = f"{capitalized(nothing.what)}. {nothing.MEND}"
        place = Place(0.0, tuple(most.points[len(most.points) // 2]), step=most.step, stroke=None)
        return Finding(kind, caveats.in_step(self.scenario, most.step, message), place)
