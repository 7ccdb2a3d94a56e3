"""What the controller makes of a measurement: the state, the wrench, r and the contact."""

import math

from compliant_control.control.arm_signals import (
    STIFFEST,
    ArmDemand,
    ArmEstimate,
    ArmMode,
    Reference,
)
from compliant_control.control.estimation.base_compensation import BaseCompensation, compensate
from compliant_control.control.estimation.compliance import (
    ComplianceFit,
    estimate_compliance,
    touch_down,
)
from compliant_control.control.estimation.disturbance import (
    Disturbance,
    keep_what_is_sure,
    observe_disturbance,
    revise_disturbance,
)
from compliant_control.control.estimation.gearbox import to_encoders, to_links
from compliant_control.control.estimation.momentum_observer import correct_sent, note_sent
from compliant_control.control.estimation.sensor_check import SensorCheck, compare, reset
from compliant_control.control.estimation.surface_estimator import SurfaceEstimator, locate
from compliant_control.control.faults import FROZEN_JOINTS, JOINT_MISMATCH, NONE, POSITION_JUMP
from compliant_control.control.gains import ERROR_BANDWIDTH, GEARED
from compliant_control.control.phases import (
    APPROACH,
    HOLD,
    MOVE,
    PRESS,
    RETRACT,
    SLIDE,
    near_surface,
)
from compliant_control.control.signals import JointCommand, Measurement, enters, is_open_loop
from compliant_control.control.task_space import (
    force_at_tool,
    inverse_mass_along,
    joint_motion,
    update,
)
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    assign,
    dot,
    kernel,
    low_pass,
    norm,
    unrotate,
    within,
)
from compliant_control.model.base import carry
from compliant_control.model.dynamics import derive
from compliant_control.sensing.base_motion import BaseSensor, read_base
from compliant_control.sensing.clock import tick
from compliant_control.sensing.joints import PATIENCE, WITHOUT_VELOCITY, Joints, read_joints
from compliant_control.sensing.screening import FROZEN, LEAPT, MISSING, QUARANTINE
from compliant_control.sensing.vibration import find_joint_vibration
from compliant_control.sensing.wrench import Sensor, read_wrench, tare

RESIDUAL_BANDWIDTH = 40.0
"""1/s. Above it r holds the ringing of elastic joints, which is no force on the tool."""
NOISE_TREND = 30.0
"""1/s. Slower changes of the force in free space are the tool's weight and inertia, not noise."""
NOISE_BANDWIDTH = 5.0
"""1/s, over which the noise is measured."""
SHAKEN = 3.0
"""Newtons from one reading to the next, above which a tool or a blow shakes the joints."""


