"""The table of slopes along the path, and the judge of each step that is taken in it.

A pass is a lap. An open path runs there and back, and each way has its own part of the table.
"""

import logging
import math
from typing import Any

import numpy as np

from compliant_control.kernels import Array

GAIN = 0.8
"""The share of what a pass lacked that the next one gets."""
LEAST_TRUST = 0.125
"""The share of that gain which is left, however often a step was undone."""
WORSE = 1.15
"""Times the least error so far. A pass that is above this, and by"""
NOISE = 0.03
"""so many newtons besides, has its step undone."""
CHANGED = 1.5
"""If the best table's own error has grown by this factor, the part has changed."""
COMPARABLE = 1.25
"""Passes whose speeds differ by more than this factor are not compared."""
MOST_PASSES = 10_000
"""Whose errors are kept."""
TRUST, BEST, UNLEARNT, SPEED = range(4)
"""The columns of `Table.standing`. BEST is NaN while the best table's error is to be measured."""

log = logging.getLogger(__name__)


class Table:
    """Its nodes are `step` metres apart. `pace` lowers the gain, on laps that are very short."""

    def __init__(self, ways: int, nodes: int, step: float, steepest: float, pace: float) -> None:
        self.step = step
        self.lap = nodes * step
        self.shortest = self.lap / 2
        """Metres of a pass that is judged."""
        self.slopes = np.zeros((ways, nodes))
        self.best = np.zeros((ways, nodes))
        """The slopes that have given the least error."""
        self.standing = np.tile([1.0, math.nan, math.nan, math.nan], (ways, 1))
        self.errors: list[float] = []
        """The measured RMS force error of each whole pass so far, N."""
        self._steepest = steepest
        self._gain = pace * GAIN
        self._applied = np.zeros(nodes)
        self._pass = -1
        self._sums = np.zeros(3)
        """Over the pass: the metres, and times them the squared error and the speed."""

    def add(self, distance: Array, change: Array, error: Array, counts: Any) -> bool:
        """Learn from the samples that count. True if a step was undone.

        `distance` has one number more: each sample lies between two of them.
        """
        travel = np.diff(distance)
        laps = (distance[:-1] // self.lap).astype(int)
        for lap in range(laps[0], laps[-1] + 1):
            if lap != self._pass and self._begin(lap):
                return True
            mine = 1.0 * (counts & (laps == lap))
            self._sums += mine @ travel, mine @ (travel * error**2), mine @ travel**2
            trust = self.standing[lap % len(self.slopes), TRUST]
            self._deposit(distance, self._gain * trust * mine * change)
        return False

    def end(self, failed: bool) -> None:
        """The slide is over. If it has `failed`, that counts against the last step."""
        if failed:
            if self._pass < 0:  # Before anything of it was learnt.
                self._begin(0)
            self._judge(math.inf)
        else:
            self._close()
        self._pass = -1

    def bound(self) -> None:
        """Bring values from outside within their bounds."""
        for slopes in (self.slopes, self.best):
            slopes.clip(-self._steepest, self._steepest, out=slopes)
        self.standing[:, TRUST] = np.nan_to_num(self.standing[:, TRUST]).clip(LEAST_TRUST, 1.0)

    def _begin(self, lap: int) -> bool:
        undone = self._close()
        self._pass = lap
        self._applied[:] = self.slopes[lap % len(self.slopes)]
        self._sums.fill(0.0)
        return undone

    def _deposit(self, distance: Array, change: Array) -> None:
        nodes = np.arange(round(distance[0] / self.step), round(distance[-1] / self.step) + 2)
        total = np.interp((nodes - 0.5) * self.step, distance, np.append(0.0, change.cumsum()))
        slopes = self.slopes.reshape(-1)
        places = nodes[:-1] % len(slopes)
        np.add.at(slopes, places, np.diff(total) / self.step)
        slopes[places] = slopes[places].clip(-self._steepest, self._steepest)

    def _close(self) -> bool:
        metres, squares, _ = self._sums
        if self._pass < 0 or metres < self.shortest:
            return False
        self.errors.append(math.sqrt(squares / metres))
        del self.errors[:-MOST_PASSES]
        return self._judge(self.errors[-1])

    def _judge(self, error: float) -> bool:
        """Keep the table that gave this error, or go back. True if it went back."""
        way = self._pass % len(self.slopes)
        standing = self.standing[way]
        speed = self._sums[2] / max(self._sums[0], 1e-9)
        slower, faster = sorted([speed, standing[SPEED]])
        if faster > COMPARABLE * slower and error < math.inf:
            standing[[BEST, UNLEARNT]] = math.nan
        if not self._applied.any():
            standing[UNLEARNT] = error
        elif np.array_equal(self._applied, self.best[way]) or math.isnan(standing[BEST]):
            if error > WORSE * standing[UNLEARNT] + NOISE or error == math.inf:
                log.warning("What was learnt makes this part worse, and is dropped.")
                self.slopes[way] = self.best[way] = 0.0
                standing[:] = 1.0, math.nan, math.nan, math.nan
                return True
            if error > CHANGED * standing[BEST]:
                standing[TRUST] = 1.0
        elif error > WORSE * standing[BEST] + NOISE:
            log.info("A pass was worse than the best so far, so its step is undone.")
            self.slopes[way] = self.best[way]
            standing[TRUST] = max(standing[TRUST] / 2, LEAST_TRUST)
            return True
        elif error >= standing[BEST]:
            return False
        elif error < (1 - standing[TRUST] / 4) * standing[BEST]:
            standing[TRUST] = min(2 * standing[TRUST], 1.0)
        if error < math.inf:
            self.best[way] = self._applied
            standing[[BEST, SPEED]] = error, speed
        return False
