"""How far a tool keeps from the walls that rise beside a patch."""

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from compliant_control.kernels import Matrix
from compliant_control.scenario.tool import Disc, ToolSettings
from compliant_control.task.coverage.height_map import HeightMap
from compliant_control.task.coverage.lines import Mask

PROUD = 0.001
"""Metres: what stands higher above the continued surface is in the tool's way."""
BERTH = 0.0025
"""Metres more that the tool keeps from a wall, as it strays from its path."""
BESIDE = 8
"""Cells beyond a patch in which walls are looked for."""


def clearance(
    seen: HeightMap, mask: Mask, heights: Matrix, normals: Matrix, tool: ToolSettings
) -> Matrix:
    """Metres from a ball's or a disc's side to the nearest wall, at each cell; inf if it is far.

    `heights` and `normals` are those of the patch, continued beyond its `mask`.
    """
    grid = seen.grid
    gaps = np.full(mask.shape, np.inf)
    rise = (seen.heights - heights).clip(0, None) * normals[..., 2]
    lowest = max(PROUD, tool.give) if isinstance(tool, Disc) else PROUD
    walls = (rise > lowest) & ~mask & ndimage.maximum_filter(mask, 2 * BESIDE + 1)
    if not walls.any():
        return gaps
    widest_at = 0.0 if isinstance(tool, Disc) else tool.radius
    tops = heights[walls] + np.minimum(rise[walls], widest_at) / normals[walls][:, 2]
    tree = cKDTree(grid.points(np.argwhere(walls), tops), leafsize=32, compact_nodes=False)
    reach = tool.radius + BERTH + 6 * grid.cell
    near = mask & (grid.cell * ndimage.distance_transform_edt(~walls) < reach + widest_at)
    centers = grid.points(np.argwhere(near), heights[near]) + widest_at * normals[near] @ grid.axes
    gaps[near] = tree.query(centers, distance_upper_bound=reach)[0] - tool.radius - grid.cell
    return gaps - BERTH
