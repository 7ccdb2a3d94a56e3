"""Watches the gap between the whole arm and the obstacles.

Balls cover the links. Each is measured against each obstacle twice: where it is, and where its
velocity takes it in the time that stopping needs.
"""

import math

import numpy as np

from compliant_control.control.gains import BRAKING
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
from compliant_control.model.base import turned
from compliant_control.model.dynamics import Dynamics

BOX, SPHERE, CYLINDER = range(3)
KIND = 0
"""The first column of an obstacle. The others follow; a cylinder lies along its third axis."""
CENTER = 1
AXES = 4
HALF_SIZE = 13
WIDTH = 16


class Margin(Struct):
    """The arm's cover and the obstacles, as tables."""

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
    x = Vec(1.0, 0.0, 0.0)
    y = Vec(0.0, 1.0, 0.0)
    z = Vec(0.0, 0.0, 1.0)
    origin = velocity = spin = ZERO
    gap = math.inf
    first = 0
    for i, q in enumerate(d.q):
        linear = load(d.origin_jacobian.T[i], 0)
        axis = load(d.origin_jacobian.T[i], 3)
        velocity += d.v[i] * linear
        spin += d.v[i] * axis
        if norm(axis) > 0.5:
            pivot = cross(axis, linear)
            x = turned(x, axis, q)
            y = turned(y, axis, q)
            z = turned(z, axis, q)
            origin = pivot + turned(origin - pivot, axis, q)
        else:
            origin = origin + q * linear
        for ball in margin.balls[first : margin.ends[i]]:
            now = origin + ball[0] * x + ball[1] * y + ball[2] * z
            soon = now + ahead * (velocity + cross(spin, now))
            for j, obstacle in enumerate(margin.obstacles):
                apart = min(_distance(obstacle, now), _distance(obstacle, soon)) - ball[3]
                if apart < gap:
                    gap = apart
                    margin.nearest = j
        first = margin.ends[i]
    return gap


@kernel
def _distance(obstacle: Array, point: Vec) -> float:
    """Negative inside."""
    offset = point - load(obstacle, CENTER)
    half = load(obstacle, HALF_SIZE)
    if obstacle[KIND] == SPHERE:
        return norm(offset) - half.x
    x = dot(offset, load(obstacle, AXES))
    y = dot(offset, load(obstacle, AXES + 3))
    is_round = obstacle[KIND] == CYLINDER
    a = (math.sqrt(x * x + y * y) if is_round else abs(x)) - half.x
    b = -math.inf if is_round else abs(y) - half.y
    c = abs(dot(offset, load(obstacle, AXES + 6))) - half.z
    return norm(Vec(max(a, 0.0), max(b, 0.0), max(c, 0.0))) + min(max(a, b, c), 0.0)
