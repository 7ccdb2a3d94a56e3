"""The cycle with a rival law in `press` and `slide`. Every other phase is the same for all laws.

It is compiled apart from the usual cycle, and only when a rival is chosen.
"""

import numpy as np

from compliant_control.control.contact import feel_compliance
from compliant_control.control.cycle import (
    command,
    decide,
    move_reference,
    torques,
    unfiltered_force,
)
from compliant_control.control.joint_friction import supply
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.control.rivals.damper import damper
from compliant_control.control.rivals.explicit_force import explicit_force
from compliant_control.control.rivals.hybrid import hybrid
from compliant_control.control.rivals.impedance import impedance
from compliant_control.control.rivals.motion import feed_forward, position_loop
from compliant_control.control.rivals.spring import spring
from compliant_control.control.rivals.state import (
    DAMPER,
    EXPLICIT_FORCE,
    HYBRID,
    IMPEDANCE,
    SPRING,
    Rival,
)
from compliant_control.control.rivals.unified import unified
from compliant_control.control.sequence import enter, touch_force
from compliant_control.control.state import Core
from compliant_control.kernels import Array, kernel
from compliant_control.kernels.linalg import assign, share, times
from compliant_control.kernels.vec import ZERO, dot
from compliant_control.model.dynamics import joint_torque

LONGEST_PRESS = 3.0
"""Seconds after which a tool in contact slides: a law without an integral may never settle."""


@kernel
def act_as_rival(core: Core, r: Rival) -> int:
    """As `act`."""
    decide(core)
    in_contact = core.progress.phase in (PRESS, SLIDE)
    if in_contact and not r.engaged:
        _engage(core, r)
    r.engaged = in_contact
    tau_force, tau_motion = _in_contact(core, r) if in_contact else torques(core)
    return command(core, tau_force, tau_motion)


@kernel
def _engage(core: Core, r: Rival) -> None:
    """Start from where the surface really is, and from what the approach learnt of the model."""
    r.touch_gap, r.error = core.contact.height, core.contact.force - core.force_loop.target
    r.force, r.integral, r.tank = core.contact.force, 0.0, r.tank_energy
    assign(r.model_error, core.observer.disturbance)
    assign(r.motion_sum, np.zeros(len(r.motion_sum)))
    supply(core.friction, np.zeros(len(core.torque)))


@kernel
def _in_contact(core: Core, r: Rival) -> tuple[Array, Array]:
    d, p, sensor = core.dynamics, core.progress, core.sensor
    move_reference(core)
    _measure(core, r)
    if p.phase == PRESS and p.elapsed > LONGEST_PRESS and r.touching:
        enter(core, SLIDE)
    tau_force = joint_torque(d, _normal_force(r) * core.contact.normal, ZERO)
    tau_motion = feed_forward(core, r) + position_loop(core, r)
    outside = joint_torque(d, sensor.force, sensor.moment) + core.observer.disturbance
    net = tau_force + tau_motion - d.bias + outside
    assign(core.joints.expected_acceleration, times(d.inverse_mass, net))
    return tau_force, tau_motion


@kernel
def _measure(core: Core, r: Rival) -> None:
    """The force is filtered after its projection on the normal, so that curvature adds no bias."""
    contact = core.contact
    r.target, r.dt = core.force_loop.target, core.clock.dt
    part = share(core.sensor.bandwidth, r.dt) if core.sensor.present else 1.0
    r.force += part * (unfiltered_force(core) - r.force)
    error = r.force - r.target
    r.error, r.error_rate = error, (error - r.error) / r.dt
    r.height, r.speed = contact.height - r.touch_gap, dot(contact.normal, core.dynamics.velocity)
    r.mass, r.touching = 1 / contact.mobility, contact.force > touch_force(core)
    swing, sliding = max(0.15 * core.force_loop.goal, 0.5), core.progress.phase == SLIDE
    feel_compliance(contact, swing, sliding, r.dt)  # For feeling an unknown surface.
    r.most_integral, r.saturated = 2 * core.limits.force, core.output.saturated_joint >= 0


@kernel
def _normal_force(r: Rival) -> float:
    if r.law == SPRING:
        return spring(r)
    if r.law == DAMPER:
        return damper(r)
    if r.law == IMPEDANCE:
        return impedance(r)
    if r.law == EXPLICIT_FORCE:
        return explicit_force(r)
    return hybrid(r) if r.law == HYBRID else unified(r)
