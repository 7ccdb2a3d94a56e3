"""What each cycle of a run is scored by: its step, its target, and the force that is judged.

Errors are those of the plant's true force and position, where a run has them.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.control.phases import APPROACH, RETRACT, SLIDE
from compliant_control.kernels import Array, Indices
from compliant_control.recording.plan import STREAMED, Plan
from compliant_control.scenario import Scenario
from compliant_control.scenario.paths import Spot, Steer

MEASURED_CONTACT = 0.1
"""The share of the target that counts as contact, where there is only a noisy measurement."""
MEAN_TIME = 0.025
"""Seconds over which the force of a vibrating tool is averaged, before it is judged."""


def force_error(rows: Any, truth: Any | None) -> Array:
    """For each cycle, the pressing force less its target."""
    return np.asarray((rows if truth is None else truth)["force"] - rows["force_target"])


def path_error(rows: Any, truth: Any | None) -> Array:
    """For each cycle, the distance along the surface from the tool to its target.

    The target lies on the described surface, so that surface says what is along and what across.
    """
    offset = (rows if truth is None else truth)["position"] - rows["position_target"]
    normal = rows["normal"]
    along = offset - np.sum(offset * normal, axis=1, keepdims=True) * normal
    return np.asarray(np.linalg.norm(along, axis=1))


def sliding_speed(rows: Any, steps: Indices, plan: Plan | None) -> Array:
    """For each cycle, the reference's speed, or 0 if the tool does not slide.

    All the cycles in which a `point` is pressed, or the tool is steered, have one speed. So have
    those in contact of another controller's bag, which tells no phase.
    """
    touching = rows["force"] > MEASURED_CONTACT * rows["force_target"]
    phase = np.where(np.isnan(rows["phase"]) & touching, SLIDE, rows["phase"])
    given = plan.scenario.steps if plan else ()
    points = [index for index, step in enumerate(given) if isinstance(step.path, (Spot, Steer))]
    speed = np.where(np.isnan(rows["phase"]) | np.isin(steps, points), 1.0, rows["speed"])
    return np.where((phase == SLIDE) & np.isfinite(speed) & (speed > 0), speed, 0.0)


@dataclass(frozen=True)
class Cycles:
    """Consecutive cycles. Each array has a value for each of them, and forces are in newtons."""

    rows: Any
    truth: Any | None
    numbers: Indices
    """Counted from the run's first, which is 0."""
    elapsed: Array
    """Seconds since then."""
    visits: Indices
    """How many approaches have begun."""
    steps: Indices
    goal: Array
    """The target, without its ramps at touchdown and lift-off."""
    peak: Array
    """The highest force within the cycle."""
    judged_force: Array
    judged_error: Array
    judged_peak: Array
    """These three are moving means while the tool vibrates, and else the cycle's own."""

    @property
    def actual(self) -> Any:
        """The truth, or else the telemetry."""
        return self.rows if self.truth is None else self.truth

    def by_visit(self) -> list[tuple[int, slice]]:
        """Each visit to the surface, with its cycles: from its approach up to the next one."""
        visits, starts = np.unique(self.visits, return_index=True)
        ends = [*starts[1:], len(self.visits)]
        return list(zip(visits.tolist(), map(slice, starts, ends), strict=True))


class CycleReader:
    """Makes `Cycles` of a run's chunks, in order. How the run is cut up makes no difference."""

    def __init__(self, scenario: Scenario | None, plan: Plan | None) -> None:
        self.count = 0
        self.streamed_from = math.inf
        """The time of the first approach to a streamed path."""
        self.plan = plan
        self._goal = scenario.force.rows[0][1] if scenario and scenario.force else math.nan
        self._plant_vibrates = scenario is not None and scenario.plant.tool.vibration > 0
        window = max(round(MEAN_TIME * scenario.control.rate), 1) if scenario else 1
        self._force = _MovingMean(window)
        self._error = _MovingMean(window)
        self._start = math.nan
        self._visits = 0
        self._near = False
        self._replaced_at = self._first_streamed = math.inf  # A cycle, and a visit.

    def streams(self, path: bool) -> None:
        """From the next approach on the tool follows a streamed path, or else a job again."""
        if path:
            self._replaced_at = min(self._replaced_at, self.count)
        else:
            self._replaced_at = self._first_streamed = self.streamed_from = math.inf

    def read(self, rows: Any, truth: Any | None) -> Cycles:
        """The next cycles, of which there must be some."""
        if not self.count:
            self._start = rows["time"][0]
        numbers = self.count + np.arange(len(rows))
        self.count += len(rows)
        visits = self._count_visits(rows, numbers)
        steps = self.plan.steps_of(rows) if self.plan else np.zeros(len(rows), np.int64)
        steps = np.where(visits >= self._first_streamed, STREAMED, steps)
        probing = self.plan.is_probe(steps) if self.plan else np.zeros(len(rows), bool)
        force = (rows if truth is None else truth)["force"]
        peak = force if truth is None else truth["peak_force"]
        error = force_error(rows, truth)
        vibrates = (rows["vibration"] > 0) | (truth is not None and self._plant_vibrates)
        mean = self._force.of(force)
        return Cycles(
            rows=rows,
            truth=truth,
            numbers=numbers,
            elapsed=rows["time"] - self._start,
            visits=visits,
            steps=steps,
            goal=self._goals(rows, probing),
            peak=peak,
            judged_force=np.where(vibrates, mean, force),
            judged_error=np.where(vibrates, self._error.of(error), error),
            judged_peak=np.where(vibrates, mean, peak),
        )

    def _count_visits(self, rows: Any, numbers: Indices) -> Indices:
        near = (rows["phase"] >= APPROACH) & (rows["phase"] <= RETRACT)
        begins = near & ~np.append(self._near, near[:-1])
        visits = self._visits + np.cumsum(begins)
        self._near = bool(near[-1])
        self._visits = int(visits[-1])
        streamed = np.flatnonzero(begins & (numbers >= self._replaced_at))
        if len(streamed) and math.isinf(self._first_streamed):
            self._first_streamed = visits[streamed[0]]
            self.streamed_from = float(rows["time"][streamed[0]])
        return visits

    def _goals(self, rows: Any, probing: Any) -> Array:
        """The telemetry's target while the tool approaches, and while it slides but for a probe."""
        target = rows["force_target"]
        told = ((rows["phase"] == APPROACH) | ((rows["phase"] == SLIDE) & ~probing)) & (target > 0)
        goals = np.append(self._goal, target[told])[np.cumsum(told)]
        self._goal = goals[-1]
        return np.array(goals)


class _MovingMean:
    """Of the finite values among the last few."""

    def __init__(self, window: int) -> None:
        self._before = np.full(window - 1, np.nan)

    def of(self, values: Array) -> Array:
        window = np.ones(len(self._before) + 1)
        both = np.append(self._before, values)
        self._before = both[len(values) :].copy()
        known = np.isfinite(both)
        sums = np.convolve(np.where(known, both, 0.0), window, "valid")
        return np.array(sums / np.convolve(known, window, "valid"))


def highest(so_far: float, values: Array) -> float:
    """The highest of a number, which may be NaN, and the finite values."""
    return float(np.fmax.reduce(values[np.isfinite(values)], initial=so_far))


def number(value: float) -> float | None:
    """For JSON, which has None for what is not finite."""
    return float(value) if math.isfinite(value) else None
