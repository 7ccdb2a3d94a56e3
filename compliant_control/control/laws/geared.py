"""The law on and near the surface, for an arm with gearboxes.

It is the force control plus the motion control of rigid.py, taken on the reference and not on
the late measurement. The servo (servo.py) corrects the rest in joint space.

    τ_force  = M J⁺n (nᵀẍ*) + Jᵀ(n F − W̄ₜ)
    τ_motion = M J⁺(P ẍ* − J̇v) + h + servo(J⁺(ẋ* + n v_ref) − v, Δq)

    F = −f* + kₚ ē          v_ref = u          b u̇ = kᵢ e          e = f − f*

The measured force is not cancelled: through the joints' springs that would make the contact ring.
The arm leans on the surface with f*, and only the integral u corrects it. b is the servo's damping
along the normal. Δq is shifted along J⁺n until the servo's spring does no work that way, so the
tool has no spring across the surface. W̄ₜ is the sliding friction that is expected, plus a slow
copy of what else the sensor reads along the surface.

On a hard surface kₚ is negative. The low-passed error ē is late, and so that damps the contact,
by as much as the integral takes away. On a soft one kₚ rises, from the estimated stiffness.
"""

from compliant_control.control.arm_signals import (
    ArmDemand,
    ArmEstimate,
    ArmMode,
    JointLimits,
    Reference,
    is_flying,
)
from compliant_control.control.gains import ERROR_BANDWIDTH, ServoGains
from compliant_control.control.laws.force_loop import (
    RETREAT,
    ForceLoop,
    inward_speed,
    may_integrate,
)
from compliant_control.control.laws.servo import (
    Servo,
    damper_torque,
    damping_along,
    expect,
    reject,
    spring_torque,
)
from compliant_control.control.laws.task_motion import posture_error, task_velocity, tilt
from compliant_control.control.phases import APPROACH, RETRACT, SLIDE
from compliant_control.control.signals import JointCommand, enters
from compliant_control.control.task_space import joint_motion, keep_null_part
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    Vec,
    clip,
    dot,
    inner,
    kernel,
    low_pass,
    norm,
    tangent,
)
from compliant_control.model.dynamics import joint_torque

LATE_GAIN = 0.47
"""−kₚ on a hard surface."""
MOST_ERROR = 0.4
"""The share of f* to which ē is clipped, so that a bump is not pushed into."""
INTEGRAL = 7.0
"""kᵢ on a hard surface, 1/s."""
SOFT_BANDWIDTH = 14.0
"""1/s. A surface of stiffness k adds this times b / k to kₚ."""
TISSUE = 1 / 3000
"""m/N, from which on that is doubled: so soft a contact leaves the arm's modes alone."""
SOFT_INTEGRAL = 3.0
"""1/s. It adds this times as much to kᵢ."""
SIDE_BANDWIDTH = 11.0
"""1/s, of the slow part of W̄ₜ."""
RISING_BANDWIDTH = 5.0
"""1/s, at which the tool's speed along n is taken for the surface's."""
LEAST_RISING = 0.002
"""m/s of it that are taken for the force loop's own corrections."""
MENDING = 1.5
"""The speed that would mend the force counts so many times toward the friction's direction,"""
HARD = 1 / 25_000
SOFTEST = 1 / 700
"""from this compliance on, in m/N, and no more beyond that much more."""
SLIPPING = 0.003
"""m/s over which the expected friction builds up."""
POSTURE_BANDWIDTH = 1.0
"""1/s, at which the null space returns to its posture."""
MOST_NULL_ERROR = 0.05
"""rad by which it may fall behind. Beyond that the reference gives way."""
PUSH_RATIO = 2.0
"""The most that the push may be, over the force that answers it."""
REBOUND = 3.0
"""The speed at which a tool that has lifted is brought back, over its low-passed rising."""
MOST_SOFTNESS = 8.0
"""The most that a soft surface adds to kₚ."""
FRICTION_LEAD = 0.8
"""The share of the loop's delay by which a joint's friction is reversed ahead of the joint."""


class GearedLaw(Struct):
    """The servo, and what the law remembers of the contact."""

    limits: JointLimits
    servo: Servo
    error: float = 0.0  # ē
    side_force: Vec = ZERO  # The slow part of W̄ₜ.
    moment: Vec = ZERO
    rising: float = 0.0  # The tool's speed along n, low-passed.
    null_error: Array  # How far the joints have fallen behind their reference in the null space.


