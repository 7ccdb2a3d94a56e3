"""Finds the patches of a surface that face the tool: chooses a grid, and cuts at the edges."""

import math

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Indices, Matrix
from compliant_control.scenario.paths import Planned
from compliant_control.task.coverage.height_map import Grid, HeightMap, draw
from compliant_control.task.coverage.lines import Mask, unit
from compliant_control.task.coverage.patch import PAD, Patch, blurred, continued
from compliant_control.task.coverage.region import Region
from compliant_control.task.mesh_repair import area_vectors

GLANCE = 40_000
CELLS = 200_000
MOST_CELLS = 1_000_000
"""In the grid from which the direction is chosen; in the usual one; in the finest."""
CRACK = 0.002
"""Metres: a narrower gap is a flaw of the mesh. On a small part, it is 1 % of the length."""
GRAIN = 0.0015
"""Metres over which normals are averaged, to tell slopes and folds from a scan's noise."""
STEP = 0.0005
"""Metres: a lower step is no edge."""
WRINKLE = 0.1
"""A shorter fold, as a share of the grid, is no edge if it is mild and parts no two patches."""
SMALLEST = 12
"""Cells in a patch."""


class Survey:
    """A surface as it is seen along the z of some axes."""

    def __init__(
        self, vertices: Matrix, faces: Indices, region: Region | None, settings: Planned
    ) -> None:
        self._vertices = vertices
        self._faces = faces
        self._region = region
        self._settings = settings
        self._normals = unit(area_vectors(vertices[faces]))

    def lengthwise(self, axes: Matrix) -> Matrix:
        """The axes, turned about z to the least rectangle around what faces the tool."""
        seen = self._draw(axes, math.inf, GLANCE)
        places = np.argwhere(self._faces_tool(seen, seen.normals))
        if len(places) < 3 or np.linalg.matrix_rank(places - places[0]) < 2:
            return axes
        hull = places[ConvexHull(places).vertices].astype(float)
        ways = np.vstack([[1, 0], unit(hull - np.roll(hull, 1, axis=0))])
        lengths = np.ptp(hull @ ways.T, axis=0)
        widths = np.ptp(hull @ (ways[:, ::-1] * [-1, 1]).T, axis=0)
        widths[0] -= 2  # The part's own axes win a tie.
        best = np.argmin(lengths * widths)
        x, y = ways[best] if lengths[best] >= widths[best] else ways[best, ::-1] * [-1, 1]
        return np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]]) @ axes

    def patches(self, axes: Matrix, coarsest: float) -> list[Patch]:
        """Each connected piece, on cells of at most `coarsest` metres if they are not too many."""
        seen = _without_cracks(self._draw(axes, coarsest, CELLS))
        grain = float(np.clip(GRAIN / seen.grid.cell, 1, 4))
        averaged = unit(blurred(seen.normals * (seen.normals[..., 2:] > 0), grain))
        facing = self._faces_tool(seen, averaged)
        mild, hard = _edges(seen, averaged, facing, self._settings.sharp, round(2 * grain))
        edges = mild | hard
        edges &= hard | _long(edges, WRINKLE * max(edges.shape)) | _between(facing & ~edges)
        labels, _ = ndimage.label(facing & ~edges)
        sizes = np.bincount(labels.ravel())
        gentle = seen.normals[..., 2] >= math.cos(self._settings.steepest)
        wanted = (sizes >= SMALLEST) & (np.bincount(labels.ravel(), gentle.ravel()) > 0.3 * sizes)
        patches = []
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            if wanted[label]:
                window = tuple(slice(max(side.start - PAD, 0), side.stop + PAD) for side in box)
                origin = seen.grid.origin + seen.grid.cell * np.array([s.start for s in window])
                grid = Grid(axes, origin, seen.grid.cell)
                part = HeightMap(grid, seen.heights[window], seen.normals[window])
                patches.append(Patch(part, labels[window] == label))
        if not patches:
            raise self._nothing(axes)
        return patches

    def _draw(self, axes: Matrix, coarsest: float, cells: int) -> HeightMap:
        gentle = self._faces[self._normals @ axes[2] >= math.cos(self._settings.steepest)]
        if not len(gentle):
            raise self._nothing(axes)
        used = self._vertices[np.bincount(gentle.ravel(), minlength=len(self._vertices)) > 0]
        outlines = [used, self._region.corners] if self._region else [used]
        low = np.max([(points @ axes[:2].T).min(axis=0) for points in outlines], axis=0)
        high = np.min([(points @ axes[:2].T).max(axis=0) for points in outlines], axis=0)
        if np.any(high <= low):
            raise self._nothing(axes)
        area = np.prod(np.maximum(high - low, (high - low).max() / 100))
        cell = max(min(math.sqrt(area / cells), coarsest), math.sqrt(area / MOST_CELLS))
        rows, columns = np.ceil((high - low) / cell).astype(int) + 2 * PAD
        origin = (low + high - cell * np.array([rows - 1, columns - 1])) / 2
        return draw(self._vertices, self._faces, Grid(axes, origin, cell), (rows, columns))

    def _faces_tool(self, seen: HeightMap, normals: Matrix) -> Mask:
        facing = (normals[..., 2] >= math.cos(self._settings.steepest)) & (seen.normals[..., 2] > 0)
        if self._region:
            points = seen.grid.points(np.argwhere(facing), seen.heights[facing])
            facing[facing.copy()] = self._region.holds(points)
        inner = np.zeros_like(facing)
        inner[PAD:-PAD, PAD:-PAD] = True
        return facing & inner

    def _nothing(self, axes: Matrix) -> ScenarioError:
        where = " within path.region" if self._region else ""
        check = "Check that the region is in metres in the part's frame. " if self._region else ""
        return ScenarioError(
            f"Nothing of the surface{where} faces the tool, which comes from "
            f"{(axes[2].round(3) + 0).tolist()} in the root frame. {check}Set path.facing or raise "
            "path.steepest; if a sheet shows its back, set surface.facing."
        )


