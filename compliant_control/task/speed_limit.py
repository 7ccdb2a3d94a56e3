"""How fast a path may be followed, so that acceleration stays bounded in bends and corners."""

import math

import numpy as np

from compliant_control.kernels import Array, kernel, run

BEND_SHARE = 0.6
SPEED_SHARE = 0.4
"""The parts of the acceleration bound that go to turning, and to changing speed."""
REACTION = 0.16
"""Seconds allowed for the time scaling to respond: over three lags, so it never overshoots."""


def speed_limits(
    bend: Array, most: Array, step: float, acceleration: float, repeats: bool
) -> Array:
    """The speed at each row from which all bends ahead (|d²x/ds²|, in 1/m) can be made.

    `most` is a further bound on the speed at each row.
    """
    limits = np.minimum(np.sqrt(BEND_SHARE * acceleration / np.maximum(bend, 1e-3)), most)
    run(_brake_before_bends, limits, step, SPEED_SHARE * acceleration, 2 if repeats else 1)
    return limits


@kernel
def stopping_speed(distance: float, braking: float) -> float:
    """The speed v from which one can stop within a distance: v · REACTION + v² / 2a."""
    return braking * (math.sqrt(REACTION**2 + 2 * max(distance, 0.0) / braking) - REACTION)


@kernel
def _brake_before_bends(limits: Array, step: float, braking: float, passes: int) -> None:
    """Walk backwards. A bend's speed holds for a reaction time before it, and then may rise."""
    bends = limits.copy()
    speed = limits[-1]
    level = 0.0
    for _ in range(passes):
        for i in range(len(limits) - 1, -1, -1):
            level -= step
            if level < 0:
                speed += step / (REACTION + speed / braking)
            if bends[i] <= speed:
                speed = bends[i]
                level = bends[i] * REACTION
            limits[i] = speed
