"""Looks for faults. Each check returns a fault's code and the measurement that shows it."""

from compliant_control.control import faults
from compliant_control.control.faults import NONE
from compliant_control.control.margin import smallest_gap, stopping_time
from compliant_control.control.oscillation import ENDURANCE, is_oscillating
from compliant_control.control.phases import APPROACH, HOLD, MOVE, PRESS, RETRACT, SLIDE
from compliant_control.control.sequence import near_surface, touch_force
from compliant_control.control.state import Core
from compliant_control.control.weighing import is_weighing
from compliant_control.kernels import dot, inner, kernel, load, low_pass, norm, tangent, times

SLOW_RUN = 5
LOST_TIME = 0.5
FROZEN_TIME = 0.1
PRESS_TIME = 10.0
SATURATED_TIME = 0.25
GRAVITY_SHARE = 0.6
HIGHEST_FRICTION = 1.2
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

Finding = tuple[int, float]


@kernel
def find_fault(core: Core) -> Finding:
    found = _check_inputs(core)
    if found[0] == NONE and core.joints.known:
        found = _check_arm(core)
    if found[0] == NONE and core.progress.phase != HOLD and len(core.margin.obstacles) > 0:
        found = _check_margin(core)
    if found[0] == NONE and core.progress.phase == MOVE:
        found = _check_move(core)
    if found[0] == NONE and near_surface(core.progress.phase):
        found = _check_sensor(core)
        if found[0] == NONE:
            found = _check_contact(core)
    oscillation = core.oscillation
    if (found[0] in SYMPTOMS and is_oscillating(oscillation)) or (
        found[0] == NONE and oscillation.endured > ENDURANCE
    ):
        return faults.OSCILLATION, oscillation.frequency
    return found


@kernel
def _may_trust_r(core: Core) -> bool:
    """While the arm oscillates r holds the swing of its springs, until lower gains end it."""
    return not is_oscillating(core.oscillation)


@kernel
def _check_inputs(core: Core) -> Finding:
    clock, moving = core.clock, core.progress.phase != HOLD
    blind = max(core.joints.blind, core.sensor.blind)
    if blind > core.limits.bridge:
        return faults.NON_FINITE_INPUT, blind
    if clock.stuck > clock.timeout:
        return faults.STALE_INPUT, clock.stuck
    if clock.slow_run >= SLOW_RUN:
        return faults.SLOW_INPUT, 1 / clock.interval
    if moving and clock.jumped:
        return faults.TIME_JUMP if clock.interval < 0 else faults.STALE_INPUT, clock.interval
    if core.base.moves:
        age = max(core.base_sensor.odometry_age, core.base_sensor.force_age)
        if age > clock.timeout:
            return faults.BASE_LOST, age
    if moving and core.joints.jumped:
        return faults.POSITION_JUMP, 0.0
    if moving and clock.missed_share > core.limits.missed_share:
        return faults.OVERRUN, clock.missed_share
    return NONE, 0.0


@kernel
def _check_arm(core: Core) -> Finding:
    d, limits, phase = core.dynamics, core.limits, core.progress.phase
    weight, strength = inner(d.gravity, d.gravity), inner(core.output.limit, core.output.limit)
    if phase in (HOLD, MOVE) and weight > 1e-4 * strength and _may_trust_r(core):
        weighing = core.servo.weighing
        jolted = is_weighing(weighing) and not core.rigid  # Light rotors make r leap at first.
        missed = weighing.estimate if jolted else core.observer.disturbance
        unexplained = abs(inner(missed, d.gravity)) / weight
        if unexplained > GRAVITY_SHARE and (phase == HOLD or weight > 1e-2 * strength):
            return faults.GRAVITY_MISMATCH, unexplained

    limits.saturated = limits.saturated + core.clock.dt if core.output.saturated_joint >= 0 else 0.0
    if limits.saturated > SATURATED_TIME:
        return faults.SATURATION, core.output.saturated_joint + 1.0

    speed = norm(d.velocity) / limits.speed
    for i in range(len(d.q)):
        speed = max(speed, abs(d.v[i]) / core.joints.speed_limit[i])
        ahead = d.q[i] + LIMIT_AHEAD * d.v[i]
        if near_surface(phase) and not core.posture.lower[i] < ahead < core.posture.upper[i]:
            return faults.JOINT_LIMIT, i + 1.0
    return (faults.SPEED_LIMIT, speed) if speed > 1 else (NONE, 0.0)


