"""When one phase gives way to the next, and what is set up on the way in."""

import math

from compliant_control.control.contact import STIFFEST, touch_down
from compliant_control.control.faults import BASE_LOST, GRAVITY_MISMATCH, NONE, UNEXPECTED_CONTACT
from compliant_control.control.force_loop import blend_to, profile_at
from compliant_control.control.geared_law import let_go
from compliant_control.control.joint_law import BRAKING, arrival, brake
from compliant_control.control.phases import APPROACH, FAULT, HOLD, MOVE, PRESS, RETRACT, SLIDE
from compliant_control.control.rehearsal import REHEARSAL
from compliant_control.control.servo import OBSERVER, restart
from compliant_control.control.state import Core
from compliant_control.control.task_space import joint_motion
from compliant_control.control.weighing import weigh_again
from compliant_control.kernels import (
    ZERO,
    Array,
    Vec,
    assign,
    clip,
    dot,
    kernel,
    norm,
    unit,
    within,
)
from compliant_control.sensing.wrench import tare
from compliant_control.task.time_scaling import at_end, has_stopped, rewind

HOVER = 0.2
"""Seconds at rest above the start. The sensor is tared over the last three quarters."""
SETTLE = 10.0
"""Time constants of the observer for which it learns, once the arm holds."""
SOFT_SETTLE = 1.3
"""Seconds in which the servo, which is slower, brings an arm that has moved to rest."""
STILL = 0.05
"""rad/s"""
STICTION_SLACK = 3.0
"""How much further off its target the force may be when the slide begins, if joints may stick."""
FIRST_CONTACT = 0.8
"""Seconds that it takes to learn the stiffness of a surface that was lost and found again."""
UNLOAD = 0.25
"""Seconds for which the force falls before the tool lifts."""
LIFT_SPEED = 0.04
ESCAPE = 0.6
"""Seconds in which the tool leaves the surface, once the base's motion is unknown."""
LARGEST_RETREAT = 0.2
"""rad or m that a joint moves, at most, to unload the tool after a fault."""
STOP_SHORT = 0.02
"""rad or m from a joint limit, beyond which it does not."""


@kernel
def near_surface(phase: int) -> bool:
    """Whether the phase runs on the surface law, not the joint law."""
    return APPROACH <= phase <= RETRACT


@kernel
def touch_force(core: Core) -> float:
    """The force that counts as contact. An estimate needs more, as joint friction blurs it."""
    goal = core.force_loop.goal
    return min(max(0.1 * goal, 0.6), 0.5 * goal) if core.sensor.present else 0.5 * goal


@kernel
def force_goal(core: Core) -> float:
    return profile_at(core.force_loop, core.feed.s / core.path.length)


@kernel
def lift_time(lift: float) -> float:
    return 0.3 + lift / LIFT_SPEED / 2


@kernel
def estimator_bandwidth(core: Core) -> float:
    """kₒ. The servo takes r through a low-pass of its own, so there r need not be slow."""
    return core.gains.observer if core.rigid else OBSERVER * core.servo.pace


@kernel
def has_settled(core: Core) -> bool:
    """Whether a holding arm has finished its route, and its observer has caught up."""
    quiet = min(core.progress.elapsed - arrival(core.route), core.oscillation.calm)
    return quiet > SETTLE / estimator_bandwidth(core)


@kernel
def calm_velocity(core: Core) -> Array:
    """The joints' velocities, less what a powered tool shakes them by and a moving base asks."""
    return core.dynamics.steady_v - core.sensor.vibration.shiver


@kernel
def is_still(core: Core) -> bool:
    """Whether no joint moves."""
    return within(calm_velocity(core), STILL)


@kernel
def may_tare(core: Core) -> bool:
    """Whether the tool is off the surface, under a load small enough to be the sensor's bias."""
    return core.contact.gap > core.clearance / 4 and norm(core.sensor.mean_force) <= core.max_tare


@kernel
def next_phase(core: Core) -> None:
    p, contact, loop = core.progress, core.contact, core.force_loop
    p.elapsed += core.clock.dt
    stop, p.stop = p.stop, False
    if p.phase in (HOLD, FAULT):
        _idle(core, stop)
    elif p.phase == MOVE:
        _move(core, stop)
    elif p.phase == RETRACT:
        _retract(core)
    elif p.phase == SLIDE:
        core.feed.halting = core.feed.halting or stop
        if has_stopped(core.feed, core.path):
            _start_retract(core)
    elif stop:
        _start_retract(core)
    elif p.phase == APPROACH:
        if contact.force > touch_force(core) and p.elapsed > p.rehearsal:
            p.has_touched = True
            enter(core, PRESS)
            blend_to(loop, loop.goal, max(contact.force, 0.4 * loop.goal))
            touch_down(contact)
    else:
        force = contact.force if core.rigid else core.leaning.force
        slack = 1.0 if core.rigid else STICTION_SLACK
        on_target = abs(force - loop.goal) < slack * max(0.03 * loop.goal, 0.3)
        p.settled = p.settled + core.clock.dt if on_target else 0.0
        has_held = not core.sensor.present or contact.age > FIRST_CONTACT
        if p.settled > 0.1 or (p.elapsed > 3 and has_held and contact.force > 0.8 * loop.goal):
            enter(core, SLIDE)


