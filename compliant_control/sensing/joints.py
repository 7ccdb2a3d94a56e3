"""Joint readings to a state that is always finite and continuous.

A bad sample is bridged by dead reckoning. Velocities that are missing, or zero while the positions
change, are estimated from the positions.
"""

import math

from compliant_control.kernels import Array, Indices, Struct, assign, clip, kernel, low_pass, within
from compliant_control.sensing.clock import Clock
from compliant_control.sensing.resolution import SPIKES, Resolution, is_coarse, smooth, track
from compliant_control.sensing.velocity import REPORTED, VelocityFilter, denoise

PATIENCE = 3
"""Samples after which an oddity is believed."""
WITHOUT_VELOCITY = 10
"""Samples after which the user is told that velocities are estimated."""
ESTIMATE_BANDWIDTH = 800.0
"""1/s, of the low-pass on velocities that are differenced from the positions."""
JUMP = 0.01
"""rad or m by which a joint may miss its prediction, beyond what its top speed explains."""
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
    reading: Array  # Unwrapped.
    stood_at: Array  # The last reading that came with a velocity other than zero, or the first.
    filter: VelocityFilter
    resolution: Resolution

    known: bool = False  # There has been a good reading.
    fresh: bool = False  # This one was good, and follows on from the last.
    jumped: bool = False  # This one was good, but the arm is not where it was.
    blind: float = 0.0  # Seconds since the last finite reading.
    odd_run: int = 0  # Consecutive readings that jump.
    without_velocity: int = 0  # Consecutive readings whose velocities were no use.


@kernel
def read_joints(joints: Joints, clock: Clock, q: Array, v: Array) -> None:
    """Bring q and v, in chain order, up to date."""
    dt = clock.dt
    resolution = joints.resolution
    for j in range(len(q)):
        q[j] -= resolution.offset[j]
    finite = within(joints.positions, 1e6)
    joints.blind = 0.0 if finite else joints.blind + dt
    continuous = finite and _unwrap(joints, q, v, dt) and joints.known and not clock.jumped
    joints.odd_run = joints.odd_run + 1 if finite and not continuous else 0
    believed = not joints.known or clock.jumped or joints.odd_run >= PATIENCE
    joints.fresh = continuous
    joints.jumped = finite and not continuous and believed

    measured = joints.fresh and _velocities_are_real(joints)
    if joints.fresh:
        joints.without_velocity = 0 if measured else joints.without_velocity + 1
    for i, j in enumerate(joints.order):
        reported = joints.velocities[i]
        if joints.jumped:
            q[j] = joints.reading[j]
            resolution.offset[j] = 0.0
            v[j] = reported if abs(reported) < OVERSPEED * joints.speed_limit[j] else 0.0
        elif joints.fresh:
            change = joints.reading[j] - q[j]
            q[j] = joints.reading[j]
            v[j] = _velocity(joints, j, change, v[j], reported if measured else math.nan, dt)
        else:
            gain = joints.expected_acceleration[j] * dt
            q[j] += (v[j] + gain / 2) * dt
            v[j] += gain
        v[j] = clip(v[j], -OVERSPEED * joints.speed_limit[j], OVERSPEED * joints.speed_limit[j])
        q[j] += resolution.offset[j]
    joints.filter.run = joints.filter.run + 1 if measured else 0
    if joints.jumped:
        joints.known = True
        joints.odd_run = 0
        assign(joints.stood_at, joints.reading)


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
def _unwrap(joints: Joints, q: Array, v: Array, dt: float) -> bool:
    """Fill `reading`, and say whether it follows on from q."""
    continuous = True
    for i, j in enumerate(joints.order):
        miss = joints.positions[i] - (q[j] + v[j] * dt)
        turns = 0.0
        if joints.turn[j] > 0 and joints.known:
            turns = joints.turn[j] * math.floor(miss / joints.turn[j] + 0.5)
        if abs(miss - turns) > JUMP + 2 * joints.speed_limit[j] * dt:
            continuous = False
            turns = 0.0
        joints.reading[j] = joints.positions[i] - turns
    return continuous


@kernel
def _velocities_are_real(joints: Joints) -> bool:
    all_zero = True
    moved = False
    for i, j in enumerate(joints.order):
        if not abs(joints.velocities[i]) < OVERSPEED * joints.speed_limit[j]:
            return False
        all_zero = all_zero and joints.velocities[i] == 0
        moved = moved or abs(joints.reading[j] - joints.stood_at[j]) > STIRRED
    if not all_zero:
        assign(joints.stood_at, joints.reading)
    return not (all_zero and (moved or joints.without_velocity >= PATIENCE))
