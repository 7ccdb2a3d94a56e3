"""Watches how far the joints have left the pose in which the identification was asked for."""

import numpy as np

from compliant_control.control.phases import MOVE
from compliant_control.control.pipeline import Pipeline
from compliant_control.identification.room import FARTHEST
from compliant_control.kernels import Array

STRAYED = 0.97
"""The share of the farthest travel at which the arm is stopped,"""
DRIFTED = 0.3
"""and the same before its joint order is known."""
OVERSHOT = 0.9
"""The same, from which a joint's later strokes are shortened"""
DRAW_IN = 0.85
"""to this share."""


class Leash:
    """`unit` is what counts as a radian, for each joint."""

    def __init__(self, pipeline: Pipeline, unit: Array) -> None:
        self.short = True
        """The joint order is not known yet."""
        self._estimate = pipeline.estimate
        self._mode = pipeline.mode
        self._farthest = FARTHEST * unit
        self._home: Array | None = None
        self._share = np.ones(len(unit))
        self._overshot = np.zeros(len(unit), bool)

    def has_strayed(self) -> bool:
        """Take in a cycle."""
        estimate = self._estimate
        if self._home is None or (estimate.jumped and self._mode.phase != MOVE):
            self._home = estimate.q.copy() if estimate.known else None
            return False
        travel = np.abs(estimate.q - self._home) / self._farthest
        self._overshot |= travel > OVERSHOT
        return bool(travel.max() > (DRIFTED if self.short else STRAYED))

    def next_share(self) -> Array:
        """Of each joint's planned travel, for the stroke that begins."""
        self._share[self._overshot] *= DRAW_IN
        self._overshot[:] = False
        return self._share
