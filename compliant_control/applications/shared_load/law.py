"""Moves the load and squeezes it, and neither disturbs the other.

    Ā = M⁻¹Aᵀ / (A M⁻¹Aᵀ)        P = I − Ā A        W = P M⁻¹        Λ = (J W Jᵀ)⁻¹
    a₁ = P a₀ − Ā Ȧv             a = a₁ + W JᵀΛ (ẍ − J̇v − J a₁)
    τ_motion = M a + h           τ_force = −Aᵀs*

P is the dynamically consistent projection onto the motions that keep the grip. J holds the load's
position and, with two arms, the direction of its axis; ẍ takes them to the reference, critically
damped, and a₀ does the same for the posture in the null space. As A a + Ȧv = 0, the closed loop has
v̇ = a and s = s*.
"""

from typing import NamedTuple

import numpy as np

from compliant_control.applications.shared_load.grasp import Grasp
from compliant_control.kernels import Array, Matrix

POSTURE_SHARE = 0.25
"""The posture's bandwidth over the load's."""
LEAST_INVERSE_INERTIA = 1e-5
"""1/kg. It keeps Λ finite at a singular pose."""
LEAST_LEVER = 0.02
"""Metres. It does the same for the posture."""


class Goal(NamedTuple):
    """The reference: the motion of the load's centre, its axis, and the joints' posture."""

    position: Array
    velocity: Array
    acceleration: Array
    axis: Array
    posture: Array


def acceleration(grasp: Grasp, mass: Matrix, q: Array, v: Array, goal: Goal, omega: float) -> Array:
    """a, for the bandwidth ω."""
    inverse = np.linalg.inv(mass)
    row = grasp.gap_jacobian
    pushed = inverse @ row
    row_inverse = pushed / max(row @ pushed, LEAST_INVERSE_INERTIA)
    jacobian = np.concatenate([grasp.center_jacobian, grasp.turn_jacobian])
    posture = _posture(np.concatenate([jacobian, row[None]]), q, v, goal, POSTURE_SHARE * omega)
    allowed = posture - row_inverse * (row @ posture + grasp.gap_drift)

    move = goal.acceleration + omega * (2 * goal.velocity + omega * (goal.position - grasp.center))
    turn = omega**2 * grasp.gap * (grasp.across @ goal.axis)
    wanted = np.concatenate([move - grasp.center_drift, turn - grasp.turn_drift])
    wanted -= jacobian @ (2 * omega * v + allowed)

    weighted = (inverse - row_inverse[:, None] * pushed) @ jacobian.T
    inverse_inertia = jacobian @ weighted
    inverse_inertia.flat[:: len(inverse_inertia) + 1] += LEAST_INVERSE_INERTIA
    return np.array(allowed + weighted @ np.linalg.solve(inverse_inertia, wanted))


def squeeze_of(grasp: Grasp, mass: Matrix, torque: Array) -> float:
    """−Āᵀτ: the squeeze that a torque on the joints amounts to."""
    pushed = np.linalg.solve(mass, grasp.gap_jacobian)
    return -float(pushed @ torque / max(pushed @ grasp.gap_jacobian, LEAST_INVERSE_INERTIA))


def _posture(jacobian: Matrix, q: Array, v: Array, goal: Goal, omega: float) -> Array:
    """a₀. It shares the load's motion among the joints, which Λ alone would leave to the wrist."""
    pull = omega * (omega * (goal.posture - q) - 2 * v)
    left = -jacobian @ pull
    left[:3] += goal.acceleration
    gram = jacobian @ jacobian.T
    gram.flat[:: len(gram) + 1] += LEAST_LEVER**2
    return np.array(pull + np.linalg.solve(gram, left) @ jacobian)
