"""The state machine: when one phase gives way to the next. It writes the mode, and nothing else."""

from compliant_control.control.arm_signals import (
    ArmEstimate,
    ArmMode,
    Reference,
    has_settled,
    lift_time,
)
from compliant_control.control.faults import (
    BASE_LOST,
    GRAVITY_MISMATCH,
    GUARD_TAKEOVER,
    NONE,
    NOT_FOLLOWING,
    RUNAWAY,
    SENSOR_DRIFT,
    UNEXPECTED_CONTACT,
)
from compliant_control.control.gains import BRAKING
from compliant_control.control.phases import (
    APPROACH,
    FAULT,
    HOLD,
    MOVE,
    PRESS,
    RETRACT,
    SLIDE,
    near_surface,
)
from compliant_control.control.signals import Requests
from compliant_control.control.supervision.latch import enter, resume
from compliant_control.kernels import ZERO, Struct, Vec, clip, dot, kernel, norm, unit, within
from compliant_control.scenario import Scenario

HOVER = 0.2
"""Seconds at rest above the start. The sensor is tared over the last three quarters."""
HOVER_CYCLES = 60
"""At least, under position commands, whose rates are low."""
REHEARSAL = 1.0
"""Seconds of small motion before a geared arm's first approach: see reference/rehearsal.py."""
SOFT_SETTLE = 1.3
"""Seconds in which the servo, which is slower, brings an arm that has moved to rest."""
SETTLING_LAGS = 3.0
"""The same under position commands, over their lag."""
STILL = 0.05
"""rad/s or m/s, below which a joint counts as still."""
ON_TARGET = 0.1
"""Seconds for which the force must be on its target, before the slide begins."""
STICTION_SLACK = 3.0
"""How much further off its target the force may be then, if joints may stick."""
LONGEST_PRESS = 3.0
"""Seconds after which a force that is only near its target will do."""
FIRST_CONTACT = 0.8
"""Seconds that it takes to learn the stiffness of a surface that was lost and found again."""
FALSE_TOUCH = 0.4
"""Seconds without a force above the surface, after which a touch was the sensor's noise."""
UNLOAD = 0.25
"""Seconds for which the force falls before the tool lifts."""
DEEPEST = 0.05
"""Metres: the most that a lift allows for the tool to have sunk into the surface."""
ESCAPE = 0.6
"""Seconds in which the tool leaves the surface, once the base's motion is unknown."""


class Sequencer(Struct):
    """The settings of the sequence, and what it remembers."""

    clearance: float
    tares: bool  # By itself, before each approach.
    max_tare: float
    hover: float
    settles: bool  # The law brings the force to its target. One without an integral may not.
    may_rehearse: bool = True  # No obstacle is in the way of that.

    settled: float = 0.0  # Seconds for which the force has been on target.
    shaken_at: float = 0.0  # When, in `move_to_start`, the test of the gearing last shook the arm.
    has_moved: bool = False  # The arm has left, or been thrown out of, its first hold.
    has_touched: bool = False  # An approach has ended on the surface.


def make_sequencer(scenario: Scenario, settles: bool) -> Sequencer:
    """With the scenario's settings."""
    cycles = HOVER_CYCLES * scenario.driver.takes_positions
    return Sequencer(
        clearance=scenario.control.clearance,
        tares=scenario.sensor.tare,
        max_tare=scenario.sensor.max_tare,
        hover=max(HOVER, cycles / scenario.control.rate),
        settles=settles,
    )


@kernel
def is_still(estimate: ArmEstimate) -> bool:
    """Whether no joint moves."""
    return within(estimate.calm_v, STILL)


@kernel
def may_tare(s: Sequencer, estimate: ArmEstimate) -> bool:
    """Whether the tool is off the surface, under a load small enough to be the sensor's bias."""
    return estimate.contact.gap > s.clearance / 4 and estimate.wrench.load <= s.max_tare


