"""A job as the controller runs it: strokes, each with its path, speed, force and dwell."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Matrix
from compliant_control.scenario import Scenario, paths
from compliant_control.scenario.job import Step
from compliant_control.task.curves import Curve
from compliant_control.task.laying import PLANNED_STEP, Misfit, lay
from compliant_control.task.path import Path, altered, duration
from compliant_control.task.strokes import Draft, drafts_in, named
from compliant_control.task.surface import Surface

MOST_STROKES = 10_000
SHORTEST = 0.01
"""Metres. A shorter remnant of a planned stroke is not worth a touchdown."""
BERTH = 0.003
"""Metres by which a planned stroke ends before a place where it cannot be laid."""
LYING_FLAT = 3.0
"""Seconds that a pad is given to turn flat, before a probe counts."""
NO_PROFILE = np.zeros((0, 2))
NO_FIT = "where the tool does not fit"


@dataclass(frozen=True)
class Stroke:
    """From one touchdown to the next lift-off."""

    path: Path
    step: int
    """Its place in `scenario.steps`."""
    speed: float
    profile: Matrix
    """Rows of a share of the path and the force there."""
    dwell: float = 0.0
    steering: tuple[paths.Steer, Matrix] | None = None
    """The settings and the fence's walls, if twists lead the tool from the path's start."""

    @property
    def probes(self) -> bool:
        """Whether it belongs to a touch-off."""
        return self.path.leeway > 0

    @property
    def peak_force(self) -> float:
        """The highest of its profile, in N."""
        return float(self.profile[:, 1].max())

    @property
    def duration(self) -> float:
        """Roughly its seconds in contact. A steered one is taken to get no twist."""
        if self.steering:
            return self.dwell + self.steering[0].lift_after
        return self.dwell + duration(self.path, self.speed)


@dataclass(frozen=True)
class LeftOut:
    """Places of a planned step that no stroke visits."""

    step: int
    reason: str
    points: Matrix


@dataclass(frozen=True)
class Job:
    """The strokes in their order."""

    strokes: list[Stroke]
    left_out: list[LeftOut] = field(default_factory=list)

    @cached_property
    def duration(self) -> float:
        """Roughly its seconds in contact."""
        return sum(stroke.duration for stroke in self.strokes)

    @property
    def shares(self) -> Array:
        """The job's progress at the start of each stroke, and at the end of the last."""
        seconds = np.cumsum([0.0, *(stroke.duration for stroke in self.strokes)])
        return np.array(seconds / (seconds[-1] or 1.0))


Screen = Callable[[int, list[Path], list[LeftOut]], list[Path]]
"""Cuts the paths of a planned step down to the parts that can be run, and lists the rest."""


def make_job(scenario: Scenario, surface: Surface, screen: Screen | None = None) -> Job:
    """Raises ScenarioError if a stroke cannot be laid on the surface."""
    job = Job([])
    for index, step in enumerate(scenario.steps):
        drafts = drafts_in(scenario, index)
        if isinstance(step.path, (paths.TouchOff, paths.Steer)):
            job.strokes.extend(_special_stroke(scenario, surface, one) for one in drafts)
            continue
        planned = isinstance(step.path, paths.Planned)
        rounds = _rounds(scenario, index) if planned or len(drafts) > 1 else 0
        if rounds:
            drafts = [replace(one, settings=replace(one.settings, laps=1.0)) for one in drafts]
        if planned:
            kept = _planned_paths(scenario, surface, drafts, screen, job.left_out)
            laid = [(path, NO_PROFILE) for path in kept]
        else:
            laid = [_with_own_profile(scenario, surface, one) for one in drafts]
        strokes = [Stroke(path, index, step.top_speed, own, step.dwell) for path, own in laid]
        if len(job.strokes) + len(strokes) * max(rounds, 1) > MOST_STROKES:
            raise ScenarioError(
                f"{scenario.source}: has over {MOST_STROKES} strokes. Split the job."
            )
        job.strokes.extend(_with_forces(strokes * max(rounds, 1), step))
    return job


def one_stroke(path: Path, step: Step) -> Job:
    """Along a path, at the speed and the force of a step."""
    return Job([Stroke(path, 0, step.path.speed, np.array(step.force.rows), step.dwell)])


