"""The state of joints that take positions.

The command, through a model of the lag, predicts each joint. That bridges readings that are missing
or repeated, or have leapt, and gives the quick part of the velocity. Reported velocities are not
used.
"""

import math

import numpy as np

from compliant_control.control.estimation.servo_watch import (
    MOST_OFFSET,
    ServoWatch,
    make_servo_watch,
    stand,
)
from compliant_control.control.faults import NONE, POSITION_JUMP
from compliant_control.control.lag import Lag, make_lag, pass_through, settle
from compliant_control.control.phases import FAULT, near_surface
from compliant_control.control.position_signals import (
    PositionCommand,
    PositionEstimate,
    PositionMode,
    settling_time,
)
from compliant_control.control.signals import is_open_loop, zeros
from compliant_control.kernels import Array, Struct, assign, clip, kernel, low_pass, within
from compliant_control.model.arm import Arm
from compliant_control.sensing.joints import PATIENCE
from compliant_control.sensing.resolution import Resolution, is_coarse, make_resolution
from compliant_control.sensing.screening import BRIDGE, QUARANTINE, leaps

BANDWIDTH = 60.0
"""1/s, at which the readings correct the prediction's velocity."""
CREEPING = 1e-4
"""rad/s or m/s below which the command stands."""


class ServoTracking(Struct):
    """In chain order."""

    lag: Lag
    turn: Array  # 2π for a revolute joint, whose reading may wrap, and 0 for a prismatic one.
    speed_limit: Array
    resolution: Resolution
    reading: Array  # Unwrapped, and less `slip`.
    last: Array  # The last one that was believed.
    slip: Array  # What has shown to be false in the readings.
    miss: Array  # q less its prediction, low-passed.
    watch: ServoWatch
    blind: float = 0.0  # Seconds since the last finite reading.
    repeated: float = 0.0  # Seconds for which all readings have been the last ones.
    leapt: int = 0  # Readings in a row that did not follow on.
    zeros: float = 0.0  # Seconds of readings that were all zero, before any other.
    led: bool = False  # The arm has led the command, which so predicts nothing.


def make_servo_tracking(arm: Arm, lag: float, period: float) -> ServoTracking:
    """One that has seen nothing."""
    return ServoTracking(
        lag=make_lag(arm.size, lag, period),
        turn=2 * math.pi * arm.revolute,
        speed_limit=arm.speed_limit,
        resolution=make_resolution(arm.size),
        watch=make_servo_watch(arm.size),
        **zeros(arm.size, "reading", "last", "slip", "miss"),
    )


@kernel
def track_joints(
    t: ServoTracking,
    positions: Array,
    mode: PositionMode,
    command: PositionCommand,
    estimate: PositionEstimate,
) -> None:
    """Bring q and v up to date. `positions` are as read, in the user's order."""
    dt = estimate.clock.dt
    finite = within(positions, 1e6)
    estimate.jumped = False
    t.blind = 0.0 if finite else t.blind + dt
    if not estimate.known:
        if finite:
            _begin(t, positions, estimate)
        return
    if t.led and not mode.standing_by:
        _predict_rest(t, command.q)
    t.led = mode.standing_by and not estimate.informed
    stands = True
    for i, commanded in enumerate(command.q):  # Another's command moves too, and has no rate.
        stands = stands and abs(commanded - t.lag.given[i]) <= CREEPING * dt
    assign(t.lag.given, command.q)
    pass_through(t.lag)
    estimate.stood = estimate.stood + dt if stands else 0.0
    estimate.fresh = finite and _follows_on(t, positions, mode, estimate)
    estimate.lost = 0.0 if estimate.fresh else estimate.lost + dt
    estimate.flaw = POSITION_JUMP if finite and not estimate.fresh else NONE
    bridged = not estimate.fresh or 0 < t.repeated <= max(BRIDGE, 2.5 * dt)
    part = low_pass(BANDWIDTH, dt)
    for i, predicted in enumerate(t.lag.value):
        estimate.q[i] = estimate.q[i] + t.lag.change[i] if bridged else t.reading[i]
        if estimate.jumped:
            t.miss[i] = estimate.q[i] - predicted
        correction = part * (estimate.q[i] - predicted - t.miss[i])
        t.miss[i] += correction
        estimate.v[i] = (t.lag.change[i] + correction) / dt


