"""What the controller makes of a measurement: the state, the wrench, r and the contact."""

import math

import numpy as np

from compliant_control.control.arm_signals import (
    STIFFEST,
    ArmDemand,
    ArmEstimate,
    ArmMode,
    Reference,
    bearable,
    has_settled,
    observer_bandwidth,
)
from compliant_control.control.estimation.base_compensation import BaseCompensation, compensate
from compliant_control.control.estimation.compliance import (
    ComplianceFit,
    estimate_compliance,
    touch_down,
)
from compliant_control.control.estimation.following import Following, start_counting, watch
from compliant_control.control.estimation.joint_friction import JointFriction, learn_friction
from compliant_control.control.estimation.momentum_observer import (
    Observer,
    correct_sent,
    follow_gravity,
    note_sent,
    observe,
    trust,
)
from compliant_control.control.estimation.sensor_check import SensorCheck, compare, reset
from compliant_control.control.estimation.surface_estimator import SurfaceEstimator, locate
from compliant_control.control.estimation.weighing import Weighing, is_weighing, weigh, weigh_again
from compliant_control.control.estimation.weight_error import WeightError, adopt, consider
from compliant_control.control.faults import (
    FROZEN_JOINTS,
    GRAVITY_MISMATCH,
    JOINT_MISMATCH,
    NONE,
    NOT_FOLLOWING,
    POSITION_JUMP,
)
from compliant_control.control.gains import ERROR_BANDWIDTH, GEARED, REJECTION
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
from compliant_control.control.signals import JointCommand, Measurement, enters, is_open_loop
from compliant_control.control.task_space import (
    force_at_tool,
    inverse_mass_along,
    joint_motion,
    update,
)
from compliant_control.kernels import (
    ZERO,
    Matrix,
    Struct,
    assign,
    clip,
    dot,
    kernel,
    low_pass,
    norm,
    times,
    unrotate,
    within,
)
from compliant_control.model.base import carry
from compliant_control.model.dynamics import derive, joint_torque
from compliant_control.sensing.base_motion import BaseSensor, read_base
from compliant_control.sensing.clock import tick
from compliant_control.sensing.joints import PATIENCE, WITHOUT_VELOCITY, Joints, read_joints
from compliant_control.sensing.screening import BRIDGE, FROZEN, LEAPT, MISSING, QUARANTINE
from compliant_control.sensing.vibration import find_joint_vibration
from compliant_control.sensing.wrench import Sensor, read_wrench, tare

RESIDUAL_BANDWIDTH = 40.0
"""1/s. Above it r holds the ringing of elastic joints, which is no force on the tool."""
FREE_BASELINE = 20.0
"""1/s, at which the observer's baseline follows r while the tool is surely free."""
MOVING_BASELINE = 2.0
"""1/s, likewise on the way to the start, where a collision must still stand out."""
SLIDING_BASELINE = 0.5
"""1/s, likewise in contact, as long as the sensor shows that it works."""
FREE = 0.7
"""The share of the clearance above which the tool is surely free."""
MOST_AT_REST = 0.08
"""The share of a torque limit by which r may leave r₀, while the arm holds."""
SHAKEN = 3.0
"""Newtons from one reading to the next, above which a tool or a blow shakes the joints."""
RESTED = 0.5
"""Seconds of standing, by which a torque that the arm ignores has been withdrawn."""
MOVING = 0.05
"""Seconds within which an arm that moves has left its place."""


