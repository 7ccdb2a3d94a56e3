"""A small motion at the hover point, before a geared arm's first approach.

A joint's friction shows only at a reversal, and the first reversal in contact would cost newtons.
So the tool goes a little way along the path, and rises as it comes back. With the descent that
follows, every joint that the task needs has then turned round once.
"""

from compliant_control.control.arm_signals import ArmMode
from compliant_control.kernels import kernel, minimum_jerk
from compliant_control.task.path import Path
from compliant_control.task.time_scaling import TimeScaling

STROKE = 0.02
"""Metres along the path: enough for every joint to leave its stiction."""
RISE = 0.015
"""Metres, likewise."""


@kernel
def rehearse(scaling: TimeScaling, path: Path, mode: ArmMode) -> None:
    """Put the reference where it should be on the path."""
    stroke = min(STROKE, path.length)
    half = mode.rehearsal / 2
    out = minimum_jerk(mode.elapsed, half)
    back = minimum_jerk(mode.elapsed - half, half)
    scaling.s = stroke * (out[0] - back[0])
    scaling.speed = stroke * (out[1] - back[1])
    scaling.acceleration = stroke * (out[2] - back[2])


@kernel
def rising_speed(mode: ArmMode, clearance: float) -> float:
    """The speed away from the surface. The tool rises by its clearance at most."""
    half = mode.rehearsal / 2
    return min(RISE, clearance) * minimum_jerk(mode.elapsed - half, half)[1]
