"""A small motion at the hover point, before a geared arm's first approach.

A joint's friction shows only at a reversal, and the first reversal in contact would cost newtons.
So the tool goes a little way along the path, and rises as it comes back. With the descent that
follows, every joint that the task needs has then turned round once.
"""

from compliant_control.kernels import kernel, minimum_jerk
from compliant_control.task.path import Path
from compliant_control.task.time_scaling import TimeScaling

STROKE_TIME = 0.5
"""Seconds each way."""
REHEARSAL = 2 * STROKE_TIME
STROKE = 0.02
"""Metres along the path."""
RISE = 0.015
"""Metres."""


@kernel
def rehearse(feed: TimeScaling, path: Path, elapsed: float) -> None:
    """Put the reference where it should be on the path, that many seconds in."""
    stroke = min(STROKE, path.length)
    out = minimum_jerk(elapsed, STROKE_TIME)
    back = minimum_jerk(elapsed - STROKE_TIME, STROKE_TIME)
    feed.s = stroke * (out[0] - back[0])
    feed.speed = stroke * (out[1] - back[1])
    feed.acceleration = stroke * (out[2] - back[2])


@kernel
def rising_speed(elapsed: float, clearance: float) -> float:
    """The speed away from the surface. The tool rises by its clearance at most."""
    return min(RISE, clearance) * minimum_jerk(elapsed - STROKE_TIME, STROKE_TIME)[1]
