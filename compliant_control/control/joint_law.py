"""The law away from the surface: computed torque along a route of joint positions.

    τ = M (q̈* + 2ω (q̇* − v) + ω² (q* − q)) + h − r

The route runs from rest to rest between its waypoints, or rounds a corner where one leg begins
before the last has ended. Whatever speed the arm had at its start dies away on top of that, so the
same law moves, brakes, backs off and holds. On an arm that is not known to be rigid, the servo
(servo.py) takes the place of the terms in ω and r.
"""

import math

import numpy as np

from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    assign,
    clip,
    kernel,
    minimum_jerk,
    times,
)
from compliant_control.model.dynamics import Dynamics

MAX_WAYPOINTS = 64
BRAKING = 1.6
"""The time constant of braking, times ω."""
GIVE = 0.15
"""The share of its torque limit above which a joint at rest gives way."""


class JointReference(Struct):
    waypoints: Matrix
    arrivals: Array  # Seconds from the start to each waypoint.
    overlaps: Array  # Seconds before each arrival that the next leg begins. The first is 0.
    count: int = 2
    leg: int = 0
    coasting: Array  # The velocity at the start.
    braking_time: float = 1.0
    positions: Array  # q* now.
    velocities: Array
    accelerations: Array


def make_route(joints: int) -> JointReference:
    return JointReference(
        waypoints=np.zeros((MAX_WAYPOINTS, joints)),
        arrivals=np.arange(float(MAX_WAYPOINTS)),
        overlaps=np.zeros(MAX_WAYPOINTS),
        coasting=np.zeros(joints),
        positions=np.zeros(joints),
        velocities=np.zeros(joints),
        accelerations=np.zeros(joints),
    )


@kernel
def brake(
    route: JointReference, q: Array, v: Array, shift: Array, duration: float, w: float
) -> None:
    """Make the route one that comes to rest from the state (q, v), and shifts on the way."""
    assign(route.waypoints[0], q)
    assign(route.waypoints[1], q + shift)
    assign(route.coasting, v)
    route.count, route.leg, route.braking_time = 2, 0, BRAKING / w
    route.arrivals[1] = duration


@kernel
def arrival(route: JointReference) -> float:
    return route.arrivals[route.count - 1]


@kernel
def give_way(
    route: JointReference, d: Dynamics, torque_limit: Array, stiffness: Array, most: float
) -> None:
    """Let a firm push drag the place of rest along, so that nothing winds up or springs back.

    A joint also gives way once it is `most` from that place.
    """
    rest = route.waypoints[route.count - 1]
    for i in range(len(rest)):
        slack = clip(GIVE * torque_limit[i] / stiffness[i], 0.001, most)
        rest[i] += (
            clip(route.positions[i], d.steady_q[i] - slack, d.steady_q[i] + slack)
            - route.positions[i]
        )


@kernel
def follow_route(route: JointReference, elapsed: float) -> None:
    """Set q*, q̇* and q̈* for that many seconds after the start."""
    while route.leg < route.count - 2 and elapsed >= route.arrivals[route.leg + 1]:
        route.leg += 1
    start, end = route.waypoints[route.leg], route.waypoints[route.leg + 1]
    part, rate, bend = _ease_leg(route, route.leg, elapsed)
    t_b = route.braking_time
    left = math.exp(-elapsed / t_b)
    for i in range(len(start)):
        span, v_0 = end[i] - start[i], route.coasting[i]
        route.positions[i] = start[i] + part * span + (1 - left) * t_b * v_0
        route.velocities[i] = rate * span + left * v_0
        route.accelerations[i] = bend * span - left / t_b * v_0
    if route.leg < route.count - 2 and route.overlaps[route.leg + 1] > 0:
        part, rate, bend = _ease_leg(route, route.leg + 1, elapsed)
        for i in range(len(start)):
            span = route.waypoints[route.leg + 2, i] - end[i]
            route.positions[i] += part * span
            route.velocities[i] += rate * span
            route.accelerations[i] += bend * span


@kernel
def joint_acceleration(route: JointReference, d: Dynamics, w: float) -> Array:
    """q̈* + 2ω (q̇* − v) + ω² (q* − q)."""
    a = route.accelerations.copy()
    for i in range(len(a)):
        a[i] += 2 * w * (route.velocities[i] - d.steady_v[i])
        a[i] += w**2 * (route.positions[i] - d.steady_q[i])
    return a


@kernel
def _ease_leg(route: JointReference, leg: int, elapsed: float) -> tuple[float, float, float]:
    began = route.arrivals[leg] - route.overlaps[leg]
    return minimum_jerk(elapsed - began, route.arrivals[leg + 1] - began)


@kernel
def affordable(acceleration: Array, d: Dynamics, torque_limit: Array) -> Array:
    """The acceleration, scaled as a whole. Clipping joints one by one could turn braking around."""
    torque, excess = times(d.mass, acceleration), 1.0
    for i in range(len(torque)):
        spare = torque_limit[i] - np.sign(torque[i]) * d.gravity[i]
        excess = max(excess, abs(torque[i]) / max(spare, torque_limit[i] / 2))
    return acceleration / excess


@kernel
def computed_torque(d: Dynamics, acceleration: Array, r: Array) -> Array:
    return times(d.mass, acceleration) + d.bias - r
