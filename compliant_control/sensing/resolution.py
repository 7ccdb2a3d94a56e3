"""Smooths the staircase of coarse encoders, whose step it finds by itself.

The step is the least change of a reading that has also stood still. Within it, the position moves
on by the velocity. Velocities that were differenced from such readings are only spikes. They are
replaced by an observer, which follows the readings slowly and the model quickly.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Struct, clip, kernel, low_pass

FINEST = 5e-5
"""rad or m. A finer step needs no smoothing."""
COARSEST = 2e-3
"""A larger change is motion, and no step."""
CENTERING = 2.0
"""1/s, at which the smoothed position is drawn to the reading."""
SPIKES = 0.025
"""rad/s: the RMS second difference above which reported velocities are spikes."""
QUIET_SPEED = 0.03
"""rad/s: the step times the observer's bandwidth."""
SLOWEST = 50.0
"""1/s, of that bandwidth."""


class Resolution(Struct):
    """In chain order."""

    least_change: Array
    has_stood: Array  # 1 where two readings in a row have been the same; 2 after a change.
    offset: Array  # The smoothed position, less the reading.
    spiky: bool = False  # The reported velocities are no use.
    tracked: bool = False  # The observer has stood in for them.


def make_resolution(joints: int) -> Resolution:
    """Encoders count as fine until they show a step."""
    return Resolution(
        least_change=np.full(joints, math.inf), has_stood=np.zeros(joints), offset=np.zeros(joints)
    )


@kernel
def is_coarse(r: Resolution, joint: int, change: float) -> bool:
    """Take in the change of a joint's reading, and say whether its step needs smoothing."""
    if abs(change) < 1e-12:
        r.has_stood[joint] = 1.0 if r.least_change[joint] == math.inf else 2.0
    else:
        r.least_change[joint] = min(r.least_change[joint], abs(change))
    return r.has_stood[joint] > 0 and FINEST < r.least_change[joint] < COARSEST


@kernel
def step_of(r: Resolution, joint: int, change: float) -> float:
    """The encoder's step, or 0 if it has shown none. `change`, its newest, may be the first."""
    first = r.least_change[joint] == math.inf
    step = abs(change) if first else r.least_change[joint]
    return step if (first or r.has_stood[joint] > 1) and step < COARSEST else 0.0


@kernel
def smooth(r: Resolution, joint: int, change: float, v: float, dt: float) -> None:
    """Move the offset on by a velocity that can be trusted."""
    half = r.least_change[joint] / 2
    offset = (1 - low_pass(CENTERING, dt)) * r.offset[joint] + v * dt - change
    r.offset[joint] = clip(offset, -half, half)


@kernel
def track(r: Resolution, joint: int, change: float, v: float, gain: float, dt: float) -> float:
    """Move the offset on, and return the new velocity. `gain` is what the model adds to v."""
    r.tracked = True
    alpha = low_pass(max(QUIET_SPEED / r.least_change[joint], SLOWEST), dt)
    ahead = r.offset[joint] + (v + gain / 2) * dt - change
    r.offset[joint] = (1 - alpha) ** 2 * ahead
    return v + gain - alpha * alpha * ahead / dt
