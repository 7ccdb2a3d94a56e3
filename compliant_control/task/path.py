"""A curve laid on a surface, as a table that takes the same time to read wherever and however long.

Rows lie at equal steps of the contact point's arc length s, and are the control points of a cubic
B-spline. So position is smooth up to its second derivative, and a corner is rounded by 0.1 mm.
"""

from typing import Any

import numpy as np

from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Portable,
    Vec,
    fields_of,
    kernel,
    load,
    unit,
)
from compliant_control.model.inverse_kinematics import Waypoint

LEVER = 0.2
"""Metres of path that a radian of a joint is counted on for."""
POSITION = 0
NORMAL = 3
AXIS = 6
"""Columns: the tool's origin, the outward normal, and the direction of the tool's +z."""
HEADING = 9
BALANCE = 12
"""Further ones, where they are needed: the tool's +x, and from a pad's middle to where it bears."""
NO_POSE = np.zeros(0)


class Path(Portable):
    """The tool's pose along one lap, and how fast it may go there."""

    rows: Matrix  # Row i + 1 lies at s = i · step.
    speed_limit: Array  # m/s at s = i · step, from which every bend ahead can be made.
    step: float
    lap_length: float
    length: float  # Of all laps.
    acceleration: float
    stays: float = 0.0  # Seconds, on a path that is one point. Its s then only counts the time.
    holds_heading: bool = False
    leans: bool = True  # The axis follows the normal, where that is felt to differ.
    lies_flat: bool = False  # The tool is a pad that turns flat by the moments that it feels.
    leeway: float = 0.0  # Metres by which the surface may be higher, until the part is located.
    begins: float = 0.0  # The arc length at which the tool sets down again, after a pause,
    pose: Array = NO_POSE  # and the joint positions that the arm had near there.


def duration(path: Path, speed: float) -> float:
    """Roughly how long the path takes at a speed, in seconds."""
    if path.stays:
        return path.stays + 1.5
    return float(path.length * np.mean(1 / np.minimum(path.speed_limit, speed))) + 1.5


@kernel
def locate(path: Path, s: float) -> tuple[int, float]:
    """The step that arc length s lies in, and how far through it."""
    steps = len(path.speed_limit) - 1
    at = max(s, 0.0) / path.step
    if at > steps + 1e-6:
        at %= steps
    index = min(int(at), steps - 1)
    return index, at - index


@kernel
def derivatives(path: Path, s: float, column: int) -> tuple[Vec, Vec, Vec]:
    """One of the table's vectors at s, with its first and second derivatives along s."""
    i, u = locate(path, s)
    a = load(path.rows[i], column)
    b = load(path.rows[i + 1], column)
    c = load(path.rows[i + 2], column)
    d = load(path.rows[i + 3], column)
    first = (c - a) / 2
    second = a - 2 * b + c
    third = d - 3 * c + 3 * b - a
    return (
        b + second / 6 + u * (first + u * (second / 2 + u * third / 6)),
        (first + u * (second + u * third / 2)) / path.step,
        (second + u * third) / path.step**2,
    )


@kernel
def sample(path: Path, s: float) -> tuple[Vec, Vec]:
    """The tool's origin and the direction of its +z axis, at arc length s."""
    axis = derivatives(path, s, AXIS)[0]
    return derivatives(path, s, POSITION)[0], unit(axis, axis)


def waypoint_at(path: Path, s: float) -> Waypoint:
    """The tool's pose at arc length s."""
    heading = unit(derivatives(path, s, HEADING)[0], ZERO) if path.holds_heading else ZERO
    return Waypoint(*sample(path, s), heading)


def altered(path: Path, **fields: Any) -> Path:
    """The same path, but for these fields."""
    return Path(**fields_of(path) | fields)


def section(path: Path, first: int, last: int) -> Path:
    """One pass from arc length `first` · step to `last` · step."""
    length = (last - first) * path.step
    tables = {
        "rows": path.rows[first : last + 3],
        "speed_limit": path.speed_limit[first : last + 1],
    }
    return altered(path, **tables, lap_length=length, length=length)
