"""Looks for the faults of an arm on a surface."""

from compliant_control.control import faults
from compliant_control.control.arm_signals import ArmEstimate, ArmMode, JointLimits, Reference
from compliant_control.control.faults import NONE
from compliant_control.control.phases import (
    APPROACH,
    HOLD,
    MOVE,
    PRESS,
    RETRACT,
    SLIDE,
    near_surface,
)
from compliant_control.control.signals import JointCommand, enters
from compliant_control.control.supervision.latch import (
    ALL_WELL,
    Finding,
    check_silence,
    check_speed,
    time_jump,
)
from compliant_control.control.supervision.margin import (
    Margin,
    make_margin,
    smallest_gap,
    stopping_time,
)
from compliant_control.control.supervision.oscillation import ENDURANCE, Oscillation, is_oscillating
from compliant_control.kernels import (
    Struct,
    dot,
    inner,
    kernel,
    load,
    low_pass,
    norm,
    tangent,
    times,
)
from compliant_control.scenario import Scenario

SLOW_RUN = 5
"""Slow intervals in a row that are no hiccup."""
LOST_TIME = 0.5
"""Seconds for which a sliding tool may be off the surface, as after a bump."""
FROZEN_TIME = 0.1
"""Seconds for which no live sensor reads the same to the last bit, while the tool slides."""
PRESS_TIME = 10.0
"""Seconds within which any surface answers with the force."""
SATURATED_TIME = 0.25
"""Seconds at a torque limit that are more than a jolt."""
GRAVITY_SHARE = 0.6
"""The share of the arm's weight by which no payload or wrong mass is off."""
HIGHEST_FRICTION = 1.2
"""μ, beyond which a force along the surface is a collision."""
LIMIT_AHEAD = 0.08
"""Seconds ahead that a joint limit is looked for: twice what braking takes."""
SYMPTOMS = (
    faults.SPEED_LIMIT,
    faults.JOINT_LIMIT,
    faults.CONTACT_LOST,
    faults.UNEXPECTED_CONTACT,
    faults.PATH_ERROR,
    faults.SATURATION,
    faults.WRENCH_SIGN,
    faults.SENSOR_MISMATCH,
    faults.GRAVITY_MISMATCH,
)
"""Faults that would name the wrong cause, if they came while the arm oscillates."""


class Monitor(Struct):
    """The thresholds of faults, and how long each slow one has been building up."""

    joints: JointLimits
    margin: Margin
    force: float
    speed: float
    path_error: float
    search_depth: float
    collision_force: float
    disagreement: float  # 0: it follows `level`.
    bridge: float  # Seconds for which bad samples are bridged.
    missed_share: float
    level: float = 0.0  # The recent peak of the force goal.
    out_of_contact: float = 0.0
    saturated: float = 0.0
    stillest: float = 0.0  # Seconds for which the wrench stood still in the approach, at most.


def make_monitor(scenario: Scenario, joints: JointLimits) -> Monitor:
    """With the scenario's limits, or their defaults."""
    limits = scenario.limits
    return Monitor(
        joints=joints,
        margin=make_margin(len(joints.torque)),
        force=limits.force or max(2.5 * scenario.force.peak, 10.0),
        speed=limits.speed,
        path_error=limits.path_error,
        search_depth=limits.search_depth + 2 * getattr(scenario.surface, "range", 0.0),
        collision_force=limits.collision_force or min(max(scenario.force.peak, 5.0), 25.0),
        disagreement=limits.disagreement or 0.0,
        bridge=max(min(limits.timeout, 0.0195), 2.5 / scenario.control.rate),
        missed_share=limits.missed_share,
    )


@kernel
def find_fault(
    m: Monitor,
    oscillation: Oscillation,
    estimate: ArmEstimate,
    reference: Reference,
    command: JointCommand,
    mode: ArmMode,
) -> Finding:
    """The first fault that this cycle shows."""
    # While the arm oscillates r holds the swing of its springs, until lower gains end it.
    swings = is_oscillating(oscillation)
    found = _check_inputs(m, estimate, mode.phase != HOLD)
    if found[0] == NONE and estimate.known and not swings:
        found = _check_weight(m, estimate, mode)
    if found[0] == NONE and estimate.known:
        found = _check_joints(m, estimate, command, mode)
    if found[0] == NONE and mode.phase != HOLD and len(m.margin.obstacles) > 0:
        gap = smallest_gap(m.margin, estimate.dynamics, stopping_time(m.margin, mode.gains.motion))
        found = (faults.OBSTACLE, max(gap, 0.0)) if gap < m.margin.least else ALL_WELL
    if found[0] == NONE and mode.phase == MOVE:
        found = _check_move(m, swings, estimate, reference, mode)
    if found[0] == NONE and near_surface(mode.phase):
        found = _check_sensor(m, estimate, reference, mode.phase)
        if found[0] == NONE:
            found = _check_contact(m, estimate, reference, mode)
    if (found[0] in SYMPTOMS and swings) or (found[0] == NONE and oscillation.endured > ENDURANCE):
        return faults.OSCILLATION, oscillation.frequency
    return found


@kernel
def note_phase(m: Monitor, mode: ArmMode) -> None:
    """Start the counts of a new phase."""
    if mode.entered:
        m.out_of_contact = 0.0
    if enters(mode, APPROACH):
        m.stillest = 0.0