class ArmEstimator(Struct):
    """The `Estimator` of an arm on a surface."""

    joints: Joints
    sensor: Sensor
    base_sensor: BaseSensor
    compensation: BaseCompensation
    observer: Observer
    weighing: Weighing
    weight: WeightError
    following: Following
    check: SensorCheck
    friction: JointFriction
    surface: SurfaceEstimator
    fit: ComplianceFit
    withdrawn: Matrix  # From r and from r̄, by the withdrawal that is under way.
    clearance: float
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
        if self.acted:
            note_sent(self.observer, command.total - command.friction, not self.commanded)
        self.commanded = command.started
        self.acted = False
        estimate.informed = measurement.informed
        for i, j in enumerate(joints.order):
            estimate.applied[j] = measurement.applied[i]
        if measurement.informed and command.started:
            correct_sent(self.observer, estimate.applied + command.added - command.friction)
        follows = not is_open_loop(mode) or (measurement.informed and joints.without_velocity == 0)
        for i, acceleration in enumerate(demand.acceleration):
            joints.expected_acceleration[i] = acceleration if follows else 0.0
        tick(estimate.clock, measurement.time[0])
        joints.sample.shaken = self.sensor.jitter > SHAKEN
        joints.screen.patience = _patience(mode, estimate)
        read_joints(joints, estimate.clock, estimate.q, estimate.v)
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
        _observe(self, mode, command, estimate)
        locate(self.surface, mode, reference, self.sensor.blind == 0, estimate)
        _update_contact(self, mode, reference, estimate)
        watch(self.following, self.joints.steps, demand.velocity, estimate)
        _weigh(self, mode, estimate)
        bandwidth = _baseline_bandwidth(self, mode, reference, estimate)
        trust(self.observer, estimate.gravity, bandwidth, estimate.clock.dt)
        if near_surface(mode.phase) and self.sensor.present:
            compare(self.check, self.friction, self.weight.gravity, mode, estimate)

    @kernel
    def learn(self, mode: ArmMode, reference: Reference, estimate: ArmEstimate) -> None:
        self.acted = True
        _revise_disturbance(self, mode, estimate)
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
            estimate_compliance(self.fit, contact, swing, mode.phase == SLIDE, dt)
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
def _weigh(e: ArmEstimator, mode: ArmMode, estimate: ArmEstimate) -> None:
    """Bring r₀ up to date."""
    weight = e.weight
    observer = e.observer
    follow_gravity(observer, estimate.gravity, weight.trusted)
    informs = estimate.informed or not is_open_loop(mode)
    free = mode.phase == MOVE or (mode.standing_by and estimate.contact.gap > FREE * e.clearance)
    moves = informs and free and estimate.fresh and estimate.answer.standing < MOVING
    # Behind gearboxes, r̄ leaves out what the friction of a joint that stands happens to hold.
    recent = observer.baseline if mode.rigid else estimate.slow_disturbance
    consider(weight, recent, estimate.gravity, moves, estimate.clock.dt)
    if mode.phase == APPROACH and estimate.contact.gap > FREE * e.clearance:
        assign(weight.candidate, recent)
    rests = mode.phase == HOLD and estimate.answer.standing > RESTED and has_settled(mode)
    if rests and not (weight.proven or mode.withdrawal > 0):
        adopt(weight, observer.disturbance, estimate.gravity, False)
    weight.proven = estimate.weight_is_proven = weight.proven and informs
    if weight.proven and mode.phase in (HOLD, FAULT) and not mode.standing_by:
        for i, r_0 in enumerate(weight.trusted):  # More than that is a push, and will not last.
            most = MOST_AT_REST * e.friction.limit[i]
            observer.disturbance[i] = clip(observer.disturbance[i], r_0 - most, r_0 + most)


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

    sensor = e.sensor
    vibration = sensor.vibration
    touching = mode.phase in (PRESS, SLIDE, RETRACT)
    vibration.normal = unrotate(d.rotation, estimate.contact.normal) if touching else ZERO
    read_wrench(sensor, d.rotation, estimate.clock.dt)
    find_joint_vibration(vibration, d.v)
    for i, v in enumerate(d.steady_v):
        estimate.calm_v[i] = v - estimate.vibration[i]
    estimate.blind = max(e.joints.blind, sensor.blind)
    wrench = estimate.wrench
    wrench.force = sensor.force
    wrench.moment = sensor.moment
    wrench.raw_force = sensor.raw_force
    wrench.load = norm(sensor.mean_force)
    wrench.unchanged = sensor.unchanged
    wrench.vibration = vibration.frequency / (2 * math.pi) if vibration.present else 0.0


@kernel
def _observe(e: ArmEstimator, mode: ArmMode, command: JointCommand, estimate: ArmEstimate) -> None:
    """r, and what is learnt from it: the error of the weight, and the joints' friction."""
    d = estimate.dynamics
    observer = e.observer
    dt = estimate.clock.dt
    # Away from the surface no law relies on the sensor, so a broken one cannot move the arm.
    trusted = near_surface(mode.phase) or mode.standing_by
    force, moment = (e.sensor.raw_force, e.sensor.raw_moment) if trusted else (ZERO, ZERO)
    observer.primed = observer.primed and estimate.fresh
    k_o = _observer_bandwidth(mode, estimate)
    observe(observer, d, joint_torque(d, force, moment), k_o, dt)
    if observer.primed and k_o > 0:
        weigh(e.weighing, observer.missed, estimate.slow_disturbance, dt)
    estimate.weighing = is_weighing(e.weighing)
    observer.primed = estimate.fresh
    needed = times(d.mass, e.joints.expected_acceleration) + d.bias
    sure = estimate.fresh and (e.sensor.present or mode.phase == MOVE) and not mode.shaking
    idle = mode.phase in (HOLD, FAULT) and not mode.standing_by  # Something else moves it then.
    k_f = k_o if sure and not idle else 0.0
    learn_friction(e.friction, d, needed, command.friction, observer.disturbance, k_f, dt)


