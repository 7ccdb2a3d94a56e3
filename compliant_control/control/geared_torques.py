"""The torques of each phase on an arm not known to be rigid: geared_law.py, and the servo."""

import numpy as np

from compliant_control.control.force_loop import inward_speed
from compliant_control.control.geared_law import (
    PUSH_RATIO,
    fall_behind,
    path_torque,
    posture_velocity,
    pressing_force,
    side_load,
    surface_rising,
    weigh_in,
)
from compliant_control.control.joint_friction import supply_held
from compliant_control.control.joint_law import affordable, computed_torque
from compliant_control.control.phases import APPROACH, FAULT, HOLD, RETRACT
from compliant_control.control.sequence import calm_velocity, touch_force
from compliant_control.control.servo import (
    damper_torque,
    damping_along,
    reject,
    spring_torque,
)
from compliant_control.control.state import Core
from compliant_control.control.surface_task import (
    flying_speed,
    is_flying,
    may_integrate,
    sets_off,
    unfiltered_force,
    want_velocity,
)
from compliant_control.control.task_space import joint_motion
from compliant_control.control.touch import friction
from compliant_control.kernels import ZERO, Array, assign, clip, dot, kernel, tangent, times
from compliant_control.model.dynamics import joint_torque

FRICTION_LEAD = 0.8
"""The share of the loop's delay by which a joint's friction is reversed ahead of the joint."""
MOVING = 0.004
"""rad/s from which a joint's r counts in full."""


@kernel
def geared_in_free_space(core: Core) -> Array:
    """τ_motion."""
    d = core.dynamics
    route = core.route
    servo = core.servo
    _reject(core, core.observer.disturbance)
    feedback = damper_torque(servo, route.velocities - calm_velocity(core), core.clock.dt)
    feedback += spring_torque(servo, route.positions - d.steady_q)
    if core.clock.slow_run > 1:  # States that come slowly add to the delay.
        feedback *= min(servo.latency / core.clock.interval, 1.0) ** 2
    feedback += core.gearing.torque
    a = affordable(route.accelerations, d, core.output.limit)
    _expect(core, a, feedback)
    supply_held(core.friction, core.wanted_velocity, core.clock.dt)
    return computed_torque(d, a, servo.disturbance) + feedback + core.friction.torque


@kernel
def geared_on_surface(core: Core) -> tuple[Array, Array]:
    """τ_force and τ_motion."""
    p = core.progress
    loop = core.force_loop
    servo = core.servo
    dt = core.clock.dt
    up = joint_motion(core.space, core.dynamics, core.contact.normal, ZERO)
    f = unfiltered_force(core)
    weigh_in(core.leaning, servo, f, loop.target, dt)
    if is_flying(core):
        # The approach meets its first light touch with as much, or it would stall there.
        closing = p.phase == APPROACH and p.elapsed > p.rehearsal
        return servo_torques(core, up, flying_speed(core), closing * max(core.leaning.force, 0.0))
    if sets_off(core):
        loop.surface_speed = core.leaning.rising
    b = damping_along(servo, up)
    gain = core.gains.normal / servo.defaults.normal
    learn = may_integrate(core)
    push = pressing_force(core.leaning, servo, loop, core.contact, f, b, gain, learn, dt)
    return servo_torques(core, up, loop.surface_speed, push)


@kernel
def servo_torques(core: Core, up: Array, v_ref: float, push: float) -> tuple[Array, Array]:
    """The two terms of geared_law.py, for a force `push` into the surface. `up` is J⁺n."""
    d = core.dynamics
    space = core.space
    ref = core.reference
    servo = core.servo
    n = core.contact.normal
    leaning = core.leaning
    dt = core.clock.dt
    flying = is_flying(core)
    rising = surface_rising(leaning, dot(d.velocity - ref.velocity, n), dt)
    if flying:
        rising = v_ref
    elif core.progress.phase != RETRACT and leaning.force < touch_force(core) / 2:
        rising = -inward_speed(core.force_loop, core.contact)  # Or stiction stalls the search.
    want_velocity(core, rising)
    assign(core.wanted_velocity, core.wanted_velocity + posture_velocity(d, space, core.posture))

    r = core.observer.disturbance
    side = ZERO
    if core.sensor.present:
        load = clip(PUSH_RATIO * leaning.force, 0.0, core.force_loop.target)
        drag = 0.0 if flying else friction(core.touch) * load
        side = side_load(leaning, servo, core.sensor, n, ref.velocity, drag, dt)
    elif not flying:  # r holds the pressing force, which must not be cancelled.
        r = r - joint_torque(d, core.contact.force * n, ZERO)
    _reject(core, r)

    across = dot(ref.acceleration, n) * up
    along = joint_motion(
        space,
        d,
        tangent(ref.acceleration, n) - d.bias_acceleration,
        ref.angular_acceleration - d.angular_bias_acceleration,
    )
    v = d.v - core.sensor.vibration.shiver
    velocity_error = core.wanted_velocity + (v_ref - rising) * up - v
    fall_behind(leaning, space, velocity_error, dt)
    feedback = damper_torque(servo, velocity_error, dt)
    feedback += path_torque(leaning, servo, d, space, ref, n, up)
    supply_held(core.friction, core.wanted_velocity + FRICTION_LEAD * servo.latency * along, dt)
    leaning_torque = joint_torque(d, -push * n - side, -leaning.moment)
    outside = joint_torque(d, core.sensor.force, core.sensor.moment)
    _expect(core, across + along, feedback + leaning_torque + outside)
    tau_motion = computed_torque(d, along, servo.disturbance) + feedback + core.friction.torque
    return times(d.mass, across) + leaning_torque, tau_motion


@kernel
def _reject(core: Core, r: Array) -> None:
    """Bring the servo's r̄ up to date. Friction that has just been learnt is r̄'s no longer."""
    friction = core.friction
    servo = core.servo
    resting = core.progress.phase in (HOLD, FAULT)
    moving = np.ones(len(r))
    for i in range(len(r)):
        servo.disturbance[i] += friction.learnt[i] * friction.way[i]
        if not resting:
            speed = max(abs(core.wanted_velocity[i]), abs(friction.velocity[i]))
            moving[i] = min((speed / MOVING) ** 2, 1.0)
    reject(servo, r, moving, core.gains, core.clock.dt)


@kernel
def _expect(core: Core, planned: Array, unbalanced: Array) -> None:
    """Note the acceleration that the command should bring about, given what r̄ lacks of r."""
    torque = unbalanced + core.observer.disturbance - core.servo.disturbance
    assign(core.joints.expected_acceleration, planned + times(core.dynamics.inverse_mass, torque))
