"""Maps between the joints and what the task constrains: the tool's position and, from five joints
on, the direction of its axis. Where a path gives the tool's heading, that is a sixth row.

    Λ = (J M⁻¹Jᵀ)⁻¹          J̄ = M⁻¹JᵀΛ          a = a₀ + J̄ (ẍ − J̇v − J a₀)

J̄ is the dynamically consistent inverse, so the posture's acceleration a₀ never disturbs the tool.
Near a singular pose, Λ is capped in the direction that is being lost, which bounds the torque.
"""

import numpy as np

from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    Vec,
    dot,
    inner,
    invert,
    kernel,
    load,
    store,
    times,
    times_into,
    times_transposed,
)
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import Dynamics

SHORTEST_LEVER = 0.03
"""A direction counts as singular where the joints' lever on it is below this share of the reach."""
NEAR = 0.02
"""The `nearness` of a pose in which the joints' least lever is about 7 % of the reach."""


class TaskSpace(Struct):
    """The maps at one pose."""

    jacobian: Matrix  # J: three rows of position, then rotation about the tool's axes.
    weighted: Matrix  # J M⁻¹
    inverse_inertia: Matrix  # Λ⁻¹ = J M⁻¹Jᵀ
    inertia: Matrix  # Λ
    least_inverse_inertia: Array
    gram: Matrix  # J Jᵀ
    inverse_gram: Matrix
    least_gram: Array
    motion: Array  # Room for a task vector in the making.
    weights: Array  # And for that times Λ or (J Jᵀ)⁻¹.
    holds_heading: bool = False  # If not, a sixth row is zero.


def make_task_space(arm: Arm) -> TaskSpace:
    """Room for the maps of an arm."""
    rows = 5 + arm.steers_heading if arm.aligns_tool else 3
    diagonal = np.diag(arm.mass_matrix(arm.middle))
    inertia = np.sum(np.where(arm.revolute, diagonal, diagonal * arm.reach**2))
    levers = SHORTEST_LEVER * np.array([arm.reach] * 3 + [1.0] * (rows - 3))
    return TaskSpace(
        jacobian=np.zeros((rows, arm.size)),
        weighted=np.zeros((rows, arm.size)),
        inverse_inertia=np.zeros((rows, rows)),
        inertia=np.zeros((rows, rows)),
        least_inverse_inertia=levers**2 / inertia,
        gram=np.zeros((rows, rows)),
        inverse_gram=np.zeros((rows, rows)),
        least_gram=levers**2 / 10,
        motion=np.zeros(rows),
        weights=np.zeros(rows),
    )


@kernel
def update(space: TaskSpace, d: Dynamics) -> None:
    """Work the maps out at the pose of `d`."""
    update_kinematics(space, d)
    times_transposed(space.jacobian, d.inverse_mass, space.weighted)
    times_transposed(space.weighted, space.jacobian, space.inverse_inertia)
    invert(space.inverse_inertia, space.least_inverse_inertia, space.inertia)


@kernel
def update_kinematics(space: TaskSpace, d: Dynamics) -> None:
    """Those of them that need no inertia."""
    for i in range(len(d.q)):
        twist = d.jacobian.T[i]
        _fill(space, space.jacobian.T[i], d, load(twist, 0), load(twist, 3))
    times_transposed(space.jacobian, space.jacobian, space.gram)
    invert(space.gram, space.least_gram, space.inverse_gram)


@kernel
def fixed_rows(space: TaskSpace) -> int:
    """How many rows of J the task fixes at present."""
    return len(space.jacobian) - (len(space.jacobian) == 6 and not space.holds_heading)


@kernel
def nearness(space: TaskSpace) -> float:
    """It grows to 1 at a singular pose, as the inverse square of the least singular value."""
    total = 0.0
    for i in range(fixed_rows(space)):
        total += space.inverse_gram[i, i] * space.least_gram[i]
    return total


@kernel
def task_vector(space: TaskSpace, d: Dynamics, linear: Vec, angular: Vec) -> Array:
    """The part of a motion, given in root axes, that the task constrains."""
    vector = np.empty(len(space.jacobian))
    _fill(space, vector, d, linear, angular)
    return vector


@kernel
def joint_motion(space: TaskSpace, d: Dynamics, linear: Vec, angular: Vec) -> Array:
    """J⁺ẋ: the least joint motion that moves the tool so."""
    _fill(space, space.motion, d, linear, angular)
    return times(space.jacobian.T, times_into(space.inverse_gram, space.motion, space.weights))


@kernel
def keep_null_part(space: TaskSpace, motion: Array) -> None:
    """Take out of a joint motion, in place, the part J⁺J that moves the tool."""
    times_into(space.jacobian, motion, space.motion)
    times_into(space.inverse_gram, space.motion, space.weights)
    for i in range(len(motion)):
        motion[i] -= inner(space.jacobian.T[i], space.weights)


@kernel
def task_torque(space: TaskSpace, acceleration: Array) -> Array:
    """M J̄ ẍ = JᵀΛ ẍ."""
    return times(space.jacobian.T, times_into(space.inertia, acceleration, space.weights))


@kernel
def force_at_tool(space: TaskSpace, torque: Array) -> Vec:
    """J̄ᵀτ: the force on the tool that a torque on the joints amounts to."""
    motion = times_into(space.weighted, torque, space.motion)
    return load(times_into(space.inertia, motion, space.weights), 0)


@kernel
def inverse_mass_along(space: TaskSpace, n: Vec, push: Vec) -> float:
    """nᵀJ M⁻¹Jᵀp: the acceleration along n under a push p. For p = n, the inverse mass Aₙ."""
    a = space.inverse_inertia
    pushed = Vec(dot(load(a[0], 0), n), dot(load(a[1], 0), n), dot(load(a[2], 0), n))
    return max(dot(push, pushed), space.least_inverse_inertia[0])


@kernel
def _fill(space: TaskSpace, vector: Array, d: Dynamics, linear: Vec, angular: Vec) -> None:
    store(vector, 0, linear)
    for axis in range(len(vector) - 3):
        vector[3 + axis] = dot(load(d.rotation.T[axis], 0), angular)
    if len(vector) == 6 and not space.holds_heading:
        vector[5] = 0.0