def _without_cracks(seen: HeightMap) -> HeightMap:
    cell = seen.grid.cell
    width = math.ceil(min(CRACK / cell, 0.01 * max(seen.heights.shape)))
    closed = ndimage.grey_closing(np.maximum(seen.heights, -1e9), size=width + 1 + width % 2)
    cracks = (closed > -1e9) & (closed > seen.heights + STEP + 2 * cell)
    sound = (seen.normals[..., 2] > 0.15) & ~cracks
    if not cracks.any() or not sound.any():
        return seen
    heights, normals, cells_away = continued(seen.heights, seen.normals, sound, cell)
    cracks &= cells_away <= width
    heights = np.where(cracks, heights, seen.heights)
    return HeightMap(seen.grid, heights, np.where(cracks[..., None], normals, seen.normals))


def _edges(seen: HeightMap, averaged: Matrix, facing: Mask, sharp: float, reach: int) -> Mask:
    """Of any two neighbours with a step or a sharp fold between them, the lower cell.

    Gives two masks: the folds of up to twice `sharp`, and the rest.
    """
    edges = np.zeros((2, *facing.shape), bool)
    for axis, shift in enumerate(np.eye(2, dtype=int)):
        i, j = np.nonzero(facing & np.roll(facing, -1, axis))
        if not len(i):
            continue
        here = (i, j)
        there = (i + shift[0], j + shift[1])
        near = seen.normals[here]
        far = seen.normals[there]
        rise = seen.heights[there] - seen.heights[here]
        slopes = [-seen.grid.cell * n[:, axis] / n[:, 2] for n in (near, far)]
        jump = np.abs(rise - rise.clip(np.minimum(*slopes), np.maximum(*slopes)))
        steps = jump > max(STEP, seen.grid.cell / 2, 5 * np.quantile(jump, 0.9))
        folds = np.flatnonzero(np.einsum("ij,ij->i", near, far) < math.cos(sharp))
        turn = np.zeros(len(i))
        turn[folds] = _turn(averaged, i[folds], j[folds], reach) / (0.9 * sharp)
        cut = steps | (turn > 1)
        lower = np.column_stack([i[cut], j[cut]]) + (rise[cut, None] < 0) * shift
        edges[(steps | (turn > 2))[cut].astype(int), lower[:, 0], lower[:, 1]] = True
    return edges


def _long(lines: Mask, cells: float) -> Mask:
    """The connected parts of a mask that span at least so many cells."""
    labels, _ = ndimage.label(lines, np.ones((3, 3)))
    spans = [max(side.stop - side.start for side in box) for box in ndimage.find_objects(labels)]
    return (np.array([0, *spans]) >= cells)[labels]


def _between(pieces: Mask) -> Mask:
    """The cells that are close to two connected parts of a mask, specks apart."""
    labels, count = ndimage.label(pieces)
    counts = pieces & (np.bincount(labels.ravel()) >= 8 * SMALLEST)[labels]
    least = ndimage.minimum_filter(np.where(counts, labels, count + 1), 5)
    return ndimage.maximum_filter(labels * counts, 5) > least


def _turn(normals: Matrix, i: Indices, j: Indices, reach: int) -> Matrix:
    """The largest angle between the normals at `reach` cells to either side of each place."""
    slant = round(0.71 * reach)
    cosines = []
    for di, dj in ((reach, 0), (0, reach), (slant, slant), (slant, -slant)):
        one = normals[i + di, j + dj]
        other = normals[i - di, j - dj]
        both = np.minimum(one[:, 2], other[:, 2]) > 0
        cosines.append(np.where(both, np.sum(one * other, axis=1), 1.0))
    return np.arccos(np.min(cosines, axis=0).clip(-1, 1))
