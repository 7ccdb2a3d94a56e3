"""What a moving base adds to the dynamics of the arm that it carries.

With the base's angular velocity ω and acceleration α, and a the acceleration of its origin, a link
whose centre c moves at ċ and which turns at w, both on the base, needs a further

    F = m (a − g + g₀ + α × c + ω × (ω × c) + 2 ω × ċ)
    N = I (α + ω × w) + (ω + w) × I (ω + w) − w × I w

in the base's axes, where g₀ is the gravity that h already holds. These join h, and the tool's
motion is put in the world's frame. So M v̇ + h = τ + JᵀW and ẍ = J v̇ + J̇v hold as before.
"""

import math
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.kernels import (
    ZERO,
    Matrix,
    Struct,
    Vec,
    as_vec,
    cross,
    dot,
    kernel,
    load,
    norm,
    rotate,
    store,
    unrotate,
)
from compliant_control.model.dynamics import Dynamics

MASS = 0
CENTER = 1
INERTIA = 4
"""The columns of a link."""


class Base(Struct):
    """The root frame in the world. Its motion is in the world's axes."""

    moves: bool
    gravity: Vec
    links: Matrix  # In the root frame when q = 0.
    rotation: Matrix
    position: Vec = ZERO
    velocity: Vec = ZERO
    angular_velocity: Vec = ZERO
    acceleration: Vec = ZERO  # Classical, without gravity.
    angular_acceleration: Vec = ZERO


def make_base(model: Any, moves: bool) -> Base:
    """At rest at the world's origin, under the arm of a pinocchio model."""
    data = model.createData()
    pin.forwardKinematics(model, data, np.zeros(model.nq))
    links = [data.oMi[i].act(model.inertias[i]) for i in range(1, model.njoints)]
    return Base(
        moves=moves,
        gravity=as_vec(model.gravity.linear),
        links=np.array([[link.mass, *link.lever, *link.inertia.ravel()] for link in links]),
        rotation=np.eye(3),
    )


@kernel
def carry(d: Dynamics, base: Base) -> None:
    """Put the arm on its base, once after each `derive`."""
    _load_joints(d, base)
    rotation = base.rotation
    omega = base.angular_velocity
    for i in range(len(d.q)):
        for at in (0, 3):
            store(d.jacobian.T[i], at, rotate(rotation, load(d.jacobian.T[i], at)))
    for i in range(3):
        store(d.rotation.T[i], 0, rotate(rotation, load(d.rotation.T[i], 0)))
    lever = rotate(rotation, d.position)
    velocity = rotate(rotation, d.velocity)
    spin = rotate(rotation, d.angular_velocity)
    d.position = base.position + lever
    d.carried_velocity = base.velocity + cross(omega, lever)
    d.carried_spin = omega
    d.velocity = d.carried_velocity + velocity
    d.angular_velocity = omega + spin
    swept = _swept(omega, base.angular_acceleration, lever, velocity)
    d.bias_acceleration = rotate(rotation, d.bias_acceleration) + base.acceleration + swept
    d.angular_bias_acceleration = (
        rotate(rotation, d.angular_bias_acceleration)
        + base.angular_acceleration
        + cross(omega, spin)
    )


@kernel
def turned(a: Vec, axis: Vec, angle: float) -> Vec:
    """`a`, turned about a unit axis."""
    cos = math.cos(angle)
    return cos * a + math.sin(angle) * cross(axis, a) + (1 - cos) * dot(axis, a) * axis


@kernel
def _swept(omega: Vec, alpha: Vec, lever: Vec, velocity: Vec) -> Vec:
    """The Euler, centripetal and Coriolis accelerations."""
    return cross(alpha, lever) + cross(omega, cross(omega, lever) + 2.0 * velocity)


@kernel
def _load_joints(d: Dynamics, base: Base) -> None:
    """Add F and N to h. Moving each joint from 0 to q about its present axis places the links."""
    omega = unrotate(base.rotation, base.angular_velocity)
    alpha = unrotate(base.rotation, base.angular_acceleration)
    # a − g + g₀, in the base's axes.
    proper = unrotate(base.rotation, base.acceleration - base.gravity) + base.gravity
    axes = np.eye(3)
    origin = velocity = w = ZERO
    for i, link in enumerate(base.links):
        linear = load(d.origin_jacobian.T[i], 0)
        axis = load(d.origin_jacobian.T[i], 3)
        velocity = velocity + d.v[i] * linear
        w = w + d.v[i] * axis
        if norm(axis) > 0.5:
            pivot = cross(axis, linear)
            origin = pivot + turned(origin - pivot, axis, d.q[i])
            for k in range(3):
                store(axes.T[k], 0, turned(load(axes.T[k], 0), axis, d.q[i]))
        else:
            origin = origin + d.q[i] * linear
        c = origin + rotate(axes, load(link, CENTER))
        force = link[MASS] * (proper + _swept(omega, alpha, c, velocity + cross(w, c)))
        moment = (
            _times_inertia(link, axes, alpha + cross(omega, w))
            + cross(omega + w, _times_inertia(link, axes, omega))
            + cross(omega, _times_inertia(link, axes, w))
            + cross(c, force)
        )
        for j in range(i + 1):
            twist = d.origin_jacobian.T[j]
            d.bias[j] += dot(load(twist, 0), force) + dot(load(twist, 3), moment)


@kernel
def _times_inertia(link: Any, axes: Matrix, a: Vec) -> Vec:
    b = unrotate(axes, a)
    momentum = Vec(
        dot(load(link, INERTIA), b),
        dot(load(link, INERTIA + 3), b),
        dot(load(link, INERTIA + 6), b),
    )
    return rotate(axes, momentum)