class ArmEstimator(Struct):
    """The `Estimator` of an arm on a surface."""

    joints: Joints
    sensor: Sensor
    base_sensor: BaseSensor
    compensation: BaseCompensation
    disturbance: Disturbance
    check: SensorCheck
    surface: SurfaceEstimator
    fit: ComplianceFit
    torque: Array  # Room for one.
    free_force: float = 0.0  # f in free space, low-passed.
    acted: bool = False  # The last cycle came as far as the law.
    commanded: bool = False  # The observer has been told of a command.

    @kernel
    def read(
        self,
        measurement: Measurement,
        mode: ArmMode,
        demand: ArmDemand,
        command: JointCommand,
        estimate: ArmEstimate,
    ) -> None:
        joints = self.joints
        observer = self.disturbance.observer
        if self.acted:
            for i, total in enumerate(command.total):
                self.torque[i] = total - command.friction[i]
            note_sent(observer, self.torque, not self.commanded)
        self.commanded = command.started
        self.acted = False
        estimate.informed = measurement.informed
        for i, j in enumerate(joints.order):
            estimate.applied[j] = measurement.applied[i]
        if measurement.informed and command.started:
            correct_sent(observer, estimate.applied + command.added - command.friction)
        follows = not is_open_loop(mode) or (measurement.informed and joints.without_velocity == 0)
        for i, acceleration in enumerate(demand.acceleration):
            joints.expected_acceleration[i] = acceleration if follows else 0.0
            joints.wanted_velocity[i] = 0.0 if is_open_loop(mode) else demand.velocity[i]
        tick(estimate.clock, measurement.time[0])
        joints.sample.shaken = self.sensor.jitter > SHAKEN
        joints.screen.patience = _patience(mode, estimate)
        to_encoders(self.disturbance.gearbox, estimate)
        read_joints(joints, estimate.clock, estimate.q, estimate.v)
        to_links(self.disturbance.gearbox, mode, demand, command, estimate)
        _name_flaw(joints, estimate)
        estimate.command_period = estimate.clock.dt
        estimate.known = joints.known
        estimate.fresh = joints.fresh
        estimate.jumped = joints.jumped
        estimate.lacks_velocities = joints.without_velocity == WITHOUT_VELOCITY
        estimate.modelled_velocities = joints.resolution.tracked

    @kernel
    def estimate(
        self,
        mode: ArmMode,
        reference: Reference,
        demand: ArmDemand,
        command: JointCommand,
        estimate: ArmEstimate,
    ) -> None:
        _update_arm(self, mode, estimate)
        assign(estimate.slow_disturbance, demand.rejected)
        estimate.contact.correction = demand.correction
        disturbance = self.disturbance
        observe_disturbance(disturbance, mode, command, estimate)
        locate(self.surface, mode, reference, self.sensor.blind == 0, estimate)
        _update_contact(self, mode, reference, estimate)
        keep_what_is_sure(disturbance, mode, reference, demand, estimate)
        if near_surface(mode.phase) and self.sensor.present:
            compare(self.check, disturbance.friction, disturbance.weight.gravity, mode, estimate)

    @kernel
    def learn(self, mode: ArmMode, reference: Reference, estimate: ArmEstimate) -> None:
        self.acted = True
        revise_disturbance(self.disturbance, mode, estimate)
        if mode.gearing == GEARED:
            assign(estimate.dynamics.rotor_inertia, mode.servo.rotor)
        wrench = estimate.wrench
        if mode.tares:
            tare(self.sensor)
            wrench.force = wrench.moment = wrench.raw_force = ZERO
        if mode.unsteady:
            self.sensor.mean_count = 0

        contact = estimate.contact
        dt = estimate.clock.dt
        if enters(mode, APPROACH):
            contact.compliance = 1 / STIFFEST
            reset(self.check, estimate)
        if mode.phase == PRESS and (mode.entered or contact.force < reference.touch_force / 2):
            touch_down(self.fit, contact)
        if wrench.present and mode.phase in (PRESS, SLIDE):
            swing = max(0.15 * reference.force_goal, 0.5)
            sliding = mode.phase == SLIDE
            still = reference.speed == 0
            estimate_compliance(self.fit, contact, swing, wrench.noise, sliding, still, dt)
        contact.raw_force = (
            dot(wrench.raw_force, contact.normal) if wrench.present else contact.force
        )
        if enters(mode, APPROACH) or mode.law_changed or mode.recovers:
            contact.slow_force = 0.0
        if near_surface(mode.phase) and not mode.rigid:
            part = low_pass(ERROR_BANDWIDTH * mode.servo.pace, dt)
            contact.slow_force += part * (contact.raw_force - contact.slow_force)


@kernel
def _patience(mode: ArmMode, estimate: ArmEstimate) -> float:
    """Seconds after which a position that has leapt is believed. In a task, never.

    A driver may send zeros until it has read the arm.
    """
    placeholder = mode.phase == HOLD and within(estimate.q, 1e-9)
    if is_open_loop(mode) or placeholder:
        return (PATIENCE - 1.5) * estimate.clock.period
    return QUARANTINE if mode.phase == HOLD else math.inf


@kernel
def _name_flaw(joints: Joints, estimate: ArmEstimate) -> None:
    estimate.lost = max(joints.blind, joints.doubt)
    estimate.flaw = NONE
    if joints.doubted >= 0:
        verdict = joints.screen.verdict[joints.doubted]
        estimate.flawed_joint = joints.doubted
        if verdict == FROZEN:
            estimate.flaw = FROZEN_JOINTS
        elif verdict != MISSING:
            estimate.flaw = POSITION_JUMP if verdict == LEAPT else JOINT_MISMATCH


