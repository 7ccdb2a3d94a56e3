"""Moves a reference along a path in time. Its speed may change at any moment.

The speed follows the lowest of three goals (the cruising speed, the limit of the bends ahead, and
that of the path's end) through two lags, so that acceleration is bounded and has no steps.
"""

from compliant_control.kernels import Struct, kernel
from compliant_control.kernels.linalg import clip, share
from compliant_control.kernels.vec import Vec
from compliant_control.task.path import Path, derivatives, locate
from compliant_control.task.speed_limit import SPEED_SHARE, stopping_speed

SPEED_LAG = 0.05
CREEP_SPEED, CREEP_GROWTH = 0.003, 4.0
"""m/s at the start, and m/s more for each metre."""
ARRIVED = 5e-5
"""Metres from the end, and ten times as many m/s, at which the feed counts as stopped."""


class Feed(Struct):
    cruise: float  # m/s
    creeps: bool = False  # At first, while the surface's slope is being felt.
    halting: bool = False
    s: float = 0.0
    speed: float = 0.0
    acceleration: float = 0.0


@kernel
def rewind(feed: Feed) -> None:
    feed.s = feed.speed = feed.acceleration = 0.0
    feed.halting = False


@kernel
def advance(feed: Feed, path: Path, dt: float) -> None:
    most = SPEED_SHARE * path.acceleration
    i, u = locate(path, feed.s)
    in_bends = (1 - u) * path.speed_limit[i] + u * path.speed_limit[i + 1]
    goal = min(feed.cruise, in_bends, stopping_speed(path.length - feed.s, most))
    if feed.creeps:
        goal = min(goal, CREEP_SPEED + CREEP_GROWTH * feed.s)
    wanted = clip(((0.0 if feed.halting else goal) - feed.speed) / SPEED_LAG, -most, most)
    feed.acceleration += share(4 / SPEED_LAG, dt) * (wanted - feed.acceleration)
    speed = max(feed.speed + feed.acceleration * dt, 0.0)
    feed.s = min(feed.s + (feed.speed + speed) / 2 * dt, path.length)
    feed.speed = speed


@kernel
def at_end(feed: Feed, path: Path) -> bool:
    return path.length - feed.s < ARRIVED


@kernel
def has_stopped(feed: Feed, path: Path) -> bool:
    return (feed.halting or at_end(feed, path)) and feed.speed < 10 * ARRIVED


@kernel
def in_time(feed: Feed, path: Path, column: int) -> tuple[Vec, Vec, Vec]:
    """One of the path's vectors now, with its velocity and acceleration."""
    value, along, bend = derivatives(path, feed.s, column)
    return value, feed.speed * along, feed.acceleration * along + feed.speed**2 * bend
