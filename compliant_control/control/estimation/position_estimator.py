"""What the controller makes of a measurement, when the arm takes positions.

No torque is known, so there is no momentum observer, and only the sensor tells of the contact.
"""

from compliant_control.control.arm_signals import Reference
from compliant_control.control.estimation.dither import Dither, dither, rearm
from compliant_control.control.estimation.estimator import note_noise, read_sensor
from compliant_control.control.estimation.first_touch import (
    FirstTouch,
    learn_compliance,
    touch_down,
)
from compliant_control.control.estimation.ripple_fit import RippleFit, fit_ripple
from compliant_control.control.estimation.servo_tracking import (
    ServoTracking,
    accept_offset,
    pose_model,
    track_joints,
)
from compliant_control.control.estimation.servo_watch import watch_joints
from compliant_control.control.estimation.surface_estimator import SurfaceEstimator, locate
from compliant_control.control.gains import STIFFEST_ARM
from compliant_control.control.lag import Lag, pass_through, settle
from compliant_control.control.phases import APPROACH, MOVE, PRESS, SLIDE, near_surface
from compliant_control.control.position_signals import (
    PositionCommand,
    PositionDemand,
    PositionEstimate,
    PositionMode,
)
from compliant_control.control.signals import Measurement, enters
from compliant_control.control.task_space import joint_motion, update_kinematics
from compliant_control.kernels import ZERO, Struct, assign, dot, kernel, load, low_pass, store
from compliant_control.model.dynamics import derive_kinematics
from compliant_control.sensing.clock import tick
from compliant_control.sensing.wrench import Sensor, tare

HEIGHT = 3
FORCE = 4
SIGNALS = 5
"""The signals that pass through the lag: the reference's position, and then these two."""
MEMORY = 50
"""Cycles over which their length is averaged."""
FAST = 1.1
"""The ratio by which cycles may be shorter than the period, before the step follows them."""
LIVE = 0.2
"""Seconds for which a sensor must keep changing, to count as noisy."""
SLOW_BANDWIDTH = 30.0
"""1/s, of the force by which the end of `press` is judged."""
SILENT = 0.035
"""Seconds for which a noisy one may then stand: over three samples at 100 Hz."""


class PositionEstimator(Struct):
    """The `Estimator` of an arm that takes positions."""

    joints: ServoTracking
    sensor: Sensor
    surface: SurfaceEstimator
    touch: FirstTouch
    dither: Dither
    ripple: RippleFit
    task_lag: Lag
    interval: float  # The mean of the recent ones.
    lively: float = 0.0  # Seconds for which the sensor's reading changed, with the tool free.

    @kernel
    def read(
        self,
        measurement: Measurement,
        mode: PositionMode,
        demand: PositionDemand,
        command: PositionCommand,
        estimate: PositionEstimate,
    ) -> None:
        estimate.informed = measurement.informed
        for i, j in enumerate(estimate.order):
            estimate.applied[j] = measurement.applied[i]
        _tick(self, measurement.time[0], estimate)
        if command.started:
            assign(estimate.dynamics.steady_q, command.q)
            assign(estimate.calm_v, command.v)
        track_joints(self.joints, measurement.positions, mode, command, estimate)
        pose_model(self.joints, mode, estimate)

    @kernel
    def estimate(
        self,
        mode: PositionMode,
        reference: Reference,
        demand: PositionDemand,
        command: PositionCommand,
        estimate: PositionEstimate,
    ) -> None:
        d = estimate.dynamics
        contact = estimate.contact
        derive_kinematics(d)
        update_kinematics(estimate.space, d)
        read_sensor(self.sensor, mode, estimate)
        estimate.blind = max(self.joints.blind, self.sensor.blind)
        _listen(self, mode, estimate)
        locate(self.surface, mode, reference, self.sensor.blind == 0, estimate)
        _follow_task(self.task_lag, mode, reference, demand, estimate)
        f = dot(estimate.wrench.force, contact.normal)
        if mode.phase == MOVE:
            note_noise((f - contact.force) ** 2 / 2, estimate)  # The tool's weight hardly enters.
        contact.correction = demand.correction
        contact.cancelling = demand.cancelling
        contact.force_rate = (f - contact.force) / estimate.clock.dt
        contact.force = f
        contact.slow_force += low_pass(SLOW_BANDWIDTH, estimate.clock.dt) * (f - contact.slow_force)
        contact.raw_force = dot(estimate.wrench.raw_force, contact.normal)
        assign(estimate.lift, joint_motion(estimate.space, d, contact.normal, ZERO))
        if estimate.known:
            joints = self.joints
            watch_joints(joints.watch, joints.lag, joints.miss, mode, estimate)

    @kernel
    def learn(self, mode: PositionMode, reference: Reference, estimate: PositionEstimate) -> None:
        wrench = estimate.wrench
        contact = estimate.contact
        if mode.obeyed:
            accept_offset(self.joints, estimate)
        if mode.tares:
            tare(self.sensor)
            wrench.force = wrench.moment = wrench.raw_force = ZERO
        if mode.unsteady:
            self.sensor.mean_count = 0
        contact.dithers = False
        contact.dither = 0.0
        if enters(mode, APPROACH):
            contact.compliance = 1 / STIFFEST_ARM
        elif mode.phase == PRESS:
            if mode.entered or contact.force < reference.touch_force / 4:
                touch_down(self.touch, contact)
                rearm(self.dither)
            if self.touch.arrived:
                dither(self.dither, contact, reference.force_goal, estimate.clock.dt)
            if not (self.dither.wanted and (contact.dithers or self.dither.rounds == 0)):
                learn_compliance(self.touch, contact, reference.force_goal, estimate.clock.dt)
        elif mode.phase == SLIDE and not self.surface.explores:  # Its bends would pass for ripple.
            due = self.joints.lag
            fit_ripple(self.ripple, due.value, due.change, mode.entered, estimate)


@kernel
def _tick(e: PositionEstimator, time: float, estimate: PositionEstimate) -> None:
    """Each command moves on by one period, as a step that followed the stamps' jitter would jerk.

    Only if the cycles keep coming faster than `control.rate` does the step shrink with them.
    """
    clock = estimate.clock
    tick(clock, time)
    e.interval += (min(clock.dt, 3 * clock.period) - e.interval) / MEMORY
    clock.dt = estimate.command_period = min(clock.period, FAST * e.interval)


@kernel
def _listen(e: PositionEstimator, mode: PositionMode, estimate: PositionEstimate) -> None:
    """Nothing but its noise shows that the sensor lives."""
    stands = estimate.wrench.unchanged > max(SILENT, 2.5 * estimate.clock.dt)
    if not near_surface(mode.phase):
        e.lively = 0.0 if stands else e.lively + estimate.clock.dt
    estimate.sensor_stands = stands and e.lively > LIVE


@kernel
def _follow_task(
    lag: Lag,
    mode: PositionMode,
    reference: Reference,
    demand: PositionDemand,
    estimate: PositionEstimate,
) -> None:
    """Where the reference, the height and the force target were, when the arm was told of them."""
    store(lag.given, 0, reference.position)
    lag.given[HEIGHT] = demand.height
    lag.given[FORCE] = reference.force
    if enters(mode, APPROACH) or not near_surface(mode.phase):
        settle(lag)
    pass_through(lag)
    estimate.trailing = load(lag.value, 0) - reference.position
    estimate.contact.height = lag.value[HEIGHT]
    estimate.force_due = lag.value[FORCE]
