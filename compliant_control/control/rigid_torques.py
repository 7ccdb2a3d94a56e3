"""The torques of each phase on a rigid arm: law.py near the surface, and joint_law.py away."""

import numpy as np

from compliant_control.control.compensation import steady, take_as_measured
from compliant_control.control.estimate import bearable
from compliant_control.control.force_loop import crossing_speed
from compliant_control.control.joint_friction import supply
from compliant_control.control.joint_law import affordable, computed_torque, joint_acceleration
from compliant_control.control.law import (
    force_torque,
    motion_torque,
    normal_acceleration,
    posture_acceleration,
)
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.control.sequence import touch_force
from compliant_control.control.state import Core
from compliant_control.control.surface_task import (
    flying_speed,
    is_flying,
    may_integrate,
    unfiltered_force,
    want_velocity,
)
from compliant_control.kernels import ZERO, Array, assign, dot, kernel, times
from compliant_control.model.dynamics import joint_torque


@kernel
def rigid_in_free_space(core: Core) -> Array:
    """τ_motion."""
    d = core.dynamics
    w = bearable(core, core.gains.motion)
    a = affordable(joint_acceleration(core.route, d, w), d, core.output.limit)
    assign(core.joints.expected_acceleration, a)
    supply(core.friction, np.zeros(len(a)))
    return computed_torque(d, a, core.observer.disturbance)


@kernel
def rigid_on_surface(core: Core) -> tuple[Array, Array]:
    """τ_force and τ_motion."""
    d, contact, gains, r = core.dynamics, core.contact, core.gains, core.observer.disturbance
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
    want_velocity(core, core.force_loop.surface_speed if core.progress.phase == SLIDE else v_ref)
    supply(core.friction, core.wanted_velocity)
    return tau_force, tau_motion + core.friction.torque


@kernel
def condition_wrench(core: Core) -> None:
    """Bring the wrench that a rigid arm cancels up to date."""
    contact = core.contact
    target = core.force_loop.target
    touching = contact.force > touch_force(core) and core.progress.phase in (PRESS, SLIDE)
    if touching and core.sensor.present:
        steady(core.compensation, core.sensor, contact, target, core.gains.normal, core.clock.dt)
    else:
        take_as_measured(core.compensation, core.sensor, contact.force - target)


@kernel
def _crossing(core: Core) -> float:
    """v_ref for the phase."""
    loop, contact, dt = core.force_loop, core.contact, core.clock.dt
    touching, w = contact.force > touch_force(core), core.compensation
    condition_wrench(core)
    if is_flying(core):
        return flying_speed(core)
    f = dot(w.force, contact.normal) if core.sensor.present else contact.force
    learn = touching and may_integrate(core)
    return crossing_speed(loop, contact, f, unfiltered_force(core), core.gains.normal, learn, dt)
