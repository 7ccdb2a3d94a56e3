"""The box or outline to which a path keeps, and the axes in which a part is looked at."""

import itertools
from dataclasses import dataclass

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Matrix
from compliant_control.task.coverage.lines import Mask
from compliant_control.task.frame import PartFrame

SLACK = 1e-5
"""Metres by which a point may lie outside a box, as a face that is level with its side does."""


def axes_about(z: Matrix, *toward: Matrix) -> Matrix:
    """Right-handed axes as rows. x is along the first of `toward` that is well across z."""
    across = (way - (way @ z) * z for way in (*toward, *np.eye(3)))
    x = next(way for way in across if np.linalg.norm(way) > 0.05)
    x = x / np.linalg.norm(x)
    return np.array([x, np.cross(z, x), z])


@dataclass(frozen=True, eq=False)
class Region:
    """Takes and gives points in the root frame."""

    frame: PartFrame
    facing: Matrix
    corners: Matrix  # Of the outline, in order, or all eight of the box.
    box: Matrix | None  # The least and the greatest corner, in the part's frame.

    @staticmethod
    def of(given: Matrix, frame: PartFrame, facing: Matrix) -> "Region":
        """From `path.region`. A box without thickness is the outline of its rectangle."""
        box = None
        if len(given) == 2:
            box = np.sort(given, axis=0)
            given = np.unique(list(itertools.product(*box.T)), axis=0)
            if len(given) == 4:
                given = given[[0, 1, 3, 2]]
                box = None
        corners = frame.points(given)
        seen = (corners - corners[0]) @ axes_about(facing)[:2].T
        if np.linalg.matrix_rank(seen, tol=SLACK) < 2:
            raise ScenarioError(
                "path.region has no area as it is seen along path.facing. Give two opposite "
                "corners of a box, or three or more of an outline that are not in one line."
            )
        return Region(frame, facing, corners, box)

    def holds(self, points: Matrix) -> Mask:
        """For each point, whether it is inside."""
        if self.box is not None:
            in_part = self.frame.points_in_part(points)
            return np.all((in_part >= self.box[0] - SLACK) & (in_part <= self.box[1] + SLACK), -1)
        across = axes_about(self.facing)[:2]
        x, y = np.moveaxis(points @ across.T, -1, 0).copy()
        outline = self.corners @ across.T
        inside = np.zeros(x.shape, bool)
        for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, -1, axis=0), strict=True):
            if y0 != y1:
                inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return inside
