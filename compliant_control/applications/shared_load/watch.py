"""The faults of a gripped load. Each check gives a fault's name and its value, or None."""

import numpy as np

from compliant_control.applications.shared_load.estimate import Estimate
from compliant_control.applications.shared_load.grasp import JAW_SPEED, Grasp, settings_of
from compliant_control.applications.shared_load.reference import BRAKING
from compliant_control.kernels import Array
from compliant_control.scenario import Scenario

Finding = tuple[str, float] | None

PATIENCE, SATURATED = 0.02, 0.2
"""Seconds for which a poor grip, and a torque at its limit, are borne."""
LEAST_SQUEEZE, MOST_SQUEEZE, MOST_ADDED = 0.25, 2.5, 0.75
"""In targets. The last two are the defaults of limits.force and limits.disagreement."""


class Watch:
    def __init__(self, scenario: Scenario, grasp: Grasp) -> None:
        self._limits, self._friction = scenario.limits, settings_of(scenario).friction
        self._grasp, arm = grasp, grasp.arm
        self._lower = grasp.per_joint(arm.lower, 0.0)
        self._upper = grasp.per_joint(arm.upper, np.inf)
        self._speed_limit = grasp.per_joint(arm.speed_limit, JAW_SPEED)
        self._slack = self._slipping = self._saturated = 0.0

    def sensor(self, estimate: Estimate, target: float, drift: float, dt: float) -> Finding:
        """What puts the sensor in doubt. `drift` is the added squeeze's, since the load settled."""
        limits, squeeze = self._limits, estimate.squeeze
        self._slack = self._slack + dt if squeeze < LEAST_SQUEEZE * target else 0.0
        if estimate.sensor.blind > PATIENCE:
            return "non_finite_input", estimate.sensor.blind
        if squeeze > (limits.force or MOST_SQUEEZE * target):
            return "force_limit", squeeze
        if self._slack > PATIENCE:
            return ("wrench_sign", -squeeze) if squeeze < -target / 2 else ("grip_lost", 0.0)
        if abs(drift) > (limits.disagreement or MOST_ADDED * target):
            return "sensor_mismatch", abs(drift)
        return None

    def grip(self, estimate: Estimate, saturated_joint: int, dt: float) -> Finding:
        self._slipping = self._slipping + dt if estimate.friction_used > self._friction else 0.0
        self._saturated = self._saturated + dt if saturated_joint >= 0 else 0.0
        if self._slipping > PATIENCE:
            return "grip_lost", 0.0
        return ("saturation", saturated_joint + 1) if self._saturated > SATURATED else None

    def motion(self, q: Array, v: Array, goal: Array) -> Finding:
        error, velocity = goal - self._grasp.center, self._grasp.center_jacobian @ v
        if (distance := float(error @ error) ** 0.5) > self._limits.path_error:
            return "path_error", distance
        speed = float(velocity @ velocity) ** 0.5 / self._limits.speed
        if (speed := max(speed, (np.abs(v) / self._speed_limit).max())) > 1:
            return "speed_limit", speed
        ahead = q + 2 / BRAKING * v
        beyond = ((ahead < self._lower) & (v < -0.01)) | ((ahead > self._upper) & (v > 0.01))
        return ("joint_limit", int(beyond.argmax()) + 1) if beyond.any() else None
