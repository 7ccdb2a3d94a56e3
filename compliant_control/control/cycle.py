"""One control cycle: `sense`, then pinocchio, then `act`."""

import numpy as np

from compliant_control.control import telemetry
from compliant_control.control.adaptation import adapt
from compliant_control.control.estimate import estimate
from compliant_control.control.faults import GRAVITY_MISMATCH, INTERNAL_ERROR, NONE
from compliant_control.control.geared_law import let_go
from compliant_control.control.history import remember
from compliant_control.control.observer import correct_sent, note_sent
from compliant_control.control.output import adopt, send, with_gravity
from compliant_control.control.phases import FAULT, PHASES
from compliant_control.control.sequence import hold
from compliant_control.control.servo import restart
from compliant_control.control.shadow import is_open_loop
from compliant_control.control.state import Core
from compliant_control.control.supervisor import supervise
from compliant_control.control.torques import torques
from compliant_control.control.touch import friction
from compliant_control.kernels import ZERO, Array, Vec, assign, kernel, store, within
from compliant_control.sensing.clock import tick
from compliant_control.sensing.joints import WITHOUT_VELOCITY, read_joints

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
    estimate(core)
    adapt(core)
    supervise(core)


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
    notice = rewound or core.news or core.joints.without_velocity == WITHOUT_VELOCITY
    return p.fault * PHASE_COUNT + p.phase + (NOTICE if notice else 0)


@kernel
def _recover(core: Core) -> None:
    """Wipe whatever may hold a NaN, and fault."""
    zeros = np.zeros(len(core.torque))
    for memory in (core.observer.disturbance, core.observer.baseline, core.dynamics.v):
        if not within(memory, 1e12):
            assign(memory, zeros)
    assign(core.joints.expected_acceleration, zeros)
    restart(core.servo, core.observer.disturbance)
    let_go(core.leaning)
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
    vibration = core.sensor.vibration
    hertz = vibration.frequency / (2 * np.pi) if vibration.present else 0.0
    store(core.adaptation, 0, Vec(0.0 if core.rigid else 1.0, 1 - core.oscillation.gain, hertz))
    store(row, telemetry.POSITION_TARGET, core.reference.position)
    store(row, telemetry.POSITION, core.dynamics.position)
    store(row, telemetry.NORMAL, core.contact.normal)
    for i, j in enumerate(core.joints.order):
        core.torque[i], core.disturbance[i] = core.output.command[j], core.observer.disturbance[j]
        core.force_torque[i], core.motion_torque[i] = tau_force[j], tau_motion[j]
