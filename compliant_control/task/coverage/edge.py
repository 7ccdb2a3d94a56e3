"""Strokes along the borders of the patches: beside the edge, on it, or on the wall under it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Matrix, run
from compliant_control.scenario.paths import Edge
from compliant_control.scenario.tool import Cylinder, ToolSettings
from compliant_control.task.coverage.cover import MOST_STROKES, NARROW, SHORTEST, STEP, rounded
from compliant_control.task.coverage.layout import Layout, Stroke
from compliant_control.task.coverage.lines import (
    Mask,
    arc_lengths,
    contours,
    resampled,
    runs,
    smoothed,
    unit,
)
from compliant_control.task.coverage.links import ordered
from compliant_control.task.coverage.patch import Ground, Patch, at
from compliant_control.task.coverage.region import Region
from compliant_control.task.dropping import _drop
from compliant_control.task.facets import Facets

BEYOND = 2.5
"""Cells outside a patch, from where the mesh is probed for what lies past its edge."""
UNDER = 0.001
"""Metres under the edge at which a cylinder cuts, by default."""
WALL = 0.65
"""The least part of a wall's normal that points away from the patch."""
NO_WALL = "no wall under the edge for the cylinder's side"
HOLLOW = "an inside corner, which the tool cannot touch"


@dataclass(frozen=True, eq=False)
class _Piece:
    """A stroke, or what is left out, and why."""

    line: Stroke
    why_not: str | None = None


def follow_edges(
    patches: list[Patch],
    facets: Facets,
    tool: ToolSettings,
    settings: Edge,
    region: Region | None,
    near: Matrix | None,
) -> Layout:
    """Those in `region`, or the one of them that is nearest to `near`, in the root frame."""
    cell = patches[0].grid.cell
    default = min(UNDER, tool.length / 4) if isinstance(tool, Cylinder) else tool.radius / 2
    margin = default if settings.margin is None else settings.margin
    pieces: list[_Piece] = []
    for patch in patches:
        ground = Ground(patch, tool, margin)
        if isinstance(tool, Cylinder):
            pieces += _on_walls(ground, facets, margin)
        elif margin > 0:
            pieces += _beside(ground, margin)
        else:
            pieces += _on_edges(ground, facets, settings.sharp)
    if region:
        pieces = [part for p in pieces for part in _cut(p, region.holds(p.line.points), cell)]
    if near is not None and pieces:
        edges = [piece for piece in pieces if piece.why_not in (None, NARROW)] or pieces
        pieces = [min(edges, key=lambda p: np.linalg.norm(p.line.points - near, axis=1).min())]
    if margin == 0:
        pieces = _once(pieces, cell)
    return _layout(pieces)


def _layout(pieces: list[_Piece]) -> Layout:
    strokes = [piece.line for piece in pieces if not piece.why_not]
    reasons = sorted({piece.why_not for piece in pieces if piece.why_not})
    if not strokes:
        raise ScenarioError(
            f"There is no edge to follow: {'; '.join(reasons) or 'none lies in path.region'}. "
            "Check path.region, path.near, path.facing and path.margin."
        )
    if len(strokes) > MOST_STROKES:
        raise ScenarioError(
            f"The surface has {len(strokes)} edges, over the limit of {MOST_STROKES}. Raise "
            "path.sharp, or choose among them by path.near or path.region."
        )
    lines = [piece.line for piece in pieces if piece.why_not in (None, NARROW)]
    lengths = [np.full(len(s.points), arc_lengths(s.points)[-1] / len(s.points)) for s in lines]
    return Layout(
        ordered(strokes),
        np.vstack([line.points for line in lines]),
        np.vstack([line.normals for line in lines]),
        np.concatenate(lengths),
        [(why, np.vstack([p.line.points for p in pieces if p.why_not == why])) for why in reasons],
    )


def _beside(ground: Ground, margin: float) -> list[_Piece]:
    radius = max(min(margin / 3, 0.01), 2 * ground.grid.cell)
    room = ground.room(margin)
    lines = [line for line in contours(room, 0) if arc_lengths(line)[-1] > SHORTEST]
    loops = [rounded(ground, room, line, True, radius) for line in lines]
    loops = [loop for loop in loops if arc_lengths(loop.points)[-1] > SHORTEST * ground.grid.cell]
    if loops:
        return [_Piece(loop) for loop in loops]
    return [_Piece(ground.stroke(loop, True, STEP), NARROW) for loop in contours(ground.depth, 0)]


def _on_walls(ground: Ground, facets: Facets, under: float) -> list[_Piece]:
    cell = ground.grid.cell
    pieces = []
    for outside, _, outward, rises in _probes(ground):
        probes = outside - max(under, cell / 2) * ground.grid.axes[2]
        points, normals, on_rim = _nearest(facets, probes)
        normals[on_rim] = outward[on_rim]
        is_wall = np.sum(normals * outward, axis=1) > WALL
        is_wall &= ~rises
        pieces += _split(Stroke(points, normals, True), is_wall, NO_WALL, cell)
    return pieces


