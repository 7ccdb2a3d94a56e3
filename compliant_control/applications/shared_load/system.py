"""Carries the load along its path. On a stop or a fault it brakes, and goes on squeezing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.applications.shared_load.estimator import LoadEstimator
from compliant_control.applications.shared_load.generator import LoadGenerator
from compliant_control.applications.shared_load.grasp import JAW_FORCE, make_grasp
from compliant_control.applications.shared_load.law import Goal, acceleration
from compliant_control.applications.shared_load.signals import (
    FRICTION_USED,
    MASS,
    LoadEstimate,
    LoadReference,
)
from compliant_control.applications.shared_load.supervisor import LoadSupervisor
from compliant_control.applications.shared_load.task import objection, refuse_impossible
from compliant_control.applications.system import ApplicationSystem
from compliant_control.control.gains import make_gains
from compliant_control.control.output.effort import DEFAULT_RATE, make_effort, torque_rate
from compliant_control.control.signals import Demand, JointCommand, Mode
from compliant_control.control.telemetry import Telemetry
from compliant_control.errors import Refused
from compliant_control.scenario import Scenario
from compliant_control.task.path import duration


class System(ApplicationSystem):
    """One arm with a jaw, or two arms."""

    def __init__(self, scenario: Scenario, shadow: bool) -> None:
        refuse_impossible(scenario)
        grasp = make_grasp(scenario)
        self.arm = grasp.arm
        jaw = JAW_FORCE * scenario.force.peak
        self._most_squeeze = jaw / 2 if len(grasp.arms) == 1 else np.inf
        limit = grasp.per_joint(self.arm.torque_limit, jaw)
        rate = grasp.per_joint(torque_rate(scenario, self.arm), DEFAULT_RATE * jaw)
        estimator = LoadEstimator(scenario, grasp, limit)
        self._generator = LoadGenerator(scenario)
        super().__init__(
            scenario,
            grasp.joint_names,
            make_effort(scenario, limit, rate),
            estimator=estimator,
            estimate=estimator.signal,
            supervisor=LoadSupervisor(scenario, grasp),
            mode=Mode(shadow=shadow),
            generator=self._generator,
            reference=LoadReference(Goal(*np.zeros((5, 3))), scenario.force.rows[0][1]),
            law=LoadLaw(make_gains(scenario).motion),
            recorder=LoadRecorder(),
        )

    @property
    def longest_run(self) -> float:
        return 2 * duration(self._generator.path, self.scenario.path.speed) + 30

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        scenario = super().check_change(settings)
        if problem := objection(scenario):
            raise Refused(problem[0].upper() + problem[1:])
        if scenario.force.peak > self._most_squeeze:
            raise Refused(
                f"The jaw was set up for {self._most_squeeze:g} N at most. Restart with the new "
                "target."
            )
        return scenario

    def change(self, settings: Mapping[str, Any]) -> None:
        super().change(settings)
        self._generator.scenario = self.scenario


@dataclass
class LoadLaw:
    """That of law.py, less r. With no load the joints stand still, so the fingers do not meet."""

    omega: float

    def act(
        self,
        mode: Mode,
        estimate: LoadEstimate,
        reference: LoadReference,
        command: JointCommand,
        demand: Demand,
    ) -> None:
        v = estimate.trusted_v
        if estimate.has_load:
            a = acceleration(
                estimate.grasp, estimate.inertia, estimate.q, v, reference.goal, self.omega
            )
        else:
            a = self.omega * (self.omega * (reference.goal.posture - estimate.q) - 2 * v)
        demand.force_torque[:] = (
            -reference.squeeze * estimate.has_load * estimate.grasp.gap_jacobian
        )
        demand.motion_torque[:] = estimate.inertia @ a + estimate.bias - estimate.disturbance


class LoadRecorder:
    """The force is the squeeze, and the normal is the axis between the fingers."""

    def record(
        self, mode: Mode, estimate: LoadEstimate, reference: LoadReference, telemetry: Telemetry
    ) -> None:
        if not estimate.known:
            return
        row = telemetry.named
        row["force"] = estimate.squeeze
        row["force_target"] = reference.squeeze * estimate.has_load
        row["position"] = estimate.grasp.center
        row["position_target"] = reference.goal.position
        row["speed"] = reference.speed
        row["progress"] = reference.progress
        row["normal"] = estimate.grasp.axis
        row["disturbance"] = estimate.disturbance[estimate.order]
        telemetry.extra[MASS] = estimate.mass
        telemetry.extra[FRICTION_USED] = estimate.friction_used
