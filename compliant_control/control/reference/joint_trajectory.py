"""The reference away from the surface: a trajectory through joint positions.

It runs from rest to rest between its waypoints, or rounds a corner where one leg begins before the
last has ended. Whatever speed the arm had at its start dies away on top of that, so the same law
moves, brakes, backs off and holds.
"""

import math

import numpy as np

from compliant_control.control.arm_signals import (
    ArmEstimate,
    ArmMode,
    JointLimits,
    Reference,
    bearable,
    has_settled,
)
from compliant_control.control.gains import BRAKING
from compliant_control.control.phases import MOVE
from compliant_control.control.task_space import joint_motion
from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    assign,
    clip,
    kernel,
    minimum_jerk,
)

MAX_WAYPOINTS = 64
"""For which there is room."""
GIVE = 0.15
"""The share of its torque limit above which a joint at rest gives way."""
RIGID_SLACK = 0.1
"""rad or m from its place of rest at which a joint of a rigid arm gives way to any push."""
LARGEST_RETREAT = 0.2
"""rad or m that a joint moves, at most, to unload the tool after a fault."""
STOP_SHORT = 0.02
"""rad or m from a joint limit, beyond which it does not."""


class JointReference(Struct):
    """The trajectory that is under way."""

    limits: JointLimits
    waypoints: Matrix
    arrivals: Array  # Seconds from the start to each waypoint.
    overlaps: Array  # Seconds before each arrival that the next leg begins. The first is 0.
    count: int = 2
    leg: int = 0
    coasting: Array  # The velocity at the start.
    braking_time: float = 1.0


def make_joint_reference(limits: JointLimits) -> JointReference:
    """One that stands at zero."""
    return JointReference(
        limits=limits,
        waypoints=np.zeros((MAX_WAYPOINTS, len(limits.torque))),
        arrivals=np.arange(float(MAX_WAYPOINTS)),
        overlaps=np.zeros(MAX_WAYPOINTS),
        coasting=np.zeros(len(limits.torque)),
    )


@kernel
def move_joints(
    r: JointReference, mode: ArmMode, estimate: ArmEstimate, reference: Reference
) -> None:
    """Set q*, q̇* and q̈*."""
    for k in range(r.count if estimate.base_jumped else 0):
        assign(r.waypoints[k], r.waypoints[k] + estimate.base_shift)
    if mode.phase != MOVE and mode.entered:
        _brake(r, mode, estimate)
    if mode.phase != MOVE and mode.lag == 0 and has_settled(mode):
        _give_way(r, mode, estimate, reference)
    follow_trajectory(r, mode.elapsed, reference.q, reference.v, reference.a)


@kernel
def follow_trajectory(r: JointReference, elapsed: float, q: Array, v: Array, a: Array) -> None:
    """Write the state at that many seconds after the start."""
    while r.leg < r.count - 2 and elapsed >= r.arrivals[r.leg + 1]:
        r.leg += 1
    part, rate, bend = _leg(r, r.leg, elapsed)
    t_b = r.braking_time
    left = math.exp(-elapsed / t_b)
    for i, start in enumerate(r.waypoints[r.leg]):
        span = r.waypoints[r.leg + 1, i] - start
        q[i] = start + part * span + (1 - left) * t_b * r.coasting[i]
        v[i] = rate * span + left * r.coasting[i]
        a[i] = bend * span - left / t_b * r.coasting[i]
    if r.leg < r.count - 2 and r.overlaps[r.leg + 1] > 0:
        part, rate, bend = _leg(r, r.leg + 1, elapsed)
        for i, start in enumerate(r.waypoints[r.leg + 1]):
            span = r.waypoints[r.leg + 2, i] - start
            q[i] += part * span
            v[i] += rate * span
            a[i] += bend * span


@kernel
def _leg(r: JointReference, leg: int, elapsed: float) -> tuple[float, float, float]:
    began = r.arrivals[leg] - r.overlaps[leg]
    return minimum_jerk(elapsed - began, r.arrivals[leg + 1] - began)


@kernel
def _brake(r: JointReference, mode: ArmMode, estimate: ArmEstimate) -> None:
    """Make the trajectory one that comes to rest, and moves the tool by the retreat on the way."""
    d = estimate.dynamics
    shift = joint_motion(estimate.space, d, mode.retreat, ZERO)
    largest = LARGEST_RETREAT
    for i, q in enumerate(d.q):
        below = min(r.limits.lower[i] + STOP_SHORT - q, 0.0)
        shift[i] = clip(shift[i], below, max(r.limits.upper[i] - STOP_SHORT - q, 0.0))
        largest = max(largest, abs(shift[i]))
    for i, q in enumerate(d.steady_q):
        r.waypoints[0, i] = q
        r.waypoints[1, i] = q + LARGEST_RETREAT / largest * shift[i]
        r.coasting[i] = 0.0 if math.isnan(estimate.calm_v[i]) else estimate.calm_v[i]
    r.count = 2
    r.leg = 0
    r.braking_time = BRAKING / mode.gains.motion
    r.arrivals[1] = mode.duration


@kernel
def _give_way(
    r: JointReference, mode: ArmMode, estimate: ArmEstimate, reference: Reference
) -> None:
    """Let a firm push drag the place of rest along, so that nothing winds up or springs back."""
    d = estimate.dynamics
    w = bearable(estimate, mode.gains.motion)
    # A small error of r̄ bends the servo's soft spring far, and must not drag the arm away.
    most = RIGID_SLACK if mode.rigid else math.inf
    for i, q in enumerate(d.steady_q):
        soft = mode.servo.damping[i, i] * mode.servo.stiffness[i]
        stiffness = d.mass[i, i] * w**2 if mode.rigid else soft
        slack = clip(GIVE * r.limits.torque[i] / stiffness, 0.001, most)
        rest = reference.q[i] + mode.withdrawal * (q - reference.q[i])
        r.waypoints[r.count - 1, i] += clip(rest, q - slack, q + slack) - reference.q[i]
