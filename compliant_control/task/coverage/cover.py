"""Strokes that cover the patches, and the samples by which that is scored."""

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Matrix
from compliant_control.scenario.paths import Cover
from compliant_control.scenario.tool import Disc, ToolSettings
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
from compliant_control.task.coverage.links import joined, ordered
from compliant_control.task.coverage.passes import lay_passes
from compliant_control.task.coverage.patch import Ground, Patch, at, blurred

SAMPLES = 12_000
MOST_LENGTH = 2000.0
MOST_PASSES = 2000
MOST_STROKES = 1000
"""Metres of path, passes side by side, and strokes, beyond which a setting is surely wrong."""
STEP = 0.0015
"""Metres between a stroke's points, unless its turns are too tight for that."""
LINK = 0.1
"""Metres, or three spacings if that is more: the tool lifts rather than follow a longer link."""
ENOUGH = 0.96
"""The share of a patch that its passes must sweep. Else strokes along its borders are added."""
SHORTEST = 8
"""Cells in a stroke."""
LEAST_MARGIN = 0.001
"""Metres to which a ball's default margin may shrink on a narrow patch."""
WORTH_A_LIFT = 0.002
"""The share of all the area that a stroke must sweep, if it is shorter than two spacings."""
NARROW = "too narrow for the tool and its margin"
BETWEEN = "in a corner or a margin that the tool does not sweep"


def footprint(tool: ToolSettings, settings: Cover) -> float:
    """How far from a stroke the surface counts as worked, in metres."""
    return tool.radius if isinstance(tool, Disc) else settings.spacing / 2


def cover_patches(patches: list[Patch], tool: ToolSettings, settings: Cover) -> Layout:
    """Raises ScenarioError if there would be no stroke, or too many."""
    if settings.direction is None:
        patches = [patch.lengthwise() for patch in patches]
    margin = _margin(tool, settings)
    may_shrink = settings.margin is None and not isinstance(tool, Disc)
    reach = footprint(tool, settings)
    cells = [_cells(patch) for patch in patches]
    area = sum(areas.sum() for _, areas in cells)
    _check_size(area, patches, settings.spacing)
    strokes: list[Stroke] = []
    sampled = []
    missed: dict[str, list[Matrix]] = {NARROW: [], BETWEEN: []}
    for patch, (normals, areas) in zip(patches, cells, strict=True):
        points, normals, areas = _samples(patch, normals, areas, area / SAMPLES)
        ground = Ground(patch, tool, margin)
        narrow = max(0.6 * ground.depth.max(), LEAST_MARGIN)
        room = ground.room(min(margin, narrow) if may_shrink else margin)
        own = []
        for stroke in _strokes(ground, room, points, settings.spacing, reach):
            length = arc_lengths(stroke.points)[-1]
            if length > 2 * settings.spacing or (
                length > SHORTEST * patch.grid.cell
                and areas @ _swept(points, [stroke], reach) > WORTH_A_LIFT * area
            ):
                own.append(stroke)
        missed[BETWEEN if own else NARROW].append(points[~_swept(points, own, reach)])
        sampled.append((points, normals, areas))
        strokes += own
    if not strokes:
        raise ScenarioError(
            f"All that faces the tool is too narrow for it and a margin of {margin:.3g} m. Lower "
            "path.margin, take a smaller tool, or raise path.sharp if the folds are no edges."
        )
    if len(strokes) > MOST_STROKES:
        raise ScenarioError(
            f"The cover needs {len(strokes)} strokes, over the limit of {MOST_STROKES}. Raise "
            "path.spacing, path.margin or path.sharp, or give a smaller path.region."
        )
    points, normals, areas = (np.concatenate(part) for part in zip(*sampled, strict=True))
    left_out = [(why, np.vstack(some)) for why, some in missed.items() if sum(map(len, some))]
    return Layout(ordered(strokes), points, normals, areas, left_out)


def rounded(ground: Ground, room: Matrix, line: Matrix, closed: bool, radius: float) -> Stroke:
    """The stroke along a line of the grid, with its corners rounded where there is `room`."""
    cell = ground.grid.cell
    pitch = min(1.0, radius / cell)
    widest = min(radius / cell, arc_lengths(line)[-1] / 12) / pitch
    places = line
    for sigma in np.geomspace(widest, min(widest, 1.5), 4):
        places = smoothed(resampled(places, pitch), sigma, closed)
        lack = -at(room, places) - cell / 4
        out = np.flatnonzero(lack > 0)
        beside = [[at(room, places[out] + s * way) for s in (1, -1)] for way in np.eye(2)]
        inward = np.column_stack([(ahead - behind) / 2 for ahead, behind in beside])
        slope = np.maximum(np.linalg.norm(inward, axis=1), cell)
        places[out] += unit(inward) * np.minimum(lack[out] / slope, sigma * pitch)[:, None]
    places = smoothed(resampled(places, pitch), min(widest, 1.5), closed)
    return ground.stroke(places, closed, min(STEP, max(radius, STEP / 10)))


