"""Coulomb friction in the joints and at the contact point, solved at velocity level.

Each friction force λ is the one within its bound that leaves the least slip at the end of the
step: it holds what it can hold, and otherwise opposes the slip at its bound. The forces couple
through M⁻¹, so projected Gauss-Seidel sweeps over them, starting from those of the last step.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix, Struct, clip, inner, kernel
from compliant_control.kernels.compiler import loops_for

MOST_SWEEPS = 40
"""Bounds the time of a step whose forces do not settle."""
TOLERANCE = 1e-5
"""The change in a sweep, as a fraction of the bound, at which a force has settled."""


class Friction(Struct):
    """The friction forces of the last step, and the contact's tangential Jacobian."""

    joint_bound: Array
    joint_torque: Array
    slip_rows: Matrix  # T, 2 × n: the contact point's velocity along two tangents is T v.
    slip_response: Matrix  # T M⁻¹
    slip_mobility: Matrix  # T M⁻¹ Tᵀ
    first: float = 0.0  # The force on the tool along each tangent.
    second: float = 0.0
    first_carried: float = 0.0  # The slip along each tangent that a moving base adds to T v.
    second_carried: float = 0.0
    twist_row: Array  # Of a contact with an area: times v, its turning about the normal.
    twist_response: Array  # M⁻¹ times that row.
    twist_carried: float = 0.0
    twist_bound: float = 0.0
    torsion: float = 0.0  # The moment on the tool about the normal.


def make_friction(joint_bound: Array) -> Friction:
    """No friction force yet. `joint_bound` is each joint's Coulomb friction."""
    n = len(joint_bound)
    return Friction(
        joint_bound=joint_bound,
        joint_torque=np.zeros(n),
        slip_rows=np.zeros((2, n)),
        slip_response=np.zeros((2, n)),
        slip_mobility=np.eye(2),
        twist_row=np.zeros(n),
        twist_response=np.zeros(n),
    )


@loops_for(lambda target, scale, source: np.add(target, scale * source, out=target))
def add_scaled(target: Array, scale: float, source: Array) -> None:
    """target += scale · source, with no temporary array."""
    for i in range(len(target)):
        target[i] += scale * source[i]


@kernel
def rub(friction: Friction, inverse_mass: Matrix, bound: float, dt: float, v: Array) -> None:
    """Add to `v` what friction does in `dt`. `bound` is μ times the normal force."""
    if bound == 0:
        friction.first = friction.second = 0.0
    for i in range(len(v)):
        add_scaled(v, dt * friction.joint_torque[i], inverse_mass[i])
    add_scaled(v, dt * friction.first, friction.slip_response[0])
    add_scaled(v, dt * friction.second, friction.slip_response[1])
    if friction.twist_bound > 0:
        add_scaled(v, dt * friction.torsion, friction.twist_response)
    else:
        friction.torsion = 0.0
    for _ in range(MOST_SWEEPS):
        change = _sweep_joints(friction, inverse_mass, dt, v)
        if bound > 0:
            change += _sweep_contact(friction, bound, dt, v)
        if friction.twist_bound > 0:
            change += _sweep_torsion(friction, dt, v)
        if change < TOLERANCE:
            break


@kernel
def _sweep_joints(friction: Friction, inverse_mass: Matrix, dt: float, v: Array) -> float:
    change = 0.0
    for i in range(len(v)):
        bound = friction.joint_bound[i]
        old = friction.joint_torque[i]
        if bound > 0:
            new = clip(old - v[i] / (dt * inverse_mass[i, i]), -bound, bound)
            if new != old:
                friction.joint_torque[i] = new
                add_scaled(v, dt * (new - old), inverse_mass[i])
                change += abs(new - old) / bound
    return change


@kernel
def _sweep_torsion(friction: Friction, dt: float, v: Array) -> float:
    bound = friction.twist_bound
    twist = inner(friction.twist_row, v) + friction.twist_carried
    mobility = inner(friction.twist_row, friction.twist_response) + 1e-12
    step = clip(friction.torsion - twist / (dt * mobility), -bound, bound) - friction.torsion
    friction.torsion += step
    add_scaled(v, dt * step, friction.twist_response)
    return abs(step) / bound


@kernel
def _sweep_contact(friction: Friction, bound: float, dt: float, v: Array) -> float:
    """Stick if that takes no more than the bound. Else step against the slip, within the disc."""
    w = friction.slip_mobility
    slip_1 = inner(friction.slip_rows[0], v) + friction.first_carried
    slip_2 = inner(friction.slip_rows[1], v) + friction.second_carried
    trace = w[0, 0] + w[1, 1] + 1e-12
    scale = 1 / (dt * max(w[0, 0] * w[1, 1] - w[0, 1] * w[1, 0], 1e-9 * trace * trace))
    first = friction.first - scale * (w[1, 1] * slip_1 - w[0, 1] * slip_2)
    second = friction.second - scale * (w[0, 0] * slip_2 - w[1, 0] * slip_1)
    if first * first + second * second > bound * bound:
        first = friction.first - slip_1 / (dt * trace)
        second = friction.second - slip_2 / (dt * trace)
        shrink = bound / max(math.sqrt(first * first + second * second), bound)
        first *= shrink
        second *= shrink
    step_1 = first - friction.first
    step_2 = second - friction.second
    add_scaled(v, dt * step_1, friction.slip_response[0])
    add_scaled(v, dt * step_2, friction.slip_response[1])
    friction.first = first
    friction.second = second
    return float(abs(step_1) + abs(step_2)) / bound
