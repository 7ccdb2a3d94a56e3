"""The force error pass by pass, which shows what learning gains. A pass is one lap of one step."""

import math

import numpy as np

from compliant_control.control.phases import SLIDE
from compliant_control.kernels import Array
from compliant_control.recording.cycles import Cycles, force_error
from compliant_control.recording.plan import STREAMED, Plan


class Passes:
    """The force error's RMS along each pass, through all the tasks of a run."""

    def __init__(self, plan: Plan) -> None:
        self.steps: list[int] = []
        """That of each pass."""
        self._plan = plan
        self._place = math.inf  # In laps of the last step.
        self._sums: list[Array] = []

    def add(self, cycles: Cycles) -> None:
        """Take in the next cycles."""
        rows = cycles.rows
        error = force_error(rows, cycles.truth)
        speed = rows["speed"]
        known = (rows["phase"] == SLIDE) & (speed > 0)
        known &= np.isfinite(error + speed + rows["progress"])
        if not known.any():
            return
        steps = cycles.steps[known]
        places = rows["progress"][known]
        for step in np.unique(steps).tolist():
            places[steps == step] = self._in_laps(step, places[steps == step])
        before = np.append(self._place, places[:-1])
        begins = (places < before) | (np.floor(places) > np.floor(before))
        begins |= steps != np.append(self.steps[-1:] or 0, steps[:-1])
        terms = np.column_stack([speed * error**2, speed])[known]
        going_on, *new = np.split(terms, np.flatnonzero(begins))
        if len(going_on):
            self._sums[-1] += going_on.sum(axis=0)
        self._sums += [part.sum(axis=0) for part in new]
        self.steps += steps[begins].tolist()
        self._place = places[-1]

    def errors(self) -> list[float]:
        """In newtons, in the order of the passes."""
        return [math.sqrt(squares / weight) for squares, weight in self._sums]

    def _in_laps(self, step: int, progress: Array) -> Array:
        plan = self._plan
        laps = 1.0 if step == STREAMED else plan.scenario.steps[step].path.laps
        if step != STREAMED and len(plan.scenario.steps) > 1 and plan.job.strokes:
            start, end = plan.shares[np.searchsorted(plan.stroke_steps, [step, step + 1])]
            progress = (progress - start) / (end - start)
        return np.clip(progress * laps, 0.0, laps - 1e-9)
