"""One connected piece of what faces the tool, and the smooth surface that continues it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from compliant_control.kernels import Matrix
from compliant_control.scenario.tool import Cylinder, Disc, ToolSettings
from compliant_control.task.coverage.clearance import PROUD, clearance
from compliant_control.task.coverage.height_map import Grid, HeightMap
from compliant_control.task.coverage.layout import Stroke
from compliant_control.task.coverage.lines import Mask, resampled, unit

PAD = 9
"""Cells of a patch's window beyond the patch."""
PINHOLE = 0.004
"""Metres: any tool runs over a smaller hole. On fine cells, it is eight of them."""
HEIGHT_BLUR = 0.0015
NORMAL_BLUR = 0.004
"""Metres, as standard deviations. A disc's normals are averaged over a quarter of its radius."""


@dataclass(frozen=True, eq=False)
class Patch:
    """A window of the height map."""

    seen: HeightMap
    mask: Mask  # Whether each cell belongs to it.

    @property
    def grid(self) -> Grid:
        """Of the window."""
        return self.seen.grid

    def lengthwise(self) -> "Patch":
        """On a grid that is turned by a right angle, if it is clearly longer along y."""
        rows, columns = self.mask.shape
        if columns - 2 * PAD < 1.2 * (rows - 2 * PAD):
            return self
        turn = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
        x, y = self.grid.origin
        origin = np.array([y, -x - (rows - 1) * self.grid.cell])
        grid = Grid(turn @ self.grid.axes, origin, self.grid.cell)
        normals = np.rot90(self.seen.normals, -1) @ turn.T
        seen = HeightMap(grid, np.rot90(self.seen.heights, -1).copy(), normals)
        return Patch(seen, np.rot90(self.mask, -1).copy())


class Ground:
    """A patch as a tool meets it: smoothed, with small holes bridged. Places are in cells."""

    def __init__(self, patch: Patch, tool: ToolSettings, margin: float) -> None:
        self.grid = patch.grid
        self.seen = patch.seen
        self._tool = tool
        cell = self.grid.cell
        pad = tool.radius if isinstance(tool, Disc) else 0.0
        normals = patch.seen.normals * patch.mask[..., None]
        local = unit(blurred(normals, min(NORMAL_BLUR / 2 / cell, 4)))
        heights, _, _ = continued(patch.seen.heights, local, patch.mask, cell)
        self.mask = _bridge(patch, heights, max(pad / cell, min(PINHOLE / cell, 8)))
        self.heights = ndimage.gaussian_filter(heights, min(HEIGHT_BLUR / cell, 3), mode="nearest")
        blur = max(min(NORMAL_BLUR / cell, 10), pad / 4 / cell)
        rises = np.gradient(self.heights, cell)
        self.local_normals = unit(np.stack([-rises[0], -rises[1], np.ones_like(heights)], axis=-1))
        """Of the smoothed heights. `normals` averages them further, for the tool to turn by."""
        weights = np.where(self.mask, 1, 1e-6)[..., None]
        self.normals = unit(blurred(self.local_normals * weights, blur))
        self.depth = self._depth(margin)
        """Metres from the border, negative outside. Exact to a little beyond the margin."""

    def room(self, margin: float) -> Matrix:
        """Metres by which the tool is further than it must be from the border and from walls."""
        room = self.depth - max(margin, self.grid.cell / 2)
        if isinstance(self._tool, Cylinder) or self._tool.radius < self.grid.cell:
            return room
        gaps = clearance(self.seen, self.mask, self.heights, self.normals, self._tool)
        return ndimage.gaussian_filter(np.minimum(room, gaps), 0.7, mode="nearest")

    def stroke(self, places: Matrix, closed: bool, step: float) -> Stroke:
        """A line of the grid laid on the surface, with a point about every `step` metres."""
        points = self.grid.points(places, at(self.heights, places))
        rows = resampled(np.hstack([points, places]), step, 3)
        normals = unit(at(self.normals, rows[:, 3:])) @ self.grid.axes
        return Stroke(rows[:, :3].copy(), normals, closed)

    def _depth(self, margin: float) -> Matrix:
        cell = self.grid.cell
        inside = ndimage.distance_transform_edt(self.mask) - 1
        depth = cell * np.where(self.mask, inside, -ndimage.distance_transform_edt(~self.mask))
        band = self.mask & (depth < margin + 4 * cell)
        points = self.grid.points(np.argwhere(band), self.heights[band])
        if np.ptp(self.heights[band]) > cell:
            border = cKDTree(points[inside[band] == 0], leafsize=32, compact_nodes=False)
            depth[band] = border.query(points)[0]
        return ndimage.gaussian_filter(depth, 1.0, mode="nearest")


def at(field: Matrix, places: Matrix) -> Matrix:
    """A field of numbers or vectors between its cells."""
    if field.ndim == 3:
        return np.column_stack([at(part, places) for part in np.moveaxis(field, 2, 0)])
    return ndimage.map_coordinates(field, places.T, order=1, mode="nearest")


def blurred(field: Matrix, sigma: float) -> Matrix:
    """Nearly a Gaussian filter over the first two axes, in a time that does not grow with it."""
    size = 2 * round(sigma) + 1
    for axis in (0, 0, 0, 1, 1, 1):
        field = ndimage.uniform_filter1d(field, size, axis, mode="nearest")
    return np.where(np.abs(field) > 1e-12, field, 0.0)


def continued(
    heights: Matrix, normals: Matrix, known: Mask, cell: float
) -> tuple[Matrix, Matrix, Matrix]:
    """Heights and normals of the nearest known cell's tangent plane, and the cells to it."""
    away, nearest = ndimage.distance_transform_edt(~known, return_indices=True)
    normals = normals[tuple(nearest)]
    di, dj = np.indices(known.shape) - nearest
    fall = (normals[..., 0] * di + normals[..., 1] * dj) / np.maximum(normals[..., 2], 0.1)
    return heights[tuple(nearest)] - cell * fall, normals, away


def _bridge(patch: Patch, heights: Matrix, widest: float) -> Mask:
    """The mask with its holes of up to `widest` cells, over which it mends the heights."""
    mask = patch.mask.copy()
    labels, _ = ndimage.label(~mask, np.ones((3, 3)))
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        size = max(side.stop - side.start for side in box)
        if label == labels[0, 0] or size > widest + 2:
            continue
        window = tuple(slice(side.start - PAD, side.stop + PAD) for side in box)
        hole = labels[window] == label
        if size > PAD:
            ring = patch.mask[window] & ndimage.binary_dilation(hole, iterations=PAD)
            _span(heights[window], hole, ring)
        if np.max(patch.seen.heights[window][hole] - heights[window][hole]) < PROUD:
            mask[window] |= hole
    return mask


def _span(heights: Matrix, hole: Mask, ring: Mask) -> None:
    """Lay the quadric that fits the ring best over the hole."""
    x, y = np.indices(hole.shape) / len(hole) - 0.5
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    fitted = terms @ np.linalg.lstsq(terms[ring], heights[ring], rcond=None)[0]
    heights[hole] = fitted[hole]
