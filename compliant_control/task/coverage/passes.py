"""Passes over a patch, as level sets of a field u that grows by 1 a metre along the surface.

With y across the passes and n the normal, |∇u|² − (n·∇u)² = 1 holds on the surface. u is
integrated along y from the patch's middle. Its slope is taken at its largest nearby along x and
then smoothed, so that a bump draws passes together and does not put a kink in them.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from compliant_control.kernels import Matrix
from compliant_control.task.coverage.lines import Mask, runs
from compliant_control.task.coverage.patch import Ground, at

STRAIGHT = 0.02
"""Metres, at least, over which a pass changes its course."""
SHORTEST = 3
"""Cells in a pass."""


@dataclass(frozen=True, eq=False)
class Pass:
    """A piece of a level set, from margin to margin."""

    level: int
    places: Matrix  # In cells, by rising x.


def lay_passes(ground: Ground, room: Matrix, spacing: float) -> list[Pass]:
    """By rising level. They keep to where `room` is positive, as it must be somewhere."""
    across = _across(ground, spacing)
    levels = _levels(across, ground.mask, room > 0, spacing)
    rows = np.arange(across.shape[1])
    lines = np.array([np.interp(levels, column, rows) for column in across]).T
    passes = []
    for level, line in enumerate(lines):
        places = np.column_stack([np.arange(len(line)), line])
        spare = at(room, places)
        for run in runs(spare > 0):
            if len(run) >= SHORTEST:
                ends = [
                    places[a] + (places[b] - places[a]) * spare[a] / (spare[a] - spare[b])
                    for a, b in ((run[0], run[0] - 1), (run[-1], run[-1] + 1))
                ]
                passes.append(Pass(level, np.vstack([ends[0], places[run], ends[1]])))
    return passes


def _across(ground: Ground, spacing: float) -> Matrix:
    cell = ground.grid.cell
    nx, ny, nz = np.moveaxis(ground.local_normals, 2, 0)
    level = np.maximum(1 - ny**2, 0.02)
    most = np.sqrt(1 + (ny / np.maximum(nz, 0.15)) ** 2)
    reach = math.ceil(max(spacing, STRAIGHT) / cell / 2)
    middle = round(np.nonzero(ground.mask)[1].mean())
    _, nearest = ndimage.distance_transform_edt(~ground.mask, return_indices=True)
    across = np.zeros(nx.shape)
    for _ in range(3):
        needed = (nx * ny * np.gradient(across, cell, axis=0) + np.sqrt(level)) / level
        slope = ndimage.maximum_filter1d(needed.clip(1, most)[tuple(nearest)], 4 * reach + 1, 0)
        for _ in range(3):
            slope = ndimage.uniform_filter1d(slope, 2 * reach + 1, axis=0, mode="nearest")
        across = cell * (np.cumsum(slope, axis=1) - slope / 2)
        across -= across[:, [middle]]
    return across


def _levels(across: Matrix, mask: Mask, inset: Mask, spacing: float) -> Matrix:
    """Evenly apart, with the outer two at half a gap from the border if the margin allows."""
    low = _outermost(across, inset, spacing)
    high = -_outermost(-across, inset, spacing)
    start = across[mask].min()
    end = across[mask].max()
    half_gap = (end - start) / max(math.ceil((end - start) / spacing), 1) / 2
    low = max(low, min(start + half_gap, high))
    high = min(high, max(end - half_gap, low))
    if high - low < spacing / 4:
        values = across[inset]
        return values[[np.abs(values - (low + high) / 2).argmin()]]
    return np.linspace(low, high, math.ceil((high - low) / spacing - 1e-9) + 1)


def _outermost(across: Matrix, inset: Mask, spacing: float) -> float:
    """The lowest level that runs along the border, and does not merely touch its extreme."""
    lows = np.where(inset, across, np.inf).min(axis=1)
    lows = lows[lows < lows.min() + spacing / 4]
    return float(np.quantile(lows, 0.9))
