"""The six loop closures, solved for the legs' joints.

Leg k closes its loop when its tip meets the top's ball: Φₖ = aₖ + rₖ(θₖ) − (p + R bₖ) = 0, with
rₖ = l Rx(roll) Ry(pitch) e_z. These 18 equations leave the top's six freedoms. With V the top's
twist over the base, the legs' joints follow as θ̇ = S V and θ̈ = S V̇ + c.
"""

import math

from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    Vec,
    cross,
    dot,
    kernel,
    load,
    norm,
    rotate,
    store,
    unrotate,
)

LEGS = 6


class Closure(Struct):
    """The geometry, the top's state, and what follows from them for the legs."""

    feet: Matrix  # a, in the base's frame.
    balls: Matrix  # b, in the top's frame.
    length: float  # l at zero stroke.

    pose: Matrix  # The top in the base's frame, 4 × 4.
    twist: Array  # V, in the top's axes: linear, then angular.

    # Written by `close_loops`. Roll, pitch and stroke of one leg, then of the next.
    positions: Array  # θ
    velocities: Array
    basis: Matrix  # S
    drift: Array  # c


@kernel
def close_loops(c: Closure) -> None:
    """Write θ, θ̇, S and c for the top's pose and twist."""
    origin = Vec(c.pose[0, 3], c.pose[1, 3], c.pose[2, 3])
    linear = load(c.twist, 0)
    angular = load(c.twist, 3)
    for leg in range(LEGS):
        at = 3 * leg
        ball = load(c.balls[leg], 0)
        r = origin + rotate(c.pose, ball) - load(c.feet[leg], 0)
        length = norm(r)
        across = math.hypot(r.y, r.z)
        joints = Vec(math.atan2(-r.y, r.z), math.atan2(r.x, across), length - c.length)
        store(c.positions, at, joints)

        # The columns of ∂r/∂θ are orthogonal, so each row of its inverse is a scaled column.
        roll_axis = Vec(1.0, 0.0, 0.0)
        pitch_axis = Vec(0.0, r.z, -r.y) / across
        along = r / length
        rows = (cross(roll_axis, r) / across**2, cross(pitch_axis, r) / length**2, along)
        velocity = linear + cross(angular, ball)
        for i in range(3):
            row = unrotate(c.pose, rows[i])
            store(c.basis[at + i], 0, row)
            store(c.basis[at + i], 3, cross(ball, row))
            c.velocities[at + i] = dot(row, velocity)

        rates = load(c.velocities, at)
        spin = rates.x * roll_axis + rates.y * pitch_axis
        of_leg = cross(rates.x * rates.y * cross(roll_axis, pitch_axis), r)
        of_leg += cross(spin, cross(spin, r) + 2 * rates.z * along)
        gap = rotate(c.pose, cross(angular, velocity)) - of_leg
        store(c.drift, at, Vec(dot(rows[0], gap), dot(rows[1], gap), dot(rows[2], gap)))
