"""Tells whether the arm answers its commands.

A joint stands while it stays near one place. It does not follow if it has been asked to go well
beyond that, and r has grown by more than any friction holds. A reading that stands to the last bit
may be frozen while the joint runs, so there r need only be far beyond any earlier breakaway.
"""

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate
from compliant_control.kernels import Array, Struct, inner, kernel, load, norm
from compliant_control.sensing.joints import Joints

STILL = 3e-4
"""rad or m within which a joint stands, besides its encoder's step."""
LAGGING = 0.6
"""The share of the speed that is asked for, below which an arm lags."""
BRISK = 0.05
"""rad/s or m/s below which that cannot be told."""
ASKED = 3e-3
"""rad or m that a joint must have been asked to move."""
MISSED = 0.004
"""Metres of the tool's travel that a reading must have missed, to the last bit,"""
LEVER = 0.4
"""where no joint's lever counts as less than this."""
BREAKAWAYS = 2.5
"""r may grow by so many times the joint's hardest breakaway, as a reversal takes two,"""
SPARE = 1 / 6
"""and by this share of the most that any friction holds."""


class Following(Struct):
    """For each joint, since it last moved."""

    place: Array
    seconds: Array
    asked: Array  # The travel that was asked for.
    disturbance: Array  # r, as it was.
    breakaway: Array  # The most that r grew before it set off; negative until it has.


def make_following(joints: int) -> Following:
    """One that has seen nothing."""
    return Following(
        place=np.full(joints, np.inf),
        seconds=np.zeros(joints),
        asked=np.zeros(joints),
        disturbance=np.zeros(joints),
        breakaway=np.full(joints, -1.0),
    )


@kernel
def watch(f: Following, joints: Joints, wanted: Array, estimate: ArmEstimate) -> None:
    """Write the estimate's answer, given the velocities that are asked for."""
    answer = estimate.answer
    steps = joints.steps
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
            if f.asked[i] != 0 and f.asked[i] * (q[i] - f.place[i]) > 0:
                f.breakaway[i] = max(f.breakaway[i], abs(f.disturbance[i] - r[i]))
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
        elif _seems_frozen(f, i, abs(joints.screen.asked[i]) - 3 * steps[i], growth, estimate):
            answer.stuck_joint = i


@kernel
def _seems_frozen(
    f: Following, i: int, missed: float, growth: float, estimate: ArmEstimate
) -> bool:
    """Until its own first breakaway, a joint is taken to be like the others."""
    if missed <= 0 or missed * max(norm(load(estimate.dynamics.jacobian.T[i], 0)), LEVER) < MISSED:
        return False
    stiction = estimate.answer.stiction
    breakaway = f.breakaway[i]
    if breakaway < 0:
        breakaway = stiction[i] * (f.breakaway / stiction).max()
    return 0 <= BREAKAWAYS * breakaway < abs(growth) - SPARE * stiction[i]


@kernel
def start_counting(f: Following, r: Array) -> None:
    """Forget what has been asked so far."""
    for i in range(len(r)):
        f.asked[i] = 0.0
        f.disturbance[i] = r[i]
