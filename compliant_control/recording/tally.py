"""The figures of a run of any length, added up chunk by chunk in bounded memory.

Errors are scored on the plant's true force and position where a run has them, and while the tool
slides at full speed.
"""

import math
from typing import Any

import numpy as np

from compliant_control.control.phases import APPROACH, PRESS, SLIDE
from compliant_control.kernels import Array
from compliant_control.plant.run import Totals
from compliant_control.scenario import Scenario

FULL_SPEED = 0.98
"""The share of the reference's highest speed from which sliding is scored."""
IMPACT_WINDOW = 0.5
"""Seconds after first contact in which the peak force counts as overshoot."""
FULL_FORCE = 0.95
"""The share of the target at which the tool is at full force."""
MEASURED_CONTACT = 0.1
"""The share of the target that counts as contact, where there is only a noisy measurement."""
SPEED_GRADE = 1e-5
"""Speeds within this share of each other are added up together."""
DURATIONS = np.geomspace(1e-7, 1e2, 100_000)
"""The bins of loop timing, in seconds: 0.02 % apart."""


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


def sliding_speed(rows: Any) -> Array:
    """For each cycle, the reference's speed, or 0 if the tool does not slide.

    Another controller's bag tells no phase. All its cycles in contact count, at one speed.
    """
    touching = rows["force"] > MEASURED_CONTACT * rows["force_target"]
    phase = np.where(np.isnan(rows["phase"]) & touching, SLIDE, rows["phase"])
    speed = np.where(np.isnan(rows["phase"]), 1.0, rows["speed"])
    return np.where((phase == SLIDE) & np.isfinite(speed) & (speed > 0), speed, 0.0)


class Tally:
    """Give it a run's cycles with `add`, in order, and then ask for the `totals`."""

    def __init__(self, scenario: Scenario | None) -> None:
        self._target = scenario.force.rows[0][1] if scenario and scenario.force else math.nan
        self._errors = {"force": _Errors(), "path": _Errors()}
        learns = scenario is not None and scenario.control.learn and scenario.path is not None
        self._passes = _Passes(scenario.path.laps) if scenario and learns else None
        self._timing = {"period": _Durations(), "latency": _Durations()}
        self._cycles = 0
        self._top_speed = 0.0
        self._has_truth = False
        self._start = self._end = self._contact = self._full = math.nan
        self._peak = self._impact = self._wrench = math.nan

    def add(self, rows: Any, truth: Any | None = None, timing: Any | None = None) -> None:
        """Take in rows of telemetry, and the same cycles' truth and timing if the run has them."""
        self._has_truth = truth is not None
        if timing is not None:
            for name, durations in self._timing.items():
                durations.add(timing[name])
        if not len(rows):
            return
        if not self._cycles:
            self._start = rows["time"][0]
        self._cycles += len(rows)
        self._end = rows["time"][-1]
        speed = sliding_speed(rows)
        self._top_speed = max(self._top_speed, float(speed.max()))
        with np.errstate(invalid="ignore", over="ignore"):
            self._errors["force"].add(np.abs(force_error(rows, truth)), speed)
            self._errors["path"].add(path_error(rows, truth), speed)
            self._wrench = _highest(self._wrench, np.linalg.norm(rows["wrench"][:, :3], axis=1))
            self._add_contact(rows, truth)
            if self._passes:
                self._passes.add(force_error(rows, truth), speed, rows["progress"])

    def totals(self) -> Totals:
        """The figures of all the cycles so far. One with nothing to measure is None."""
        figures: dict[str, Any] = {}
        for name, errors in self._errors.items():
            figures[f"{name}_rms_error"], figures[f"{name}_max_error"] = errors.rms_and_largest()
        figures |= {
            "overshoot": _number(np.maximum(self._impact / self._target - 1, 0.0)),
            "peak_force": _number(self._wrench if math.isnan(self._peak) else self._peak),
            "time_to_full_force": _number(self._full - self._start),
            "scored_on": "truth" if self._has_truth else "measurement",
            "duration": _number(self._end - self._start),
            "cycles": self._cycles,
        }
        if self._passes:
            figures["pass_errors"] = self._passes.errors()
        timing = {name: durations.spread() for name, durations in self._timing.items()}
        return Totals(figures, self._top_speed, timing)

    def _add_contact(self, rows: Any, truth: Any | None) -> None:
        time = rows["time"]
        pressing = np.isnan(rows["phase"]) | np.isin(rows["phase"], (PRESS, SLIDE))
        if truth is None:  # An untared sensor reads a force in free space too.
            force = peak = rows["force"]
            touching = (peak > MEASURED_CONTACT * self._target) & (
                pressing | (rows["phase"] == APPROACH)
            )
        else:
            force = truth["force"]
            peak = truth["peak_force"]
            touching = peak > 0
        self._contact = _first(self._contact, time[touching])
        self._full = _first(self._full, time[pressing & (force >= FULL_FORCE * self._target)])
        since = time - self._contact
        self._impact = _highest(self._impact, peak[(since >= 0) & (since <= IMPACT_WINDOW)])
        self._peak = _highest(self._peak, peak)