@kernel
def hold(core: Core, phase: int, retreat: Vec) -> None:
    """Brake, move the tool by `retreat`, and stay there."""
    d = core.dynamics
    shift = joint_motion(core.space, d, retreat, ZERO)
    largest = LARGEST_RETREAT
    for i, q in enumerate(d.q):
        below, above = (
            core.posture.lower[i] + STOP_SHORT - q,
            core.posture.upper[i] - STOP_SHORT - q,
        )
        shift[i] = clip(shift[i], min(below, 0.0), max(above, 0.0))
        largest = max(largest, abs(shift[i]))
    duration = lift_time(norm(retreat)) if norm(retreat) > 0 else core.clock.period
    shift = LARGEST_RETREAT / largest * shift
    brake(core.route, d.steady_q, calm_velocity(core), shift, duration, core.gains.motion)
    enter(core, phase)
    core.sensor.mean_count = 0


@kernel
def latch(core: Core, fault: int, value: float, pressing: bool) -> None:
    """Enter a fault: forget what the observer learnt from it, unload the tool, and come to rest.

    `pressing` says that the tool may be on the surface though the phase does not say so.
    """
    p, contact = core.progress, core.contact
    retreat = ZERO
    if fault == UNEXPECTED_CONTACT:
        retreat = core.clearance / 2 * unit(core.sensor.force + contact.hidden, ZERO)
    if near_surface(p.phase) or pressing:
        sunk = max(-contact.gap, contact.force * contact.compliance, 0.0)
        coasting = (
            max(-dot(core.dynamics.velocity, contact.normal), 0) * BRAKING / core.gains.motion
        )
        retreat += (min(sunk, 0.05) + coasting + core.clearance / 2) * contact.normal
    if fault != GRAVITY_MISMATCH and (p.phase != HOLD or pressing):
        assign(core.observer.disturbance, core.observer.baseline)
        restart(core.servo, core.observer.baseline)
    if fault == GRAVITY_MISMATCH:
        weigh_again(core.servo.weighing, core.servo.disturbance)
    p.fault, p.fault_value, p.depart = fault, value, False
    p.has_moved = True
    if fault == BASE_LOST:  # From here on the tool sways with the base, and must stay clear.
        retreat += max(2 * core.sway.widest - contact.gap, 0.0) * contact.normal
    hold(core, FAULT, retreat)
    if fault == BASE_LOST:
        core.route.arrivals[1] = min(core.route.arrivals[1], ESCAPE)


@kernel
def enter(core: Core, phase: int) -> None:
    p = core.progress
    p.phase, p.elapsed, p.settled, p.at_rest = phase, 0.0, 0.0, False
    core.feed.speed = core.feed.acceleration = 0.0
    core.limits.out_of_contact = 0.0
    core.output.switching = True


@kernel
def _idle(core: Core, stop: bool) -> None:
    p = core.progress
    swaying = p.has_moved and not core.rigid and p.elapsed < arrival(core.route) + SOFT_SETTLE
    p.at_rest = has_settled(core) and (core.shadow.on or (is_still(core) and not swaying))
    if p.resume:
        p.phase, p.fault, p.resume = HOLD, NONE, False
    elif p.depart and stop:
        p.depart = False
        hold(core, HOLD, ZERO)
    elif p.depart:
        p.is_clear = may_tare(core)
        if p.is_clear and core.tares:
            tare(core.sensor)
        p.depart = p.completed = False
        assign(core.observer.baseline, core.observer.disturbance)
        p.shaken_at = 0.0
        p.has_moved = True
        rewind(core.feed)
        enter(core, MOVE)


@kernel
def _move(core: Core, stop: bool) -> None:
    p, loop = core.progress, core.force_loop
    if core.gearing.tone >= 0:
        p.shaken_at = p.elapsed
    hovered = p.elapsed - max(arrival(core.route), p.shaken_at)
    p.is_clear = p.is_clear or core.contact.gap > core.clearance / 2
    if hovered < HOVER / 4:
        core.sensor.mean_count = 0
    if stop:
        hold(core, HOLD, ZERO)
    elif hovered > HOVER:
        if core.tares and may_tare(core):
            tare(core.sensor)
        assign(core.posture.positions, core.dynamics.q)
        assign(core.observer.baseline, core.observer.disturbance)
        blend_to(loop, force_goal(core), force_goal(core))
        loop.lag_rate = loop.surface_speed = 0.0
        core.contact.compliance = 1 / STIFFEST
        core.limits.stillest = 0.0
        let_go(core.leaning)
        needed = not (core.rigid or core.shadow.on or p.has_touched)
        p.rehearsal = REHEARSAL if needed and len(core.margin.obstacles) == 0 else 0.0
        enter(core, APPROACH)


@kernel
def _start_retract(core: Core) -> None:
    pressing = core.progress.phase != APPROACH
    enter(core, RETRACT)
    blend_to(core.force_loop, 0.0, core.force_loop.target if pressing else 0.0)
    core.force_loop.surface_speed = 0.0
    core.progress.lifted_at = -1.0


@kernel
def _retract(core: Core) -> None:
    p = core.progress
    if p.lifted_at < 0 and (p.elapsed > UNLOAD or core.force_loop.target <= 0):
        sunk = core.contact.force * core.contact.compliance
        least = core.clearance / 2 + clip(sunk, 0.0, 0.05)
        p.lifted_at, p.lift = p.elapsed, max(core.clearance - core.contact.gap, least)
    elif p.lifted_at >= 0 and p.elapsed > p.lifted_at + lift_time(p.lift):
        p.completed = at_end(core.feed, core.path)
        hold(core, HOLD, ZERO)


@kernel
def drift_to_posture(core: Core) -> None:
    """Let the posture that is held creep to the preferred one, so that nothing jerks."""
    most = 0.2 * core.clock.dt
    for i, preferred in enumerate(core.preferred_posture):
        if not math.isnan(preferred):
            core.posture.positions[i] += clip(preferred - core.posture.positions[i], -most, most)
