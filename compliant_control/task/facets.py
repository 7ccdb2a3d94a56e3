"""The exact nearest point of a mesh, and where a ray meets it, through a balanced tree of boxes."""

import math

import numpy as np

from compliant_control.kernels import ZERO, Indices, Matrix, Portable, Vec, cross, dot, kernel, norm
from compliant_control.task.mesh_repair import area_vectors, rim_edges

LEAF = 4
"""The most triangles in a leaf of the tree. They are tested one by one."""
NORMAL = 9
RIM = 12
"""Columns after the three corners. Bit i of RIM marks an open edge, bit 3 + i an open corner."""
TIE = 1e-6
"""Of the triangles that share the nearest point, the one that faces x most squarely wins."""
SEAM = 1e-7
"""Metres by which a ray may miss a triangle, so that none slips between two."""
BACK = -0.3
"""A triangle whose normal has a smaller part along a given side is on the back."""
THIN = 0.03
"""Metres. A path that is meant for one side of a thinner wall may lie nearest to the other."""


class Facets(Portable):
    """A mesh's triangles, sorted into a bounding-volume hierarchy."""

    rows: Matrix  # The triangles, leaf by leaf. Some repeat, to fill the last leaves.
    boxes: Matrix  # Least and greatest corner. Box 1 is the root; i holds 2i and 2i + 1.


NO_FACETS = Facets(rows=np.zeros((0, RIM + 1)), boxes=np.zeros((0, 6)))


def make_facets(vertices: Matrix, faces: Indices) -> Facets:
    """The tree of a mesh that is welded and oriented."""
    corners = vertices[faces]
    rim = rim_edges(faces)
    normals = area_vectors(corners)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    on_rim = np.isin(faces, faces[(rim | np.roll(rim, 1, axis=1)) > 0])
    flags = np.hstack([rim, on_rim]) @ 2 ** np.arange(6)
    depth = max(math.ceil(math.log2(len(faces) / LEAF)), 0)
    order = _by_leaf(corners.mean(axis=1), depth)
    leaves = corners[order].reshape(2**depth, -1, 3)
    boxes = np.zeros((2 ** (depth + 1), 6))
    boxes[2**depth :] = np.hstack([leaves.min(axis=1), leaves.max(axis=1)])
    for first in 2 ** np.arange(depth)[::-1]:
        pairs = boxes[2 * first : 4 * first].reshape(first, 2, 6)
        boxes[first : 2 * first] = np.hstack([pairs[..., :3].min(1), pairs[..., 3:].max(1)])
    rows = np.column_stack([corners.reshape(-1, 9), normals, flags])
    return Facets(rows=np.ascontiguousarray(rows[order]), boxes=boxes)


def _by_leaf(centers: Matrix, depth: int) -> Indices:
    """Halve every group across its longest side, `depth` times."""
    count = 2**depth * math.ceil(len(centers) / 2**depth)
    order = np.arange(count) * len(centers) // count
    axes = np.array(centers.T, order="C")
    for level in range(depth):
        groups = order.reshape(2**level, -1)
        points = np.take(axes, groups, axis=1)
        along = points[np.ptp(points, axis=2).argmax(axis=0), np.arange(len(groups))]
        order = np.take_along_axis(groups, np.argsort(along, axis=1, kind="stable"), 1).ravel()
    return order


@kernel
def probe_facets(facets: Facets, x: Vec) -> tuple[float, Vec]:
    """The signed distance and its gradient. Beside an open edge is outside."""
    point, normal, on_rim = nearest(facets, x, ZERO)
    distance = norm(x - point)
    if dot(x - point, normal) < 0 and not on_rim:
        distance = -distance
    return distance, (x - point) / distance if abs(distance) > 1e-9 else normal