@kernel
def _update_arm(e: ArmEstimator, mode: ArmMode, estimate: ArmEstimate) -> None:
    """The dynamics, in the world where the base is measured to be, and the wrench."""
    d = estimate.dynamics
    derive(d)
    if estimate.base.moves:
        read_base(e.base_sensor, estimate.base, estimate.clock.dt)
        carry(d, estimate.base)
        estimate.base_age = max(e.base_sensor.odometry_age, e.base_sensor.force_age)
        estimate.base_jumped = e.base_sensor.jumped
    update(estimate.space, d)
    if estimate.base.moves:
        compensate(e.compensation, estimate)

    read_sensor(e.sensor, mode, estimate)
    find_joint_vibration(e.sensor.vibration, d.v)
    for i, v in enumerate(d.steady_v):
        estimate.calm_v[i] = v - estimate.vibration[i]
    estimate.blind = max(e.joints.blind, e.sensor.blind)


@kernel
def read_sensor(sensor: Sensor, mode: ArmMode, estimate: ArmEstimate) -> None:
    """Write the estimate's wrench."""
    rotation = estimate.dynamics.rotation
    vibration = sensor.vibration
    touching = mode.phase in (PRESS, SLIDE, RETRACT)
    vibration.normal = unrotate(rotation, estimate.contact.normal) if touching else ZERO
    read_wrench(sensor, rotation, estimate.clock.dt)
    wrench = estimate.wrench
    wrench.force = sensor.force
    wrench.moment = sensor.moment
    wrench.raw_force = sensor.raw_force
    wrench.load = norm(sensor.mean_force)
    wrench.unchanged = sensor.unchanged
    wrench.vibration = vibration.frequency / (2 * math.pi) if vibration.present else 0.0


@kernel
def _update_contact(
    e: ArmEstimator, mode: ArmMode, reference: Reference, estimate: ArmEstimate
) -> None:
    """f, Aₙ and Aₛ. Friction follows the pressing force only while the tool slides."""
    contact = estimate.contact
    n = contact.normal
    assign(estimate.lift, joint_motion(estimate.space, estimate.dynamics, n, ZERO))
    for i, baseline in enumerate(e.disturbance.observer.baseline):
        e.torque[i] = estimate.disturbance[i] - baseline
    residual = force_at_tool(estimate.space, e.torque)
    part = 1.0 if mode.rigid else low_pass(RESIDUAL_BANDWIDTH, estimate.clock.dt)
    contact.residual_force = residual + (1 - part) * (contact.residual_force - residual)
    f = dot(e.sensor.force if e.sensor.present else contact.residual_force, n)
    contact.force_rate = (f - contact.force) / estimate.clock.dt
    if mode.phase == MOVE and e.sensor.present:
        _measure_noise(e, f, estimate)
    contact.force = f
    contact.inverse_mass = contact.sliding_inverse_mass = inverse_mass_along(estimate.space, n, n)
    if e.sensor.present and mode.phase == SLIDE and f > reference.touch_force:
        contact.sliding_inverse_mass = inverse_mass_along(estimate.space, n, e.sensor.force / f)


@kernel
def _measure_noise(e: ArmEstimator, f: float, estimate: ArmEstimate) -> None:
    """Or a light job would take the noise for its touchdown, far above the surface."""
    e.free_force += low_pass(NOISE_TREND, estimate.clock.dt) * (f - e.free_force)
    note_noise((f - e.free_force) ** 2, estimate)


@kernel
def note_noise(square: float, estimate: ArmEstimate) -> None:
    """Take in a sample of the noise's variance."""
    wrench = estimate.wrench
    part = low_pass(NOISE_BANDWIDTH, estimate.clock.dt)
    limited = min(square, 9 * wrench.noise**2 + 0.1)  # A tare is a step.
    wrench.noise = math.sqrt(wrench.noise**2 + part * (limited - wrench.noise**2))
