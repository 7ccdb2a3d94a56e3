"""The arm as it is commanded. It follows a pose exactly, and nothing measured enters it.

    q* ← q* + Δq + J⁺(x* − x(q* + Δq))

Δq is the last step, with its part in the null space replaced by one toward the posture.
"""

import numpy as np

from compliant_control.control.arm_signals import JointLimits, Reference
from compliant_control.control.laws.task_motion import posture_error, tilt
from compliant_control.control.task_space import (
    TaskSpace,
    joint_motion,
    keep_null_part,
    make_task_space,
    update_kinematics,
)
from compliant_control.kernels import Array, Struct, Vec, assign, kernel, low_pass
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import Dynamics, make_dynamics
from compliant_control.model.kinematics import Chain, make_chain, place_tool

POSTURE_BANDWIDTH = 1.0
"""1/s, at which the null space returns to its posture."""
SMOOTHING = 20.0
"""1/s, at which its velocity follows that."""


class ReferenceArm(Struct):
    """Of `pose`, only the kinematics are used."""

    limits: JointLimits
    chain: Chain
    pose: Dynamics
    space: TaskSpace
    q: Array
    step: Array  # Δq


def make_reference_arm(arm: Arm, limits: JointLimits) -> ReferenceArm:
    """It is nowhere until `set_out`."""
    return ReferenceArm(
        limits=limits,
        chain=make_chain(arm),
        pose=make_dynamics(arm)[0],
        space=make_task_space(arm),
        q=np.zeros(arm.size),
        step=np.zeros(arm.size),
    )


@kernel
def set_out(arm: ReferenceArm, q: Array) -> None:
    """Put it at rest at q."""
    assign(arm.q, q)
    arm.step.fill(0.0)
    _evaluate(arm)


@kernel
def reach(arm: ReferenceArm, position: Vec, reference: Reference, dt: float) -> None:
    """Move on by a cycle, to that position and the reference's axis."""
    homing = posture_error(arm.limits, reference.posture, arm.q)
    part = low_pass(SMOOTHING, dt)
    for i, step in enumerate(arm.step):
        homing[i] = part * (POSTURE_BANDWIDTH * dt * homing[i] - step)
    keep_null_part(arm.space, homing)
    for i, change in enumerate(homing):
        arm.step[i] += change
        arm.q[i] += arm.step[i]
    _evaluate(arm)
    miss = position - arm.pose.position
    for i, change in enumerate(joint_motion(arm.space, arm.pose, miss, tilt(arm.pose, reference))):
        arm.step[i] += change
        arm.q[i] += change


@kernel
def _evaluate(arm: ReferenceArm) -> None:
    place_tool(arm.chain, arm.q, arm.pose)
    update_kinematics(arm.space, arm.pose)
