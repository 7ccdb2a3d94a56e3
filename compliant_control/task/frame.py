"""The part's frame, in which a scenario gives its surface and its paths."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Matrix
from compliant_control.scenario import task

PLACES = ("point", "center", "position")
DIRECTIONS = ("normal", "axis", "facing", "approach")
"""The settings of any surface that move with the part, and those that only turn with it."""


@dataclass(frozen=True)
class PartFrame:
    """Each method takes one vector, or one a row."""

    settings: task.PartSettings

    @property
    def rotation(self) -> Matrix:
        """The part's axes in the root frame, as columns."""
        return np.array(pin.rpy.rpyToMatrix(*self.settings.rpy))

    def directions(self, in_part: Any) -> Matrix:
        """In the root frame."""
        return np.asarray(in_part, float) @ self.rotation.T

    def points(self, in_part: Any) -> Matrix:
        """In the root frame."""
        return self.directions(in_part) + self.settings.position

    def points_in_part(self, in_root: Any) -> Matrix:
        """The inverse of `points`."""
        return (np.asarray(in_root, float) - self.settings.position) @ self.rotation

    def surface(self, in_part: Any) -> Any:
        """A surface's settings, as they would be given in the root frame."""
        if self.settings == task.PartSettings():
            return in_part
        moved: dict[str, Any] = {}
        for names, move in ((PLACES, self.points), (DIRECTIONS, self.directions)):
            given = (name for name in names if getattr(in_part, name, None) is not None)
            moved |= {name: tuple(move(getattr(in_part, name)).tolist()) for name in given}
        if isinstance(in_part, task.Mesh):
            turn = self.rotation @ pin.rpy.rpyToMatrix(*in_part.rpy)
            moved["rpy"] = tuple(pin.rpy.matrixToRpy(turn).tolist())
        return replace(in_part, **moved)
