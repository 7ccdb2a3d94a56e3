"""The law away from the surface: computed torque along a route of joint positions.

    τ = M (q̈* + 2ω (q̇* − v) + ω² (q* − q)) + h − r

The route runs from rest to rest between its waypoints, or rounds a corner where one leg begins
before the last has ended. Whatever speed the arm had at its start dies away on top of that, so the
same law moves, brakes, backs off and holds.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix, Struct, kernel
from compliant_control.kernels.linalg import assign, clip, ease, times
from compliant_control.model.dynamics import Dynamics

MAX_WAYPOINTS = 64
BRAKING = 1.6
"""The time constant of braking, times ω."""
GIVE = 0.15
"""The share of its torque limit above which a joint at rest gives way."""


class Route(Struct):
    waypoints: Matrix
    arrivals: Array  # Seconds from the start to each waypoint.
    overlaps: Array  # Seconds before each arrival that the next leg begins. The first is 0.
    count: int = 2
    leg: int = 0
    coasting: Array  # The velocity at the start.
    braking_time: float = 1.0
    positions: Array  # q* now.


def make_route(joints: int) -> Route:
    return Route(
        waypoints=np.zeros((MAX_WAYPOINTS, joints)),
        arrivals=np.arange(float(MAX_WAYPOINTS)),
        overlaps=np.zeros(MAX_WAYPOINTS),
        coasting=np.zeros(joints),
        positions=np.zeros(joints),
    )


@kernel
def brake(route: Route, d: Dynamics, shift: Array, duration: float, w: float) -> None:
    """Make the route one that comes to rest from the present state, and shifts on the way."""
    assign(route.waypoints[0], d.steady_q)
    assign(route.waypoints[1], d.steady_q + shift)
    assign(route.coasting, d.steady_v)
    route.count, route.leg, route.braking_time = 2, 0, BRAKING / w
    route.arrivals[1] = duration


@kernel
def arrival(route: Route) -> float:
    return route.arrivals[route.count - 1]


@kernel
def give_way(route: Route, d: Dynamics, torque_limit: Array, w: float) -> None:
    """Let a firm push drag the place of rest along, so that nothing winds up or springs back."""
    rest = route.waypoints[route.count - 1]
    for i in range(len(rest)):
        slack = clip(GIVE * torque_limit[i] / (d.mass[i, i] * w**2), 0.001, 0.1)
        rest[i] += (
            clip(route.positions[i], d.steady_q[i] - slack, d.steady_q[i] + slack)
            - route.positions[i]
        )


@kernel
def joint_acceleration(route: Route, d: Dynamics, elapsed: float, w: float) -> Array:
    while route.leg < route.count - 2 and elapsed >= route.arrivals[route.leg + 1]:
        route.leg += 1
    start, end = route.waypoints[route.leg], route.waypoints[route.leg + 1]
    part, rate, bend = _ease_leg(route, route.leg, elapsed)
    t_b = route.braking_time
    left = math.exp(-elapsed / t_b)
    a = np.empty(len(start))
    for i in range(len(a)):
        span, v_0 = end[i] - start[i], route.coasting[i]
        q_ref = route.positions[i] = start[i] + part * span + (1 - left) * t_b * v_0
        v_ref, a_ref = rate * span + left * v_0, bend * span - left / t_b * v_0
        a[i] = a_ref + 2 * w * (v_ref - d.steady_v[i]) + w**2 * (q_ref - d.steady_q[i])
    if route.leg < route.count - 2 and route.overlaps[route.leg + 1] > 0:
        part, rate, bend = _ease_leg(route, route.leg + 1, elapsed)
        for i in range(len(a)):
            span = route.waypoints[route.leg + 2, i] - end[i]
            route.positions[i] += part * span
            a[i] += (bend + 2 * w * rate + w**2 * part) * span
    return a


@kernel
def _ease_leg(route: Route, leg: int, elapsed: float) -> tuple[float, float, float]:
    began = route.arrivals[leg] - route.overlaps[leg]
    return ease(elapsed - began, route.arrivals[leg + 1] - began)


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