def _margin(tool: ToolSettings, settings: Cover) -> float:
    if settings.margin is not None:
        return settings.margin
    return tool.radius / 2 if isinstance(tool, Disc) else settings.spacing / 4


def _check_size(area: float, patches: list[Patch], spacing: float) -> None:
    passes = max(patch.mask.shape[1] * patch.grid.cell for patch in patches) / spacing
    if area / spacing > MOST_LENGTH or passes > MOST_PASSES:
        raise ScenarioError(
            f"path.spacing of {spacing:g} m gives {passes:.0f} passes and {area / spacing:.0f} m "
            f"of path; the limits are {MOST_PASSES} and {MOST_LENGTH:g} m. Raise it, or give a "
            "smaller path.region."
        )


def _strokes(
    ground: Ground, room: Matrix, samples: Matrix, spacing: float, reach: float
) -> list[Stroke]:
    """Passes, and what they need of the borders; or on a narrow band, its borders alone."""
    borders = [line for line in contours(room, 0) if arc_lengths(line)[-1] > SHORTEST]
    if not borders:
        return []
    radius = min(spacing / 6, 0.01)
    passes = lay_passes(ground, room, spacing)
    loops = [rounded(ground, room, border, True, radius) for border in borders]
    if room.max() < spacing / 2 and len(passes) > 4 * len(loops):
        return loops
    lines = joined(passes, borders, max(LINK, 3 * spacing) / ground.grid.cell)
    strokes = [rounded(ground, room, line, False, radius) for line in lines]
    missed = samples[~_swept(samples, strokes, reach)]
    for loop in sorted(loops, key=lambda loop: -len(loop.points)):
        for arc in _arcs(loop, missed, reach):
            gained = _swept(missed, [arc], reach)
            is_needed = len(missed) > (1 - ENOUGH) * len(samples)
            if is_needed and gained.sum() > max(0.003 * len(samples), 0.1 * len(missed)):
                strokes.append(arc)
                missed = missed[~gained]
    return strokes


def _arcs(loop: Stroke, missed: Matrix, reach: float) -> list[Stroke]:
    """The stretches of a loop that are nearest to what was missed, the most useful first."""
    gaps, nearest = cKDTree(loop.points).query(missed, distance_upper_bound=reach)
    gains = np.bincount(nearest[np.isfinite(gaps)], minlength=len(loop.points))
    per_metre = len(loop.points) / arc_lengths(loop.points)[-1]
    wanted = ndimage.maximum_filter1d(gains > 0, round((LINK + reach) * per_metre), mode="wrap")
    if wanted.all():
        return [loop]
    wanted = ndimage.minimum_filter1d(wanted, round(LINK * per_metre), mode="wrap")
    arcs = sorted(runs(wanted, True), key=lambda index: -gains[index].sum())
    return [Stroke(loop.points[index], loop.normals[index]) for index in arcs if len(index) > 2]


def _swept(samples: Matrix, strokes: list[Stroke], reach: float) -> Mask:
    if not strokes or not len(samples):
        return np.zeros(len(samples), bool)
    points = np.vstack([stroke.points for stroke in strokes])
    limit = float(np.hypot(reach, min(STEP / 2, reach / 6)))
    tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
    return np.isfinite(tree.query(samples, distance_upper_bound=limit)[0])


def _cells(patch: Patch) -> tuple[Matrix, Matrix]:
    """The normal and the area of each cell, without a scan's noise."""
    normals = unit(blurred(patch.seen.normals * patch.mask[..., None], 1)[patch.mask])
    return normals, patch.grid.cell**2 / np.maximum(normals[:, 2], 0.1)


def _samples(
    patch: Patch, normals: Matrix, areas: Matrix, each: float
) -> tuple[Matrix, Matrix, Matrix]:
    """Cells chosen in proportion to their areas, by the low-discrepancy dither R₂."""
    places = np.argwhere(patch.mask)
    rank = (places @ [0.7548776662466927, 0.5698402909980532]) % 1 / areas
    chosen = rank <= max(1 / each, rank.min())
    weights = np.maximum(areas[chosen], each)
    points = patch.grid.points(places[chosen], patch.seen.heights[patch.mask][chosen])
    return points, normals[chosen] @ patch.grid.axes, weights * areas.sum() / weights.sum()
