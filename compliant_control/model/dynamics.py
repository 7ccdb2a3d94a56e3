"""The terms of M v̇ + h = τ + JᵀW at one state, for kernels.

pinocchio fills its own buffers, which the struct points into. `derive` then makes of them what a
law needs: the full M and its inverse, and the motion of the tool in root axes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    Vec,
    View,
    as_vec,
    cross,
    invert,
    kernel,
    load,
    rotate,
    store,
    times,
    times_into,
)
from compliant_control.model.arm import Arm


class Dynamics(Struct):
    """Joints are in chain order. Vectors are in the root frame, and SI units."""

    q: Array
    v: Array
    steady_q: Array  # As they would be, for the same tool pose, if the base stood still.
    steady_v: Array

    # Written by pinocchio.
    bias: Array  # h: gravity, Coriolis and centrifugal torques.
    gravity: Array  # g: the part of h that is gravity.
    upper_mass: View
    origin_jacobian: View  # Of the last joint's twist, about the root's origin.
    origin_jacobian_rate: View
    joint_rotation: View  # The pose of the last joint.
    joint_position: Array

    # Constant.
    in_joint_space: bool  # The task's coordinates are the joints: x = q.
    rotor_inertia: Array
    least_inertia: Array
    tool_rotation_in_joint: Matrix
    tool_position_in_joint: Vec

    # Written by `derive`.
    mass: Matrix  # M
    inverse_mass: Matrix
    jacobian: Matrix  # J, 6 × n: the velocity of the tool's origin, then its angular velocity.
    rotation: Matrix  # The tool's axes, as columns.
    position: Vec = ZERO
    velocity: Vec = ZERO
    angular_velocity: Vec = ZERO
    bias_acceleration: Vec = ZERO  # J̇v: the classical acceleration of the tool's origin when v̇ = 0.
    angular_bias_acceleration: Vec = ZERO

    # Written by `base.carry`: the tool's twist when v = 0.
    carried_velocity: Vec = ZERO
    carried_spin: Vec = ZERO

    spatial: Array  # Room for a twist or a wrench in the making.


def make_dynamics(arm: Arm, model: Any = None) -> tuple[Dynamics, Callable[[], None]]:
    """The struct, and the call that has pinocchio evaluate its q and v. Keep both alive.

    `model` may stand in for the arm's own, with other inertias.
    """
    model = arm.model if model is None else model
    data = model.createData()
    n = arm.size
    q = arm.middle
    v = np.zeros(n)
    dynamics = Dynamics(
        q=q,
        v=v,
        steady_q=q,
        steady_v=v,
        bias=data.nle,
        gravity=data.g,
        upper_mass=data.M,
        origin_jacobian=data.J,
        origin_jacobian_rate=data.dJ,
        joint_rotation=data.oMi[n].rotation,
        joint_position=data.oMi[n].translation,
        in_joint_space=arm.in_joint_space,
        rotor_inertia=arm.rotor_inertia.copy(),
        least_inertia=np.full(n, 1e-12),
        tool_rotation_in_joint=np.array(arm.tool_in_joint.rotation, order="C"),
        tool_position_in_joint=as_vec(arm.tool_in_joint.translation),
        mass=np.zeros((n, n)),
        inverse_mass=np.zeros((n, n)),
        jacobian=np.eye(6, n),
        rotation=np.eye(3),
        spatial=np.zeros(6),
    )
    evaluate = partial(pin.computeAllTerms, model, data, dynamics.q, dynamics.v)
    evaluate()
    if not np.array_equal(dynamics.joint_position, data.oMi[n].translation):
        raise RuntimeError(f"pinocchio {pin.__version__} copies its data; it must share it.")
    return dynamics, evaluate


@kernel
def derive(d: Dynamics) -> None:
    """Complete the struct, after pinocchio has run."""
    n = len(d.q)
    for i in range(n):
        for j in range(i, n):
            d.mass[i, j] = d.mass[j, i] = d.upper_mass[i, j]
        d.mass[i, i] += d.rotor_inertia[i]
    invert(d.mass, d.least_inertia, d.inverse_mass)
    derive_kinematics(d)


@kernel
def derive_kinematics(d: Dynamics) -> None:
    """The part of `derive` that is the tool's pose and motion."""
    if d.in_joint_space:
        d.position = load(d.q, 0)
        d.velocity = load(d.v, 0)
        return

    x = d.position = load(d.joint_position, 0) + rotate(d.joint_rotation, d.tool_position_in_joint)
    for axis in range(3):
        in_joint = load(d.tool_rotation_in_joint.T[axis], 0)
        store(d.rotation.T[axis], 0, rotate(d.joint_rotation, in_joint))
    for i in range(len(d.q)):
        twist = d.origin_jacobian.T[i]
        store(d.jacobian.T[i], 0, load(twist, 0) + cross(load(twist, 3), x))
        store(d.jacobian.T[i], 3, load(twist, 3))

    motion = times_into(d.jacobian, d.v, d.spatial)
    d.velocity = load(motion, 0)
    d.angular_velocity = load(motion, 3)
    rate = times_into(d.origin_jacobian_rate, d.v, d.spatial)
    d.angular_bias_acceleration = load(rate, 3)
    d.bias_acceleration = (
        load(rate, 0)
        + cross(d.angular_bias_acceleration, x)
        + cross(d.angular_velocity, d.velocity)
    )


@kernel
def tool_axis(d: Dynamics) -> Vec:
    """The direction of the tool's +z."""
    return load(d.rotation.T[2], 0)


@kernel
def joint_torque(d: Dynamics, force: Vec, moment: Vec) -> Array:
    """JᵀW, for a wrench in root axes about the tool's origin."""
    store(d.spatial, 0, force)
    store(d.spatial, 3, moment)
    return times(d.jacobian.T, d.spatial)
