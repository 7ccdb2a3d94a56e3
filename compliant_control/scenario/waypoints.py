"""A path's points from a CSV file."""

from pathlib import Path

import numpy as np

from compliant_control.errors import CompliantControlError, ScenarioError
from compliant_control.scenario.table import Column, read_table

MAX_POINTS = 100_000
FARTHEST = 10.0
"""Metres from the root frame. Beyond it, the numbers are surely in another unit."""
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "inch": 0.0254}
COLUMNS = [Column(axis, UNITS, (f"pos {axis}", f"position {axis}")) for axis in "xyz"]


def read_waypoints(path: Path) -> tuple[tuple[float, ...], ...]:
    """The rows of x, y and z, in metres. Raises ScenarioError, with the line at fault."""
    try:
        table = read_table(path, COLUMNS)
    except CompliantControlError as error:
        raise ScenarioError(str(error)) from None
    filled = ~np.isnan(table.values).all(axis=1)
    points = table.values[filled]
    lines = table.lines[filled]
    if np.isnan(points).any():
        row, column = np.argwhere(np.isnan(points))[0]
        raise ScenarioError(f"{path}:{lines[row]}: has no {'xyz'[column]}. Fill in the cell.")
    if not 2 <= len(points) <= MAX_POINTS:
        raise ScenarioError(f"{path}: has {len(points)} points. Give from 2 to {MAX_POINTS}.")
    sizes = np.abs(points).max(axis=1)
    if sizes.max() > FARTHEST:
        raise ScenarioError(
            f"{path}:{lines[sizes.argmax()]}: has a point {sizes.max():g} m away. Is it in "
            "millimetres? Then say so in the header: x (mm),y (mm),z (mm)"
        )
    return tuple(map(tuple, points.tolist()))
