"""How far the arm's links are from the triangles of the workpiece."""

from typing import Any

import numpy as np

from compliant_control.cspace.skin import Convex, Skin
from compliant_control.cspace.solids import TOOL, Solid, ball, coal, corners, distance
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.task.facets import Facets

TIP = 0.01
"""Metres around the tool. A shape of the last link that reaches in is part of it."""


def watched(arm: Arm, parts: list[Solid], margin: float) -> dict[int, float]:
    """The moving parts that must keep off the workpiece, by index, with their margins.

    The URDF's own tip may touch. What holds a disc or a cylinder may come near, but not touch.
    """
    is_ball = arm.tool.type == "ball"
    origin = np.array(arm.tool_in_joint.translation)
    tip = ball("", origin, arm.tool_radius + TIP if is_ball else 1e-3)
    tool = parts[-1]
    margins = {}
    for i, part in enumerate(parts):
        if 0 < part.body < arm.size:
            margins[i] = margin
        elif part.body and part.name != TOOL:
            gap = distance(part, part.placement, tip, tip.placement)
            holds = not is_ball and distance(part, part.placement, tool, tool.placement) < TIP
            if gap > 0:
                margins[i] = 0.0 if holds else min(margin, (gap + TIP * is_ball) / 2)
    return margins


class Links:
    """Some of the arm's solids against a mesh."""

    def __init__(self, parts: list[Solid], facets: Facets) -> None:
        self._skin = Skin(facets, [_convex(part.shape) for part in parts])
        self._bodies = [part.body for part in parts]
        self._placements = np.reshape([part.placement for part in parts], (-1, 4, 4))

    def distances(self, frames: Array, within: Array | float) -> Matrix:
        """Those of each part, up to `within`, for each pose's `Chain.frames`."""
        return self._skin.distances(frames[:, self._bodies] @ self._placements, within, 1e-4)


def _convex(shape: Any) -> Convex:
    if isinstance(shape, coal.Sphere):
        return Convex(rounding=shape.radius)
    if isinstance(shape, coal.Capsule):
        return Convex(0.0, -shape.halfLength, shape.halfLength, shape.radius)
    if isinstance(shape, coal.Cylinder):
        return Convex(shape.radius, -shape.halfLength, shape.halfLength)
    from scipy.spatial import ConvexHull

    # The planes of a box come first, as they mostly settle it. The rest bevel sharp edges.
    points = corners(shape)
    axes = np.linalg.eigh(np.cov(points.T))[1].T
    hull = ConvexHull(points, qhull_options="QJ")
    faces = hull.equations[:, :3]
    bevels = (faces[:, None] + faces[hull.neighbors]).reshape(-1, 3)
    sharp = np.linalg.norm(bevels, axis=1, keepdims=True)
    bevels = (bevels / np.maximum(sharp, 1e-9))[(sharp[:, 0] > 1e-3) & (sharp[:, 0] < 1.8)]
    others = np.vstack([faces, bevels])
    others = others[np.unique(others.round(2), axis=0, return_index=True)[1]]
    normals = np.vstack([axes, -axes, others])
    return Convex(planes=np.column_stack([normals, -(points @ normals.T).max(axis=0)]))
