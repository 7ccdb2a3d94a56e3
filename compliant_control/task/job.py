"""A job as the controller runs it: strokes, each with its path, speed, force and dwell."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Matrix
from compliant_control.scenario import Scenario, paths
from compliant_control.scenario.job import Step
from compliant_control.task.laying import lay
from compliant_control.task.path import Path, duration
from compliant_control.task.strokes import Draft, drafts_in, named
from compliant_control.task.surface import Surface

MOST_STROKES = 10_000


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

    @property
    def peak_force(self) -> float:
        """The highest of its profile, in N."""
        return float(self.profile[:, 1].max())

    @property
    def duration(self) -> float:
        """Roughly its seconds in contact."""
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


Screen = Callable[[int, Path], tuple[list[Path], list[LeftOut]]]
"""Cuts the path of a planned stroke, in a step, down to the parts that can be run."""


def make_job(scenario: Scenario, surface: Surface, screen: Screen | None = None) -> Job:
    """Raises ScenarioError if a stroke cannot be laid on the surface."""
    job = Job([])
    for index, step in enumerate(scenario.steps):
        drafts = drafts_in(scenario, index)
        planned = isinstance(step.path, paths.Planned)
        rounds = _rounds(scenario, index) if planned or len(drafts) > 1 else 0
        strokes = []
        for draft in drafts:
            once = replace(draft, settings=replace(draft.settings, laps=1.0)) if rounds else draft
            path, distances = lay(scenario, surface, once)
            kept, left_out = screen(index, path) if screen and planned else ([path], [])
            job.left_out.extend(left_out)
            profile = _own_profile(once, distances, path)
            strokes += [Stroke(part, index, step.top_speed, profile, step.dwell) for part in kept]
        if len(job.strokes) + len(strokes) * max(rounds, 1) > MOST_STROKES:
            raise ScenarioError(
                f"{scenario.source}: has over {MOST_STROKES} strokes. Split the job."
            )
        job.strokes.extend(_with_forces(strokes * max(rounds, 1), step))
    return job


def one_stroke(path: Path, step: Step) -> Job:
    """Along a path, at the speed and the force of a step."""
    return Job([Stroke(path, 0, step.path.speed, np.array(step.force.rows), step.dwell)])


def _rounds(scenario: Scenario, step: int) -> int:
    laps = scenario.steps[step].path.laps
    if laps != int(laps):
        raise ScenarioError(
            f"{named(scenario, step)}: path.laps is {laps:g}, but a path of several strokes is "
            "repeated as a whole. Give a whole number."
        )
    return int(laps)


def _own_profile(draft: Draft, distances: Array, path: Path) -> Matrix:
    """That of the waypoints' forces, through all laps. It has no rows if they give none."""
    marks = draft.curve.marks
    if "forces" not in marks:
        return np.zeros((0, 2))
    shares = np.interp(marks["distances"], distances, np.linspace(0, 1, len(distances)))
    laps = path.length / path.lap_length
    rows = []
    for lap in range(min(int(np.ceil(laps)), MOST_STROKES)):
        back = lap % 2 == 1 and not draft.curve.closed
        places = lap + (1 - shares[::-1] if back else shares)
        rows.append(np.column_stack([places / laps, marks["forces"][:: -1 if back else 1]]))
    profile = np.vstack(rows)
    return profile[np.unique(profile[:, 0], return_index=True)[1]]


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