@kernel
def _check_margin(core: Core) -> Finding:
    margin = core.margin
    gap = smallest_gap(margin, core.dynamics, stopping_time(margin, core.gains.motion))
    return (faults.OBSTACLE, max(gap, 0.0)) if gap < margin.least else (NONE, 0.0)


@kernel
def _check_move(core: Core) -> Finding:
    d, limits = core.dynamics, core.limits
    felt, hidden = norm(core.sensor.force), norm(core.contact.hidden)
    if felt > (limits.collision_force if core.progress.is_clear else limits.force):
        return faults.UNEXPECTED_CONTACT, felt
    if hidden > max(limits.force, 25.0) and _may_trust_r(core):
        return faults.UNEXPECTED_CONTACT, hidden
    error = norm(load(times(d.jacobian, core.route.positions - d.steady_q), 0))
    if error > limits.path_error and core.progress.elapsed > 0:
        return faults.PATH_ERROR, error
    return NONE, 0.0


@kernel
def _check_sensor(core: Core) -> Finding:
    """A sensor that lies makes the observer take contact for a disturbance, and push on."""
    contact, limits, goal = core.contact, core.limits, core.force_loop.goal
    limits.level = max(goal, limits.level * (1 - low_pass(1.0, core.clock.dt)))
    if not core.sensor.present:
        return NONE, 0.0
    if contact.force < -max(0.3 * limits.level, 2.0):
        return faults.WRENCH_SIGN, -contact.force
    allowed = limits.disagreement or max(1.25 * limits.level, 6.0)
    if contact.force > touch_force(core) or core.progress.phase == RETRACT:
        allowed = max(1.3 * allowed, 15.0)
    hidden = dot(contact.hidden, contact.normal)
    frozen = core.sensor.unchanged > FROZEN_TIME and core.progress.phase == SLIDE
    if core.progress.phase == APPROACH:
        limits.stillest = max(limits.stillest, core.sensor.unchanged)
    # The joints may be slow to feel a drift, and the servo lets go of a surface that it cannot
    # feel. But a sensor that was noisy in the approach stays so while it lives.
    died = limits.stillest < FROZEN_TIME and core.sensor.unchanged > LOST_TIME
    if died and limits.out_of_contact > 0:
        return faults.SENSOR_MISMATCH, limits.level
    if frozen and (died or abs(hidden) > allowed / 3):
        return faults.SENSOR_MISMATCH, abs(hidden)
    if hidden > allowed or (limits.out_of_contact > LOST_TIME and hidden > allowed / 2):
        return faults.SENSOR_MISMATCH, hidden
    return NONE, 0.0


@kernel
def _check_contact(core: Core) -> Finding:
    contact, limits, p = core.contact, core.limits, core.progress
    if contact.force > limits.force:
        return faults.FORCE_LIMIT, contact.force
    measured = core.sensor.force if core.sensor.present else contact.hidden
    sideways = norm(tangent(measured, contact.normal))
    if sideways > limits.collision_force + HIGHEST_FRICTION * max(contact.force, 0.0):
        return faults.UNEXPECTED_CONTACT, sideways
    error = norm(tangent(core.reference.position - core.dynamics.position, contact.normal))
    if error > limits.path_error and p.elapsed > 0:
        return faults.PATH_ERROR, error

    touching = contact.force > touch_force(core)
    searching = p.phase in (APPROACH, PRESS) and not touching
    if (searching and contact.gap < -limits.search_depth) or (
        p.phase == PRESS and p.elapsed > PRESS_TIME
    ):
        return faults.CONTACT_NOT_FOUND, -contact.gap
    if limits.out_of_contact > LOST_TIME:
        return faults.CONTACT_LOST, limits.out_of_contact
    lost = p.phase == SLIDE and not touching
    limits.out_of_contact = limits.out_of_contact + core.clock.dt if lost else 0.0
    return NONE, 0.0
