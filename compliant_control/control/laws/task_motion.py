"""What both forms of the law ask of the joints: the tool's motion, and that in the null space."""

from compliant_control.control.arm_signals import ArmEstimate, JointLimits, Reference
from compliant_control.control.task_space import joint_motion
from compliant_control.kernels import Array, Vec, clip, cross, dot, kernel, load
from compliant_control.model.dynamics import Dynamics, tool_axis

POSTURE_PULL = 1.5
"""rad of posture error beyond which the pull grows no more."""
LIMIT_ZONE = 0.1
"""rad from a joint limit within which the null space pushes back."""


@kernel
def task_velocity(rising: float, estimate: ArmEstimate, reference: Reference) -> Array:
    """The joint velocities of the reference, with the tool `rising` along the normal."""
    d = estimate.dynamics
    linear = reference.velocity + rising * estimate.contact.normal - d.carried_velocity
    return joint_motion(estimate.space, d, linear, reference.angular_velocity - d.carried_spin)


@kernel
def tilt(d: Dynamics, reference: Reference) -> Vec:
    """The small rotation that takes the tool's axis, and any heading, to the reference's."""
    z = tool_axis(d)
    roll = dot(cross(load(d.rotation.T[0], 0), reference.heading), z)
    return cross(z, reference.axis) + roll * z


@kernel
def posture_error(limits: JointLimits, posture: Array, q: Array) -> Array:
    """The way toward the posture, and away from joint limits."""
    error = q.copy()
    for i in range(len(q)):
        zone = min(LIMIT_ZONE, (limits.upper[i] - limits.lower[i]) / 10)
        intrusion = clip(q[i], limits.lower[i] + zone, limits.upper[i] - zone) - q[i]
        pull = clip(posture[i] - q[i], -POSTURE_PULL, POSTURE_PULL)
        error[i] = pull + 10 * clip(intrusion, -zone, zone)
    return error