@kernel
def hold(phase: int, retreat: Vec, period: float, mode: ArmMode) -> None:
    """Brake, move the tool by `retreat`, and stay there."""
    enter(mode, phase)
    moves = norm(retreat) > 0  # Not if it is no number.
    mode.retreat = retreat if moves else ZERO
    mode.duration = lift_time(norm(retreat)) if moves else period
    mode.unsteady = True
    mode.between = False


@kernel
def respond(s: Sequencer, estimate: ArmEstimate, mode: ArmMode) -> None:
    """To the fault that has just latched: forget what it taught, unload the tool, and rest."""
    contact = estimate.contact
    again = mode.phase == FAULT
    pressing = (again or mode.fault == GUARD_TAKEOVER) and _may_touch(s, estimate)
    retreat = ZERO
    if mode.fault == UNEXPECTED_CONTACT and not again:
        retreat = s.clearance / 2 * unit(estimate.wrench.force + contact.residual_force, ZERO)
    if near_surface(mode.phase) or pressing:
        sunk = max(-contact.gap, contact.force * contact.compliance, 0.0)
        closing = max(-dot(estimate.dynamics.velocity, contact.normal), 0)
        coasting = closing * BRAKING / mode.gains.motion
        retreat += (min(sunk, DEEPEST) + coasting + s.clearance / 2) * contact.normal
    mode.reweighs = mode.fault == GRAVITY_MISMATCH and not again
    mode.forgets = mode.fault != GRAVITY_MISMATCH and (mode.phase != HOLD or pressing)
    misled = estimate.flaw != NONE and mode.phase == APPROACH  # The baseline is quick there.
    mode.distrusts = misled or mode.fault in (NOT_FOLLOWING, RUNAWAY, SENSOR_DRIFT)
    s.has_moved = True
    if mode.fault == BASE_LOST and not again:  # The tool will sway with the base: keep it clear.
        retreat += max(2 * estimate.base_travel - contact.gap, 0.0) * contact.normal
    hold(FAULT, retreat, estimate.clock.period, mode)
    if mode.fault == BASE_LOST:
        mode.duration = min(mode.duration, ESCAPE)


@kernel
def back_off(s: Sequencer, estimate: ArmEstimate, mode: ArmMode) -> None:
    """From whatever the tool still presses on, after a fault's response."""
    respond(s, estimate, mode)
    if norm(mode.retreat) == 0:
        retreat = s.clearance / 2 * unit(estimate.wrench.force, ZERO)
        hold(FAULT, retreat, estimate.clock.period, mode)


@kernel
def next_phase(
    s: Sequencer, requests: Requests, estimate: ArmEstimate, reference: Reference, mode: ArmMode
) -> None:
    """Go on with the task."""
    mode.elapsed += estimate.clock.dt
    stop = requests.stop
    requests.stop = False
    if mode.phase in (HOLD, FAULT):
        _idle(s, requests, stop, estimate, mode)
    elif mode.phase == MOVE:
        _move(s, stop, estimate, mode)
    elif mode.phase == RETRACT:
        _retract(s, estimate, reference, mode)
    elif mode.phase == SLIDE:
        mode.halting = mode.halting or stop
        if reference.slow and (mode.halting or reference.at_end):
            _start_retract(mode)
    elif stop:
        _start_retract(mode)
    elif mode.phase == PRESS:
        _press(s, estimate, reference, mode)
    elif estimate.contact.force > reference.touch_force and mode.elapsed > mode.rehearsal:
        s.has_touched = True
        s.settled = 0.0
        enter(mode, PRESS)


@kernel
def _may_touch(s: Sequencer, estimate: ArmEstimate) -> bool:
    """Whether the tool may be on the surface, even if that is not where it is described."""
    contact = estimate.contact
    sensed = estimate.wrench.present and contact.force > 2.0 and contact.gap < 2 * s.clearance
    return sensed or contact.gap < 0.6 * s.clearance


