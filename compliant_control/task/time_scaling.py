"""Moves a reference along a path in time. Its speed may change at any moment.

The speed follows the lowest of three goals (the cruising speed, the limit of the bends ahead, and
that of the path's end) through two lags, so that acceleration is bounded and has no steps.
"""

from compliant_control.kernels import Struct, Vec, clip, kernel, low_pass
from compliant_control.task.path import Path, derivatives, locate
from compliant_control.task.speed_limit import SPEED_SHARE, stopping_speed

SPEED_LAG = 0.05
"""Seconds: the time constant with which the speed follows its goal."""
CREEP_SPEED = 0.003
"""m/s at the start, where the surface's slope is still to be estimated."""
CREEP_GROWTH = 4.0
"""m/s more for each metre, as the estimate improves."""
ARRIVED = 5e-5
"""Metres from the end, and ten times as many m/s, at which the scaling counts as stopped."""


class TimeScaling(Struct):
    """The arc length s along a path, in metres, with its first two rates."""

    cruise: float  # m/s
    share: float = 1.0  # Of every speed, as a speed slider leaves it.
    pace: float = 1.0  # The same, as the joints' limits do.
    creeps: bool = False  # At first, while the surface's slope is being estimated.
    halting: bool = False
    s: float = 0.0
    speed: float = 0.0
    acceleration: float = 0.0


@kernel
def rewind(scaling: TimeScaling) -> None:
    """Go back to the start of the path, at rest."""
    scaling.s = scaling.speed = scaling.acceleration = 0.0
    scaling.halting = False


@kernel
def advance(scaling: TimeScaling, path: Path, dt: float) -> None:
    """Move on by dt seconds."""
    if path.stays:
        scaling.s = min(
            scaling.s + (not scaling.halting) * dt / path.stays * path.length, path.length
        )
        return
    most = SPEED_SHARE * path.acceleration
    i, u = locate(path, scaling.s)
    in_bends = (1 - u) * path.speed_limit[i] + u * path.speed_limit[i + 1]
    goal = min(scaling.cruise, in_bends, stopping_speed(path.length - scaling.s, most))
    if scaling.creeps:
        goal = min(goal, CREEP_SPEED + CREEP_GROWTH * (scaling.s - path.begins))
    goal *= 0.0 if scaling.halting else scaling.share * scaling.pace
    wanted = clip((goal - scaling.speed) / SPEED_LAG, -most, most)
    scaling.acceleration += low_pass(4 / SPEED_LAG, dt) * (wanted - scaling.acceleration)
    speed = max(scaling.speed + scaling.acceleration * dt, 0.0)
    scaling.s = min(scaling.s + (scaling.speed + speed) / 2 * dt, path.length)
    scaling.speed = speed


@kernel
def at_end(scaling: TimeScaling, path: Path) -> bool:
    """Whether the last lap is done, to within ARRIVED."""
    return path.length - scaling.s <= (0.0 if path.stays else ARRIVED)


@kernel
def is_slow(scaling: TimeScaling) -> bool:
    """Whether it moves so little as to count as stopped."""
    return scaling.speed < 10 * ARRIVED


@kernel
def has_stopped(scaling: TimeScaling, path: Path) -> bool:
    """Whether it has come to rest, after a halt or at the end."""
    return (scaling.halting or at_end(scaling, path)) and is_slow(scaling)


@kernel
def in_time(scaling: TimeScaling, path: Path, column: int) -> tuple[Vec, Vec, Vec]:
    """One of the path's vectors now, with its velocity and acceleration."""
    value, along, bend = derivatives(path, scaling.s, column)
    return value, scaling.speed * along, scaling.acceleration * along + scaling.speed**2 * bend
