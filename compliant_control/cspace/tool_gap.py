"""How far the tool's real shape is from the real part, away from the strokes."""

import math

import numpy as np

from compliant_control.cspace.skin import Convex, Skin, upright
from compliant_control.kernels import (
    Array,
    Matrix,
    as_vec,
    bind,
    cross,
    kernel,
    load,
    perpendicular,
)
from compliant_control.scenario.tool import Cylinder, Disc, ToolSettings
from compliant_control.task.surface import MESH, Surface, probe

RIM_POINTS = 24
"""Around each end of a tool, at which it is held against a formula."""


def tool_convex(tool: ToolSettings) -> Convex:
    """In the tool frame."""
    if isinstance(tool, Disc):
        return Convex(tool.radius, -tool.thickness, 0.0)
    if isinstance(tool, Cylinder):
        return Convex(tool.radius, -tool.length / 2, tool.length / 2)
    return Convex(rounding=tool.radius)


class ToolGap:
    """A mesh counts by its triangles, not by its smooth field."""

    def __init__(self, tool: ToolSettings, surface: Surface) -> None:
        self._shape = tool_convex(tool)
        self._surface = surface
        self._skin = Skin(surface.facets, [self._shape]) if surface.kind == MESH else None

    def gaps(self, origins: Matrix, axes: Matrix, within: float) -> Array:
        """Metres for each pose of the tool, up to `within`. Negative where it cuts the surface."""
        if self._skin:
            return self._skin.distances(upright(origins, axes), within, within / 100)[:, 0]
        if self._shape.radius == 0:
            heights = [probe(self._surface, as_vec(origin))[0] for origin in origins]
            return np.minimum(np.array(heights) - self._shape.rounding, within)
        return np.minimum(rim_gaps(self._surface, self._shape, origins, axes), within)


def rim_gaps(surface: Surface, shape: Convex, origins: Matrix, axes: Matrix) -> Array:
    """The least φ of a cylinder, over rings on its ends and its middle."""
    gaps = np.empty(len(origins))
    poses = np.hstack([origins, axes]).astype(float, order="C")
    sizes = np.array([shape.radius, shape.low, shape.high], float)
    bind(_least_on_rims, surface, sizes, poses, gaps)()
    return gaps


@kernel
def _least_on_rims(surface: Surface, sizes: Array, poses: Matrix, gaps: Array) -> None:
    for i in range(len(poses)):
        axis = load(poses[i], 3)
        u = perpendicular(axis)
        v = cross(axis, u)
        least = math.inf
        for level in range(3):
            middle = load(poses[i], 0) + (sizes[1] + level / 2 * (sizes[2] - sizes[1])) * axis
            least = min(least, probe(surface, middle)[0])
            for k in range(RIM_POINTS):
                angle = 2 * math.pi * k / RIM_POINTS
                spoke = sizes[0] * (math.cos(angle) * u + math.sin(angle) * v)
                least = min(least, probe(surface, middle + spoke)[0])
                least = min(least, probe(surface, middle + 0.5 * spoke)[0])
        gaps[i] = least