@kernel
def _idle(
    s: Sequencer, requests: Requests, stop: bool, estimate: ArmEstimate, mode: ArmMode
) -> None:
    settling = SETTLING_LAGS * mode.lag if mode.lag > 0 else SOFT_SETTLE
    swaying = s.has_moved and not mode.rigid and mode.elapsed < mode.duration + settling
    mode.at_rest = has_settled(mode) and (mode.shadow or (is_still(estimate) and not swaying))
    if requests.resume:
        resume(requests, mode)
    elif requests.start and stop:
        requests.start = False
        hold(HOLD, ZERO, estimate.clock.period, mode)
    elif requests.start:
        mode.is_clear = may_tare(s, estimate)
        mode.tares = mode.is_clear and s.tares and not mode.between
        mode.identifying = requests.identify
        requests.start = mode.completed = mode.halting = mode.between = False
        s.shaken_at = 0.0
        s.has_moved = True
        enter(mode, MOVE)


@kernel
def _move(s: Sequencer, stop: bool, estimate: ArmEstimate, mode: ArmMode) -> None:
    if mode.shaking:
        s.shaken_at = mode.elapsed
    hovered = mode.elapsed - max(mode.duration, s.shaken_at) - SETTLING_LAGS * mode.lag
    mode.is_clear = mode.is_clear or estimate.contact.gap > s.clearance / 2
    mode.unsteady = hovered < s.hover / 4
    if stop:
        hold(HOLD, ZERO, estimate.clock.period, mode)
    elif hovered > s.hover and not mode.identifying:
        mode.tares = s.tares and may_tare(s, estimate)
        blind = mode.shadow and not estimate.informed  # It could learn nothing from a rehearsal.
        needed = not (mode.rigid or blind or s.has_touched or mode.lag > 0)
        mode.rehearsal = REHEARSAL if needed and s.may_rehearse else 0.0
        enter(mode, APPROACH)


@kernel
def _press(s: Sequencer, estimate: ArmEstimate, reference: Reference, mode: ArmMode) -> None:
    contact = estimate.contact
    goal = reference.force_goal
    force = contact.force if mode.rigid else contact.slow_force
    slack = 1.0 if mode.rigid else STICTION_SLACK
    on_target = abs(force - goal) < slack * max(0.03 * goal, 0.3)
    s.settled = s.settled + estimate.clock.dt if on_target else 0.0
    has_held = not estimate.wrench.present or contact.age > FIRST_CONTACT
    near = (
        has_held and contact.force > 0.8 * goal
        if s.settles
        else contact.force > reference.touch_force
    )
    overdue = mode.elapsed > LONGEST_PRESS
    done = s.settled > ON_TARGET + SETTLING_LAGS * mode.lag or (overdue and near)
    untouched = estimate.wrench.present and contact.gap > 0 and force < reference.touch_force / 3
    if done and not contact.dithers:
        enter(mode, SLIDE)
    elif untouched and not mode.rigid and mode.elapsed > FALSE_TOUCH + SETTLING_LAGS * mode.lag:
        mode.rehearsal = 0.0
        enter(mode, APPROACH)


@kernel
def _start_retract(mode: ArmMode) -> None:
    enter(mode, RETRACT)
    mode.lifted_at = -1.0


@kernel
def _retract(s: Sequencer, estimate: ArmEstimate, reference: Reference, mode: ArmMode) -> None:
    contact = estimate.contact
    if mode.lifted_at < 0 and (mode.elapsed > UNLOAD or reference.force <= 0):
        least = s.clearance / 2 + clip(contact.force * contact.compliance, 0.0, DEEPEST)
        mode.lifted_at = mode.elapsed
        mode.lift = max(s.clearance - contact.gap, least)
    elif mode.lifted_at >= 0 and mode.elapsed > mode.lifted_at + lift_time(mode.lift):
        hold(HOLD, ZERO, estimate.clock.period, mode)
        mode.completed = reference.at_end and not mode.continues
        mode.between = reference.at_end and mode.continues
        mode.news = mode.news or mode.between
