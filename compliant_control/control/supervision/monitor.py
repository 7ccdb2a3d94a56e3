"""Looks for the faults of an arm on a surface."""

from compliant_control.control import faults
from compliant_control.control.arm_signals import (
    ArmEstimate,
    ArmMode,
    JointLimits,
    Reference,
    has_settled,
)
from compliant_control.control.faults import NONE
from compliant_control.control.phases import APPROACH, FAULT, HOLD, MOVE, PRESS, SLIDE, near_surface
from compliant_control.control.signals import JointCommand, enters
from compliant_control.control.supervision.causes import (
    blame_contact,
    blame_oscillation,
    is_ignored,
)
from compliant_control.control.supervision.contact_loss import ContactLoss, check_loss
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
from compliant_control.control.supervision.sensor_monitor import SensorMonitor, check_sensor
from compliant_control.control.supervision.sequencer import STILL
from compliant_control.control.task_space import NEAR, nearness
from compliant_control.kernels import Struct, inner, kernel, load, norm, tangent, times, within
from compliant_control.scenario import Scenario

SLOW_RUN = 5
"""Slow intervals in a row that are no hiccup."""
SPENT = 0.5
"""The share of the feedback below which the envelope has had to stop a runaway."""
SPENT_TIME = 0.2
"""Seconds for which it must be. A bump is over sooner."""
PRESS_TIME = 10.0
"""Seconds within which any surface answers with the force."""
SATURATED_TIME = 0.25
"""Seconds at a torque limit that are more than a jolt."""
GRAVITY_SHARE = 0.6
"""The share of the arm's weight by which no payload or wrong mass is off."""
ASKEW = 0.5
"""The most that an error of the weight has beside it, over its size."""
HIGHEST_FRICTION = 1.2
"""μ, beyond which a force along the surface is a collision."""
LEAST_RESIDUAL = 25.0
"""Newtons on a moving arm that only the joints feel, below which that may be their friction."""
LIMIT_AHEAD = 0.08
"""Seconds ahead that a joint limit is looked for: twice what braking takes."""


class Monitor(Struct):
    """The thresholds of faults, and how long each slow one has been building up."""

    joints: JointLimits
    margin: Margin
    force: float
    speed: float
    path_error: float
    clearance: float
    search_depth: float
    collision_force: float
    sensor: SensorMonitor
    loss: ContactLoss
    bridge: float  # Seconds for which bad samples are bridged.
    missed_share: float
    least_residual: float = LEAST_RESIDUAL
    saturated: float = 0.0
    spent: float = 0.0
    has_rested: bool = False  # The arm has been still in this hold, so nothing else was moving it.


def force_limit(scenario: Scenario) -> float:
    """`limits.force`, or its default."""
    return scenario.limits.force or max(2.5 * scenario.peak_force, 10.0)


def search_depth(scenario: Scenario) -> float:
    """Metres below the described surface, down to which the true one is sought."""
    return scenario.limits.search_depth + 2 * getattr(scenario.surface, "range", 0.0)


