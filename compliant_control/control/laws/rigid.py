"""The law on and near the surface, for a rigid arm: Yoon's force control plus his motion control.

The arm obeys M v̇ + h = τ + JᵀW + d. With the surface φ(x) = 0, its normal n and P = I − n nᵀ:

    along the surface    aₜ = P (ẍ* + 2ω (ẋ* − ẋ) + ω² (x* − x))
    across it            aₙ = −kᵥ (nᵀẋ − v_ref) − ẋₜᵀ ∇²φ ẋₜ
    τ_force  = JᵀΛ n aₙ − JᵀW
    τ_motion = JᵀΛ (aₜ − J̇v − J a₀) + M a₀ + h − r

If r = d, the errors along the surface and of the tool's axis are critically damped at ω, the tool
crosses the surface at v_ref (see force_loop.py), and the null space follows a₀ to its posture.
It needs a normal at the tool, and is exact wherever J has full rank.
"""

from compliant_control.control.arm_signals import (
    ArmDemand,
    ArmEstimate,
    ArmMode,
    JointLimits,
    Reference,
    is_flying,
)
from compliant_control.control.laws.compensation import Compensation, condition_wrench
from compliant_control.control.laws.force_loop import ForceLoop, crossing_speed
from compliant_control.control.laws.task_motion import posture_error, task_velocity, tilt
from compliant_control.control.phases import SLIDE
from compliant_control.control.task_space import TaskSpace, keep_null_part, task_torque, task_vector
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    Vec,
    assign,
    dot,
    inner,
    kernel,
    tangent,
    times_into,
)
from compliant_control.model.dynamics import Dynamics, joint_torque
from compliant_control.task.surface import Surface, normal_rate

POSTURE_BANDWIDTH = 0.25
"""Over ω. The null space is slower than the tool, so that the two do not meet."""


class RigidLaw(Struct):
    """What the law needs besides its signals."""

    limits: JointLimits
    surface: Surface
    compensation: Compensation


@kernel
def rigid_on_surface(
    law: RigidLaw,
    loop: ForceLoop,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
    demand: ArmDemand,
) -> None:
    """Write the whole demand."""
    d = estimate.dynamics
    contact = estimate.contact
    n = contact.normal
    r = estimate.disturbance
    wrench = law.compensation
    condition_wrench(wrench, mode, estimate, reference)
    f = dot(wrench.force, n) if estimate.wrench.present else contact.force
    v_ref = (
        reference.flying_speed
        if is_flying(mode)
        else crossing_speed(loop, f, mode, estimate, reference)
    )
    demand.correction = loop.correction
    a_n = normal_acceleration(d, law.surface, n, v_ref, mode.gains.normal)
    a_0 = posture_acceleration(d, estimate.space, law.limits, reference.posture, mode.gains.motion)
    contact_torque = joint_torque(d, wrench.force, wrench.moment)
    tau_force = crossing_torque(d, estimate.space, n, a_n)
    tau_force -= contact_torque
    tau_motion = motion_torque(d, estimate.space, n, reference, a_0, r, mode.gains.motion)
    if not estimate.wrench.present:
        estimated = joint_torque(d, contact.residual_force, ZERO)
        tau_force -= estimated
        tau_motion += estimated
    assign(demand.force_torque, tau_force)
    assign(demand.motion_torque, tau_motion)
    for i, h in enumerate(d.bias):
        contact_torque[i] += tau_force[i] + tau_motion[i] - h + r[i]
    times_into(d.inverse_mass, contact_torque, demand.acceleration)
    rising = loop.surface_speed if mode.phase == SLIDE else v_ref
    assign(demand.velocity, task_velocity(rising, estimate, reference))
    assign(demand.sliding, demand.velocity)


@kernel
def normal_acceleration(d: Dynamics, surface: Surface, n: Vec, v_ref: float, k_v: float) -> float:
    """aₙ."""
    sliding = tangent(d.velocity, n)
    curving = dot(sliding, normal_rate(surface, d.position, sliding))
    return -k_v * (dot(n, d.velocity) - v_ref) - curving


@kernel
def crossing_torque(d: Dynamics, space: TaskSpace, n: Vec, a_n: float) -> Array:
    """JᵀΛ n aₙ."""
    return task_torque(space, task_vector(space, d, a_n * n, ZERO))


@kernel
def motion_torque(
    d: Dynamics, space: TaskSpace, n: Vec, ref: Reference, a_0: Array, r: Array, w: float
) -> Array:
    """τ_motion. `w` is ω."""
    pull = 2 * w * (ref.velocity - d.velocity) + w**2 * (ref.position - d.position)
    a_t = tangent(ref.acceleration + pull, n)
    turn = (
        ref.angular_acceleration
        + 2 * w * (ref.angular_velocity - d.angular_velocity)
        + w**2 * tilt(d, ref)
    )
    wanted = task_vector(space, d, a_t - d.bias_acceleration, turn - d.angular_bias_acceleration)
    for i, row in enumerate(space.jacobian):
        wanted[i] -= inner(row, a_0)
    torque = task_torque(space, wanted)
    for i, h in enumerate(d.bias):
        torque[i] += inner(d.mass[i], a_0) + h - r[i]
    return torque


@kernel
def posture_acceleration(
    d: Dynamics, space: TaskSpace, limits: JointLimits, posture: Array, w: float
) -> Array:
    """a₀: toward the posture, and away from joint limits.

    Only the part that leaves the tool alone is kept. The arm then settles on the pose nearest to
    the posture, which depends on the tool's pose alone, and so cannot drift from lap to lap.
    """
    w_0 = POSTURE_BANDWIDTH * w
    a_0 = posture_error(limits, posture, d.q)
    for i, v in enumerate(d.v):
        a_0[i] = w_0**2 * a_0[i] - 2 * w_0 * v
    keep_null_part(space, a_0)
    return a_0
