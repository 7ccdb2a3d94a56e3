"""Tells whether the arm answers its commands.

A joint stands while it stays near one place. It does not follow if it has been asked to go well
beyond that, and r has grown by more than any friction holds.
"""

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate
from compliant_control.kernels import Array, Struct, inner, kernel

STILL = 3e-4
"""rad or m within which a joint stands, besides its encoder's step."""
LAGGING = 0.6
"""The share of the speed that is asked for, below which an arm lags."""
BRISK = 0.05
"""rad/s or m/s below which that cannot be told."""
ASKED = 3e-3
"""rad or m that a joint must have been asked to move."""


class Following(Struct):
    """For each joint, since it last moved."""

    place: Array
    seconds: Array
    asked: Array  # The travel that was asked for.
    disturbance: Array  # r, as it was.


def make_following(joints: int) -> Following:
    """One that has seen nothing."""
    return Following(
        place=np.full(joints, np.inf),
        seconds=np.zeros(joints),
        asked=np.zeros(joints),
        disturbance=np.zeros(joints),
    )


@kernel
def watch(f: Following, steps: Array, wanted: Array, estimate: ArmEstimate) -> None:
    """Write the estimate's answer, given the encoders' steps and the velocities asked for."""
    answer = estimate.answer
    q = estimate.q
    r = estimate.disturbance
    dt = estimate.clock.dt
    lags = inner(estimate.v, wanted) < LAGGING * inner(wanted, wanted) - BRISK**2
    answer.lagging = answer.lagging + dt if lags else 0.0
    answer.standing = np.inf
    answer.strained = False
    answer.stuck_joint = -1
    for i in range(len(q)):
        if abs(q[i] - f.place[i]) > STILL + 1.5 * steps[i]:
            f.place[i] = q[i]
            f.seconds[i] = f.asked[i] = 0.0
            f.disturbance[i] = r[i]
        else:
            f.seconds[i] += dt
            f.asked[i] += wanted[i] * dt
        answer.standing = min(answer.standing, f.seconds[i])
        growth = f.disturbance[i] - r[i]
        if abs(growth) > answer.stiction[i]:
            answer.strained = True
            if growth * f.asked[i] > 0 and abs(f.asked[i]) > ASKED + 3 * steps[i]:
                answer.stuck_joint = i


@kernel
def start_counting(f: Following, r: Array) -> None:
    """Forget what has been asked so far."""
    for i in range(len(r)):
        f.asked[i] = 0.0
        f.disturbance[i] = r[i]