@kernel
def _check_inputs(m: Monitor, estimate: ArmEstimate, moving: bool) -> Finding:
    clock = estimate.clock
    found = check_silence(estimate, m.bridge)
    if found[0] != NONE:
        return found
    if clock.slow_run >= SLOW_RUN:
        return faults.SLOW_INPUT, 1 / clock.interval
    if moving and clock.jumped:
        return time_jump(clock)
    if estimate.base_age > clock.timeout:
        return faults.BASE_LOST, estimate.base_age
    if moving and estimate.jumped:
        return faults.POSITION_JUMP, 0.0
    if moving and clock.missed_share > m.missed_share:
        return faults.OVERRUN, clock.missed_share
    return ALL_WELL


@kernel
def _check_weight(m: Monitor, estimate: ArmEstimate, mode: ArmMode) -> Finding:
    weight = inner(estimate.gravity, estimate.gravity)
    strength = inner(m.joints.torque, m.joints.torque)
    if mode.phase in (HOLD, MOVE) and weight > (1e-4 if mode.phase == HOLD else 1e-2) * strength:
        jolted = estimate.weighing and not mode.rigid  # Light rotors make r leap at first.
        missed = estimate.weight_error if jolted else estimate.disturbance
        unexplained = abs(inner(missed, estimate.gravity)) / weight
        if unexplained > GRAVITY_SHARE:
            return faults.GRAVITY_MISMATCH, unexplained
    return ALL_WELL


@kernel
def _check_joints(
    m: Monitor, estimate: ArmEstimate, command: JointCommand, mode: ArmMode
) -> Finding:
    d = estimate.dynamics
    m.saturated = m.saturated + estimate.clock.dt if command.saturated_joint >= 0 else 0.0
    if m.saturated > SATURATED_TIME:
        return faults.SATURATION, command.saturated_joint + 1.0
    if near_surface(mode.phase):
        for i, q in enumerate(d.q):
            if not m.joints.lower[i] < q + LIMIT_AHEAD * d.v[i] < m.joints.upper[i]:
                return faults.JOINT_LIMIT, i + 1.0
    return check_speed(norm(d.velocity), m.speed, d.v, m.joints.speed)


@kernel
def _check_move(
    m: Monitor, swings: bool, estimate: ArmEstimate, reference: Reference, mode: ArmMode
) -> Finding:
    measured = norm(estimate.wrench.force)
    if measured > (m.collision_force if mode.is_clear else m.force):
        return faults.UNEXPECTED_CONTACT, measured
    residual = norm(estimate.contact.residual_force)
    if residual > max(m.force, 25.0) and not swings:
        return faults.UNEXPECTED_CONTACT, residual
    d = estimate.dynamics
    error = norm(load(times(d.jacobian, reference.q - d.steady_q), 0))
    return (faults.PATH_ERROR, error) if error > m.path_error and mode.elapsed > 0 else ALL_WELL


@kernel
def _check_sensor(m: Monitor, estimate: ArmEstimate, reference: Reference, phase: int) -> Finding:
    """A sensor that lies makes the observer take contact for a disturbance, and push on."""
    contact = estimate.contact
    unchanged = estimate.wrench.unchanged
    m.level = max(reference.force_goal, m.level * (1 - low_pass(1.0, estimate.clock.dt)))
    if not estimate.wrench.present:
        return ALL_WELL
    if contact.force < -max(0.3 * m.level, 2.0):
        return faults.WRENCH_SIGN, -contact.force
    allowed = m.disagreement or max(1.25 * m.level, 6.0)
    if contact.force > reference.touch_force or phase == RETRACT:
        allowed = max(1.3 * allowed, 15.0)
    residual = dot(contact.residual_force, contact.normal)
    if phase == APPROACH:
        m.stillest = max(m.stillest, unchanged)
    # The joints may be slow to show a drift, and the servo lets go of a surface that it cannot
    # sense. But a sensor that was noisy in the approach stays so while it lives.
    died = m.stillest < FROZEN_TIME and unchanged > LOST_TIME
    if died and m.out_of_contact > 0:
        return faults.SENSOR_MISMATCH, m.level
    if unchanged > FROZEN_TIME and phase == SLIDE and (died or abs(residual) > allowed / 3):
        return faults.SENSOR_MISMATCH, abs(residual)
    if residual > allowed or (m.out_of_contact > LOST_TIME and residual > allowed / 2):
        return faults.SENSOR_MISMATCH, residual
    return ALL_WELL


@kernel
def _check_contact(
    m: Monitor, estimate: ArmEstimate, reference: Reference, mode: ArmMode
) -> Finding:
    contact = estimate.contact
    if contact.force > m.force:
        return faults.FORCE_LIMIT, contact.force
    measured = estimate.wrench.force if estimate.wrench.present else contact.residual_force
    sideways = norm(tangent(measured, contact.normal))
    if sideways > m.collision_force + HIGHEST_FRICTION * max(contact.force, 0.0):
        return faults.UNEXPECTED_CONTACT, sideways
    error = norm(tangent(reference.position - estimate.dynamics.position, contact.normal))
    if error > m.path_error and mode.elapsed > 0:
        return faults.PATH_ERROR, error

    touching = contact.force > reference.touch_force
    too_deep = mode.phase in (APPROACH, PRESS) and not touching and contact.gap < -m.search_depth
    if too_deep or (mode.phase == PRESS and mode.elapsed > PRESS_TIME):
        return faults.CONTACT_NOT_FOUND, -contact.gap
    if m.out_of_contact > LOST_TIME:
        return faults.CONTACT_LOST, m.out_of_contact
    lost = mode.phase == SLIDE and not touching
    m.out_of_contact = m.out_of_contact + estimate.clock.dt if lost else 0.0
    return ALL_WELL
