"""Composes the pipeline of an arm on a surface, for a driver that takes positions."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from compliant_control.control.arm_pipeline import joint_limits, make_generator, make_reference
from compliant_control.control.arm_recorder import ArmRecorder
from compliant_control.control.arm_signals import Answer, Contact, JointLimits, Wrench
from compliant_control.control.estimation.dither import Dither
from compliant_control.control.estimation.first_touch import FirstTouch
from compliant_control.control.estimation.position_estimator import SIGNALS, PositionEstimator
from compliant_control.control.estimation.ripple_fit import JOINTS, make_ripple_fit
from compliant_control.control.estimation.rise_fit import RiseFit
from compliant_control.control.estimation.servo_tracking import make_servo_tracking
from compliant_control.control.estimation.surface_estimator import make_surface_estimator
from compliant_control.control.gains import (
    UNKNOWN,
    driver_delay,
    force_bandwidth,
    make_gains,
    position_latency,
    sensor_lag,
)
from compliant_control.control.lag import make_lag
from compliant_control.control.laws.height_loop import HeightLoop
from compliant_control.control.laws.position_law import PositionLaw
from compliant_control.control.laws.prediction import make_prediction
from compliant_control.control.laws.reference_arm import make_reference_arm
from compliant_control.control.laws.ripple import make_canceller
from compliant_control.control.output.position import make_position
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.position_signals import (
    PositionCommand,
    PositionDemand,
    PositionEstimate,
    PositionMode,
)
from compliant_control.control.reference.source import Source
from compliant_control.control.signals import (
    Measurement,
    Requests,
    make_clock,
    make_measurement,
    zeros,
)
from compliant_control.control.supervision.adaptation import Adaptation
from compliant_control.control.supervision.gain_schedule import make_schedule
from compliant_control.control.supervision.gearing import make_gearing
from compliant_control.control.supervision.latch import make_latch
from compliant_control.control.supervision.monitor import make_monitor
from compliant_control.control.supervision.oscillation import make_oscillation
from compliant_control.control.supervision.position_supervisor import PositionSupervisor
from compliant_control.control.supervision.probing import make_probing
from compliant_control.control.supervision.sequencer import make_sequencer
from compliant_control.control.task_space import make_task_space
from compliant_control.control.telemetry import make_telemetry
from compliant_control.kernels import low_pass
from compliant_control.model.arm import Arm
from compliant_control.model.base import make_base
from compliant_control.model.dynamics import Dynamics, make_dynamics
from compliant_control.scenario import Scenario
from compliant_control.scenario.baselines import OWN_LAW, POSITION_LAWS
from compliant_control.sensing.wrench import make_sensor
from compliant_control.task.path import LEVER
from compliant_control.task.surface import Surface
from compliant_control.task.tool import Tool

SENSOR_LAG = 0.002
"""Seconds by which a force sensor is taken to be late, unless `sensor.delay` says."""


def make_position_pipeline(
    scenario: Scenario, arm: Arm, surface: Surface, tool: Tool, source: Source, shadow: bool
) -> tuple[Pipeline, Callable[[], None]]:
    """The pipeline, and the call that has pinocchio evaluate its state."""
    n = arm.size
    lag = max(driver_delay(scenario) - 1 / scenario.control.rate, 0.0)
    limits = joint_limits(arm)
    measurement = make_measurement(scenario, n)
    dynamics, evaluate = make_dynamics(arm)
    dynamics.steady_q = dynamics.q.copy()
    supervisor, mode = _supervision(scenario, arm, limits, shadow)
    generator = make_generator(scenario, arm, limits, tool, source)
    # The noise is measured from one filtered reading to the next, which hides its slow part.
    generator.force.noisy /= (
        low_pass(2 * np.pi * scenario.sensor.filter, 1 / scenario.control.rate) ** 0.5
    )
    return Pipeline(
        measurement=measurement,
        requests=Requests(),
        estimator=_estimator(scenario, arm, surface, tool, measurement),
        estimate=_estimate(scenario, arm, dynamics),
        supervisor=supervisor,
        mode=mode,
        generator=generator,
        reference=make_reference(n),
        law=PositionLaw(
            arm=make_reference_arm(arm, limits),
            loop=_height_loop(scenario),
            canceller=make_canceller(min(n, JOINTS), lag, float(arm.jerk_limit.min())),
            follows_slope=scenario.surface.type == "unknown",
        ),
        demand=_with_zeros(PositionDemand, n),
        output=make_position(arm),
        command=_with_zeros(PositionCommand, n),
        recorder=ArmRecorder(),
        telemetry=make_telemetry(n, scenario.control.rate),
    ), evaluate


def _with_zeros(signal: Any, joints: int, **given: Any) -> Any:
    """A signal with zeros in each field that has no value: most of them are those of torques."""
    left = set(signal._fields) - set(signal._defaults) - set(given)
    return signal(**given, **zeros(joints, *left))


def _estimator(
    scenario: Scenario, arm: Arm, surface: Surface, tool: Tool, measurement: Measurement
) -> PositionEstimator:
    period = 1 / scenario.control.rate
    sensor = make_sensor(scenario, arm, measurement.wrench)
    sensor.vibration.watches = True
    return PositionEstimator(
        joints=make_servo_tracking(arm, driver_delay(scenario), period),
        sensor=sensor,
        surface=make_surface_estimator(scenario, surface, tool),
        touch=FirstTouch(rise=RiseFit()),
        dither=Dither(),
        ripple=make_ripple_fit(
            arm.size, period, sensor_lag(scenario) + SENSOR_LAG * (scenario.sensor.delay == 0)
        ),
        task_lag=make_lag(SIGNALS, driver_delay(scenario), period),
        interval=period,
    )


def _estimate(scenario: Scenario, arm: Arm, dynamics: Dynamics) -> PositionEstimate:
    return _with_zeros(
        PositionEstimate,
        arm.size,
        clock=make_clock(scenario),
        order=arm.order,
        v=dynamics.v,
        dynamics=dynamics,
        space=make_task_space(arm),
        base=make_base(arm.model, False),
        wrench=Wrench(present=True),
        contact=Contact(),
        ripple=np.zeros((min(arm.size, JOINTS), 2)),
        answer=Answer(stiction=np.zeros(arm.size)),
    )


def _supervision(
    scenario: Scenario, arm: Arm, limits: JointLimits, shadow: bool
) -> tuple[PositionSupervisor, PositionMode]:
    schedule, servo = make_schedule(scenario, arm)
    servo.pace = 1.0
    return PositionSupervisor(
        adaptation=Adaptation(
            goals=make_gains(scenario),
            gearing=make_gearing(scenario, arm, np.zeros(arm.size)),
            oscillation=make_oscillation(arm.torque_limit),
            schedule=schedule,
            lag=np.zeros(arm.size),
            signals=np.zeros(arm.size + 1),
        ),
        monitor=make_monitor(scenario, limits),
        latch=make_latch(),
        sequencer=make_sequencer(scenario, scenario.control.law == OWN_LAW),
        probing=make_probing(arm),
        force_bandwidth=force_bandwidth(scenario),
    ), _with_zeros(
        PositionMode,
        arm.size,
        shadow=shadow,
        gearing=UNKNOWN,
        rigid=False,
        lag=position_latency(scenario),
        gains=make_gains(scenario),
        servo=servo,
        force_bandwidth=force_bandwidth(scenario),
    )


def _height_loop(scenario: Scenario) -> HeightLoop:
    law = scenario.control.law
    gains = {} if law == OWN_LAW else asdict(getattr(scenario.control, law))
    given = {name: value for name, value in gains.items() if value is not None}
    prediction = make_prediction(position_latency(scenario), 1 / scenario.control.rate)
    jerk = LEVER * float(np.min(scenario.limits.joint_jerk))
    return HeightLoop(law=POSITION_LAWS.index(law), prediction=prediction, most_jerk=jerk, **given)
