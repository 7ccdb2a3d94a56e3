"""Leads the tool along the surface by the twists of an operator, within a fence.

The velocity follows the twist through the two lags of the time scaling, so its acceleration is
bounded and has no steps. Toward each wall of the fence it is held to the speed from which the tool
can stop before that wall. The tool's axes turn with the normal, and about its own +z as asked.
"""

import math

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import SLIDE
from compliant_control.kernels import (
    ZERO,
    Matrix,
    Struct,
    Vec,
    clip,
    cross,
    dot,
    kernel,
    load,
    low_pass,
    norm,
    rotate,
    tangent,
    unit,
)
from compliant_control.task.path import LEVER, Path
from compliant_control.task.speed_limit import SPEED_SHARE, stopping_speed
from compliant_control.task.surface import Surface, probe
from compliant_control.task.time_scaling import (
    ARRIVED,
    CREEP_GROWTH,
    CREEP_SPEED,
    SPEED_LAG,
    TimeScaling,
)
from compliant_control.task.tool import Tool

OFF_LIMIT = 0.15
"""rad that a turn leaves to the last joint's limits."""
NO_FENCE = np.zeros((0, 4))


class Steering(Struct):
    """Vectors are in the root frame. Without a fence, it is not in use."""

    surface: Surface
    tool: Tool
    lower: float  # The last joint's limits.
    upper: float
    fence: Matrix = NO_FENCE  # For each wall, its outward direction, and its offset along that.
    most_turn: float = 0.0
    turn_speed: float = 0.0
    timeout: float = 0.0
    lift_after: float = 0.0

    linear: Vec = ZERO  # The last twist,
    angular: Vec = ZERO
    in_tool: bool = False  # which may be in the tool's axes,
    age: float = math.inf  # and the seconds since it came.

    foot: Vec = ZERO  # The tool's origin, as it just touches the described surface.
    normal: Vec = ZERO
    axis: Vec = ZERO
    heading: Vec = ZERO
    velocity: Vec = ZERO
    acceleration: Vec = ZERO
    turned: float = 0.0
    turn_rate: float = 0.0
    turn_acceleration: float = 0.0
    travelled: float = 0.0
    ended: bool = False  # No twist has come for too long.


@kernel
def set_down(s: Steering, estimate: ArmEstimate, reference: Reference) -> None:
    """Begin at rest, at the reference's pose. A free heading stays as the arm has it."""
    s.foot = reference.foot
    s.normal = reference.normal
    s.axis = unit(reference.axis, reference.axis)
    s.heading = reference.heading
    if s.most_turn > 0 and reference.heading == ZERO:
        s.heading = load(estimate.dynamics.rotation.T[0], 0)
    s.velocity = s.acceleration = ZERO
    s.turn_rate = s.turn_acceleration = s.travelled = 0.0


@kernel
def steer(
    s: Steering,
    scaling: TimeScaling,
    path: Path,
    slid: float,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
) -> None:
    """Write the reference near the surface. `slid` are the seconds since the dwell has ended."""
    dt = estimate.clock.dt
    free = mode.phase == SLIDE and slid >= 0
    s.ended = s.ended or (free and min(s.age, slid) > s.lift_after)
    linear = ZERO
    turn = 0.0
    if free and s.age <= s.timeout and not (s.ended or mode.halting or mode.searching):
        linear, turn = _wanted(s, scaling, scaling.share * mode.pace, estimate)
    most = SPEED_SHARE * path.acceleration
    part = low_pass(4 / SPEED_LAG, dt)
    wanted = (_fenced(s, linear, most) - s.velocity) / SPEED_LAG
    s.acceleration += part * (_at_most(wanted, most) - s.acceleration)
    s.velocity += dt * s.acceleration
    most /= LEVER
    turn = clip((_bounded(s, turn, most, estimate) - s.turn_rate) / SPEED_LAG, -most, most)
    s.turn_acceleration += part * (turn - s.turn_acceleration)
    s.turn_rate += dt * s.turn_acceleration
    _move(s, path.leans or path.lies_flat, dt, estimate.contact.gap, reference)
    reference.speed = norm(s.velocity)
    reference.progress = 1.0 if s.ended else 0.0
    reference.at_end = s.ended
    reference.slow = reference.speed + LEVER * abs(s.turn_rate) < 10 * ARRIVED


