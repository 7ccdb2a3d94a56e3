"""The figures of a run of any length, added up chunk by chunk in bounded memory.

The run's errors are scored while the tool slides at its step's full speed, or presses a point.
Its strokes are judged on all their cycles, in `acceptance.py`.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from compliant_control.control.phases import APPROACH, PRESS, SLIDE
from compliant_control.kernels import Array
from compliant_control.plant.run import Totals
from compliant_control.recording.acceptance import Strokes
from compliant_control.recording.cycles import (
    MEASURED_CONTACT,
    CycleReader,
    Cycles,
    force_error,
    highest,
    number,
    path_error,
    sliding_speed,
)
from compliant_control.recording.jobs import Jobs, part_moves
from compliant_control.recording.maps import Maps, least_coverage
from compliant_control.recording.passes import Passes
from compliant_control.recording.plan import Plan, plan_of
from compliant_control.recording.tool_poses import PoseSampler
from compliant_control.scenario import Scenario

FULL_SPEED = 0.98
"""The share of the reference's highest speed from which sliding is scored."""
IMPACT_WINDOW = 0.5
"""Seconds after first contact in which the peak force counts as overshoot."""
FULL_FORCE = 0.95
"""The share of the target at which the tool is at full force."""
SPEED_GRADE = 1e-5
"""Speeds within this share of each other are added up together."""
DURATIONS = np.geomspace(1e-7, 1e2, 100_000)
"""The bins of loop timing, in seconds: 0.02 % apart."""


class Tally:
    """Give it a run's cycles with `add`, in order, and then ask for the `totals`."""

    def __init__(self, scenario: Scenario | None) -> None:
        self._plan = plan = plan_of(scenario)
        self._jobs = Jobs(plan.scenario) if plan else None
        self._job = 0
        self._requests: dict[int, list[tuple[str, Any]]] = defaultdict(list)
        self._reader = CycleReader(scenario, plan)
        self._force_errors: dict[tuple[int, int], _Errors] = defaultdict(_Errors)
        self._path_errors: dict[tuple[int, int], _Errors] = defaultdict(_Errors)
        self._top_speeds: dict[int, float] = {}
        self._passes = Passes(plan) if plan and plan.scenario.control.learn else None
        self._strokes = Strokes()
        self._work = (PoseSampler(plan), Maps(plan)) if plan else None
        self._contact = _Contact()
        self._timing = {"period": _Durations(), "latency": _Durations()}
        self._has_truth = False
        self._duration = self._wrench = math.nan
        self._job_from = -math.inf

    def note_request(self, row: int, name: str, value: Any = None) -> None:
        """The controller accepted a request before that row of the next chunk."""
        if name in ("path", "job", "resume"):
            self._requests[max(row, 0)].append((name, value))

    def add(self, rows: Any, truth: Any | None = None, timing: Any | None = None) -> None:
        """Take in rows of telemetry, and the same cycles' truth and timing if the run has them."""
        self._has_truth = truth is not None
        if timing is not None:
            for name, durations in self._timing.items():
                durations.add(timing[name])
        cuts = sorted({0, *self._requests, *part_moves(rows).tolist()})
        for start, end in zip(cuts, [*cuts[1:], None], strict=True):
            for request in self._requests.pop(start, ()):
                self._heed(*request)
            if len(some := rows[start:end]):
                self._follow_job(some)
                with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
                    self._add(self._reader.read(some, None if truth is None else truth[start:end]))

    def totals(self) -> Totals:
        """The figures of all the cycles so far. One with nothing to measure is None."""
        figures: dict[str, Any] = {}
        for name, by_step in (("force", self._force_errors), ("path", self._path_errors)):
            rms, largest = _rms_and_largest(by_step.values())
            figures |= {f"{name}_rms_error": rms, f"{name}_max_error": largest}
        contact = self._contact
        maps = self._work[1].maps() if self._work else ()
        figures |= {
            "overshoot": number(np.maximum(contact.impact - 1, 0.0)),
            "peak_force": number(self._wrench if math.isnan(contact.peak) else contact.peak),
            "peak_over_target": number(np.maximum(contact.peak_share - 1, 0.0)),
            "time_to_full_force": number(contact.full),
            "scored_on": "truth" if self._has_truth else "measurement",
            "duration": number(self._duration),
            "cycles": self._reader.count,
            "coverage": least_coverage(maps),
            "strokes": self._strokes.figures(),
        }
        if self._passes:
            figures["pass_errors"] = self._passes.errors()
        return Totals(
            figures=figures,
            top_speeds=dict(self._top_speeds),
            timing={name: durations.spread() for name, durations in self._timing.items()},
            maps=maps,
            pass_steps=tuple(self._passes.steps) if self._passes else (),
            streamed_from=self._reader.streamed_from,
            job_from=self._job_from,
            worked=self._plan.scenario if self._plan else None,
        )

    def _heed(self, name: str, value: Any) -> None:
        if name == "resume":
            self._strokes.resume()
            return
        self._reader.streams(name == "path")
        if name == "job" and self._jobs:
            self._jobs.take(value)

    def _follow_job(self, rows: Any) -> None:
        """A job counts once the arm sets off on it. The maps are of the last, where it lay."""
        if (jobs := self._jobs) is None or self._plan is None:
            return
        jobs.note(rows[0])
        sets_off = jobs.sent == self._job or (rows["phase"] == APPROACH).any()
        if jobs.scenario is self._plan.scenario or not sets_off:
            return
        self._plan = self._reader.plan = plan = cast(Plan, plan_of(jobs.scenario))
        self._work = PoseSampler(plan), Maps(plan)
        self._passes = self._passes and Passes(plan)
        if jobs.sent != self._job:
            self._job = jobs.sent
            self._job_from = float(rows["time"][0])
            self._top_speeds = {}

    def _add(self, cycles: Cycles) -> None:
        self._duration = cycles.elapsed[-1]
        self._wrench = highest(self._wrench, np.linalg.norm(cycles.rows["wrench"][:, :3], axis=1))
        self._add_errors(cycles)
        self._contact.add(cycles)
        if self._passes:
            self._passes.add(cycles)
        if self._work and self._plan:
            sampler, maps = self._work
            poses = sampler.sample(cycles)
            self._strokes.add(self._plan, cycles, poses)
            maps.add(cycles, poses)

    def _add_errors(self, cycles: Cycles) -> None:
        speed = sliding_speed(cycles.rows, cycles.steps, self._plan)
        force = np.abs(force_error(cycles.rows, cycles.truth))
        path = path_error(cycles.rows, cycles.truth)
        for step in np.unique(cycles.steps).tolist():
            own = cycles.steps == step
            self._top_speeds[step] = highest(self._top_speeds.get(step, 0.0), speed[own])
            self._force_errors[self._job, step].add(force[own], speed[own])
            self._path_errors[self._job, step].add(path[own], speed[own])


