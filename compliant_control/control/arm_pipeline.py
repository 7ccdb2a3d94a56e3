"""Composes the pipeline of an arm on a surface, for a driver that takes torques."""

from collections.abc import Callable

import numpy as np

from compliant_control.control.arm_recorder import ArmRecorder
from compliant_control.control.arm_signals import (
    Answer,
    ArmDemand,
    ArmEstimate,
    ArmMode,
    Contact,
    JointLimits,
    Reference,
    Wrench,
)
from compliant_control.control.estimation.base_compensation import make_base_compensation
from compliant_control.control.estimation.compliance import make_compliance_fit
from compliant_control.control.estimation.disturbance import make_disturbance
from compliant_control.control.estimation.estimator import ArmEstimator
from compliant_control.control.estimation.sensor_check import make_sensor_check
from compliant_control.control.estimation.surface_estimator import make_surface_estimator
from compliant_control.control.gains import RIGID, driver_delay, make_gains, sensor_lag
from compliant_control.control.laws.baselines import Baseline, make_baseline
from compliant_control.control.laws.compensation import Compensation
from compliant_control.control.laws.direct_force import DirectForce
from compliant_control.control.laws.force_law import ForceLaw, Pressing
from compliant_control.control.laws.force_loop import ForceLoop
from compliant_control.control.laws.geared import GearedLaw
from compliant_control.control.laws.hamiltonian import Hamiltonian
from compliant_control.control.laws.rigid import RigidLaw
from compliant_control.control.laws.servo import Servo
from compliant_control.control.output.effort import make_effort, torque_rate
from compliant_control.control.output.envelope import make_envelope
from compliant_control.control.pipeline import Law, Pipeline
from compliant_control.control.reference.experiment import Experiment
from compliant_control.control.reference.force_target import ForceTarget
from compliant_control.control.reference.generator import ArmGenerator
from compliant_control.control.reference.joint_trajectory import make_joint_reference
from compliant_control.control.reference.learnt import make_learnt
from compliant_control.control.reference.pad import make_pad
from compliant_control.control.reference.projection import Projection
from compliant_control.control.reference.source import Source
from compliant_control.control.signals import (
    Measurement,
    Requests,
    make_clock,
    make_command,
    make_measurement,
    zeros,
)
from compliant_control.control.supervision.adaptation import Adaptation
from compliant_control.control.supervision.gain_schedule import make_schedule
from compliant_control.control.supervision.gearing import make_gearing
from compliant_control.control.supervision.latch import make_latch
from compliant_control.control.supervision.monitor import force_limit, make_monitor
from compliant_control.control.supervision.oscillation import make_oscillation
from compliant_control.control.supervision.resting import make_resting
from compliant_control.control.supervision.sequencer import make_sequencer
from compliant_control.control.supervision.supervisor import ArmSupervisor
from compliant_control.control.task_space import make_task_space
from compliant_control.control.telemetry import make_telemetry
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.model.base import make_base
from compliant_control.model.dynamics import Dynamics, make_dynamics
from compliant_control.scenario import Scenario
from compliant_control.scenario.baselines import OWN_LAW
from compliant_control.sensing.base_motion import BaseSensor
from compliant_control.sensing.joints import make_joints
from compliant_control.sensing.wrench import make_sensor
from compliant_control.task.surface import Surface
from compliant_control.task.tool import Tool


def make_arm_pipeline(
    scenario: Scenario,
    arm: Arm,
    surface: Surface,
    tool: Tool,
    source: Source,
    law: ForceLaw | None,
    shadow: bool,
) -> tuple[Pipeline, Callable[[], None]]:
    """The pipeline, and the call that has pinocchio evaluate its state.

    A `law` takes the place of the scenario's.
    """
    n = arm.size
    limits = joint_limits(arm)
    measurement = make_measurement(scenario, n)
    dynamics, evaluate = make_dynamics(arm)
    estimator, estimate = _estimation(scenario, arm, dynamics, surface, tool, measurement)
    reference = make_reference(n)
    envelope = make_envelope(scenario, force_limit(scenario), reference)
    rate = torque_rate(scenario, arm)
    output = make_effort(scenario, arm.torque_limit, rate, envelope, estimate.gearbox_loss)
    own = law is None and scenario.control.law == OWN_LAW
    supervisor, mode = _supervision(scenario, arm, limits, output.most_change, own, shadow)
    usual = _hamiltonian(scenario, limits, surface)
    return Pipeline(
        measurement=measurement,
        requests=Requests(),
        estimator=estimator,
        estimate=estimate,
        supervisor=supervisor,
        mode=mode,
        generator=make_generator(scenario, arm, limits, tool, source),
        reference=reference,
        law=usual if own else _direct_force(scenario, law, usual, supervisor.monitor.force),
        demand=ArmDemand(
            **zeros(
                n,
                "force_torque",
                "motion_torque",
                "sliding",
                "velocity",
                "acceleration",
                "rejected",
            )
        ),
        output=output,
        command=make_command(n),
        recorder=ArmRecorder(),
        telemetry=make_telemetry(n, scenario.control.rate),
    ), evaluate