def make_monitor(scenario: Scenario, joints: JointLimits) -> Monitor:
    """With the scenario's limits, or their defaults."""
    limits = scenario.limits
    return Monitor(
        joints=joints,
        margin=make_margin(len(joints.torque)),
        force=force_limit(scenario),
        speed=limits.speed,
        path_error=limits.path_error,
        clearance=scenario.control.clearance,
        search_depth=search_depth(scenario),
        collision_force=limits.collision_force or min(max(scenario.peak_force, 5.0), 25.0),
        sensor=SensorMonitor(
            disagreement=limits.disagreement or 0.0, described=scenario.surface.type != "unknown"
        ),
        loss=ContactLoss(),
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
    found = _check_inputs(m, estimate, mode.phase not in (HOLD, FAULT))
    m.spent = m.spent + estimate.clock.dt if command.feedback_share < SPENT else 0.0
    if found[0] == NONE and m.spent > (ENDURANCE if swings else SPENT_TIME):
        found = (faults.RUNAWAY, 0.0)
    if mode.phase == FAULT:
        return (faults.NOT_FOLLOWING, 0.0) if found[0] == NONE and mode.ignored else found
    swings = swings or reference.shakes
    if found[0] == NONE and estimate.known and estimate.lost == 0 and not swings:
        found = _check_weight(m, estimate, mode)
    if found[0] == NONE and estimate.known:
        found = _check_joints(m, estimate, command, mode)
    if found[0] == NONE and mode.phase != HOLD and len(m.margin.obstacles) > 0:
        gap = smallest_gap(m.margin, estimate.dynamics, stopping_time(m.margin, mode.gains.motion))
        found = (faults.OBSTACLE, max(gap, 0.0)) if gap < m.margin.least else ALL_WELL
    if found[0] == NONE and mode.phase == MOVE:
        found = _check_move(m, swings, estimate, reference, mode)
    if found[0] == NONE and near_surface(mode.phase):
        found = check_sensor(m.sensor, m.loss.seconds, estimate, reference, mode)
        if found[0] == NONE:
            found = _check_contact(m, estimate, reference, mode)
    found = blame_oscillation(found, oscillation)
    found = blame_contact(found, m.sensor, m.loss, estimate, mode)
    if mode.lag > 0:
        return found
    if is_ignored(found[0], m.clearance, m.collision_force, estimate, reference, mode):
        return faults.NOT_FOLLOWING, 0.0
    return found


@kernel
def note_phase(m: Monitor, mode: ArmMode) -> None:
    """Start the counts of a new phase."""
    if mode.entered:
        m.loss.seconds = m.loss.bump = 0.0
        mode.searching = False
    if enters(mode, APPROACH):
        m.sensor.stillest = 0.0
    if enters(mode, MOVE) and mode.doubt != NONE:
        mode.doubt = NONE
        mode.news = True


@kernel
def _check_inputs(m: Monitor, estimate: ArmEstimate, moving: bool) -> Finding:
    clock = estimate.clock
    found = check_silence(estimate, m.bridge)
    if found[0] != NONE and (moving or found[0] != faults.POSITION_JUMP):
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
    m.has_rested = m.has_rested or within(estimate.calm_v, STILL)
    if mode.phase == HOLD and (not m.has_rested or has_settled(mode) or estimate.weight_is_proven):
        return ALL_WELL
    if mode.phase in (HOLD, MOVE) and weight > (1e-4 if mode.phase == HOLD else 1e-2) * strength:
        jolted = estimate.weighing and not mode.rigid  # Light rotors make r leap at first.
        missed = estimate.weight_error if jolted else estimate.disturbance
        unexplained = abs(inner(missed, estimate.gravity)) / weight
        # A holding arm that another controller moves also winds r up, but not along the weight.
        along = inner(missed, missed) < (1 + ASKEW**2) * unexplained**2 * weight
        if unexplained > GRAVITY_SHARE and (along or mode.phase == MOVE):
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
    # Near a singular pose, a little friction passes for a large force.
    blur = max(nearness(estimate.space) / NEAR, 1.0) ** 0.5
    if residual > blur * max(m.force, m.least_residual) and not swings:
        return faults.UNEXPECTED_CONTACT, residual
    d = estimate.dynamics
    error = norm(load(times(d.jacobian, reference.q - d.steady_q), 0))
    return (faults.PATH_ERROR, error) if error > m.path_error and mode.elapsed > 0 else ALL_WELL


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
    due = reference.position + estimate.trailing
    error = norm(tangent(due - estimate.dynamics.position, contact.normal))
    if error > m.path_error and mode.elapsed > 0:
        return faults.PATH_ERROR, error

    touching = contact.force > reference.touch_force
    too_deep = mode.phase in (APPROACH, PRESS) and not touching and contact.gap < -m.search_depth
    if too_deep or (mode.phase == PRESS and mode.elapsed > PRESS_TIME):
        return faults.CONTACT_NOT_FOUND, -contact.gap
    return check_loss(m.loss, mode.phase == SLIDE and not touching, estimate, mode)
