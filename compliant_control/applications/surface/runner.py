"""Takes the arm through a job: plans the way to each stroke between steps, and hands it over."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from compliant_control.applications.surface.cell import Cell
from compliant_control.control.faults import UNREACHABLE
from compliant_control.control.laws.position_law import PositionLaw
from compliant_control.control.phases import HOLD
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.planning import JointTrajectory, Plan
from compliant_control.control.reference.generator import ArmGenerator
from compliant_control.control.reference.source import PathSource
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.kernels import Array
from compliant_control.model.inverse_kinematics import Work
from compliant_control.task.job import Job, Stroke
from compliant_control.task.time_scaling import rewind

MOVED = 0.02
"""rad by which the arm may be pushed while its trajectory is planned."""
REPLANS = 2
"""How often that is planned anew as obstacles change meanwhile. Then the margin decides."""
BREATHER = 0.15
"""Seconds for which the arm holds between two strokes, beyond its lag."""


class Runner:
    """`on_stroke` is called whenever another stroke is loaded."""

    def __init__(
        self,
        job: Job,
        pipeline: Pipeline,
        planner: DirectPlanner,
        cell: Cell,
        on_stroke: Callable[[], None],
    ) -> None:
        self._pipeline = pipeline
        self._planner = planner
        self._cell = cell
        self._on_stroke = on_stroke
        self._generator = cast(ArmGenerator, pipeline.generator)
        self.source = cast(PathSource, self._generator.source)
        self.speed: float | None = None
        self.force: float | None = None
        """What has been set live, for all strokes."""
        self.take(job)
        self._load(0)

    def take(self, job: Job) -> None:
        """Have the next start run that job."""
        self.job = job
        self._shares = job.shares.tolist()

    @property
    def stroke(self) -> Stroke:
        """The one that is loaded, with what has been set live."""
        stroke = self._stroke
        profile = np.array([[0.0, self.force], [1.0, self.force]]) if self.force else stroke.profile
        return replace(stroke, speed=self.speed or stroke.speed, profile=profile)

    def change(self, speed: float | None, force: float | None) -> None:
        """Set either for all strokes, the present one included."""
        self.speed = speed or self.speed
        self.force = force or self.force
        self.source.scaling.cruise = self.speed or self._stroke.speed
        if force:
            self._generator.force.forces[:] = force
            self._generator.force.changed = True

    def depart(self, index: int) -> Iterator[None]:
        """Plan the way to a stroke, a little in each cycle, and set off once the arm may."""
        pipeline = self._pipeline
        mode = pipeline.mode
        here = pipeline.estimate.dynamics.steady_q
        replans = 0
        while not mode.fault:
            if mode.phase != HOLD or not pipeline.estimate.known or self._catches_breath():
                yield
                continue
            self._load(index)
            self._on_stroke()
            start = here.copy()
            obstacles = self._cell.obstacles
            plan = yield from self._plan(start)
            while not (mode.at_rest or mode.between or mode.fault):
                yield
            if mode.fault or (not mode.shadow and np.abs(here - start).max() > MOVED):
                continue
            if self._cell.obstacles != obstacles and (replans := replans + 1) <= REPLANS:
                continue
            if isinstance(plan, str):
                pipeline.requests.trip = UNREACHABLE
                self._cell.why_not = plan
            else:
                plan.install(self._generator.joints, here)
                mode.duration = plan.arrivals[-1]
                pipeline.requests.identify = False
                pipeline.requests.start = True
            return

    def _catches_breath(self) -> bool:
        mode = self._pipeline.mode
        return bool(mode.between and mode.elapsed < BREATHER + mode.lag)

    def _load(self, index: int) -> None:
        self._stroke = self.job.strokes[index]
        stroke = self.stroke
        source = self.source
        source.path = stroke.path
        source.dwell = stroke.dwell
        source.stroke = index
        source.before = self._shares[index]
        source.share = self._shares[index + 1] - self._shares[index]
        source.scaling.cruise = stroke.speed
        rewind(source.scaling)
        target = self._generator.force
        target.fractions, target.forces = stroke.profile.T.copy()
        pipeline = self._pipeline
        pipeline.mode.continues = index + 1 < len(self.job.strokes)
        pipeline.estimate.space.holds_heading = stroke.path.holds_heading
        if isinstance(pipeline.law, PositionLaw):
            pipeline.law.arm.space.holds_heading = stroke.path.holds_heading

    def _plan(self, start: Array) -> Work[Plan]:
        path = self._stroke.path
        if self._cell.obstacles:
            return (yield from self._cell.plan(start, path))
        legs = yield from self._planner.plan(start, path)
        return JointTrajectory.stopping_at(*legs) if legs else ""