def _estimation(
    scenario: Scenario,
    arm: Arm,
    dynamics: Dynamics,
    surface: Surface,
    tool: Tool,
    measurement: Measurement,
) -> tuple[ArmEstimator, ArmEstimate]:
    n = arm.size
    clock = make_clock(scenario)
    space = make_task_space(arm)
    if scenario.robot.base_moves:
        dynamics.steady_q = dynamics.q.copy()
        dynamics.steady_v = dynamics.v.copy()
    joints = make_joints(arm, measurement.positions, measurement.velocities)
    sensor = make_sensor(scenario, arm, measurement.wrench)
    sensor.vibration.watches = True
    disturbance = make_disturbance(scenario, arm, joints, sensor)
    estimator = ArmEstimator(
        joints=joints,
        sensor=sensor,
        base_sensor=BaseSensor(
            reading=measurement.motion, timeout=clock.timeout, farthest=arm.reach / 2
        ),
        compensation=make_base_compensation(space),
        disturbance=disturbance,
        check=make_sensor_check(n),
        surface=make_surface_estimator(scenario, surface, tool),
        fit=make_compliance_fit(),
        torque=np.zeros(n),
    )
    return estimator, ArmEstimate(
        clock=clock,
        order=arm.order,
        q=dynamics.q,
        v=dynamics.v,
        gravity=dynamics.gravity,
        dynamics=dynamics,
        space=space,
        base=make_base(arm.model, scenario.robot.base_moves),
        wrench=Wrench(present=scenario.sensor.present),
        contact=Contact(),
        answer=Answer(stiction=disturbance.friction.stiction),
        trusted_disturbance=disturbance.weight.trusted,
        vibration=sensor.vibration.in_joints,
        friction=disturbance.friction.level,
        friction_change=disturbance.friction.learnt,
        gearbox_loss=disturbance.gearbox.loss,
        slow_v=disturbance.friction.velocity,
        disturbance=disturbance.observer.disturbance,
        explained=disturbance.observer.explained,
        weight_error=disturbance.weighing.estimate,
        **zeros(n, "applied", "lift", "calm_v", "slow_disturbance", "base_shift"),
    )


def _supervision(
    scenario: Scenario,
    arm: Arm,
    limits: JointLimits,
    most_change: Array,
    settles: bool,
    shadow: bool,
) -> tuple[ArmSupervisor, ArmMode]:
    gearing = make_gearing(scenario, arm, most_change)
    schedule, servo = make_schedule(scenario, arm)
    return ArmSupervisor(
        adaptation=Adaptation(
            goals=make_gains(scenario),
            gearing=gearing,
            oscillation=make_oscillation(arm.torque_limit),
            schedule=schedule,
            lag=np.zeros(arm.size),
            signals=np.zeros(arm.size + 1),
        ),
        monitor=make_monitor(scenario, limits),
        latch=make_latch(),
        resting=make_resting(arm.size),
        sequencer=make_sequencer(scenario, settles),
    ), ArmMode(
        shadow=shadow,
        gearing=gearing.kind,
        rigid=gearing.kind == RIGID,
        gains=make_gains(scenario),
        servo=servo,
        excitation=gearing.torque,
    )


def joint_limits(arm: Arm) -> JointLimits:
    """Those of the arm."""
    return JointLimits(
        lower=arm.lower, upper=arm.upper, speed=arm.speed_limit, torque=arm.torque_limit
    )


def make_reference(joints: int) -> Reference:
    """One that asks for nothing yet."""
    return Reference(**zeros(joints, "posture", "q", "v", "a", "excitation"))


def make_generator(
    scenario: Scenario, arm: Arm, limits: JointLimits, tool: Tool, source: Source
) -> ArmGenerator:
    """It is the same for torques and for positions."""
    fractions, forces = np.array(scenario.force.rows).T.copy()
    return ArmGenerator(
        source=source,
        projection=Projection(tool=tool),
        pad=make_pad(scenario),
        force=ForceTarget(fractions=fractions, forces=forces),
        joints=make_joint_reference(limits),
        experiment=Experiment(**zeros(arm.size, "q", "v", "a", "torque")),
        learnt=make_learnt(),
        posture=np.full(arm.size, np.nan) if arm.posture is None else arm.posture,
        first_pose=np.zeros(arm.size),
        clearance=scenario.control.clearance,
        approach_speed=scenario.control.approach_speed or 0,
    )


def _hamiltonian(scenario: Scenario, limits: JointLimits, surface: Surface) -> Hamiltonian:
    n = len(limits.torque)
    period = 1 / scenario.control.rate
    lead = sensor_lag(scenario) + driver_delay(scenario) + period / 2
    return Hamiltonian(
        loop=ForceLoop(delay=lead),
        rigid=RigidLaw(limits=limits, surface=surface, compensation=Compensation(lead=lead)),
        geared=GearedLaw(
            limits=limits, servo=Servo(**zeros(n, "slow_error", "shaped")), null_error=np.zeros(n)
        ),
    )


def _direct_force(
    scenario: Scenario, law: ForceLaw | None, usual: Hamiltonian, force_limit: float
) -> Law:
    law = law or make_baseline(scenario)
    stage = DirectForce(
        law=law,
        usual=usual,
        pressing=Pressing(most_integral=2 * force_limit),
        filter=2 * np.pi * scenario.sensor.filter,
        motion_sum=np.zeros(6),
    )
    if isinstance(law, Baseline):
        stage.motion_bandwidth = law.on_rigid.motion_bandwidth
        stage.motion_integral = law.on_rigid.motion_integral
    return stage
