"""Makes a whole `Law` of a `ForceLaw`, which acts in `press` and `slide`.

That law gets all that helps ours: the observer, the friction feed-forward, the filters, the
estimated normal and, on a geared arm, the servo. Along the surface a rigid arm has

    τ = JᵀΛ (ẍ* − J̇v − J a₀) + M a₀ + h − r + JᵀP Λ a          a = 2ω Δẋ + ω² (Δx + ωᵢ ∫Δx)

ẍ* includes the surface's curvature. P comes after Λ, so that the position loop's answer to friction
does not leak into the pressing force.
"""

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode, Reference
from compliant_control.control.laws.compensation import condition_wrench
from compliant_control.control.laws.force_law import ForceLaw, Pressing
from compliant_control.control.laws.geared import begin_pressing, lean, most_push
from compliant_control.control.laws.hamiltonian import Hamiltonian, heed_mode
from compliant_control.control.laws.rigid import (
    crossing_torque,
    motion_torque,
    normal_acceleration,
    posture_acceleration,
)
from compliant_control.control.laws.servo import damping_along
from compliant_control.control.laws.task_motion import task_velocity, tilt
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.control.signals import JointCommand, enters
from compliant_control.control.task_space import task_vector
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    assign,
    dot,
    kernel,
    load,
    low_pass,
    store,
    tangent,
    times,
)
from compliant_control.model.dynamics import joint_torque


class DirectForce(Struct):
    """A `Law` that is `usual` in all other phases."""

    law: ForceLaw
    usual: Hamiltonian
    pressing: Pressing
    filter: float  # 1/s, of f.
    motion_bandwidth: float = 0.0  # ω, or 0 for the mode's.
    motion_integral: float = 0.0  # ωᵢ
    motion_sum: Array  # The position loop's integral, as an acceleration in task space.
    touch_height: float = 0.0

    @kernel
    def act(
        self,
        mode: ArmMode,
        estimate: ArmEstimate,
        reference: Reference,
        command: JointCommand,
        demand: ArmDemand,
    ) -> None:
        if mode.phase not in (PRESS, SLIDE):
            self.usual.act(mode, estimate, reference, command, demand)
            return
        heed_mode(self.usual, mode, estimate, demand)
        _measure(self, mode, estimate, reference, command)
        if mode.rigid:
            force = self.law.push(self.pressing)
            demand.correction = -force - reference.force
            _on_rigid_arm(self, force - reference.learnt, mode, estimate, reference, demand)
            return
        geared = self.usual.geared
        begin_pressing(geared, mode, estimate, reference)
        b = damping_along(mode.servo, estimate.lift)
        if enters(mode, SLIDE):  # What the integral built up against stuck joints is wrong now.
            self.pressing.integral = b * geared.rising
        push = reference.learnt - self.law.push(self.pressing)
        push = min(push, most_push(geared, b, estimate, reference))
        demand.correction = push - reference.force - reference.learnt
        lean(geared, 0.0, push, mode, estimate, reference, command, demand)


@kernel
def _measure(
    s: DirectForce,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
    command: JointCommand,
) -> None:
    """The force is filtered after its projection on the normal, so that curvature adds no bias."""
    p = s.pressing
    contact = estimate.contact
    p.began = enters(mode, PRESS) or mode.law_changed
    if p.began:  # Start from where the surface really is.
        s.touch_height = contact.height
        s.motion_sum.fill(0.0)
        p.force = contact.force
        p.error = contact.force - reference.force_before
        p.integral = 0.0
    p.rigid = mode.rigid
    p.dt = estimate.clock.dt
    p.target = reference.force
    part = low_pass(s.filter, p.dt) if estimate.wrench.present else 1.0
    p.force += part * (contact.raw_force - p.force)
    p.error_rate = (p.force - p.target - p.error) / p.dt
    p.error = p.force - p.target
    p.height = contact.height - s.touch_height
    p.speed = dot(contact.normal, estimate.dynamics.velocity)
    p.mass = 1 / contact.inverse_mass
    p.touching = contact.force > reference.touch_force
    p.saturated = command.saturated_joint >= 0


@kernel
def _on_rigid_arm(
    s: DirectForce,
    force: float,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
    demand: ArmDemand,
) -> None:
    d = estimate.dynamics
    n = estimate.contact.normal
    rigid = s.usual.rigid
    wrench = rigid.compensation
    condition_wrench(wrench, mode, estimate, reference)
    a_0 = posture_acceleration(
        d, estimate.space, rigid.limits, reference.posture, mode.gains.motion
    )
    tau_force = joint_torque(d, force * n - tangent(wrench.force, n), -wrench.moment)
    tau_motion = motion_torque(d, estimate.space, n, reference, a_0, estimate.disturbance, 0.0)
    tau_motion += crossing_torque(
        d, estimate.space, n, normal_acceleration(d, rigid.surface, n, 0.0, 0.0)
    )
    tau_motion += _position_loop(s, s.motion_bandwidth or mode.gains.motion, estimate, reference)
    if not estimate.wrench.present:  # r holds the pressing force, which must not be cancelled.
        tau_motion += joint_torque(d, estimate.contact.force * n, ZERO)
    assign(demand.force_torque, tau_force)
    assign(demand.motion_torque, tau_motion)
    outside = joint_torque(d, wrench.force, wrench.moment) + estimate.disturbance
    assign(demand.acceleration, times(d.inverse_mass, tau_force + tau_motion - d.bias + outside))
    assign(demand.velocity, task_velocity(0.0, estimate, reference))
    assign(demand.sliding, demand.velocity)


@kernel
def _position_loop(s: DirectForce, w: float, estimate: ArmEstimate, ref: Reference) -> Array:
    """JᵀP Λ a."""
    d = estimate.dynamics
    space = estimate.space
    n = estimate.contact.normal
    error = task_vector(space, d, tangent(ref.position - d.position, n), tilt(d, ref))
    turning = ref.angular_velocity - d.angular_velocity
    a = task_vector(space, d, tangent(ref.velocity - d.velocity, n), turning)
    store(s.motion_sum, 0, tangent(load(s.motion_sum, 0), n))
    for i in range(len(a)):
        if not s.pressing.saturated:
            s.motion_sum[i] += s.motion_integral * w**2 * error[i] * s.pressing.dt
        a[i] = 2 * w * a[i] + w**2 * error[i] + s.motion_sum[i]
    wrench = times(space.inertia, a)
    store(wrench, 0, tangent(load(wrench, 0), n))
    return times(space.jacobian.T, wrench)
