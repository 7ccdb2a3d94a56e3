"""The region of a steered step: the walls that keep the tool in it, and a line that sweeps it."""

import numpy as np
from scipy.spatial import ConvexHull

from compliant_control.kernels import Matrix
from compliant_control.scenario import Scenario, paths
from compliant_control.task.coverage.region import SLACK, Region, axes_about
from compliant_control.task.frame import PartFrame

SPACING = 0.01
"""Metres between the lines that sweep the region,"""
MOST_LINES = 12
"""unless that takes more of them."""


class Fence:
    """In the root frame. Raises ValueError, with the fix, for a region that will not do."""

    def __init__(self, scenario: Scenario, settings: paths.Steer) -> None:
        frame = PartFrame.of(scenario)
        facing = frame.facing(frame.surface(scenario.surface), settings.facing)
        region = Region.of(np.array(settings.region), frame, facing)
        self._start = frame.points(settings.point)
        self._axes = axes_about(facing, *frame.rotation.T)[:2]
        self._corners = (region.corners - self._start) @ self._axes.T
        hull = ConvexHull(self._corners)
        self._sides = hull.equations
        """Of each, its outward direction as it is seen, and how far the start is outside it."""
        x, y = self._corners.T
        area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
        if region.box is None and area < 0.999 * hull.volume:
            raise ValueError(
                "path.region is not convex, or its corners are out of order. Give a convex "
                "outline, corner after corner."
            )
        if self._sides[:, 2].max() > SLACK:
            raise ValueError("path.point lies outside path.region. Let the tool touch down within.")

    @property
    def walls(self) -> Matrix:
        """For each, its outward direction and its offset along that."""
        outward = self._sides[:, :2] @ self._axes
        return np.column_stack([outward, outward @ self._start - self._sides[:, 2]])

    @property
    def sweep(self) -> Matrix:
        """Corners of a line from the start through all the region, for the check to follow."""
        low = self._corners[:, 1].min() + 10 * SLACK
        high = self._corners[:, 1].max() - 10 * SLACK
        count = min(int((high - low) / SPACING) + 2, MOST_LINES)
        a, b, c = self._sides[np.abs(self._sides[:, 0]) > 1e-9].T
        corners = [(0.0, 0.0)]
        for line, y in enumerate(np.linspace(low, high, count)):
            limits = -(b * y + c) / a
            ends = [limits[a < 0].max(), limits[a > 0].min()]
            corners += [(x, y) for x in ends[:: -1 if line % 2 else 1]]
        return np.array(self._start + np.array(corners) @ self._axes)
