"""Joint readings to a state that is always finite and continuous.

A position that is missing or false (see screening.py) is bridged by its velocity, or else by dead
reckoning. Velocities that are missing, false, or zero while the positions change, are estimated
from the positions.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Indices, Struct, clip, kernel, low_pass, within
from compliant_control.model.arm import Arm
from compliant_control.sensing.clock import Clock
from compliant_control.sensing.resolution import (
    SPIKES,
    Resolution,
    is_coarse,
    make_resolution,
    smooth,
    step_of,
    track,
)
from compliant_control.sensing.screening import (
    BARRED,
    BRIDGE,
    CREEPING,
    FALSE_VELOCITY,
    FROZEN,
    LEAP,
    LEAPT,
    NEAR,
    RETURNED,
    SIGMAS,
    SOUND,
    Sample,
    Screen,
    accept,
    is_usable,
    judge,
    leaps,
    make_screen,
    settle,
)
from compliant_control.sensing.velocity import (
    REPORTED,
    VelocityFilter,
    denoise,
    make_velocity_filter,
)

PATIENCE = 3
"""Samples after which an oddity is believed."""
WITHOUT_VELOCITY = 10
"""Samples after which the user is told that velocities are estimated."""
ESTIMATE_BANDWIDTH = 800.0
"""1/s, of the low-pass on velocities that are differenced from the positions."""
STIRRED = 1e-4
"""rad or m by which the encoders of an arm at rest may wander, while its velocities are zero."""
OVERSPEED = 3
"""Times a joint's speed limit, beyond which a velocity is no measurement."""


class Joints(Struct):
    """The joints' readings, and how far they can be believed."""

    positions: Array  # As read, in the user's order.
    velocities: Array
    order: Indices  # Each reading's place in the chain.
    speed_limit: Array  # This and the rest are in chain order.
    turn: Array  # 2π for a revolute joint, whose reading may wrap, and 0 for a prismatic one.
    expected_acceleration: Array  # What the last command should bring about.
    wanted_velocity: Array  # What it asks for.
    reading: Array  # Unwrapped.
    stood_at: Array  # The last reading that came with a velocity other than zero, or the first.
    steps: Array  # Of the encoders, as far as they have shown one.
    filter: VelocityFilter
    resolution: Resolution
    screen: Screen
    sample: Sample

    known: bool = False  # There has been a good reading.
    fresh: bool = False  # This one was good, or is bridged, and follows on from the last.
    jumped: bool = False  # This one was good, but the arm is not where it was taken to be.
    blind: float = 0.0  # Seconds since the last finite reading.
    doubt: float = 0.0  # Seconds: the most that any joint is in.
    doubted: int = -1  # The joint whose reading has been false for longest; negative if none is.
    without_velocity: int = 0  # Consecutive readings whose velocities were no use.


def make_joints(arm: Arm, positions: Array, velocities: Array) -> Joints:
    """Those of an arm. The caller overwrites the two readings each cycle."""
    n = arm.size
    return Joints(
        positions=positions,
        velocities=velocities,
        order=arm.order,
        speed_limit=arm.speed_limit,
        turn=2 * math.pi * arm.revolute,
        expected_acceleration=np.zeros(n),
        wanted_velocity=np.zeros(n),
        reading=np.zeros(n),
        stood_at=np.zeros(n),
        steps=np.zeros(n),
        filter=make_velocity_filter(n),
        resolution=make_resolution(n),
        screen=make_screen(n),
        sample=Sample(),
    )


@kernel
def read_joints(joints: Joints, clock: Clock, q: Array, v: Array) -> None:
    """Bring q and v, in chain order, up to date."""
    finite = within(joints.positions, 1e6)
    joints.blind = 0.0 if finite else joints.blind + clock.dt
    screen = joints.screen
    wary = screen.patience > BRIDGE and not within(q, LEAP)
    screen.blank = wary and not joints.positions.any()
    joints.jumped = finite and ((clock.jumped and not screen.blank) or not joints.known)
    joints.fresh = finite and not joints.jumped
    joints.doubted = -1
    joints.doubt = 0.0
    _unwrap(joints, v, clock.dt)
    if joints.jumped:
        _start_over(joints, q, v)
    elif joints.known:
        measured = _velocities_are_real(joints, clock.dt)
        if finite:
            joints.without_velocity = 0 if measured else joints.without_velocity + 1
        screen.repeated = clock.stuck > 0 and within(joints.reading - screen.last, 0.0)
        screen.halted = not measured and _have_halted(joints, v, clock.dt)
        for i, j in enumerate(joints.order):
            _follow(joints, j, joints.velocities[i] if measured else math.nan, clock, q, v)


@kernel
def _start_over(joints: Joints, q: Array, v: Array) -> None:
    joints.known = True
    joints.filter.run.fill(0)
    for i, j in enumerate(joints.order):
        reported = joints.velocities[i]
        q[j] = joints.stood_at[j] = joints.reading[j]
        sound = abs(reported) < OVERSPEED * joints.speed_limit[j] and not joints.screen.suspect[j]
        v[j] = reported if sound else 0.0
        joints.resolution.offset[j] = 0.0
        accept(joints.screen, j, q[j], reported)


