"""Takes the arm through a job: plans the way to each stroke between steps, and hands it over."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from compliant_control.applications.surface.cell import Cell
from compliant_control.applications.surface.inquiry import Inquiry
from compliant_control.applications.surface.loading import load
from compliant_control.applications.surface.setup import Planners, Setup
from compliant_control.applications.surface.touch_off import (
    FitRequest,
    Located,
    feel,
    headroom,
    locate,
    unsagged,
)
from compliant_control.control.faults import POOR_FIT, UNREACHABLE
from compliant_control.control.phases import HOLD
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.reference.generator import ArmGenerator
from compliant_control.control.reference.source import PathSource
from compliant_control.control.refit import refit
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario.paths import TouchOff
from compliant_control.task.frame import PartFrame
from compliant_control.task.job import Job, Stroke
from compliant_control.task.locating import Fit, Touch

MOVED = 0.02
"""rad by which the arm may be pushed while its trajectory is planned."""
REPLANS = 2
"""How often that is planned anew as obstacles change meanwhile. Then the margin decides."""
BREATHER = 0.15
"""Seconds for which the arm holds between two strokes, beyond its lag."""

log = logging.getLogger(__name__)


class Prepared(NamedTuple):
    """A setup, with all that makes it quick to turn to."""

    setup: Setup
    planners: Planners
    refit: Callable[[], None]
    part: tuple[float, ...]
    shares: list[float]


class Runner:
    """Its generators are taken a little further after each step.

    `on_stroke` is called whenever another stroke is loaded, and `on_setup` when the part has moved.
    """

    def __init__(self, setup: Setup, arm: Arm, pipeline: Pipeline, cell: Cell) -> None:
        self.on_stroke: Callable[[], None] = lambda: None
        self.on_setup: Callable[[], None] = lambda: None
        self.fits: Inquiry[FitRequest, tuple[Located, Prepared | None]]
        self.fits = Inquiry(pipeline.mode, "fit")
        self._arm = arm
        self._pipeline = pipeline
        self._cell = cell
        self._generator = cast(ArmGenerator, pipeline.generator)
        self.source = cast(PathSource, self._generator.source)
        self._has_begun = False
        self._now: Prepared
        self.take(self.prepare(setup))

    def prepare(self, setup: Setup) -> Prepared:
        """Any thread may ask."""
        planners = Planners(setup, self._arm)
        if not self._cell.all_elsewhere:
            _ = planners.direct  # It loads its kernels.
        part = PartFrame.of(setup.scenario).settings
        install = refit(self._pipeline, setup.scenario, setup.surface)
        pose = (*part.position, *part.rpy)
        return Prepared(setup, planners, install, pose, setup.job.shares.tolist())

    def prepare_located(self, number: int, located: Located) -> Callable[[], None]:
        """The quick call that answers the question of `fits`. Any thread may ask."""
        return partial(self.fits.answer, number, self._with_prepared(located))

    def take(self, prepared: Prepared) -> None:
        """Have the next start run that job. The arm must hold."""
        self.speed: float | None = None
        self.force: float | None = None
        """What has been set live, for all strokes but probes."""
        self.fit: Fit | None = None
        """That of the job's last touch-off."""
        self._touches: list[Touch] = []
        self._described = prepared
        self._turn_to(prepared)
        self._load(0)

    def follow(self, job: Job) -> None:
        """Have the next start run other strokes, on the part as it is now."""
        setup = replace(self.setup, job=job)
        self._now = self._described = self._now._replace(setup=setup, shares=job.shares.tolist())

    @property
    def setup(self) -> Setup:
        """That of the part as it was last located, or else as it is described."""
        return self._now.setup

    @property
    def part(self) -> tuple[float, ...]:
        """That part's position in the root frame, and its roll, pitch and yaw."""
        return self._now.part

    @property
    def described(self) -> Setup:
        """That from which the job starts."""
        return self._described.setup

    @property
    def stroke(self) -> Stroke:
        """The one that is loaded, with what has been set live."""
        stroke = self._stroke
        if stroke.probes:
            return stroke
        profile = np.array([[0.0, self.force], [1.0, self.force]]) if self.force else stroke.profile
        return replace(stroke, speed=self.speed or stroke.speed, profile=profile)

    def change(self, speed: float | None, force: float | None) -> None:
        """Set either for all strokes, the present one included."""
        self.speed = speed or self.speed
        self.force = force or self.force
        self.source.scaling.cruise = self.speed or self._stroke.speed
        if force and not self._stroke.probes:
            self._generator.force.forces[:] = force
            self._generator.force.changed = True

    def begin(self) -> Iterator[None]:
        """Run the job from its first stroke, on the part as it is described."""
        self.fit = None
        self._has_begun = False
        if self._now is not self._described:
            self._turn_to(self._described)
        return self._depart(0)

    def go_on(self) -> Iterator[None]:
        """From where the tool last lifted: along the same stroke, or else with what follows it."""
        if not (yield from self._rest()):
            return
        index = self.source.stroke
        strokes = self.setup.job.strokes
        stroke = self._stroke
        if not self._has_begun:
            yield from self._depart(0)
        elif not self.source.ended:
            yield from self._depart(index, resumed=not stroke.probes)
        elif not stroke.probes:
            yield from self._depart(index + 1)
        else:
            own = [i for i, other in enumerate(strokes) if other.step == stroke.step]
            if len(self._touches) < len(own):
                yield from self._depart(own[len(self._touches)])
            elif (yield from self._relocate(stroke.step)):
                done = sum(other.step <= stroke.step for other in self.setup.job.strokes)
                yield from self._depart(done)

    def _turn_to(self, prepared: Prepared) -> None:
        self._now = prepared
        prepared.refit()
        self._cell.turn_to(prepared.setup, prepared.planners)
        self._pipeline.telemetry.named["part"] = prepared.part
        self.on_setup()

    def _rest(self) -> Work[bool]:
        """Wait until the arm holds. False after a fault."""
        mode = self._pipeline.mode
        while not mode.fault:
            breathes = mode.between and mode.elapsed < BREATHER + mode.lag
            if mode.phase == HOLD and self._pipeline.estimate.known and not breathes:
                return True
            yield
        return False

    def _depart(self, index: int, resumed: bool = False) -> Iterator[None]:
        """Plan the way to a stroke, a little in each cycle, and set off once the arm may."""
        pipeline = self._pipeline
        mode = pipeline.mode
        here = pipeline.estimate.dynamics.steady_q
        replans = 0
        while (yield from self._rest()):
            if index == len(self.setup.job.strokes):
                mode.between = False
                mode.completed = True
                return
            self._load(index, resumed)
            self._has_begun = True
            mode.completed = False
            start = here.copy()
            obstacles = self._cell.obstacles
            plan = yield from self._cell.plan(start, self.source.path)
            while not (mode.at_rest or mode.between or mode.fault):
                yield
            if mode.fault or (not mode.shadow and np.abs(here - start).max() > MOVED):
                continue
            if self._cell.obstacles != obstacles and (replans := replans + 1) <= REPLANS:
                continue
            if isinstance(plan, str):
                self._fail(UNREACHABLE, plan)
                return
            plan.install(self._generator.joints, here)
            mode.duration = plan.arrivals[-1]
            pipeline.requests.identify = False
            pipeline.requests.start = True
            if self._stroke.probes:
                yield from self._probe(index)
            return

    def _load(self, index: int, resumed: bool = False) -> None:
        strokes = self.setup.job.strokes
        shares = self._now.shares
        self._stroke = strokes[index]
        load(self._pipeline, self.setup.scenario, self._arm, self.stroke, resumed)
        self.source.stroke = index
        self.source.before = shares[index]
        self.source.share = shares[index + 1] - shares[index]
        self._pipeline.mode.continues = index + 1 < len(strokes) or self._stroke.probes
        self.on_stroke()

    def _probe(self, index: int) -> Iterator[None]:
        step = self._stroke.step
        strokes = self.setup.job.strokes
        settings = cast(TouchOff, self.setup.scenario.steps[step].path)
        del self._touches[sum(other.step == step for other in strokes[:index]) :]
        yield
        probes = [other for other in strokes if other.step == step]
        self._generator.headroom = headroom(probes, self._touches, settings)
        if touch := (yield from feel(self._pipeline, self._stroke.dwell)):
            self._touches.append(unsagged(touch, self.setup.scenario, self._arm, self._pipeline))

    def _relocate(self, step: int) -> Work[bool]:
        """Whether the job may go on. If not, it does so by probing again."""
        cell = self._cell
        here = self._pipeline.estimate.dynamics.steady_q.copy()
        request = self.fits.put(
            lambda number: FitRequest(number, step, list(self._touches), here, cell.obstacles)
        )
        if cell.all_elsewhere:
            answer = yield from self.fits.wait(request)
        else:
            located = locate(request, self.setup, self._arm, partial(Setup.of, arm=self._arm))
            answer = self._with_prepared(located)
        if answer is None:
            return False
        located, prepared = answer
        self.fit = located.fit
        log.info(located.fit.summary)
        if prepared is None:
            self._touches = []
            self._fail(POOR_FIT if located.fit.problem else UNREACHABLE, located.why_not)
            return False
        self._turn_to(prepared)
        return True

    def _with_prepared(self, located: Located) -> tuple[Located, Prepared | None]:
        return located, self.prepare(located.setup) if located.setup else None

    def _fail(self, fault: int, why: str) -> None:
        self._pipeline.requests.trip = fault
        self._cell.why_not = why
