"""A signed distance as a sum of tricubic B-splines, so that it is smooth up to its curvature.

The first grid is coarse and spans the workpiece. Each further one is finer, and holds what those
before it miss near the path. A reading takes 64 numbers from each, whatever the mesh.
"""

import numpy as np

from compliant_control.kernels import ZERO, Array, Matrix, Portable, Vec, dot, kernel, norm, unit

CELL = 3
SHAPE = 4
START = 7
"""Columns after a grid's origin: its spacing, its nodes along each axis, and its first value."""


class Field(Portable):
    """The grids, a row for each, and the B-spline coefficients of all of them."""

    grids: Matrix
    values: Array
    low: Vec = ZERO  # The box that the first grid covers.
    high: Vec = ZERO


NO_FIELD = Field(grids=np.zeros((0, START + 1)), values=np.zeros(0))


@kernel
def probe_field(field: Field, x: Vec) -> tuple[float, Vec]:
    """φ and the unit normal. Beyond the grids, measured from the point nearest to their edge."""
    edge = Vec(
        min(max(x.x, field.low.x), field.high.x),
        min(max(x.y, field.low.y), field.high.y),
        min(max(x.z, field.low.z), field.high.z),
    )
    distance, gradient = spline_sum(field, edge)
    normal = unit(gradient, Vec(0.0, 0.0, 1.0))
    beyond = x - edge
    if distance <= 0 or dot(beyond, beyond) == 0:
        return distance + dot(beyond, normal), normal
    ray = beyond + distance * normal
    return norm(ray), unit(ray, normal)


@kernel
def spline_sum(field: Field, x: Vec) -> tuple[float, Vec]:
    """φ and its gradient, summed over the grids that cover x."""
    grids = field.grids
    values = field.values
    total = 0.0
    gradient = ZERO
    for g in range(len(grids)):
        cell = grids[g, CELL]
        shape = Vec(grids[g, SHAPE], grids[g, SHAPE + 1], grids[g, SHAPE + 2])
        u = (x - Vec(grids[g, 0], grids[g, 1], grids[g, 2])) / cell
        if not (1 <= u.x < shape.x - 2 and 1 <= u.y < shape.y - 2 and 1 <= u.z < shape.z - 2):
            continue
        wx, dx = _weights(u.x)
        wy, dy = _weights(u.y)
        wz, dz = _weights(u.z)
        for i in range(4):
            for j in range(4):
                line = (int(u.x) + i - 1) * shape.y + int(u.y) + j - 1
                at = int(grids[g, START] + line * shape.z) + int(u.z) - 1
                value = slope = 0.0
                for k in range(4):
                    value += wz[k] * values[at + k]
                    slope += dz[k] * values[at + k]
                total += wx[i] * wy[j] * value
                part = Vec(dx[i] * wy[j] * value, wx[i] * dy[j] * value, wx[i] * wy[j] * slope)
                gradient += (1 / cell) * part
    return total, gradient


@kernel
def _weights(u: float) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The weights of the four nodes around u, and their derivatives."""
    t = u - int(u)
    s = 1 - t
    return (
        (s * s * s / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), t * t * t / 6),
        (-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2),
    )
