"""What is seen of a surface from the tool's side, as a depth buffer.

It does not ask how triangles are joined, so slivers, T-junctions, bodies that overlap and
non-manifold edges make no difference to it.
"""

from dataclasses import dataclass

import numpy as np

from compliant_control.kernels import Indices, Matrix
from compliant_control.task.mesh_repair import area_vectors

BATCH = 1_000_000
"""About the most cells that are drawn at once."""
BEHIND = 1e-6
"""Metres by which a back face is drawn lower, so that the front of a two-sided sheet shows."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Square cells across z. Cell (i, j) has its centre at origin + cell · (i, j)."""

    axes: Matrix  # Rows: x, y and z in the root frame. z points to the tool.
    origin: Matrix  # x and y.
    cell: float

    def points(self, places: Matrix | Indices, heights: Matrix) -> Matrix:
        """In the root frame, from places that are counted in cells."""
        return np.column_stack([self.origin + self.cell * places, heights]) @ self.axes


@dataclass(frozen=True, eq=False)
class HeightMap:
    """The topmost surface over each cell."""

    grid: Grid
    heights: Matrix  # Along z; -inf where there is nothing.
    normals: Matrix  # In the grid's axes, along the last index; 0 where there is nothing.


def draw(vertices: Matrix, faces: Indices, grid: Grid, shape: tuple[int, int]) -> HeightMap:
    """Fill each triangle line by line, in a time linear in the triangles and the cells."""
    corners = ((vertices @ grid.axes.T - [*grid.origin, 0]) / grid.cell)[faces]
    x = corners[..., 0].T
    first = np.ceil(np.minimum.reduce(x)).clip(0, None).astype(int)
    lines = np.floor(np.maximum.reduce(x)).clip(None, shape[0] - 1).astype(int) - first + 1
    areas = area_vectors(corners)
    normals = areas / np.maximum(np.linalg.norm(areas, axis=1, keepdims=True), 1e-300)
    lines = np.where(np.abs(normals[:, 2]) > 1e-6, lines.clip(0, None), 0)
    heights = np.full(shape[0] * shape[1], -np.inf)
    seen = np.full(heights.shape, len(faces))
    work = np.cumsum(4 * lines + np.minimum(np.abs(areas[:, 2]), lines * shape[1]))
    for batch in np.split(np.arange(len(faces)), np.flatnonzero(np.diff(work // BATCH)) + 1):
        owner, i = _ranges(first[batch], lines[batch])
        face = batch[owner]
        low, high = _span(corners[face], i)
        low = np.ceil(low.clip(0, shape[1])).astype(int)
        high = np.floor(high.clip(-1, shape[1] - 1)).astype(int)
        slope = -normals[face, :2] / normals[face, 2:]
        anchor = corners[face, 0]
        base = anchor[:, 2] + slope[:, 0] * (i - anchor[:, 0]) - slope[:, 1] * anchor[:, 1]
        base -= (normals[face, 2] < 0) * BEHIND / grid.cell
        line, j = _ranges(low, (high - low + 1).clip(0, None))
        z = grid.cell * (base[line] + slope[line, 1] * j)
        cells = i[line] * shape[1] + j
        np.maximum.at(heights, cells, z)
        on_top = z == heights[cells]
        seen[cells[on_top]] = face[line[on_top]]
    normals = np.vstack([normals, np.zeros(3)])
    return HeightMap(grid, heights.reshape(shape), normals[seen.reshape(shape)])


def _ranges(starts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """All the ranges end to end: which one each number is from, and the numbers."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts + counts - np.cumsum(counts))[owner]


def _span(corners: Matrix, x: Indices) -> tuple[Matrix, Matrix]:
    """The least and the greatest y of each triangle at its x."""
    low = np.full(len(x), np.inf)
    high = -low
    for k in range(3):
        x0, y0 = corners[:, k, :2].T
        x1, y1 = corners[:, k - 1, :2].T
        crosses = ((x0 - x) * (x1 - x) <= 0) & (x0 != x1)
        y = y0 + (x - x0) * (y1 - y0) / np.where(crosses, x1 - x0, 1.0)
        low = np.where(crosses, np.minimum(low, y - 1e-9), low)
        high = np.where(crosses, np.maximum(high, y + 1e-9), high)
    return low, high