def _on_edges(ground: Ground, facets: Facets, sharp: float) -> list[_Piece]:
    """Where the patch's tangent plane meets that of the wall, with the normal between theirs."""
    cell = ground.grid.cell
    pieces = []
    for outside, top, outward, rises in _probes(ground):
        wall, normals, on_rim = _nearest(facets, outside - cell * top)
        up = ground.grid.axes[2]
        onward = unit(outward - (np.sum(outward * top, axis=1) / (top @ up))[:, None] * up)
        slant = np.sum(onward * normals, axis=1)
        folds = (np.abs(slant) > math.sin(min(sharp, 1.0) / 2)) & ~on_rim
        back = np.sum((outside - wall) * normals, axis=1) / np.where(folds, slant, 1.0)
        back = np.where(folds, back.clip(0, 4 * BEYOND * cell), ~on_rim * (BEYOND - 0.5) * cell)
        points, _, _ = _nearest(facets, outside - back[:, None] * onward)
        between = unit(top + folds[:, None] * normals)
        pieces += _split(Stroke(points, between, True), ~rises, HOLLOW, cell)
    return pieces


def _probes(ground: Ground) -> list[tuple[Matrix, Matrix, Matrix, Mask]]:
    """Loops just outside the patch: points, its normals, the way out, and whether a wall rises."""
    grid = ground.grid
    probes = []
    for loop in contours(ground.depth, -BEYOND * grid.cell):
        places = smoothed(resampled(loop, 1.0), 1.5, True)
        ahead = np.roll(places[:-1], -1, axis=0) - np.roll(places[:-1], 1, axis=0)
        outward = unit(np.vstack([ahead, ahead[:1]])[:, ::-1] * [1, -1]) @ grid.axes[:2]
        top = unit(at(ground.normals, places)) @ grid.axes
        heights = at(ground.heights, places)
        rises = ground.seen.heights[tuple(np.rint(places).astype(int).T)] > heights + grid.cell
        probes.append((grid.points(places, heights), top, outward, rises))
    return probes


def _nearest(facets: Facets, probes: Matrix) -> tuple[Matrix, Matrix, Mask]:
    """The mesh's nearest points, their normals, and whether each probe is past an open edge."""
    points, normals, past_rim = np.zeros((3, *probes.shape))
    run(_drop, facets, np.ascontiguousarray(probes), points, normals, past_rim)
    return points, normals, np.linalg.norm(past_rim, axis=1) > 1e-6


def _split(loop: Stroke, good: Mask, why_not: str, cell: float) -> list[_Piece]:
    """Strokes where a loop is good or has only a brief flaw, and the rest as left out."""
    good = ndimage.median_filter(good, 2 * SHORTEST + 1, mode="wrap")
    strokes = [_Piece(_evened(piece.line, cell)) for piece in _cut(_Piece(loop), good, cell)]
    return strokes + _cut(_Piece(loop, why_not), ~good, cell)


def _evened(line: Stroke, cell: float) -> Stroke:
    rows = resampled(np.hstack([line.points, line.normals]), min(STEP, 1.5 * cell), 3)
    normals = unit(smoothed(rows[:, 3:], 2.0, line.closed))
    return Stroke(smoothed(rows[:, :3], 0.6, line.closed), normals, line.closed)


def _cut(piece: _Piece, wanted: Mask, cell: float) -> list[_Piece]:
    """The wanted stretches that are long enough to follow."""
    line = piece.line
    closed = line.closed and bool(wanted.all())
    return [
        _Piece(Stroke(line.points[index], line.normals[index], closed), piece.why_not)
        for index in runs(wanted, line.closed)
        if arc_lengths(line.points[index])[-1] > SHORTEST * cell
    ]


def _once(pieces: list[_Piece], cell: float) -> list[_Piece]:
    """Without the second run along an edge that two patches share."""
    if len(pieces) < 2:
        return pieces
    pieces = sorted(pieces, key=lambda piece: (bool(piece.why_not), -len(piece.line.points)))
    counts = [len(piece.line.points) for piece in pieces]
    owner = np.repeat(np.arange(len(pieces)), counts)
    tree = cKDTree(np.vstack([piece.line.points for piece in pieces]))
    first, second = tree.query_pairs(1.5 * cell, output_type="ndarray").T
    fresh = np.ones(len(owner), bool)
    fresh[second[owner[first] != owner[second]]] = False
    wanted = np.split(fresh, np.cumsum(counts)[:-1])
    return [part for p, some in zip(pieces, wanted, strict=True) for part in _cut(p, some, cell)]