@kernel
def nearest(facets: Facets, x: Vec, side: Vec) -> tuple[Vec, Vec, bool]:
    """The nearest point that is not on the back, its normal, and whether it is on an open edge."""
    rows = facets.rows
    boxes = facets.boxes
    leaves = len(boxes) // 2
    each = len(rows) // leaves
    best = math.inf
    found = x
    normal = Vec(0.0, 0.0, 1.0)
    on_rim = False
    box = 1
    pending = 0  # A bit for each level above, set while the farther child waits.
    while box:
        if _box_gap(boxes, box, x) * (1 - TIE) < best:
            if box < leaves:
                box *= 2
                box += int(_box_gap(boxes, box + 1, x) < _box_gap(boxes, box, x))
                pending = 2 * pending + 1
                continue
            for i in range((box - leaves) * each, (box - leaves + 1) * each):
                n = _at(rows, i, NORMAL)
                height = dot(x - _at(rows, i, 0), n)
                if dot(n, side) > BACK and (1 - TIE) * height * height < best:
                    point, feature = _on_triangle(rows, i, x - height * n)
                    score = dot(x - point, x - point) - TIE * height * height
                    if score < best:
                        best = score
                        found = point
                        normal = n
                        on_rim = int(rows[i, RIM]) & feature > 0
        while box and pending % 2 == 0:
            box //= 2
            pending //= 2
        if box:
            box ^= 1
            pending -= 1
    return found, normal, on_rim


@kernel
def cast(facets: Facets, origin: Vec, direction: Vec, reach: float) -> tuple[float, Vec]:
    """How far a ray runs to the first triangle that faces it, and its normal. Else infinite."""
    rows = facets.rows
    boxes = facets.boxes
    leaves = len(boxes) // 2
    each = len(rows) // leaves
    best = reach
    normal = ZERO
    box = 1
    while box:
        if _crosses_box(boxes, box, origin, direction, best):
            if box < leaves:
                box *= 2
                continue
            for i in range((box - leaves) * each, (box - leaves + 1) * each):
                n = _at(rows, i, NORMAL)
                if dot(n, direction) < -1e-9:
                    t = dot(_at(rows, i, 0) - origin, n) / dot(n, direction)
                    x = origin + t * direction
                    if 0 <= t < best and norm(_on_triangle(rows, i, x)[0] - x) < SEAM:
                        best = t
                        normal = n
        while box % 2 == 1:
            box //= 2
        box += int(box > 0)
    return best if best < reach else math.inf, normal


@kernel
def thickness(facets: Facets, point: Vec, normal: Vec, most: float) -> float:
    """Metres from a point of the mesh to the face behind it. Infinite, if that is over `most`."""
    length = cast(facets, point - most * normal, normal, most - SEAM)[0]
    return most - length if length < most else math.inf


@kernel
def _crosses_box(boxes: Matrix, i: int, origin: Vec, direction: Vec, reach: float) -> bool:
    enter = 0.0
    leave = reach
    for k in range(3):
        step = direction[k] if abs(direction[k]) > 1e-12 else 1e-12
        low = (boxes[i, k] - SEAM - origin[k]) / step
        high = (boxes[i, 3 + k] + SEAM - origin[k]) / step
        enter = max(enter, min(low, high))
        leave = min(leave, max(low, high))
    return enter <= leave


@kernel
def _on_triangle(rows: Matrix, i: int, x: Vec) -> tuple[Vec, int]:
    """The point nearest to one of the triangle's plane, and the bit of its edge or corner."""
    best = math.inf
    found = x
    feature = 0
    for k in range(3):
        start = _at(rows, i, 3 * k)
        edge = _at(rows, i, 3 * ((k + 1) % 3)) - start
        if dot(cross(edge, x - start), _at(rows, i, NORMAL)) < 0:
            t = min(max(dot(x - start, edge) / dot(edge, edge), 0.0), 1.0)
            point = start + t * edge
            if dot(x - point, x - point) < best:
                best = dot(x - point, x - point)
                found = point
                feature = 8 << k if t == 0 else 8 << (k + 1) % 3 if t == 1 else 1 << k
    return found, feature


@kernel
def _box_gap(boxes: Matrix, i: int, x: Vec) -> float:
    """The squared distance to a box."""
    below = _at(boxes, i, 0) - x
    above = x - _at(boxes, i, 3)
    gap = Vec(max(below.x, above.x, 0.0), max(below.y, above.y, 0.0), max(below.z, above.z, 0.0))
    return dot(gap, gap)


@kernel
def _at(table: Matrix, row: int, column: int) -> Vec:
    return Vec(table[row, column], table[row, column + 1], table[row, column + 2])