class _Contact:
    """The peaks of the force, and when it first reached its target."""

    def __init__(self) -> None:
        self.full = math.nan  # s
        self.peak = math.nan  # N
        self.peak_share = self.impact = math.nan  # Over the target: anywhere, and at touchdown.
        self._touched = -1  # The last visit that has touched down,
        self._time = self._goal = math.nan  # with the time and the target of that.

    def add(self, cycles: Cycles) -> None:
        phase = cycles.rows["phase"]
        pressing = np.isnan(phase) | np.isin(phase, (PRESS, SLIDE))
        peak = cycles.peak
        touching = peak > 0
        if cycles.truth is None:  # An untared sensor reads a force in free space too.
            touching = (peak > MEASURED_CONTACT * cycles.goal) & (pressing | (phase == APPROACH))
        full = pressing & (cycles.actual["force"] >= FULL_FORCE * cycles.goal)
        if math.isnan(self.full) and full.any():
            self.full = cycles.elapsed[full.argmax()]
        self.peak = highest(self.peak, peak)
        target = np.fmax(cycles.goal, cycles.rows["force_target"])
        self.peak_share = highest(self.peak_share, (peak / target)[touching])
        for visit, part in cycles.by_visit():
            if visit != self._touched and touching[part].any():
                first = part.start + touching[part].argmax()
                self._touched = visit
                self._time = cycles.rows["time"][first]
                self._goal = cycles.goal[first]
            if visit == self._touched:
                since = cycles.rows["time"][part] - self._time
                struck = peak[part][(since >= 0) & (since <= IMPACT_WINDOW)]
                self.impact = highest(self.impact, struck / self._goal)


class _Errors:
    """Sums of an error by speed, for the speeds that may yet prove to be full speed."""

    def __init__(self) -> None:
        self.sums = np.empty((0, 4))  # The speed's grade, a count, Σ error², the largest error.

    def add(self, error: Array, speed: Array) -> None:
        sliding = speed > 0
        if not sliding.any():
            return
        known = np.isfinite(error[sliding])
        error = np.where(known, error[sliding], 0.0)
        grade = np.floor(np.log(speed[sliding]) / SPEED_GRADE)
        new = np.column_stack([grade, known, error**2, error])
        sums = np.concatenate([self.sums, new])
        sums = sums[sums[:, 0] >= sums[:, 0].max() + math.log(FULL_SPEED) / SPEED_GRADE]
        sums = sums[sums[:, 0].argsort()]
        starts = np.unique(sums[:, 0], return_index=True)[1]
        self.sums = np.maximum.reduceat(sums, starts)
        self.sums[:, 1:3] = np.add.reduceat(sums[:, 1:3], starts)


def _rms_and_largest(errors: Iterable[_Errors]) -> tuple[float | None, float | None]:
    sums = np.vstack([np.empty((0, 4)), *(each.sums for each in errors)])
    count, squares = sums[:, 1:3].sum(axis=0)
    if not count:
        return None, None
    return number(math.sqrt(squares / count)), float(sums[:, 3].max())


class _Durations:
    def __init__(self) -> None:
        self._counts = np.zeros(len(DURATIONS), np.int64)
        self._longest = math.nan

    def add(self, seconds: Array) -> None:
        seconds = seconds[np.isfinite(seconds)]
        np.add.at(self._counts, np.searchsorted(DURATIONS[:-1], seconds), 1)
        self._longest = highest(self._longest, seconds)

    def spread(self) -> tuple[float, ...]:
        below = self._counts.cumsum()
        bins = DURATIONS[np.searchsorted(below, np.array([0.5, 0.99]) * below[-1])]
        return (*np.minimum(bins, self._longest).tolist(), self._longest)