@kernel
def let_go(law: GearedLaw) -> None:
    """Forget the contact."""
    law.error = law.rising = 0.0
    law.side_force = law.moment = ZERO
    law.null_error.fill(0.0)


@kernel
def geared_on_surface(
    law: GearedLaw,
    loop: ForceLoop,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
    command: JointCommand,
    demand: ArmDemand,
) -> None:
    """Write the whole demand."""
    begin_pressing(law, mode, estimate, reference)
    if is_flying(mode):
        # The approach meets its first light touch with as much, or it would stall there.
        closing = mode.phase == APPROACH and mode.elapsed > mode.rehearsal
        push = closing * max(estimate.contact.slow_force, 0.0)
    else:
        if enters(mode, SLIDE):  # What the integral built up against stuck joints is wrong now.
            loop.surface_speed = law.rising
        b = damping_along(mode.servo, estimate.lift)
        push = _pressing_force(law, loop, b, mode, estimate, reference)
        demand.correction = push - reference.force - reference.learnt - b * loop.surface_speed
    v_ref = reference.flying_speed if is_flying(mode) else loop.surface_speed
    lean(law, v_ref, push, mode, estimate, reference, command, demand)


@kernel
def begin_pressing(
    law: GearedLaw, mode: ArmMode, estimate: ArmEstimate, reference: Reference
) -> None:
    """Take in the force's error."""
    part = low_pass(ERROR_BANDWIDTH * mode.servo.pace, estimate.clock.dt)
    law.error += part * (estimate.contact.raw_force - reference.force - law.error)


@kernel
def most_push(law: GearedLaw, b: float, estimate: ArmEstimate, reference: Reference) -> float:
    """The push may not outgrow the force that answers it.

    So a tool that has lost the surface closes in no faster than it would in the approach. One that
    has just bounced off is also pulled back, as far as it has risen.
    """
    speed = inward_speed(estimate.contact, reference) + REBOUND * max(law.rising, 0.0)
    return PUSH_RATIO * max(estimate.contact.slow_force, 0.0) + b * speed


@kernel
def lean(
    law: GearedLaw,
    v_ref: float,
    push: float,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
    command: JointCommand,
    demand: ArmDemand,
) -> None:
    """Write the demand for a force `push` into the surface, which is −F."""
    up = estimate.lift
    d = estimate.dynamics
    space = estimate.space
    n = estimate.contact.normal
    rising = _rising(law, v_ref, mode, estimate, reference)
    homing = posture_error(law.limits, reference.posture, d.q)
    keep_null_part(space, homing)
    velocity_error = task_velocity(rising, estimate, reference)
    for i, v in enumerate(velocity_error):
        demand.velocity[i] = v + POSTURE_BANDWIDTH * homing[i]
        calm = d.v[i] - estimate.vibration[i]
        velocity_error[i] = demand.velocity[i] + (v_ref - rising) * up[i] - calm

    r = estimate.disturbance
    side = ZERO
    if estimate.wrench.present:
        side = _side_load(law, mode, estimate, reference)
    elif not is_flying(mode):  # r holds the pressing force, which must not be cancelled.
        r = r - joint_torque(d, estimate.contact.force * n, ZERO)
    reject(r, mode, estimate, command, demand)

    across = dot(reference.acceleration, n)
    linear = tangent(reference.acceleration, n) - d.bias_acceleration
    along = joint_motion(
        space, d, linear, reference.angular_acceleration - d.angular_bias_acceleration
    )
    _fall_behind(law, velocity_error, estimate)
    feedback = damper_torque(law.servo, mode.servo, velocity_error, estimate.clock.dt)
    _add_spring(law, mode.servo, estimate, reference, feedback)
    leaning = joint_torque(d, -push * n - side, -law.moment)
    unbalanced = joint_torque(d, estimate.wrench.force, estimate.wrench.moment)
    mending = _mending_speed(law, mode, estimate)
    for i, h in enumerate(d.bias):
        ahead = FRICTION_LEAD * mode.servo.latency * along[i]
        demand.sliding[i] = demand.velocity[i] + ahead + mending * up[i]
        demand.force_torque[i] = across * inner(d.mass[i], up) + leaning[i]
        demand.motion_torque[i] = inner(d.mass[i], along) + h - demand.rejected[i] + feedback[i]
        unbalanced[i] += feedback[i] + leaning[i]
    expect(along, unbalanced, estimate, demand)
    for i, rise in enumerate(up):
        demand.acceleration[i] += across * rise


