"""The pipeline of juggling."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from compliant_control.applications.estimator import JointEstimator, estimate_fields
from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.generator import JugglingGenerator
from compliant_control.applications.juggling.pose import ready_pose, settings_of
from compliant_control.applications.juggling.servo import PaddleLaw
from compliant_control.applications.juggling.signals import (
    JugglingMode,
    JugglingReference,
    PaddleEstimate,
)
from compliant_control.applications.juggling.supervisor import JugglingSupervisor
from compliant_control.applications.system import ApplicationSystem
from compliant_control.control.estimation.momentum_observer import (
    Observer,
    make_observer,
    note_sent,
    observe,
)
from compliant_control.control.faults import BALL_LOST
from compliant_control.control.gains import driver_delay, make_gains
from compliant_control.control.output.effort import make_effort, torque_rate
from compliant_control.control.task_space import make_task_space
from compliant_control.control.telemetry import Telemetry
from compliant_control.kernels import bind, kernel
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import derive, make_dynamics
from compliant_control.scenario import Scenario


class System(ApplicationSystem):
    """An arm with a paddle."""

    def __init__(self, scenario: Scenario, shadow: bool) -> None:
        self.arm = arm = Arm(scenario)
        self._generator = JugglingGenerator(
            settings_of(scenario), arm, ready_pose(scenario, arm), -scenario.robot.gravity[2]
        )
        self._supervisor = JugglingSupervisor(arm, scenario.limits)
        estimator = PaddleEstimator(scenario, arm)
        reference = JugglingReference(
            state=np.zeros((3, 5)), posture=np.zeros(arm.size), ahead=self._generator.stroke.state
        )
        super().__init__(
            scenario,
            arm.joint_names,
            make_effort(scenario, arm.torque_limit, torque_rate(scenario, arm)),
            estimator=estimator,
            estimate=estimator.signal,
            supervisor=self._supervisor,
            mode=JugglingMode(shadow=shadow),
            generator=self._generator,
            reference=reference,
            law=PaddleLaw(space=make_task_space(arm), bandwidth=make_gains(scenario).motion),
            recorder=JugglingRecorder(),
        )

    @property
    def longest_run(self) -> float:
        flight = math.sqrt(4 / -self.scenario.robot.gravity[2])
        return 60 + settings_of(self.scenario).bounces * 3 * flight

    def change(self, settings: Mapping[str, Any]) -> None:
        super().change(settings)
        if "application.height" in settings:
            self._generator.height = self._generator.first_height = settings_of(
                self.scenario
            ).height

    def explain_fault(self) -> str:
        lost = self.pipeline.mode.fault == BALL_LOST and self._supervisor.cause
        return f"The ball {lost}." if lost else super().explain_fault()


class PaddleEstimator(JointEstimator):
    """Evaluates the arm's model, and runs the momentum observer on it."""

    def __init__(self, scenario: Scenario, arm: Arm) -> None:
        d, self._evaluate = make_dynamics(arm)
        delay = round(driver_delay(scenario) * scenario.control.rate)
        observer = make_observer(arm.torque_limit, delay)
        fields = estimate_fields(scenario, arm.order)
        fields.update(q=d.q, v=d.v, gravity=d.gravity)
        self.signal = PaddleEstimate(dynamics=d, disturbance=observer.disturbance, **fields)
        self._observe = bind(_observe, observer, make_gains(scenario).observer, self.signal)

    def update(self, reference: JugglingReference, estimate: PaddleEstimate) -> None:
        self._evaluate()
        self._observe()


@kernel
def _observe(observer: Observer, bandwidth: float, estimate: PaddleEstimate) -> None:
    d = estimate.dynamics
    derive(d)
    note_sent(observer, estimate.last_torque if observer.primed else d.gravity, not observer.primed)
    observe(observer, d, np.zeros(len(d.q)), bandwidth, estimate.clock.dt)


class JugglingRecorder:
    """The ball goes in `extra`: see columns.py."""

    def record(
        self,
        mode: JugglingMode,
        estimate: PaddleEstimate,
        reference: JugglingReference,
        telemetry: Telemetry,
    ) -> None:
        if reference.paddle is None:
            return
        row = telemetry.named
        row["position"] = reference.paddle.position
        row["normal"] = reference.paddle.normal
        row["position_target"] = reference.state[0, :3]
        row["progress"] = reference.progress
        row["disturbance"] = estimate.disturbance[estimate.order]
        extra = telemetry.extra
        extra[: columns.APEX + 1] = math.nan
        if reference.ball is not None:
            extra[columns.BALL], extra[columns.BALL_VELOCITY] = reference.ball
            extra[columns.APEX] = reference.rise
        extra[columns.BOUNCES] = reference.bounces
        extra[columns.RESTITUTION] = reference.restitution
        extra[columns.HEIGHT] = reference.height
        extra[columns.JUGGLING] = reference.juggling
