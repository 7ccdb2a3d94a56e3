"""The faults of a gripped load."""

from collections.abc import Iterator

import numpy as np

from compliant_control.applications.shared_load.estimator import PATIENCE
from compliant_control.applications.shared_load.generator import BRAKING
from compliant_control.applications.shared_load.grasp import JAW_SPEED, Grasp, settings_of
from compliant_control.applications.shared_load.signals import LoadEstimate, LoadReference
from compliant_control.applications.supervisor import WorkSupervisor
from compliant_control.control.faults import GRIP_LOST, JOINT_LIMIT, PATH_ERROR, SATURATION
from compliant_control.control.phases import WORK
from compliant_control.control.signals import JointCommand, Mode
from compliant_control.control.supervision.latch import ALL_WELL, Finding, check_speed
from compliant_control.scenario import Scenario

SATURATED = 0.2
"""Seconds for which a torque at its limit is borne."""
CREEP = 0.01
"""rad/s or m/s. A slower joint may stand beyond its limit."""


class LoadSupervisor(WorkSupervisor):
    """The grip is watched in every phase, and the motion while the work lasts."""

    def __init__(self, scenario: Scenario, grasp: Grasp) -> None:
        self._scenario = scenario
        self._lower = grasp.per_joint(grasp.arm.lower, 0.0)
        self._upper = grasp.per_joint(grasp.arm.upper, np.inf)
        self._speed_limit = grasp.per_joint(grasp.arm.speed_limit, JAW_SPEED)
        self._slipping = self._saturated = 0.0

    def findings(
        self, estimate: LoadEstimate, reference: LoadReference, command: JointCommand, mode: Mode
    ) -> Iterator[Finding]:
        if estimate.dropped:
            yield GRIP_LOST, 0.0
        yield estimate.doubt
        if estimate.listens and estimate.doubt == ALL_WELL:
            yield from self._grip(estimate, command.saturated_joint)
        if mode.phase == WORK:
            yield from self._motion(estimate, reference)

    def is_done(self, reference: LoadReference, mode: Mode) -> bool:
        return reference.arrived

    def _grip(self, estimate: LoadEstimate, saturated_joint: int) -> Iterator[Finding]:
        slips = estimate.friction_used > settings_of(self._scenario).friction
        self._slipping = self._slipping + estimate.clock.dt if slips else 0.0
        self._saturated = self._saturated + estimate.clock.dt if saturated_joint >= 0 else 0.0
        if self._slipping > PATIENCE:
            yield GRIP_LOST, 0.0
        if self._saturated > SATURATED:
            yield SATURATION, saturated_joint + 1

    def _motion(self, estimate: LoadEstimate, reference: LoadReference) -> Iterator[Finding]:
        limits = self._scenario.limits
        v = estimate.v
        error = reference.goal.position - estimate.grasp.center
        if (distance := float(error @ error) ** 0.5) > limits.path_error:
            yield PATH_ERROR, distance
        velocity = estimate.grasp.center_jacobian @ v
        yield check_speed(float(velocity @ velocity) ** 0.5, limits.speed, v, self._speed_limit)
        ahead = estimate.q + 2 / BRAKING * v
        beyond = ((ahead < self._lower) & (v < -CREEP)) | ((ahead > self._upper) & (v > CREEP))
        if beyond.any():
            yield JOINT_LIMIT, int(beyond.argmax()) + 1