class _Errors:
    """Sums of an error by speed, for the speeds that may yet prove to be full speed."""

    def __init__(self) -> None:
        self._sums = np.empty((0, 4))  # The speed's grade, a count, Σ error², the largest error.

    def add(self, error: Array, speed: Array) -> None:
        sliding = speed > 0
        if not sliding.any():
            return
        known = np.isfinite(error[sliding])
        error = np.where(known, error[sliding], 0.0)
        grade = np.floor(np.log(speed[sliding]) / SPEED_GRADE)
        new = np.column_stack([grade, known, error**2, error])
        sums = np.concatenate([self._sums, new])
        sums = sums[sums[:, 0] >= sums[:, 0].max() + math.log(FULL_SPEED) / SPEED_GRADE]
        sums = sums[sums[:, 0].argsort()]
        starts = np.unique(sums[:, 0], return_index=True)[1]
        self._sums = np.maximum.reduceat(sums, starts)
        self._sums[:, 1:3] = np.add.reduceat(sums[:, 1:3], starts)

    def rms_and_largest(self) -> tuple[float | None, float | None]:
        count, squares = self._sums[:, 1:3].sum(axis=0)
        if not count:
            return None, None
        return _number(math.sqrt(squares / count)), float(self._sums[:, 3].max())


class _Passes:
    """The force error's RMS along each lap, through all the tasks of a run."""

    def __init__(self, laps: float) -> None:
        self._laps = laps
        self._place = math.inf  # In laps.
        self._sums: list[Array] = []

    def add(self, error: Array, speed: Array, progress: Array) -> None:
        known = (speed > 0) & np.isfinite(error + progress)
        places = np.minimum(progress[known] * self._laps, self._laps - 1e-9)
        before = np.append(self._place, places[:-1])
        begins = (places < before) | (np.floor(places) > np.floor(before))
        terms = np.column_stack([speed * error**2, speed])[known]
        going_on, *new = np.split(terms, np.flatnonzero(begins))
        if len(going_on):
            self._sums[-1] += going_on.sum(axis=0)
        self._sums += [part.sum(axis=0) for part in new]
        self._place = places[-1] if len(places) else self._place

    def errors(self) -> list[float]:
        return [math.sqrt(squares / weight) for squares, weight in self._sums]


class _Durations:
    def __init__(self) -> None:
        self._counts = np.zeros(len(DURATIONS), np.int64)
        self._longest = math.nan

    def add(self, seconds: Array) -> None:
        seconds = seconds[np.isfinite(seconds)]
        np.add.at(self._counts, np.searchsorted(DURATIONS[:-1], seconds), 1)
        self._longest = _highest(self._longest, seconds)

    def spread(self) -> tuple[float, ...]:
        below = self._counts.cumsum()
        bins = DURATIONS[np.searchsorted(below, np.array([0.5, 0.99]) * below[-1])]
        return (*np.minimum(bins, self._longest).tolist(), self._longest)


def _first(so_far: float, times: Array) -> float:
    return float(times[0]) if math.isnan(so_far) and len(times) else so_far


def _highest(so_far: float, values: Array) -> float:
    return float(np.fmax.reduce(values[np.isfinite(values)], initial=so_far))


def _number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