@kernel
def _wanted(
    s: Steering, scaling: TimeScaling, share: float, estimate: ArmEstimate
) -> tuple[Vec, float]:
    """The twist's parts along the surface and about the axis, within the speeds."""
    linear = s.linear
    turn = dot(s.angular, s.axis)
    if s.in_tool:
        linear = rotate(estimate.dynamics.rotation, linear)
        turn = s.angular.z
    fastest = scaling.cruise
    if scaling.creeps:
        fastest = min(fastest, CREEP_SPEED + CREEP_GROWTH * s.travelled)
    along = _at_most(tangent(linear, s.normal), fastest)
    return share * along, share * clip(turn, -s.turn_speed, s.turn_speed)


@kernel
def _at_most(vector: Vec, size: float) -> Vec:
    return min(size / max(norm(vector), 1e-12), 1.0) * vector


@kernel
def _fenced(s: Steering, velocity: Vec, braking: float) -> Vec:
    """It slides along a wall that it meets. What a corner leaves of that is then scaled down."""
    contact = s.foot + s.tool.contact_point(s.axis, s.normal)
    for sliding in (True, False):
        for wall in s.fence:
            outward = load(wall, 0)
            most = stopping_speed(wall[3] - dot(contact, outward), braking)
            toward = dot(velocity, outward)
            if toward > most + 1e-9 and sliding:
                across = tangent(outward, s.normal)
                velocity -= (toward - most) / max(dot(across, across), 1e-6) * across
            elif toward > most + 1e-9:
                velocity = most / toward * velocity
    return velocity


@kernel
def _bounded(s: Steering, turn: float, braking: float, estimate: ArmEstimate) -> float:
    """A rate of turn from which the tool can stop within its range, and the last joint's."""
    d = estimate.dynamics
    last = len(d.q) - 1
    room = s.most_turn - math.copysign(1.0, turn) * s.turned
    rises = turn * dot(load(d.jacobian.T[last], 3), s.axis) > 0
    room = min(room, (s.upper - d.q[last] if rises else d.q[last] - s.lower) - OFF_LIMIT)
    most = stopping_speed(room, braking)
    return clip(turn, -most, most)


@kernel
def _move(s: Steering, leans: bool, dt: float, height: float, reference: Reference) -> None:
    s.foot += dt * s.velocity
    distance, n = probe(s.surface, s.foot + s.tool.feeler(s.axis, s.normal))
    s.foot -= (distance - s.tool.extent(s.axis, n)) * n
    bend = (n - s.normal) / dt if dot(n, s.normal) > 0.9 else ZERO
    bend = _at_most(bend, norm(s.velocity) / 0.002)  # The first probe is no motion.
    swing = cross(n, bend) if leans else ZERO
    spin = swing + s.turn_rate * s.axis
    s.normal = n
    s.axis = unit(s.axis + dt * cross(swing, s.axis), s.axis)
    s.heading = unit(tangent(s.heading + dt * cross(spin, s.heading), s.axis), ZERO)
    s.velocity = tangent(s.velocity, n)
    s.acceleration = tangent(s.acceleration, n)
    s.turned += dt * s.turn_rate
    s.travelled += dt * norm(s.velocity)
    reference.foot = s.foot
    reference.normal = n
    reference.position = s.foot + height * n
    reference.velocity = s.velocity + height * bend
    reference.acceleration = s.acceleration - dot(s.velocity, bend) * n
    reference.axis = s.axis
    reference.heading = s.heading
    reference.angular_velocity = spin
    reference.angular_acceleration = s.turn_acceleration * s.axis
    reference.balance = ZERO
