"""Fits the smooth field to a mesh, most finely along the path."""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix, Vec, as_vec, dot, kernel, load, norm, run
from compliant_control.task.facets import Facets, nearest
from compliant_control.task.field import CELL, NO_FIELD, SHAPE, Field, spline_sum

COARSE_CELLS = 12
"""Along the workpiece's longest side. The first grid reaches half as far again all round."""
FINE_CELL = 0.003
"""Metres between the nodes of the finest grid, unless the next two say otherwise."""
CELL_PER_RADIUS = 0.4
"""A large ball rides over small features, so its cells are this part of its radius."""
LEAST_CELLS = 40
"""Along the longest side of a small workpiece, which would otherwise be blurred."""
FULL = 6
"""Cells beyond the ball's radius in which a grid counts in full."""
FADE = 4
"""Cells after those, in which it fades out."""
MOST_NODES = 1_000_000
"""In the finest grid, whose cells grow until it fits. This bounds the time of a fit."""


def fit_field(facets: Facets, points: Matrix, normals: Matrix, tool_radius: float) -> Field:
    """`points` are the path's on the mesh, and `normals` those of their triangles."""
    low, high = facets.boxes[1].reshape(2, 3)
    size = float(np.max(high - low))
    coarse = size / COARSE_CELLS
    low = low - size / 2
    high = high + size / 2
    grid, nodes = _grid(low - 2 * coarse, high + 2 * coarse, coarse)
    field = _with_grid(NO_FIELD, grid, _residuals(facets, NO_FIELD, nodes, 0 * nodes, coarse))

    fine = min(max(FINE_CELL, CELL_PER_RADIUS * tool_radius), size / LEAST_CELLS)
    span = np.ptp(points, axis=0) + 2 * tool_radius
    while np.prod(span / fine + 2 * (FULL + FADE + 3)) > MOST_NODES:
        fine *= 1.1
    field = _refined(field, facets, points, 0 * normals, math.sqrt(coarse * fine), tool_radius)
    # The finest grid ignores the back of the workpiece, which would blur a thin one away.
    field = _refined(field, facets, points, normals, fine, tool_radius)
    field.low = as_vec(low)
    field.high = as_vec(high)
    return field


def _refined(
    field: Field, facets: Facets, points: Matrix, sides: Matrix, cell: float, tool_radius: float
) -> Field:
    from scipy.spatial import cKDTree

    reach = tool_radius + (FULL + FADE) * cell
    kept = np.unique(np.rint(points / cell), axis=0, return_index=True)[1]
    margin = reach + 3 * cell
    grid, nodes = _grid(points.min(axis=0) - margin, points.max(axis=0) + margin, cell)
    distance, closest = cKDTree(points[kept]).query(nodes, distance_upper_bound=reach)
    near = distance < reach
    values = np.zeros(len(nodes))
    u = np.minimum((reach - distance[near]) / (FADE * cell), 1.0)
    missed = _residuals(facets, field, nodes[near], sides[kept[closest[near]]], cell)
    values[near] = u * u * (3 - 2 * u) * missed
    return _with_grid(field, grid, values)


def _grid(low: Array, high: Array, cell: float) -> tuple[Array, Matrix]:
    """A grid's origin, spacing and shape, and its nodes."""
    grid = np.concatenate([low, [cell], np.ceil((high - low) / cell) + 1])
    indices = np.indices(grid[SHAPE:].astype(int).tolist()).reshape(3, -1).T
    return grid, np.ascontiguousarray(low + grid[CELL] * indices)


def _with_grid(field: Field, grid: Array, values: Array) -> Field:
    grids = np.vstack([field.grids, np.append(grid, len(field.values))])
    return Field(grids=grids, values=np.append(field.values, values))


def _residuals(facets: Facets, field: Field, nodes: Matrix, sides: Matrix, cell: float) -> Array:
    residuals = np.empty(len(nodes))
    run(_measure, facets, field, nodes, sides, cell, residuals)
    return residuals


@kernel
def _measure(
    facets: Facets, field: Field, nodes: Matrix, sides: Matrix, cell: float, residuals: Array
) -> None:
    """Past an open edge the surface runs straight on, which also bridges small holes."""
    for i in range(len(nodes)):
        x = load(nodes[i], 0)
        point, normal, on_rim = nearest(facets, x, load(sides[i], 0))
        height = dot(x - point, normal)
        distance = height if on_rim else math.copysign(norm(x - point), height)
        residuals[i] = distance - _sharpened(field, x, cell)


@kernel
def _sharpened(field: Field, x: Vec, cell: float) -> float:
    """φ − h²∇²φ / 6, which a B-spline of spacing h blurs back into φ."""
    around = 0.0
    for step in (Vec(cell, 0.0, 0.0), Vec(0.0, cell, 0.0), Vec(0.0, 0.0, cell)):
        around += spline_sum(field, x + step)[0] + spline_sum(field, x - step)[0]
    return 2 * spline_sum(field, x)[0] - around / 6
