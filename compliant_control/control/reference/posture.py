"""The posture that the null space is held near: the preferred one, but clear of singular poses.

Near one, the posture climbs the gradient of the manipulability w = √det(J Jᵀ):

    ∂ log w / ∂qᵢ = Σⱼ J⁺ⱼ · ∂Jⱼ/∂qᵢ          where Jⱼ is the column of joint j
"""

import math

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import APPROACH
from compliant_control.control.signals import enters
from compliant_control.control.task_space import (
    NEAR,
    TaskSpace,
    fixed_rows,
    keep_null_part,
    nearness,
    task_vector,
)
from compliant_control.kernels import ZERO, Array, assign, clip, cross, inner, kernel, load, times
from compliant_control.model.dynamics import Dynamics

SPEED = 0.2
"""rad/s, at which the posture creeps to the preferred one, so that nothing jerks,"""
ESCAPE_SPEED = 0.6
"""and the most at which it leaves a singular pose."""
MOST_LEAD = 0.5
"""rad by which it may then run ahead of the joints."""


@kernel
def move_posture(
    preferred: Array, first: Array, mode: ArmMode, estimate: ArmEstimate, reference: Reference
) -> None:
    """Move `reference.posture` on. Where `preferred` is NaN, the stroke's `first` pose is."""
    posture = reference.posture
    space = estimate.space
    dt = estimate.clock.dt
    if enters(mode, APPROACH):
        assign(posture, estimate.q)
        assign(first, estimate.q)
    urge = urge_to_escape(space) if len(posture) > fixed_rows(space) else 0.0
    most = (1 - urge) * SPEED * dt
    for i, given in enumerate(preferred):
        wanted = first[i] if math.isnan(given) else given
        posture[i] += clip(wanted - posture[i], -most, most)
    if urge > 0:
        for i, climb in enumerate(escape(space, estimate.dynamics)):
            if (posture[i] - estimate.q[i]) * climb < MOST_LEAD * abs(climb):
                posture[i] += urge * ESCAPE_SPEED * dt * climb


@kernel
def urge_to_escape(space: TaskSpace) -> float:
    """From 0, in a pose that is not NEAR a singular one, to 1."""
    return clip(nearness(space) / NEAR - 1, 0.0, 1.0)


@kernel
def escape(space: TaskSpace, d: Dynamics) -> Array:
    """The null space's part of the gradient of log w, cut to a length of 1."""
    gradient = np.zeros(len(d.q))
    for j in range(len(d.q)):
        inverse = times(space.inverse_gram, space.jacobian.T[j])
        linear = load(d.jacobian.T[j], 0)
        axis = load(d.jacobian.T[j], 3)
        for i in range(len(d.q)):
            other = load(d.jacobian.T[i], 3)
            swing = cross(other, linear) if i <= j else cross(axis, load(d.jacobian.T[i], 0))
            turn = ZERO if i <= j else cross(axis, other)  # As the tool's own axes see it.
            gradient[i] += inner(inverse, task_vector(space, d, swing, turn))
    keep_null_part(space, gradient)
    size = max(math.sqrt(inner(gradient, gradient)), 1.0)
    for i in range(len(gradient)):
        gradient[i] /= size
    return gradient