@kernel
def _update_contact(
    e: ArmEstimator, mode: ArmMode, reference: Reference, estimate: ArmEstimate
) -> None:
    """f, Aₙ and Aₛ. Friction follows the pressing force only while the tool slides."""
    contact = estimate.contact
    n = contact.normal
    assign(estimate.lift, joint_motion(estimate.space, estimate.dynamics, n, ZERO))
    residual = force_at_tool(estimate.space, e.observer.disturbance - e.observer.baseline)
    part = 1.0 if mode.rigid else low_pass(RESIDUAL_BANDWIDTH, estimate.clock.dt)
    contact.residual_force = residual + (1 - part) * (contact.residual_force - residual)
    f = dot(e.sensor.force if e.sensor.present else contact.residual_force, n)
    contact.force_rate = (f - contact.force) / estimate.clock.dt
    contact.force = f
    contact.inverse_mass = contact.sliding_inverse_mass = inverse_mass_along(estimate.space, n, n)
    if e.sensor.present and mode.phase == SLIDE and f > reference.touch_force:
        contact.sliding_inverse_mass = inverse_mass_along(estimate.space, n, e.sensor.force / f)


@kernel
def _revise_disturbance(e: ArmEstimator, mode: ArmMode, estimate: ArmEstimate) -> None:
    """Heed what the mode says of r and r̄."""
    observer = e.observer
    slow = estimate.slow_disturbance
    if mode.rigid:  # The servo stays ready. If the rigid law oscillates, r itself is no use.
        for i, r in enumerate(observer.disturbance):
            slow[i] += low_pass(REJECTION, estimate.clock.dt) * (r - slow[i])
    if mode.recovers:
        for memory in (observer.disturbance, observer.baseline, e.weight.trusted, estimate.v):
            if not within(memory, 1e12):
                assign(memory, np.zeros(len(memory)))
        observer.primed = False
    if mode.distrusts:
        assign(observer.baseline, e.weight.trusted)
    blind = estimate.lost > BRIDGE and not estimate.fresh and estimate.weight_is_proven
    if mode.forgets or blind:
        assign(observer.disturbance, observer.baseline)
    if mode.forgets or mode.recovers or blind:
        assign(slow, observer.disturbance)
    if mode.reweighs:
        weigh_again(e.weighing, slow)
        e.weight.proven = estimate.weight_is_proven = False
    if enters(mode, MOVE) and not e.weight.proven:
        adopt(e.weight, observer.disturbance, estimate.gravity, False)
    if mode.restores:
        assign(observer.disturbance, observer.disturbance + e.withdrawn[0])
        assign(slow, slow + e.withdrawn[1])
    if mode.withdrawal == 0:
        e.withdrawn.fill(0.0)
    else:
        for i, r_0 in enumerate(e.weight.trusted):
            for k, memory in enumerate((observer.disturbance, slow)):
                taken = mode.withdrawal * (memory[i] - r_0)
                memory[i] -= taken
                e.withdrawn[k, i] += taken
    if mode.entered or mode.withdrawal > 0:
        start_counting(e.following, observer.disturbance)
    if enters(mode, PRESS) and (estimate.informed or not mode.shadow):
        adopt(e.weight, e.weight.candidate, estimate.gravity, True)
    if enters(mode, MOVE) or enters(mode, APPROACH):
        assign(observer.baseline, observer.disturbance)


@kernel
def _observer_bandwidth(mode: ArmMode, estimate: ArmEstimate) -> float:
    """Zero while a fault unloads the tool, and once the arm rests: it must not fight a touch."""
    if is_open_loop(mode) and not estimate.informed:
        return 0.0
    if mode.phase == MOVE or near_surface(mode.phase) or mode.standing_by:
        return observer_bandwidth(mode)
    unloading = mode.elapsed < mode.duration and mode.fault != GRAVITY_MISMATCH
    answer = estimate.answer
    ignored = answer.standing > MOVING and (answer.strained or mode.fault == NOT_FOLLOWING)
    if unloading or ignored or has_settled(mode):
        return 0.0
    return bearable(estimate, observer_bandwidth(mode))


@kernel
def _baseline_bandwidth(
    e: ArmEstimator, mode: ArmMode, reference: Reference, estimate: ArmEstimate
) -> float:
    """The baseline follows r where the tool is free, or where the sensor shows that it works."""
    free = estimate.contact.gap > FREE * e.clearance
    if mode.standing_by:
        return FREE_BASELINE if e.sensor.present or free else 0.0
    if mode.phase == MOVE:
        return MOVING_BASELINE
    if (mode.phase == HOLD and not e.weight.proven) or (mode.phase == APPROACH and free):
        return FREE_BASELINE
    touching = mode.phase == SLIDE and estimate.contact.force > reference.touch_force
    return SLIDING_BASELINE if touching and e.sensor.present and e.sensor.unchanged < 0.05 else 0.0
