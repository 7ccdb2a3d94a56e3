"""Strokes that cover the patches, and the samples by which that is scored."""

import numpy as np
from scipy.spatial import cKDTree

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Matrix
from compliant_control.scenario.paths import Cover
from compliant_control.scenario.tool import Disc, ToolSettings
from compliant_control.task.coverage.layout import Layout, Stroke
from compliant_control.task.coverage.lines import contours, resampled, smoothed, unit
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
ENOUGH = 0.97
"""The share of a patch that its passes must sweep. Else strokes along its borders are added."""
NARROW = "too narrow for the margin"
BETWEEN = "in a corner or a margin that the tool does not sweep"


def footprint(tool: ToolSettings, settings: Cover) -> float:
    """How far from a stroke the surface counts as worked, in metres."""
    return tool.radius if isinstance(tool, Disc) else settings.spacing / 2


def cover(patches: list[Patch], tool: ToolSettings, settings: Cover) -> Layout:
    """Raises ScenarioError if there would be no stroke, or too many."""
    margin = _margin(tool, settings)
    reach = footprint(tool, settings)
    cells = [_cells(patch) for patch in patches]
    area = sum(areas.sum() for _, areas in cells)
    _check_size(area, patches, settings.spacing)
    strokes: list[Stroke] = []
    sampled = []
    missed: dict[str, list[Matrix]] = {NARROW: [], BETWEEN: []}
    for patch, (normals, areas) in zip(patches, cells, strict=True):
        points, normals, areas = _samples(patch, normals, areas, area / SAMPLES)
        own = _strokes(Ground(patch, tool, margin), points, settings.spacing, margin, reach)
        missed[BETWEEN if own else NARROW].append(points[~_swept(points, own, reach)])
        sampled.append((points, normals, areas))
        strokes += own
    if not strokes:
        raise ScenarioError(
            f"All that faces the tool is too narrow for a margin of {margin:.3g} m. Lower "
            "path.margin, or raise path.sharp if the surface's folds are no edges."
        )
    if len(strokes) > MOST_STROKES:
        raise ScenarioError(
            f"The cover needs {len(strokes)} strokes, over the limit of {MOST_STROKES}. Raise "
            "path.spacing, path.margin or path.sharp, or give a smaller path.region."
        )
    points, normals, areas = (np.concatenate(part) for part in zip(*sampled, strict=True))
    left_out = [(why, np.vstack(some)) for why, some in missed.items() if sum(map(len, some))]
    return Layout(ordered(strokes), points, normals, areas, left_out)


def rounded(ground: Ground, line: Matrix, closed: bool, radius: float, margin: float) -> Stroke:
    """The stroke along a line of the grid, with its corners rounded within the margin."""
    cell = ground.grid.cell
    pitch = min(1.0, radius / cell)
    places = resampled(line, pitch)
    for sigma in np.geomspace(radius / cell / pitch, 1.0, 4):
        places = smoothed(places, sigma, closed)
        lack = margin - at(ground.depth, places)
        out = np.flatnonzero(lack > 0.25 * cell)
        beside = [[at(ground.depth, places[out] + s * way) for s in (1, -1)] for way in np.eye(2)]
        inward = np.column_stack([(ahead - behind) / 2 for ahead, behind in beside])
        slope = np.maximum(np.linalg.norm(inward, axis=1), cell)
        places[out] += unit(inward) * ((lack[out] - 0.25 * cell) / slope)[:, None]
    return ground.stroke(smoothed(places, 1.0, closed), closed, min(STEP, radius))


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
    ground: Ground, samples: Matrix, spacing: float, margin: float, reach: float
) -> list[Stroke]:
    cell = ground.grid.cell
    margin = max(margin, cell / 2)
    borders = contours(ground.depth, margin)
    if not borders:
        return []
    radius = min(spacing / 6, 0.01)
    lines = joined(lay_passes(ground, spacing, margin), borders, max(LINK, 3 * spacing) / cell)
    strokes = [rounded(ground, line, False, radius, margin) for line in lines]
    missed = samples[~_swept(samples, strokes, reach)]
    for border in sorted(borders, key=len, reverse=True):
        if len(missed) <= (1 - ENOUGH) * len(samples):
            break
        loop = rounded(ground, border, True, radius, margin)
        gained = _swept(missed, [loop], reach)
        if gained.sum() > max(0.003 * len(samples), 0.1 * len(missed)):
            strokes.append(loop)
            missed = missed[~gained]
    return strokes


def _swept(samples: Matrix, strokes: list[Stroke], reach: float) -> Matrix:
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