@kernel
def _pressing_force(
    law: GearedLaw,
    loop: ForceLoop,
    b: float,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
) -> float:
    """−F. It also moves u on."""
    contact = estimate.contact
    target = reference.force
    dt = estimate.clock.dt
    gain = mode.gains.normal / mode.servo.defaults.normal * mode.servo.pace
    softness = min(_soft_bandwidth(contact.compliance) * b * contact.compliance, MOST_SOFTNESS)
    error = clip(law.error, -MOST_ERROR * target, MOST_ERROR * target)
    wanted = target + reference.learnt + LATE_GAIN * error - gain * softness * law.error
    most = most_push(law, b, estimate, reference)
    if wanted >= most:
        loop.surface_speed = min(loop.surface_speed, 0.0) * (1 - low_pass(INTEGRAL, dt))
        return most
    k_i = gain * (may_integrate(mode, contact, reference) * INTEGRAL + SOFT_INTEGRAL * softness)
    speed = loop.surface_speed + k_i / b * (contact.raw_force - target) * dt
    loop.surface_speed = clip(speed, -RETREAT, RETREAT)
    return wanted


@kernel
def _rising(
    law: GearedLaw, v_ref: float, mode: ArmMode, estimate: ArmEstimate, reference: Reference
) -> float:
    """The speed along n whose friction is fed forward: in contact, that of the surface."""
    speed = dot(estimate.dynamics.velocity - reference.velocity, estimate.contact.normal)
    law.rising += low_pass(RISING_BANDWIDTH, estimate.clock.dt) * (speed - law.rising)
    if is_flying(mode):
        return v_ref
    if mode.phase != RETRACT and estimate.contact.slow_force < reference.touch_force / 2:
        return -inward_speed(estimate.contact, reference)  # Or stiction stalls the search.
    return law.rising - clip(law.rising, -LEAST_RISING, LEAST_RISING)


@kernel
def _mending_speed(law: GearedLaw, mode: ArmMode, estimate: ArmEstimate) -> float:
    """Along n, on a soft surface. Friction is fed forward as if the tool moved so as well.

    Without it a joint would stick at each turn of a breath, until the error matched its friction.
    """
    give = clip(estimate.contact.compliance - HARD, 0.0, SOFTEST) * (not is_flying(mode))
    return MENDING * mode.servo.pace * _soft_bandwidth(give) * give * law.error


@kernel
def _soft_bandwidth(compliance: float) -> float:
    return SOFT_BANDWIDTH * clip(2 * compliance / TISSUE, 1.0, 2.0)


@kernel
def _side_load(law: GearedLaw, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> Vec:
    """W̄ₜ."""
    pressing = clip(PUSH_RATIO * estimate.contact.slow_force, 0.0, reference.force)
    friction = 0.0 if is_flying(mode) else estimate.contact.friction * pressing
    expected = -friction / max(norm(reference.velocity), SLIPPING) * reference.velocity
    part = low_pass(SIDE_BANDWIDTH * mode.servo.pace, estimate.clock.dt)
    law.side_force += part * (estimate.wrench.force - expected - law.side_force)
    law.side_force = tangent(law.side_force, estimate.contact.normal)
    law.moment += part * (estimate.wrench.moment - law.moment)
    return expected + law.side_force


@kernel
def _fall_behind(law: GearedLaw, velocity_error: Array, estimate: ArmEstimate) -> None:
    """Add up the null space's part of the joints' velocity error."""
    error = law.null_error
    for i in range(len(error)):
        error[i] += estimate.clock.dt * velocity_error[i]
    keep_null_part(estimate.space, error)
    for i in range(len(error)):
        error[i] = clip(error[i], -MOST_NULL_ERROR, MOST_NULL_ERROR)


@kernel
def _add_spring(
    law: GearedLaw, gains: ServoGains, estimate: ArmEstimate, reference: Reference, torque: Array
) -> None:
    """Add the servo's spring, K Δq."""
    up = estimate.lift
    d = estimate.dynamics
    aside = tangent(reference.position - d.position, estimate.contact.normal)
    miss = joint_motion(estimate.space, d, aside, tilt(d, reference))
    for i, error in enumerate(law.null_error):
        miss[i] += error
    work = 0.0
    lifting = 0.0
    for i, rise in enumerate(up):
        work += rise * spring_torque(gains, miss, i)
        lifting += rise * spring_torque(gains, up, i)
    for i, rise in enumerate(up):
        miss[i] -= work / max(lifting, 1e-9) * rise
    for i in range(len(torque)):
        torque[i] += spring_torque(gains, miss, i)
