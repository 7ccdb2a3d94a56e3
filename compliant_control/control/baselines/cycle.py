"""The cycle with a baseline law in `press` and `slide`. Every other phase is the same for all laws.

A baseline gets all that helps our law: the observer, the friction feed-forward, the filters, the
estimated normal and, on a geared arm, the servo. It is compiled apart from the usual cycle, and
only when a baseline is chosen.
"""

import numpy as np

from compliant_control.control.baselines.damper import damper
from compliant_control.control.baselines.explicit_force import explicit_force
from compliant_control.control.baselines.hybrid import hybrid
from compliant_control.control.baselines.impedance import impedance
from compliant_control.control.baselines.motion import feed_forward, position_loop
from compliant_control.control.baselines.spring import spring
from compliant_control.control.baselines.state import (
    DAMPER,
    EXPLICIT_FORCE,
    HYBRID,
    IMPEDANCE,
    SPRING,
    Baseline,
)
from compliant_control.control.baselines.unified import unified
from compliant_control.control.cycle import command, decide
from compliant_control.control.geared_law import most_push, weigh_in
from compliant_control.control.geared_torques import servo_torques
from compliant_control.control.joint_friction import supply
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.control.rigid_torques import condition_wrench
from compliant_control.control.sequence import enter, touch_force
from compliant_control.control.servo import damping_along
from compliant_control.control.state import Core
from compliant_control.control.surface_task import (
    move_reference,
    sets_off,
    unfiltered_force,
    want_velocity,
)
from compliant_control.control.task_space import joint_motion
from compliant_control.control.torques import torques
from compliant_control.kernels import ZERO, Array, assign, dot, kernel, low_pass, tangent, times
from compliant_control.model.dynamics import joint_torque

LONGEST_PRESS = 3.0
"""Seconds after which a tool in contact slides: a law without an integral may never settle."""


@kernel
def act_as_baseline(core: Core, on_rigid: Baseline, on_geared: Baseline) -> int:
    """As `act`. The baseline has a set of gains for each kind of arm."""
    decide(core)
    r = on_rigid if core.rigid else on_geared
    in_contact = core.progress.phase in (PRESS, SLIDE)
    if in_contact and not r.engaged:
        _engage(core, r)
    on_rigid.engaged = on_geared.engaged = False
    r.engaged = in_contact
    tau_force, tau_motion = _in_contact(core, r) if in_contact else torques(core)
    return command(core, tau_force, tau_motion)


@kernel
def _engage(core: Core, r: Baseline) -> None:
    """Start from where the surface really is."""
    r.touch_gap, r.error = core.contact.height, core.contact.force - core.force_loop.target
    r.force, r.integral, r.tank = core.contact.force, 0.0, r.tank_energy
    assign(r.motion_sum, np.zeros(len(r.motion_sum)))


@kernel
def _in_contact(core: Core, r: Baseline) -> tuple[Array, Array]:
    p = core.progress
    move_reference(core)
    _measure(core, r)
    if p.phase == PRESS and p.elapsed > LONGEST_PRESS and r.touching:
        enter(core, SLIDE)
    return _on_rigid_arm(core, r) if core.rigid else _on_geared_arm(core, r)


@kernel
def _on_rigid_arm(core: Core, r: Baseline) -> tuple[Array, Array]:
    force = _normal_force(r)
    d = core.dynamics
    n = core.contact.normal
    wrench = core.compensation
    condition_wrench(core)
    tau_force = joint_torque(d, force * n - tangent(wrench.force, n), -wrench.moment)
    tau_motion = feed_forward(core) + position_loop(core, r)
    if not core.sensor.present:  # r holds the pressing force, which must not be cancelled.
        tau_motion += joint_torque(d, core.contact.force * n, ZERO)
    outside = joint_torque(d, wrench.force, wrench.moment) + core.observer.disturbance
    net = tau_force + tau_motion - d.bias + outside
    assign(core.joints.expected_acceleration, times(d.inverse_mass, net))
    want_velocity(core, 0.0)
    supply(core.friction, core.wanted_velocity)
    return tau_force, tau_motion + core.friction.torque


@kernel
def _on_geared_arm(core: Core, r: Baseline) -> tuple[Array, Array]:
    up = joint_motion(core.space, core.dynamics, core.contact.normal, ZERO)
    loop = core.force_loop
    weigh_in(core.leaning, core.servo, unfiltered_force(core), loop.target, core.clock.dt)
    b = damping_along(core.servo, up)
    if sets_off(core):
        r.integral = b * core.leaning.rising
    most = most_push(core.leaning, loop, core.contact, b)
    return servo_torques(core, up, 0.0, min(-_normal_force(r), most))


@kernel
def _measure(core: Core, r: Baseline) -> None:
    """The force is filtered after its projection on the normal, so that curvature adds no bias."""
    contact = core.contact
    r.target, r.dt = core.force_loop.target, core.clock.dt
    part = low_pass(core.sensor.bandwidth, r.dt) if core.sensor.present else 1.0
    r.force += part * (unfiltered_force(core) - r.force)
    error = r.force - r.target
    r.error, r.error_rate = error, (error - r.error) / r.dt
    r.height, r.speed = contact.height - r.touch_gap, dot(contact.normal, core.dynamics.velocity)
    r.mass, r.touching = 1 / contact.mobility, contact.force > touch_force(core)
    r.most_integral, r.saturated = 2 * core.limits.force, core.output.saturated_joint >= 0


@kernel
def _normal_force(r: Baseline) -> float:
    if r.law == SPRING:
        return spring(r)
    if r.law == DAMPER:
        return damper(r)
    if r.law == IMPEDANCE:
        return impedance(r)
    if r.law == EXPLICIT_FORCE:
        return explicit_force(r)
    return hybrid(r) if r.law == HYBRID else unified(r)
