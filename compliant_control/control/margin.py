"""Watches the gap between the whole arm and the obstacles.

Balls cover the links. Each is measured against each obstacle twice: where it is, and where its
velocity takes it in the time that stopping needs.
"""

import math

import numpy as np

from compliant_control.control.joint_law import BRAKING
from compliant_control.kernels import (
    ZERO,
    Array,
    Indices,
    Matrix,
    Struct,
    Vec,
    cross,
    dot,
    kernel,
    load,
    norm,
)
from compliant_control.model.dynamics import Dynamics

BOX, SPHERE, CYLINDER = range(3)
KIND, CENTER, AXES, HALF_SIZE, WIDTH = 0, 1, 4, 13, 16
"""The columns of an obstacle. A cylinder lies along its third axis."""


class Margin(Struct):
    obstacles: Matrix
    balls: Matrix  # The centre in the root frame when q = 0, then the radius. In chain order.
    ends: Indices  # For each joint, the number of balls up to and including those of its link.
    least: float = 0.0  # The gap below which the arm stops.
    latency: float = 0.0  # Seconds before braking begins.
    nearest: int = 0  # The obstacle of the last gap.


def make_margin(joints: int) -> Margin:
    """One with nothing to watch yet."""
    return Margin(
        obstacles=np.zeros((0, WIDTH)), balls=np.zeros((0, 4)), ends=np.zeros(joints, np.int64)
    )


@kernel
def stopping_time(margin: Margin, w: float) -> float:
    """Twice what braking takes at the bandwidth ω, as a joint may run out of torque."""
    return margin.latency + 2 * BRAKING / w


@kernel
def smallest_gap(margin: Margin, d: Dynamics, ahead: float) -> float:
    """The least distance of a ball from an obstacle, now or `ahead` seconds on.

    Moving each joint from 0 to q about its present axis, root first, carries the balls to their
    places. The columns of the Jacobian are those axes.
    """
    x, y, z, origin = Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0), ZERO
    velocity, spin, gap, first = ZERO, ZERO, math.inf, 0
    for i, q in enumerate(d.q):
        linear, axis = load(d.origin_jacobian.T[i], 0), load(d.origin_jacobian.T[i], 3)
        velocity, spin = velocity + d.v[i] * linear, spin + d.v[i] * axis
        if norm(axis) > 0.5:
            pivot, cos, sin = cross(axis, linear), math.cos(q), math.sin(q)
            x, y, z = _turn(x, axis, cos, sin), _turn(y, axis, cos, sin), _turn(z, axis, cos, sin)
            origin = pivot + _turn(origin - pivot, axis, cos, sin)
        else:
            origin = origin + q * linear
        for ball in margin.balls[first : margin.ends[i]]:
            now = origin + ball[0] * x + ball[1] * y + ball[2] * z
            soon = now + ahead * (velocity + cross(spin, now))
            for j, obstacle in enumerate(margin.obstacles):
                apart = min(_distance(obstacle, now), _distance(obstacle, soon)) - ball[3]
                if apart < gap:
                    gap, margin.nearest = apart, j
        first = margin.ends[i]
    return gap


@kernel
def _turn(a: Vec, axis: Vec, cos: float, sin: float) -> Vec:
    return cos * a + sin * cross(axis, a) + (1 - cos) * dot(axis, a) * axis


@kernel
def _distance(obstacle: Array, point: Vec) -> float:
    """Negative inside."""
    offset, half = point - load(obstacle, CENTER), load(obstacle, HALF_SIZE)
    if obstacle[KIND] == SPHERE:
        return norm(offset) - half.x
    x, y = dot(offset, load(obstacle, AXES)), dot(offset, load(obstacle, AXES + 3))
    c = abs(dot(offset, load(obstacle, AXES + 6))) - half.z
    if obstacle[KIND] == CYLINDER:
        a, b = math.sqrt(x * x + y * y) - half.x, -math.inf
    else:
        a, b = abs(x) - half.x, abs(y) - half.y
    return norm(Vec(max(a, 0.0), max(b, 0.0), max(c, 0.0))) + min(max(a, b, c), 0.0)