@kernel
def _follow(joints: Joints, j: int, reported: float, clock: Clock, q: Array, v: Array) -> None:
    """Move one joint's state on. `reported` is its velocity, or NaN."""
    screen = joints.screen
    dt = clock.dt
    gain = joints.expected_acceleration[j] * dt
    last = q[j] - joints.resolution.offset[j]
    x = joints.sample
    x.position = joints.reading[j]
    x.velocity = reported
    x.expected_position = last + (v[j] + gain / 2) * dt
    x.expected_velocity = v[j] + gain
    x.expected_acceleration = joints.expected_acceleration[j]
    x.wanted_velocity = joints.wanted_velocity[j]
    x.step = joints.steps[j] = step_of(joints.resolution, j, x.position - screen.last[j])
    x.has_changed = joints.resolution.least_change[j] < math.inf
    x.top_speed = joints.speed_limit[j]
    x.dt = dt
    x.jitter = abs(dt - clock.period)

    verdict = judge(screen, j, x)
    change = x.position - screen.last[j]
    gap = screen.doubt[j]
    new = x.expected_velocity
    miss = x.position - x.expected_position
    jumped = verdict == RETURNED and (gap > 2 * BRIDGE or leaps(miss, x.top_speed, dt))
    if verdict == FALSE_VELOCITY or screen.suspect[j]:
        reported = math.nan
    if is_usable(verdict):
        new = _velocity(joints, j, change, v[j], reported, dt)
    elif verdict == RETURNED and not math.isnan(reported):
        new = reported
    elif verdict == RETURNED and not jumped and screen.verdict[j] >= FROZEN:
        new += miss / (gap + dt)
    elif verdict == RETURNED and screen.verdict[j] in (LEAPT, BARRED):
        new = change / dt
    elif abs(reported) > 0 and reported != screen.last_velocity[j]:
        new = reported
    if verdict != SOUND or math.isnan(reported):
        joints.filter.run[j] = 0
    if verdict == RETURNED:
        joints.resolution.offset[j] = 0.0
    if jumped:
        joints.jumped = True
        joints.fresh = False
    q[j] = settle(screen, j, x, verdict, last + (v[j] + new) / 2 * dt) + joints.resolution.offset[j]
    v[j] = clip(new, -OVERSPEED * x.top_speed, OVERSPEED * x.top_speed)
    joints.doubt = max(joints.doubt, screen.doubt[j])
    if screen.verdict[j] != SOUND or abs(screen.slip[j]) > NEAR:
        if joints.doubted < 0 or screen.doubt[j] > screen.doubt[joints.doubted]:
            joints.doubted = j
        if not is_usable(screen.verdict[j]) and screen.doubt[j] > BRIDGE:
            joints.fresh = False


@kernel
def _have_halted(joints: Joints, v: Array, dt: float) -> bool:
    """Whether no position has changed, though the arm moves.

    For a moment, that is a slow driver's repeat. Beyond that, several joints must have been moving.
    """
    screen = joints.screen
    moved = 0
    repeats = False
    for j, reading in enumerate(joints.reading):
        if reading != screen.last[j]:
            return False
        least = joints.resolution.least_change[j]
        moved += abs(screen.last_rate[j]) > 3 * (least / dt + screen.last_jerk[j])
        moving = min(abs(v[j]), abs(screen.last_rate[j])) > CREEPING + joints.steps[j] / dt
        repeats = repeats or (moving and screen.doubt[j] + 2 * dt < BRIDGE)
    return repeats or moved >= min(3, len(joints.reading)) > 1


@kernel
def _velocity(joints: Joints, j: int, change: float, v: float, reported: float, dt: float) -> float:
    """A joint's new velocity, from its last and its reading's change. `reported` may be NaN."""
    resolution = joints.resolution
    gain = joints.expected_acceleration[j] * dt
    measured = not math.isnan(reported)
    if measured:
        new = denoise(joints.filter, j, reported, change / dt)
    else:
        new = v + gain + low_pass(ESTIMATE_BANDWIDTH, dt) * (change / dt - (v + gain / 2))
    if not is_coarse(resolution, j, change):
        resolution.offset[j] = 0.0
        return new
    resolution.spiky = resolution.spiky or joints.filter.noise[j, REPORTED] > SPIKES**2
    if resolution.spiky or not measured:
        return track(resolution, j, change, v, gain, dt)
    smooth(resolution, j, change, (v + reported) / 2, dt)
    return reported


@kernel
def _unwrap(joints: Joints, v: Array, dt: float) -> None:
    """Fill `reading`. Whole turns are taken out of one that then follows on from the last."""
    for i, j in enumerate(joints.order):
        position = joints.positions[i] if abs(joints.positions[i]) < 1e6 else math.nan
        miss = position - (joints.screen.last[j] + v[j] * dt)
        if joints.known and joints.turn[j] > 0 and abs(miss) > math.pi:
            turns = joints.turn[j] * math.floor(miss / joints.turn[j] + 0.5)
            if not leaps(miss - turns, joints.speed_limit[j], joints.screen.doubt[j] + dt):
                position -= turns
        joints.reading[j] = position


@kernel
def _velocities_are_real(joints: Joints, dt: float) -> bool:
    all_zero = True
    moved = False
    for i, j in enumerate(joints.order):
        if not abs(joints.velocities[i]) < OVERSPEED * joints.speed_limit[j]:
            return False
        all_zero = all_zero and joints.velocities[i] == 0
        wander = STIRRED + SIGMAS * math.sqrt(joints.screen.noise[j]) * dt
        moved = moved or abs(joints.reading[j] - joints.stood_at[j]) > wander
    if not all_zero:
        for j, reading in enumerate(joints.reading):
            if not math.isnan(reading):
                joints.stood_at[j] = reading
    return not (all_zero and (moved or joints.without_velocity >= PATIENCE))
