"""One control cycle: `sense`, then pinocchio, then `act`."""

import numpy as np

from compliant_control.control import telemetry
from compliant_control.control.compensation import steady, take_as_measured
from compliant_control.control.contact import feel_compliance
from compliant_control.control.estimate import bearable, estimate
from compliant_control.control.faults import (
    GRAVITY_MISMATCH,
    INTERNAL_ERROR,
    NONE,
)
from compliant_control.control.force_loop import blend_to, closing_speed, crossing_speed, follow
from compliant_control.control.gains import blend
from compliant_control.control.history import remember
from compliant_control.control.joint_friction import supply
from compliant_control.control.joint_law import (
    affordable,
    computed_torque,
    give_way,
    joint_acceleration,
)
from compliant_control.control.law import (
    follow_path,
    force_torque,
    motion_torque,
    normal_acceleration,
    posture_acceleration,
)
from compliant_control.control.observer import correct_sent, note_sent
from compliant_control.control.output import adopt, send, with_gravity
from compliant_control.control.phases import (
    APPROACH,
    FAULT,
    MOVE,
    PHASES,
    PRESS,
    RETRACT,
    SLIDE,
)
from compliant_control.control.sequence import (
    drift_to_posture,
    force_goal,
    has_settled,
    hold,
    lift_time,
    near_surface,
    touch_force,
)
from compliant_control.control.shadow import is_open_loop
from compliant_control.control.state import Core
from compliant_control.control.supervisor import supervise
from compliant_control.control.task_space import (
    shortest_motion,
    task_vector,
)
from compliant_control.control.touch import drape, friction
from compliant_control.kernels import Array, kernel
from compliant_control.kernels.linalg import assign, ease, times, within
from compliant_control.kernels.vec import ZERO, dot, store
from compliant_control.model.dynamics import joint_torque
from compliant_control.sensing.clock import tick
from compliant_control.sensing.joints import WITHOUT_VELOCITY, read_joints
from compliant_control.task.feed import advance

PHASE_COUNT = len(PHASES)
NOTICE = 1024
"""Added to the result of `act` when the Controller has something to see to."""


@kernel
def sense(core: Core) -> None:
    """Make a state for pinocchio from the inputs in the telemetry row."""
    shadow = core.shadow
    if shadow.informed and core.output.started:
        applied = with_gravity(core.output, shadow.applied, core.dynamics.gravity)
        correct_sent(core.observer, applied - core.friction.torque)
    if is_open_loop(shadow) and not (shadow.informed and core.joints.without_velocity == 0):
        assign(core.joints.expected_acceleration, np.zeros(len(core.torque)))
    tick(core.clock, core.row[telemetry.TIME])
    read_joints(core.joints, core.clock, core.dynamics.q, core.dynamics.v)


@kernel
def act(core: Core) -> int:
    """Put the command in the telemetry row. Returns fault · PHASE_COUNT + phase."""
    decide(core)
    tau_force, tau_motion = torques(core)
    return command(core, tau_force, tau_motion)


@kernel
def decide(core: Core) -> None:
    """Take in the measurement, and settle the phase."""
    blend(core.gains, core.gain_goals, core.ringing.gain, core.clock.dt)
    estimate(core)
    supervise(core)


@kernel
def torques(core: Core) -> tuple[Array, Array]:
    """τ_force and τ_motion."""
    return _on_surface(core) if near_surface(core.progress.phase) else _in_free_space(core)


@kernel
def command(core: Core, tau_force: Array, tau_motion: Array) -> int:
    """Send the sum of the torques through the limits, and report the cycle."""
    d, p, out = core.dynamics, core.progress, core.output
    first, out.doubts_gravity = not out.started, p.fault == GRAVITY_MISMATCH
    if core.joints.known and not send(out, tau_force + tau_motion, d.gravity, core.clock.dt):
        _recover(core)
    if core.shadow.standing_by and core.shadow.informed:
        adopt(out, core.shadow.applied, d.gravity)
    note_sent(core.observer, out.total - core.friction.torque, first)
    _report(core, tau_force, tau_motion)
    remember(core.history, core.row, p.fault != NONE)
    rewound = core.shadow.on and core.clock.jumped and core.clock.interval < 0
    notice = rewound or core.joints.without_velocity == WITHOUT_VELOCITY
    return p.fault * PHASE_COUNT + p.phase + (NOTICE if notice else 0)


@kernel
def move_reference(core: Core) -> None:
    """Move on what the tool should do near the surface: its place, its posture and its force."""
    p, loop, dt = core.progress, core.force_loop, core.clock.dt
    if p.phase == SLIDE:
        advance(core.feed, core.path, dt)
    follow_path(core.reference, core.feed, core.path, core.contact.gap)
    drape(core.touch, core.reference, core.dynamics.position, core.tool_radius, dt)
    drift_to_posture(core)
    goal = 0.0 if p.phase == RETRACT else force_goal(core)
    if p.retarget:
        blend_to(loop, goal, loop.target)
        p.retarget = False
    follow(loop, goal, dt)


