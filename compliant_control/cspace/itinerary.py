"""A job in configuration space: its strokes in their order, and the moves between them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from compliant_control.control.gains import make_gains
from compliant_control.control.planning import PlanRequest
from compliant_control.cspace import rules
from compliant_control.cspace.collision import Proximity
from compliant_control.cspace.course import USUAL_SPEED, Course, joined
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.findings import ELSEWHERE, Finding, Place, Which, finding
from compliant_control.cspace.obstruction import Obstruction
from compliant_control.cspace.planner import ObstaclePlanner
from compliant_control.cspace.site import Site, strokes_named
from compliant_control.kernels import Array, Vec, as_vec, fields_of
from compliant_control.model.inverse_kinematics import finish
from compliant_control.scenario import paths
from compliant_control.task.job import Job, Stroke
from compliant_control.task.path import Path, waypoint_at

SLOWEST = 0.02
"""m/s. The null space of a slower stroke has come to rest between two stations anyway."""


class Itinerary:
    """As the controller runs the job from `start`. Without `rehearse`, moves are taken on trust.

    Among obstacles the first move is too, unless `first_move` has a way searched for.
    """

    def __init__(
        self,
        site: Site,
        planner: DirectPlanner,
        job: Job,
        start: Array,
        *,
        rehearse: bool = True,
        first_move: bool = False,
    ) -> None:
        self._site = site
        self._planner = planner
        self._rehearse = rehearse
        self._first_move = first_move
        self.courses: list[Course] = []
        """Of the strokes whose start the arm gets to."""
        self.stuck_at: Vec | None = None
        """The first place that it does not get to."""
        self.distance = 0.0
        """Metres of the strokes before that."""
        self._obstructions: dict[int, Callable[[], Finding]] = {}
        self._blocked: dict[int, Finding] = {}
        self._is_whole = True
        q = start
        for stroke, which in zip(job.strokes, strokes_named(site.scenario, job), strict=True):
            q = self._run(stroke, which, q)

    def obstruction(self, step: int) -> Finding | None:
        """Why the first of a step's strokes that ends early does so. It is slow to find out."""
        return self._obstructions[step]() if step in self._obstructions else None

    def blocked_move(self, step: int) -> Finding | None:
        """The first move to a stroke of that step which fails."""
        return self._blocked.get(step)

    def is_sound(self) -> bool:
        """Whether no stroke has a collision or a singular pose."""
        course = joined(self.courses)
        free = self._site.collision.along(course.q).min(initial=0.0) >= 0
        return bool(free and not rules.singularities(course))

    def _run(self, stroke: Stroke, which: Which, start: Array) -> Array:
        """The pose after the stroke."""
        site = self._site
        path = site.lowered(stroke.path)
        hover = self._go_to(stroke.path, which, start)
        planned = isinstance(site.scenario.steps[stroke.step].path, paths.Planned)
        speed = USUAL_SPEED if planned or path.stays else max(stroke.speed, SLOWEST)
        course = None if hover is None else site.tracer.trace(path, which, hover, speed=speed)
        if course is None:
            on_path = site.tracer.trace(path, which, start, (0.0, 0.0))
            travel = -site.tracer.clearance if on_path else 0.0
            self._stop(path, which, travel, lambda why: why.from_anywhere(start))
            return start
        self.courses.append(course)
        self.distance += course.s[-1] * (self.stuck_at is None)
        self._is_whole = True
        if (blocked := site.tracer.blocked_at) is not None:
            self._stop(path, which, blocked, lambda why: why.after(course.q[-1]))
        return course.q[-1]

    def _stop(
        self, path: Path, which: Which, travel: float, explain: Callable[[Obstruction], Finding]
    ) -> None:
        self._is_whole = False
        self.stuck_at = self.stuck_at or waypoint_at(path, min(max(travel, 0), path.length))[0]
        why = Obstruction(self._site.arm, path, which, travel)
        self._obstructions.setdefault(which.step, lambda: explain(why))

    def _go_to(self, path: Path, which: Which, start: Array) -> Array | None:
        """The pose above the stroke's start. A move that fails is noted, and passed over."""
        site = self._site
        obstacles = site.scenario.obstacles
        judged = self._rehearse and self._is_whole and which.step not in self._blocked
        problem = None
        if judged and obstacles and (which.stroke or self._first_move):
            motion = make_gains(site.scenario).motion
            plan = self._among_obstacles.plan(
                PlanRequest(0, start, fields_of(path), obstacles, motion)
            )
            if not isinstance(plan, str):
                return plan.waypoints[-1]
            problem = plan, "Move the obstacles or the workpiece."
        elif judged and not obstacles:
            if way := finish(self._planner.route(start, path)):
                if which.stroke and (hit := site.hit_between(way)):
                    self._note_hit(path, which, *hit)
                return way[-1]
            problem = "The part is in the tool's way.", f"{ELSEWHERE}, or start from another pose."
        hover = finish(self._planner.hovers.choose(start, path))
        if problem and hover is not None:
            what = f"no way leads there. {problem[0].rstrip('.')}"
            place = self._above(path, which)
            self._blocked[which.step] = finding("collision", place, what, problem[1])
        return hover

    def _note_hit(self, path: Path, which: Which, near: Proximity, q: Array) -> None:
        pose = self._site.arm.tool_pose(q)
        origin, axis = (tuple(as_vec(v)) for v in (pose.translation, pose.rotation[:, 2]))
        place = replace(self._above(path, which), origin=origin, axis=axis)
        what = f"on the way there from the stroke before, {rules.too_near(near)}"
        mend = "List an obstacle, such as the table, to have a way searched for."
        self._blocked[which.step] = finding("collision", place, what, mend)

    def _above(self, path: Path, which: Which) -> Place:
        height = self._planner.clearance
        origin, normal, axis = path.rows[1, :9].reshape(3, 3)
        return which.place(0.0, origin + height * normal, axis, normal, height)

    @cached_property
    def _among_obstacles(self) -> ObstaclePlanner:
        return ObstaclePlanner(self._site.scenario, self._site.arm, self._planner.surface)
