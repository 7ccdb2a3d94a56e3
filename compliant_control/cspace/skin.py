"""How near convex shapes come to the exact triangles of a mesh.

A shape's signed distance f is convex, so f(y) ≥ f(x) + ∇f(x)·(y − x). That plane rules out whole
boxes of the mesh's tree, and cuts a triangle down to where f is least. The mesh is only a skin: a
shape that lies wholly inside it does not touch it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from compliant_control.kernels import (
    Array,
    Matrix,
    Vec,
    bind,
    dot,
    kernel,
    load,
    norm,
    run,
    store,
    unit,
)
from compliant_control.task.facets import Facets

RADIUS, LOW, HIGH, ROUNDING, FIRST, LAST = range(6)
"""The columns of a shape. The last two are its range in the table of planes."""
CUTS = 32
"""The most times that a triangle is cut."""
FEW = 16
PRECISION = 2e-5
"""Metres by which a distance may be too large, unless less is asked for."""


@dataclass(frozen=True)
class Convex:
    """A cylinder about z from `low` to `high`, grown by `rounding`; or else what `planes` hold."""

    radius: float = 0.0
    low: float = 0.0
    high: float = 0.0
    rounding: float = 0.0
    planes: Matrix | None = None
    """Rows of an outward normal and an offset. Beside an edge, their distance is too small."""


class Skin:
    """Some shapes against a mesh."""

    def __init__(self, facets: Facets, shapes: Sequence[Convex]) -> None:
        planes = [np.zeros((0, 4)) if shape.planes is None else shape.planes for shape in shapes]
        ends = np.cumsum([0, *map(len, planes)])
        sizes = np.reshape([(s.radius, s.low, s.high, s.rounding) for s in shapes], (-1, 4))
        table = np.column_stack([sizes, ends[:-1], ends[1:]]).astype(float, order="C")
        self._tables = facets, table, np.ascontiguousarray(np.vstack([np.zeros((0, 4)), *planes]))
        self._count = len(shapes)

    def distances(
        self, poses: Array, within: Array | float, precision: float = PRECISION
    ) -> Matrix:
        """For N × shapes × 4 × 4 poses, each shape's distance, up to `within`. Inside, under 0."""
        found = np.empty((len(poses), self._count))
        found[:] = within
        columns = np.ascontiguousarray(poses[..., :3, :].swapaxes(-1, -2)).reshape(-1, 12)
        arguments = *self._tables, columns, precision, found.reshape(-1)
        if len(poses) > FEW:
            run(_measure, *arguments)
        else:  # The control loop asks for a few poses, and must keep the interpreter's lock.
            bind(_measure, *arguments)()
        return found


def upright(origins: Matrix, axes: Matrix) -> Array:
    """N × 1 × 4 × 4 poses of a shape that is round about z, which needs no x or y."""
    poses = np.zeros((len(origins), 1, 4, 4))
    poses[:, 0, :3, 2] = axes
    poses[:, 0, :3, 3] = origins
    return poses


@kernel
def _measure(
    facets: Facets, shapes: Matrix, planes: Matrix, poses: Matrix, precision: float, found: Array
) -> None:
    polygons = np.empty((2, 3 * (CUTS + 4)))
    boxes = facets.boxes
    leaves = len(boxes) // 2
    each = len(facets.rows) // leaves
    for i in range(len(poses)):
        shape = shapes[i % len(shapes)]
        pose = poses[i]
        best = found[i]
        box = 1
        while box:
            half = (load(boxes[box], 3) - load(boxes[box], 0)) / 2
            middle = load(boxes[box], 0) + half
            value, slope = _distance(shape, planes, pose, middle, best + norm(half))
            if value - dot(Vec(abs(slope.x), abs(slope.y), abs(slope.z)), half) < best - precision:
                if box < leaves:
                    box *= 2
                    continue
                for row in range((box - leaves) * each, (box - leaves + 1) * each):
                    for k in range(9):
                        polygons[0, k] = facets.rows[row, k]
                    best = _on_triangle(shape, planes, pose, polygons, best, precision)
            while box % 2 == 1:
                box //= 2
            box += int(box > 0)
        found[i] = best


@kernel
def _on_triangle(
    shape: Array, planes: Matrix, pose: Array, polygons: Matrix, best: float, precision: float
) -> float:
    """Cutting planes: only that part of the polygon is kept where f may be below the best."""
    count = 3
    for cut in range(CUTS):
        polygon = polygons[cut % 2]
        middle = load(polygon, 0)
        for k in range(1, count):
            middle += load(polygon, 3 * k)
        middle = middle / count
        value, slope = _distance(shape, planes, pose, middle, math.inf)
        best = min(best, value)
        level = best - precision - value + dot(slope, middle)
        rest = polygons[1 - cut % 2]
        kept = 0
        for k in range(count):
            a = load(polygon, 3 * k)
            b = load(polygon, 3 * ((k + 1) % count))
            over_a = dot(slope, a) - level
            over_b = dot(slope, b) - level
            if over_a < 0 and kept <= count:
                store(rest, 3 * kept, a)
                kept += 1
            if (over_a < 0) != (over_b < 0) and kept <= count:
                store(rest, 3 * kept, a + over_a / (over_a - over_b) * (b - a))
                kept += 1
        count = kept
        if count == 0:
            break
    return best


@kernel
def _distance(
    shape: Array, planes: Matrix, pose: Array, x: Vec, enough: float
) -> tuple[float, Vec]:
    """f(x) and its gradient, or those of a lower bound that is above `enough`."""
    axis = load(pose, 6)
    offset = x - load(pose, 9)
    z = dot(offset, axis)
    if shape[LAST] > shape[FIRST]:
        local = Vec(dot(offset, load(pose, 0)), dot(offset, load(pose, 3)), z)
        value = -math.inf
        normal = axis
        for i in range(int(shape[FIRST]), int(shape[LAST])):
            plane = Vec(planes[i, 0], planes[i, 1], planes[i, 2])
            height = dot(plane, local) + planes[i, 3]
            if height > value:
                value = height
                normal = plane
                if value > enough:
                    break
        return value, normal.x * load(pose, 0) + normal.y * load(pose, 3) + normal.z * axis
    across = offset - z * axis
    outward = unit(across, 0.0 * axis)
    side = norm(across) - shape[RADIUS]
    end = max(z - shape[HIGH], shape[LOW] - z)
    endward = axis if 2 * z > shape[LOW] + shape[HIGH] else -1.0 * axis
    if side > 0 and end > 0:
        value = math.hypot(side, end)
        return value - shape[ROUNDING], (side * outward + end * endward) / value
    return max(side, end) - shape[ROUNDING], outward if side > end else endward
