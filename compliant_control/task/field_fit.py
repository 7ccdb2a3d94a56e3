"""Fits the smooth field to a mesh, most finely along the path."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from compliant_control.kernels import (
    ZERO,
    Array,
    Indices,
    Matrix,
    Vec,
    as_vec,
    dot,
    kernel,
    load,
    norm,
    run,
    tangent,
)
from compliant_control.task.facets import Facets, cast, nearest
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
ASIDE = 1e-4
"""Metres off a face, at which a ray tells whether it lies open."""
MOST_NODES = 1_000_000
"""In the finest grid, whose cells grow until it fits. This bounds the time of a fit."""


@dataclass(frozen=True)
class Footing:
    """Where the strokes lie on the mesh, and what the tool feels of it there."""

    points: Matrix
    normals: Matrix
    radius: float
    bends: Matrix | None = None
    """For a pad, the curvature at each point. Those paraboloids then stand for the triangles."""
    walls: Facets | None = None
    """For a cylinder, the triangles that its side can touch. They run on along its axis."""
    axis: Vec = ZERO


def fit_field(facets: Facets, footing: Footing) -> Field:
    """The signed distance of the whole mesh, and near the strokes of what the tool feels."""
    low, high = facets.boxes[1].reshape(2, 3)
    size = float(np.max(high - low))
    coarse = size / COARSE_CELLS
    low = low - size / 2
    high = high + size / 2
    grid, nodes = _grid(low - 2 * coarse, high + 2 * coarse, coarse)
    field = _with_grid(NO_FIELD, grid, _distances(facets, nodes, 0 * nodes, ZERO))

    flat = footing.bends is not None
    standoff = 0.0 if flat else footing.radius
    by_tool = CELL_PER_RADIUS * footing.radius / (2 if flat else 1)
    fine = min(max(FINE_CELL, by_tool), size / LEAST_CELLS)
    span = np.ptp(footing.points, axis=0) + 2 * standoff
    while np.prod(span / fine + 2 * (FULL + FADE + 3)) > MOST_NODES:
        fine *= 1.1

    def to_mesh(nodes: Matrix, _closest: Indices) -> Array:
        return _distances(facets, nodes, 0 * nodes, ZERO)

    felt = partial(_as_felt, facets, footing)
    between = math.sqrt(coarse * fine)
    field = _refined(field, felt if flat else to_mesh, footing.points, between, standoff)
    field = _refined(field, felt, footing.points, fine, standoff)
    field.low = as_vec(low)
    field.high = as_vec(high)
    return field


def _as_felt(facets: Facets, footing: Footing, nodes: Matrix, closest: Indices) -> Array:
    """This ignores the back of the workpiece, which would blur a thin one away."""
    normals = footing.normals[closest]
    if footing.bends is None:
        distances = _distances(footing.walls or facets, nodes, normals, footing.axis)
        if footing.walls is None:
            run(_under_skin, facets, nodes, footing.points[closest], normals, distances)
        return distances
    offsets = nodes - footing.points[closest]
    sag = np.einsum("ni,nij,nj->n", offsets, footing.bends[closest], offsets) / 2
    return np.array(np.sum(offsets * normals, axis=1) - sag)


def _refined(
    field: Field,
    measure: Callable[[Matrix, Indices], Array],
    points: Matrix,
    cell: float,
    tool_radius: float,
) -> Field:
    """`measure` gives the distances of nodes, with the index of the point nearest to each."""
    from scipy.spatial import cKDTree

    reach = tool_radius + (FULL + FADE) * cell
    kept = np.unique(np.rint(points / cell), axis=0, return_index=True)[1]
    margin = reach + 3 * cell
    grid, nodes = _grid(points.min(axis=0) - margin, points.max(axis=0) + margin, cell)
    distance, closest = cKDTree(points[kept]).query(nodes, distance_upper_bound=reach)
    near = distance < reach
    values = np.zeros(len(nodes))
    u = np.minimum((reach - distance[near]) / (FADE * cell), 1.0)
    missed = measure(nodes[near], kept[closest[near]])
    run(_subtract, field, nodes[near], cell, missed)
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


def _distances(facets: Facets, nodes: Matrix, sides: Matrix, axis: Vec) -> Array:
    distances = np.empty(len(nodes))
    run(_measure, facets, nodes, sides, axis, distances)
    return distances


@kernel
def _measure(facets: Facets, nodes: Matrix, sides: Matrix, axis: Vec, distances: Array) -> None:
    """Past an open edge the surface runs straight on, or along an axis that is not zero."""
    for i in range(len(nodes)):
        x = load(nodes[i], 0)
        point, normal, on_rim = nearest(facets, x, load(sides[i], 0))
        height = dot(x - point, normal)
        away = tangent(x - point, axis) if on_rim else x - point
        distances[i] = height if on_rim and axis == ZERO else math.copysign(norm(away), height)


@kernel
def _under_skin(
    facets: Facets, nodes: Matrix, contacts: Matrix, sides: Matrix, distances: Array
) -> None:
    """Where the nearest face is under another, as a rib under a thin skin, the upper one counts."""
    for i in range(len(nodes)):
        x = load(nodes[i], 0)
        side = load(sides[i], 0)
        if dot(x - load(contacts[i], 0), side) < 0:
            point, normal, _ = nearest(facets, x, side)
            depth = dot(load(contacts[i], 0) - point, side) + FINE_CELL
            above = point + ASIDE * normal + depth * side
            length, upper = cast(facets, above, -side, depth - ASIDE)
            if length < depth:
                distances[i] = dot(x - above + length * side, upper)


@kernel
def _subtract(field: Field, nodes: Matrix, cell: float, distances: Array) -> None:
    for i in range(len(nodes)):
        distances[i] -= _sharpened(field, load(nodes[i], 0), cell)


@kernel
def _sharpened(field: Field, x: Vec, cell: float) -> float:
    """φ − h²∇²φ / 6, which a B-spline of spacing h blurs back into φ."""
    around = 0.0
    for step in (Vec(cell, 0.0, 0.0), Vec(0.0, cell, 0.0), Vec(0.0, 0.0, cell)):
        around += spline_sum(field, x + step)[0] + spline_sum(field, x - step)[0]
    return 2 * spline_sum(field, x)[0] - around / 6
