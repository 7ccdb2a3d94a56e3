"""Slows a planned stroke where the joints could not keep up with it."""

import numpy as np

from compliant_control.control.supervision.monitor import LIMIT_AHEAD
from compliant_control.cspace.course import Course
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.task.path import LEVER, Path, altered
from compliant_control.task.speed_limit import speed_limits

SHARE = 0.5
"""Of a limit on speed, or of the room to brake in, that a planned stroke may take."""


def paced(arm: Arm, path: Path, sliding: Course, tool_speed: float) -> Path:
    """The path of one pass, with a lower speed limit where its course needs that."""
    slopes = np.gradient(sliding.q, sliding.s, axis=0)
    room = np.minimum(sliding.q - arm.lower, arm.upper - sliding.q)
    joints = np.abs(slopes) / np.minimum(arm.speed_limit, room / LIMIT_AHEAD)
    tool = np.linalg.norm(np.einsum("nij,nj->ni", sliding.jacobians, slopes), axis=1) / tool_speed
    bends = LEVER * np.abs(np.gradient(slopes, sliding.s, axis=0)).max(axis=1)
    slowness = _by_row(path, sliding.s, np.maximum(joints.max(axis=1), tool))
    bend = _by_row(path, sliding.s, bends)
    limits = speed_limits(
        bend, SHARE / np.maximum(slowness, 1e-9), path.step, path.acceleration, False
    )
    return altered(path, speed_limit=np.minimum(limits, path.speed_limit))


def _by_row(path: Path, s: Array, values: Array) -> Array:
    """The largest value of the stations around each row."""
    from scipy.ndimage import maximum_filter1d

    widened = maximum_filter1d(values, 3)
    rows = np.interp(path.step * np.arange(len(path.speed_limit)), s, widened)
    np.maximum.at(rows, (s / path.step).round().astype(int), widened)
    return np.array(maximum_filter1d(rows, 3))