@kernel
def _in_free_space(core: Core) -> tuple[Array, Array]:
    d, p, w = core.dynamics, core.progress, bearable(core, core.gains.motion)
    if p.phase != MOVE and has_settled(core):
        give_way(core.route, d, core.output.limit, w)
    a = affordable(joint_acceleration(core.route, d, p.elapsed, w), d, core.output.limit)
    assign(core.joints.expected_acceleration, a)
    core.reference.position = d.position
    core.force_loop.target = 0.0
    supply(core.friction, np.zeros(len(a)))
    return np.zeros(len(a)), computed_torque(d, a, core.observer.disturbance)


@kernel
def _on_surface(core: Core) -> tuple[Array, Array]:
    d, contact, gains, r = core.dynamics, core.contact, core.gains, core.observer.disturbance
    move_reference(core)
    v_ref = _crossing(core)
    a_n = normal_acceleration(d, core.surface, contact.normal, v_ref, gains.normal)
    a_0 = posture_acceleration(d, core.space, core.posture, gains.motion)
    contact_torque = joint_torque(d, core.compensation.force, core.compensation.moment)
    tau_force = force_torque(d, core.space, contact.normal, a_n, contact_torque)
    tau_motion = motion_torque(d, core.space, contact, core.reference, a_0, r, gains.motion)
    if not core.sensor.present:
        estimated = joint_torque(d, contact.hidden, ZERO)
        tau_force, tau_motion = tau_force - estimated, tau_motion + estimated
    net = tau_force + tau_motion - d.bias + contact_torque + r
    assign(core.joints.expected_acceleration, times(d.inverse_mass, net))
    supply(core.friction, _wanted_velocity(core, v_ref))
    return tau_force, tau_motion + core.friction.torque


@kernel
def _wanted_velocity(core: Core, v_ref: float) -> Array:
    """The joint velocities that the task asks for, less the force loop's quick corrections."""
    d, ref = core.dynamics, core.reference
    rising = core.force_loop.surface_speed if core.progress.phase == SLIDE else v_ref
    linear = ref.velocity + rising * core.contact.normal - d.carried_velocity
    angular = ref.angular_velocity - d.carried_spin
    return shortest_motion(core.space, task_vector(core.space, d, linear, angular))


@kernel
def _crossing(core: Core) -> float:
    """v_ref for the phase."""
    p, loop, contact, dt = core.progress, core.force_loop, core.contact, core.clock.dt
    touching, w = contact.force > touch_force(core), core.compensation
    if touching and core.sensor.present and p.phase in (PRESS, SLIDE):
        steady(w, core.sensor, contact, loop.target, core.gains.normal, dt)
    else:
        take_as_measured(w, core.sensor, contact.force - loop.target)
    if p.phase == APPROACH:
        return -ease(p.elapsed, 0.15)[0] * closing_speed(loop, contact)
    if p.phase == RETRACT and p.lifted_at >= 0:
        return p.lift * ease(p.elapsed - p.lifted_at, lift_time(p.lift))[1]
    if core.sensor.present and p.phase != RETRACT:
        feel_compliance(contact, max(0.15 * loop.goal, 0.5), p.phase == SLIDE, dt)
    f = dot(w.force, contact.normal) if core.sensor.present else contact.force
    learn = touching and p.phase == SLIDE
    return crossing_speed(loop, contact, f, unfiltered_force(core), core.gains.normal, learn, dt)


@kernel
def unfiltered_force(core: Core) -> float:
    """The pressing force of the newest reading, or the estimate where there is no sensor."""
    contact = core.contact
    return dot(core.sensor.raw_force, contact.normal) if core.sensor.present else contact.force


@kernel
def _recover(core: Core) -> None:
    """Wipe whatever may hold a NaN, and fault."""
    zeros = np.zeros(len(core.torque))
    for memory in (core.observer.disturbance, core.observer.baseline, core.dynamics.v):
        if not within(memory, 1e12):
            assign(memory, zeros)
    assign(core.joints.expected_acceleration, zeros)
    core.observer.primed = False
    core.progress.fault = core.progress.fault or INTERNAL_ERROR
    hold(core, FAULT, ZERO)


@kernel
def _report(core: Core, tau_force: Array, tau_motion: Array) -> None:
    row, p = core.row, core.progress
    row[telemetry.PHASE], row[telemetry.FAULT] = p.phase, p.fault
    row[telemetry.FORCE_TARGET], row[telemetry.FORCE] = core.force_loop.target, core.contact.force
    row[telemetry.SPEED], row[telemetry.PROGRESS] = core.feed.speed, core.feed.s / core.path.length
    row[telemetry.FRICTION], row[telemetry.STIFFNESS] = (
        friction(core.touch),
        1 / core.contact.compliance,
    )
    store(row, telemetry.POSITION_TARGET, core.reference.position)
    store(row, telemetry.POSITION, core.dynamics.position)
    store(row, telemetry.NORMAL, core.contact.normal)
    for i, j in enumerate(core.joints.order):
        core.torque[i], core.disturbance[i] = core.output.command[j], core.observer.disturbance[j]
        core.force_torque[i], core.motion_torque[i] = tau_force[j], tau_motion[j]
