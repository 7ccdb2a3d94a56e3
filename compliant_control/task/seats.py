"""How a pad sits on a mesh. Rays through its face find the triangles under it.

A paraboloid through what they meet is the surface as the pad feels it: facets average out, and
holes and dents are bridged. The pad is an elastic foundation, sunk in by a nominal depth.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix, kernel, load, run
from compliant_control.task.facets import Facets, cast
from compliant_control.task.orientation import normalized

RAYS = 64
_TURNS = math.pi * (3 - math.sqrt(5)) * np.arange(RAYS // 2)
_HALF = np.sqrt(np.linspace(1 / RAYS, 1 - 1 / RAYS, RAYS // 2)) * [np.cos(_TURNS), np.sin(_TURNS)]
NODES = np.vstack([_HALF.T, -_HALF.T])
"""Points of equal area on a disc of radius 1, in opposite pairs."""
HEADROOM = 0.5
"""Of the radius: how far above and below the face a ray looks."""
SINK = 0.25
"""The share of `tool.give` by which a pad is taken to be sunk in, on a flat part."""
DENT = 0.015
"""Of the radius. What lies deeper under the paraboloid is bridged."""
PROUD = 0.06
"""Likewise. What stands higher over three quarters of the nodes is in the way, and no seat."""
LEAST_SUPPORT = 0.2
"""The share of the pad that must be over the part."""
MOST_OFF_CENTRE = 0.55
"""Of the radius, for the middle of that share. Further out, the pad tips over the edge."""


def seat(
    facets: Facets, points: Matrix, sides: Matrix, radius: float, give: float
) -> tuple[Matrix, Matrix, Matrix]:
    """The face's centre and normal near each point, and the 3 × 3 curvature of the surface there.

    `sides` are first guesses of the normals. Raises ValueError where the pad has no seat.
    """
    terms = np.column_stack([np.ones(RAYS), NODES, NODES**2 / 2, NODES.prod(axis=1)])
    for _ in range(3):
        axes = _axes(sides)
        heights = heights_under(facets, points, sides, radius)
        _check_support(points, np.isfinite(heights))
        level, du, dv, uu, vv, uv = _upper_fit(terms, heights / radius).T
        points = points + radius * level[:, None] * sides
        sides = normalized(sides - du[:, None] * axes[:, 0] - dv[:, None] * axes[:, 1])
    rise = _resting_height(heights_under(facets, points, sides, radius), SINK * give)
    rise = np.minimum(rise, give / 2)  # Or it would ride on a rib, and the check not see that.
    shape = np.array([[uu, uv], [uv, vv]]).transpose(2, 0, 1) / radius
    return points + rise[:, None] * sides, sides, axes.transpose(0, 2, 1) @ shape @ axes


def centres_of_pressure(
    facets: Facets, points: Matrix, sides: Matrix, radius: float, give: float
) -> Matrix:
    """From the middle of a pad that faces against `sides`, to where it should bear."""
    heights = heights_under(facets, points, sides, radius)
    sink = SINK * give
    pressure = np.maximum(heights - _resting_height(heights, sink)[:, None] + sink, 0.0)
    centre = radius * pressure @ NODES / np.maximum(pressure.sum(axis=1, keepdims=True), 1e-12)
    return np.array(np.einsum("na,nai->ni", centre, _axes(sides)))


def heights_under(facets: Facets, points: Matrix, sides: Matrix, radius: float) -> Matrix:
    """Of the mesh over each node of a face, along `sides`. Minus infinity where there is none."""
    above = points + HEADROOM * radius * sides
    origins = np.ascontiguousarray(above[:, None] + radius * NODES @ _axes(sides))
    lengths = np.empty(origins.shape[:2])
    down = np.ascontiguousarray(-sides)
    run(_cast_all, facets, origins.reshape(-1, 3), down, 2 * HEADROOM * radius, lengths)
    return HEADROOM * radius - lengths


def _axes(normals: Matrix) -> Matrix:
    """Two directions across each normal."""
    first = normalized(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    return np.stack([first, np.cross(normals, first)], axis=1)


def _check_support(points: Matrix, hit: Matrix) -> None:
    off_centre = np.linalg.norm(hit @ NODES, axis=1) / np.maximum(hit.sum(axis=1), 1)
    lacking = (hit.mean(axis=1) < LEAST_SUPPORT) | (off_centre > MOST_OFF_CENTRE)
    if lacking.any():
        raise ValueError(
            f"has a hole or ends under the pad, at {points[lacking][0].round(3).tolist()}. Keep "
            "the pad's middle on the part, or use path.type: cover, which lifts over holes."
        )


def _upper_fit(terms: Matrix, heights: Matrix) -> Matrix:
    """Least squares, without the nodes that lie well below the result, or far above the rest."""
    most = np.take_along_axis(-np.sort(-heights), np.isfinite(heights).sum(1)[:, None] // 4, 1)
    hit = used = np.isfinite(heights) & (heights < most + PROUD)
    heights = np.where(hit, heights, 0.0)
    ridge = np.diag([1e-9, 1e-6, 1e-6, 1e-3, 1e-3, 1e-3])
    products = (terms[:, :, None] * terms[:, None]).reshape(RAYS, -1)
    for _ in range(5):
        normal = (used @ products).reshape(-1, *ridge.shape) + ridge
        fit = np.linalg.solve(normal, ((used * heights) @ terms)[..., None])[..., 0]
        below = fit @ terms.T - heights
        used = hit & (below < DENT)
    return np.array(fit)


def _resting_height(heights: Matrix, sink: float) -> Array:
    """Where a face carries as much as on a flat part at height 0."""
    ordered = -np.sort(-heights, axis=1)
    levels = (np.cumsum(ordered, axis=1) - RAYS * sink) / np.arange(1, RAYS + 1)
    return np.nan_to_num(levels.max(axis=1) + sink, neginf=0.0)


@kernel
def _cast_all(facets: Facets, origins: Matrix, down: Matrix, reach: float, lengths: Matrix) -> None:
    each = lengths.shape[1]
    for i in range(len(origins)):
        found = cast(facets, load(origins[i], 0), load(down[i // each], 0), reach)
        lengths[i // each, i % each] = found[0]