def _special_stroke(scenario: Scenario, surface: Surface, draft: Draft) -> Stroke:
    """A probe, whose force falls to half, or a steered stroke, whose force stays."""
    from compliant_control.task.fence import Fence  # It is slow to import.

    step = scenario.steps[draft.step]
    settings = step.path
    force = step.force.rows[0][1]
    level = np.array([[0.0, force], [1.0, force]])
    stroke = Stroke(lay(scenario, surface, draft)[0], draft.step, settings.speed, level, step.dwell)
    if isinstance(settings, paths.Steer):
        return replace(stroke, steering=(settings, Fence(scenario, settings).walls))
    assert isinstance(settings, paths.TouchOff)
    return replace(
        stroke,
        path=altered(stroke.path, leeway=settings.range),
        profile=level * [[1, 1], [1, 0.5]],
        dwell=max(step.dwell, LYING_FLAT * stroke.path.lies_flat),
    )


def _planned_paths(
    scenario: Scenario,
    surface: Surface,
    drafts: list[Draft],
    screen: Screen | None,
    left_out: list[LeftOut],
) -> list[Path]:
    step = drafts[0].step
    misfits: list[Misfit] = []
    kept = [path for one in drafts for path in _laid_around(scenario, surface, one, misfits)]
    if not kept:
        raise misfits[0]
    if misfits:
        points = [misfit.draft.curve.points(_cut(misfit)[1]) for misfit in misfits]
        left_out.append(LeftOut(step, NO_FIT, np.vstack(points)))
    return screen(step, kept, left_out) if screen else kept


def _laid_around(
    scenario: Scenario, surface: Surface, draft: Draft, misfits: list[Misfit]
) -> Iterator[Path]:
    """The parts of a stroke between the places where it cannot be laid."""
    try:
        yield lay(scenario, surface, draft)[0]
    except Misfit as misfit:
        misfits.append(misfit)
        for start, end in _cut(misfit)[0]:
            yield from _laid_around(scenario, surface, _part(draft, start, end), misfits)


def _cut(misfit: Misfit) -> tuple[Matrix, Array]:
    """The start and end of each span of its curve that is kept, and distances along the rest."""
    length = misfit.draft.curve.length
    starts = np.append(0, misfit.distances + BERTH)
    ends = np.append(misfit.distances - BERTH, length)
    spans = np.column_stack([starts, ends])[ends - starts >= SHORTEST]
    along = np.union1d(np.arange(0, length, PLANNED_STEP), misfit.distances[:1])
    return spans, along[np.searchsorted(spans.ravel(), along, side="right") % 2 == 0]


def _part(draft: Draft, start: float, end: float) -> Draft:
    whole = draft.curve
    marks = whole.marks | {"distances": whole.marks["distances"] - start}
    return replace(
        draft, curve=Curve(lambda at: whole.points(start + at), end - start, False, marks)
    )


def _rounds(scenario: Scenario, step: int) -> int:
    laps = scenario.steps[step].path.laps
    if laps != int(laps):
        raise ScenarioError(
            f"{named(scenario, step)}: path.laps is {laps:g}, but a path of several strokes is "
            "repeated as a whole. Give a whole number."
        )
    return int(laps)


def _with_own_profile(scenario: Scenario, surface: Surface, draft: Draft) -> tuple[Path, Matrix]:
    """Its path, and its waypoints' forces through all laps: no rows, if they give none."""
    path, distances = lay(scenario, surface, draft)
    marks = draft.curve.marks
    if "forces" not in marks:
        return path, NO_PROFILE
    shares = np.interp(marks["distances"], distances, np.linspace(0, 1, len(distances)))
    laps = path.length / path.lap_length
    rows = []
    for lap in range(min(int(np.ceil(laps)), MOST_STROKES)):
        back = lap % 2 == 1 and not draft.curve.closed
        places = lap + (1 - shares[::-1] if back else shares)
        rows.append(np.column_stack([places / laps, marks["forces"][:: -1 if back else 1]]))
    profile = np.vstack(rows)
    return path, profile[np.unique(profile[:, 0], return_index=True)[1]]


def _with_forces(strokes: list[Stroke], step: Step) -> list[Stroke]:
    """The step's profile runs through all its strokes, and each gets its own part."""
    fractions, forces = np.array(step.force.rows).T
    lengths = np.array([stroke.path.length for stroke in strokes])
    ends = np.append(0, np.cumsum(lengths)) / max(lengths.sum(), 1e-12)
    shared = []
    for stroke, start, end in zip(strokes, ends[:-1], ends[1:], strict=True):
        at = np.concatenate([[start], fractions[(start < fractions) & (fractions < end)], [end]])
        profile = np.column_stack([(at - start) / (end - start), np.interp(at, fractions, forces)])
        shared.append(stroke if len(stroke.profile) else replace(stroke, profile=profile))
    return shared
