"""A signed distance as a sum of tricubic B-splines, so that it is smooth up to its curvature.

The first grid is coarse and spans the workpiece. Each further one is finer, and holds what those
before it miss near the path. A reading takes 64 numbers from each, whatever the mesh.
"""

import numpy as np

from compliant_control.kernels import ZERO, Array, Matrix, Struct, Vec, dot, kernel, norm, unit

CELL, SHAPE, START = 3, 4, 7
"""Columns after a grid's origin: its spacing, its nodes along each axis, and its first value."""


class Field(Struct):
    grids: Matrix
    values: Array
    low: Vec = ZERO  # The box that the first grid covers.
    high: Vec = ZERO


NO_FIELD = Field(grids=np.zeros((0, START + 1)), values=np.zeros(0))


@kernel
def probe_field(field: Field, x: Vec) -> tuple[float, Vec]:
    """φ and the unit normal. Beyond the grids, measured from the point nearest to their edge."""
    low, high = field.low, field.high
    edge = Vec(
        min(max(x.x, low.x), high.x), min(max(x.y, low.y), high.y), min(max(x.z, low.z), high.z)
    )
    distance, gradient = spline_sum(field, edge)
    normal, beyond = unit(gradient, Vec(0.0, 0.0, 1.0)), x - edge
    if distance <= 0 or dot(beyond, beyond) == 0:
        return distance + dot(beyond, normal), normal
    ray = beyond + distance * normal
    return norm(ray), unit(ray, normal)


@kernel
def spline_sum(field: Field, x: Vec) -> tuple[float, Vec]:
    grids, values = field.grids, field.values
    total, gradient = 0.0, ZERO
    for g in range(len(grids)):
        cell, nx, ny, nz = grids[g, CELL], grids[g, SHAPE], grids[g, SHAPE + 1], grids[g, SHAPE + 2]
        u = (x - Vec(grids[g, 0], grids[g, 1], grids[g, 2])) / cell
        if not (1 <= u.x < nx - 2 and 1 <= u.y < ny - 2 and 1 <= u.z < nz - 2):
            continue
        (wx, dx), (wy, dy), (wz, dz) = _weights(u.x), _weights(u.y), _weights(u.z)
        for i in range(4):
            for j in range(4):
                line = (int(u.x) + i - 1) * ny + int(u.y) + j - 1
                at, value, slope = int(grids[g, START] + line * nz) + int(u.z) - 1, 0.0, 0.0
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