@kernel
def pose_model(t: ServoTracking, mode: PositionMode, estimate: PositionEstimate) -> None:
    """Near the surface the model stays by the prediction, so no false reading turns a lift."""
    doubts = not is_open_loop(mode) and (near_surface(mode.phase) or mode.phase == FAULT)
    most = MOST_OFFSET if doubts else math.inf
    for i, predicted in enumerate(t.lag.value):
        estimate.dynamics.q[i] = clip(estimate.q[i], predicted - most, predicted + most)


@kernel
def accept_offset(t: ServoTracking, estimate: PositionEstimate) -> None:
    """The arm obeys, so whatever it is off its command by is an offset, or else false."""
    for i, commanded in enumerate(estimate.dynamics.steady_q):
        offset = estimate.q[i] - commanded
        if abs(offset) > MOST_OFFSET:
            t.slip[i] += offset
            t.last[i] -= offset
            estimate.q[i] = commanded
            offset = 0.0
        stand(t.watch, i, estimate.q[i], offset)
        t.miss[i] = offset
        estimate.place[i] = commanded


@kernel
def _begin(t: ServoTracking, positions: Array, estimate: PositionEstimate) -> None:
    """A driver may send zeros until it has read the arm. To command those would throw it."""
    t.zeros += estimate.clock.dt
    if t.zeros < QUARANTINE and not np.any(positions):
        return
    for i, j in enumerate(estimate.order):
        estimate.q[j] = estimate.place[j] = positions[i]
        stand(t.watch, j, positions[i], 0.0)
    for memory in (t.last, estimate.dynamics.steady_q):
        assign(memory, estimate.q)
    _predict_rest(t, estimate.q)
    estimate.known = estimate.fresh = estimate.jumped = True


@kernel
def _predict_rest(t: ServoTracking, q: Array) -> None:
    for memory in (t.watch.asked_at, t.watch.told_at, t.lag.given):
        assign(memory, q)
    settle(t.lag)
    t.miss.fill(0.0)


@kernel
def _follows_on(
    t: ServoTracking, positions: Array, mode: PositionMode, estimate: PositionEstimate
) -> bool:
    """Fill `reading`, and say whether it is believed. One that leapt is, once the arm rests.

    Not if it is all zeros, which a driver sends that has lost the arm.
    """
    dt = estimate.clock.dt
    waited = max(estimate.clock.interval, dt) + min(t.repeated, BRIDGE)
    leapt = False
    changed = False
    for i, j in enumerate(estimate.order):
        reading = positions[i] - t.slip[j]
        miss = reading - estimate.q[j] - t.lag.change[j]
        if t.turn[j] > 0 and abs(miss) > math.pi:
            turns = t.turn[j] * math.floor(miss / t.turn[j] + 0.5)
            if not leaps(miss - turns, t.speed_limit[j], waited + estimate.lost):
                reading -= turns
                miss -= turns
        t.reading[j] = reading
        changed = changed or reading != t.last[j]
        if leaps(miss, t.speed_limit[j], waited):
            leapt = True
            estimate.flawed_joint = j
    t.leapt = t.leapt + 1 if leapt else 0
    rests = is_open_loop(mode) or estimate.stood > settling_time(mode)
    if leapt and not (rests and t.leapt >= PATIENCE and np.any(positions)):
        return False
    estimate.jumped = leapt
    t.repeated = 0.0 if changed else t.repeated + dt
    if changed:
        estimate.resolution = 0.0
        for j, reading in enumerate(t.reading):
            if is_coarse(t.resolution, j, reading - t.last[j]):
                estimate.resolution = max(estimate.resolution, t.resolution.least_change[j])
            t.last[j] = reading
    return True
