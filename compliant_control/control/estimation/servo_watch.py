"""Whether joints that take positions follow their commands, and which command keeps them in place.

A joint follows for as long as it gains new ground. One that only rings about its place does not.

What its reading misses the prediction by has two parts. One grows with the speed, as the lag is
not quite the told one, or a driver brakes. The rest is the offset, as when a link sags behind its
gearbox. That is believed only once the joint has moved on, as a paused one misses by anything.
"""

import math

import numpy as np

from compliant_control.control.lag import Lag
from compliant_control.control.position_signals import PositionEstimate, PositionMode, settling_time
from compliant_control.control.signals import zeros
from compliant_control.kernels import Array, Struct, clip, kernel, low_pass, within
from compliant_control.model.dynamics import joint_torque

OFFSET_BANDWIDTH = 3.0
"""1/s, at which the offset is learnt while the arm moves,"""
SAGGING = 2e-4
"""and from at most so many rad or m, where the lag's error explains more than that."""
MOST_OFFSET = 0.02
"""rad or m. A reading that is further from an arm that obeys is false."""
LATENESS_BANDWIDTH = 30.0
"""1/s, at which the lag's error is learnt,"""
SLOW = 0.02
"""from so many rad/s or m/s on."""
STILL = 2e-4
"""rad or m within which a joint stands, besides its encoder's step."""
ASKED = 1e-3
"""rad or m that a joint must have been asked to move, before it is overdue,"""
SOFTEST_JOINT = 3000.0
"""besides what a gearbox of so many N·m/rad gives under the contact."""
LATE = 0.02
"""Seconds for which it may be overdue, besides half the lag and two cycles."""
CRAWLING = 0.15
"""The share of the fastest joint's predicted speed, below which an arm has stopped."""
ASTRAY = 0.04
"""rad or m by which a joint may miss its prediction, besides its travel in twice the lag."""


class ServoWatch(Struct):
    """In chain order."""

    offset: Array
    learnt: Array  # The offset that is still to be believed.
    lateness: float = 0.0  # Seconds by which the arm is later than predicted.
    stood_at: Array  # Where each joint has stood,
    standing: Array  # and for how many seconds.
    lowest: Array  # The ground that it has covered since it last went the way that it was told,
    highest: Array
    asked_at: Array  # where it was predicted then,
    told_at: Array  # and its command then. A joint that is merely early has been told no more.
    stalled: Array  # Seconds since it gained new ground.
    overdue: Array


def make_servo_watch(joints: int) -> ServoWatch:
    """One that has seen nothing."""
    names = "offset learnt stood_at standing lowest highest asked_at told_at stalled overdue"
    return ServoWatch(**zeros(joints, *names.split()))


@kernel
def watch_joints(
    w: ServoWatch, lag: Lag, misses: Array, mode: PositionMode, estimate: PositionEstimate
) -> None:
    """Write the estimate's answer and place, once the wrench is known."""
    answer = estimate.answer
    dt = estimate.clock.dt
    load = joint_torque(estimate.dynamics, estimate.wrench.force, estimate.wrench.moment)
    asks = not (mode.yields or mode.blind or mode.standing_by)
    expects = asks and estimate.stood <= 2 * settling_time(mode)
    answer.standing = math.inf
    answer.stuck_joint = -1
    for i, predicted in enumerate(lag.value):
        idle = w.standing[i] > mode.lag and abs(lag.given[i] - predicted) < STILL
        _note_ground(w, i, lag, expects, idle and abs(misses[i] - w.offset[i]) < ASKED, estimate)
        answer.standing = min(answer.standing, w.standing[i])
        least = ASKED + 3 * estimate.resolution + abs(load[i]) / SOFTEST_JOINT
        asked = min(abs(predicted - w.asked_at[i]), abs(lag.given[i] - w.told_at[i]))
        w.overdue[i] = w.overdue[i] + dt if asked > least else 0.0
        astray = abs(misses[i]) > ASTRAY + 2 * mode.lag * abs(lag.change[i]) / dt
        if w.overdue[i] > LATE + mode.lag / 2 + 2 * dt or (asks and astray and estimate.stood == 0):
            answer.stuck_joint = i
    estimate.halted = answer.stuck_joint >= 0 and estimate.stood == 0 and _all_lag(w, lag, estimate)
    if mode.standing_by and not estimate.informed:
        w.offset.fill(0.0)
        w.learnt.fill(0.0)
    elif not mode.yields and estimate.stood < settling_time(mode) and within(w.overdue, 0.0):
        _learn_offset(w, lag, misses, dt)
    for i, offset in enumerate(w.offset):
        estimate.place[i] = estimate.q[i] - offset


@kernel
def stand(w: ServoWatch, i: int, position: float, offset: float) -> None:
    """A joint is known to obey, and to be there."""
    w.stood_at[i] = w.lowest[i] = w.highest[i] = position
    w.offset[i] = w.learnt[i] = offset


@kernel
def _note_ground(
    w: ServoWatch, i: int, lag: Lag, expects: bool, arrived: bool, estimate: PositionEstimate
) -> None:
    """A joint that has `arrived` rests where it was told to, whatever ground it covered before."""
    q = estimate.q[i]
    still = STILL + 1.5 * estimate.resolution
    if abs(q - w.stood_at[i]) > still:
        w.stood_at[i] = q
        w.standing[i] = 0.0
    gained = q - clip(q, w.lowest[i], w.highest[i])
    moved = abs(gained) > still
    as_told = gained * (lag.value[i] - w.asked_at[i]) > 0
    as_told = as_told or gained * (lag.given[i] - w.told_at[i]) > 0
    if moved:
        w.lowest[i] = min(w.lowest[i], q)
        w.highest[i] = max(w.highest[i], q)
        w.stalled[i] = w.overdue[i] = 0.0
        if as_told or estimate.stood > 0:
            w.offset[i] = w.learnt[i]
    if (moved and as_told) or arrived or not expects:
        w.lowest[i] = w.highest[i] = q if moved else w.stood_at[i]
        w.asked_at[i] = lag.value[i]
        w.told_at[i] = lag.given[i]
    if not expects:
        w.learnt[i] = w.offset[i]
    w.standing[i] += estimate.clock.dt
    w.stalled[i] += estimate.clock.dt


@kernel
def _learn_offset(w: ServoWatch, lag: Lag, misses: Array, dt: float) -> None:
    along = 0.0
    squares = 0.0
    for i, change in enumerate(lag.change):
        along += (w.learnt[i] - misses[i]) * change / dt
        squares += (change / dt) ** 2
    w.lateness += low_pass(LATENESS_BANDWIDTH, dt) * (along / (squares + SLOW**2) - w.lateness)
    most = SAGGING + MOST_OFFSET / (1 + (w.lateness**2 * squares / SAGGING**2) ** 2)
    part = low_pass(OFFSET_BANDWIDTH, dt)
    for i, change in enumerate(lag.change):
        left = misses[i] + w.lateness * change / dt - w.learnt[i]
        w.learnt[i] = clip(w.learnt[i] + part * clip(left, -most, most), -MOST_OFFSET, MOST_OFFSET)


@kernel
def _all_lag(w: ServoWatch, lag: Lag, estimate: PositionEstimate) -> bool:
    """Whether the other joints have stopped with the one that is stuck, or nearly so."""
    if w.stalled.min() > max(w.stalled[estimate.answer.stuck_joint] / 2, LATE):
        return True
    return within(estimate.v, CRAWLING * np.abs(lag.change).max() / estimate.clock.dt)
