"""Plans from wherever the arm is to the hover point above the start of the path.

The trajectory is straight in joint space, so singular poses on the way do no harm, and bends only
to keep the tool off the surface. The work is spread over cycles, while the arm holds.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from compliant_control.cspace.course import Tracer
from compliant_control.cspace.hover import Hovers
from compliant_control.cspace.job import screened_poses
from compliant_control.cspace.route import SAMPLES, Router
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

SPEED_SHARE = 0.3
"""Of a joint's limit. The rest is left for feedback."""
TORQUE_SHARE = 0.15
"""Likewise, and for gravity."""
WARY = 1.6
"""How much longer the moves of a touch-off take, as the part may be in their way."""
PEAK_RATE = 1.875
"""The largest first derivative of a minimum-jerk step of one, in one second."""
PEAK_BEND = 5.774
"""Its largest second derivative."""
PEAK_JERK = 60.0
"""And its third."""


@dataclass(frozen=True)
class DirectPlanner:
    """The planner where there are no obstacles."""

    arm: Arm
    surface: Surface
    router: Router
    hovers: Hovers
    clearance: float
    speed: float

    @staticmethod
    def of(scenario: Scenario, arm: Arm, surface: Surface) -> "DirectPlanner":
        """With the scenario's tool, job, clearance and speed."""
        speed = min(scenario.control.move_speed, scenario.limits.speed / 2)
        clearance = scenario.control.clearance
        tracer = Tracer(arm, clearance) if arm.steers_heading else None
        hovers = Hovers(arm, clearance, screened_poses(scenario, arm, surface), tracer)
        return DirectPlanner(arm, surface, Router(scenario, arm, surface), hovers, clearance, speed)

    def plan(self, start: Array, path: Path) -> Work[tuple[list[Array], list[float]] | None]:
        """The waypoints from `start`, and the seconds between them. None if there is no way."""
        waypoints = yield from self.route(start, path)
        if waypoints is None:
            return None
        durations = []
        for a, b in pairwise(waypoints):
            durations.append((WARY if path.leeway else 1.0) * (yield from self.duration(a, b)))
        return waypoints, durations

    def route(self, start: Array, path: Path) -> Work[list[Array] | None]:
        """The waypoints alone."""
        router = self.router.widened(path.leeway)
        lead = yield from router.leave(start)
        if lead is None:
            return None
        goal = yield from self.hovers.choose(lead[-1], path)
        rest = None if goal is None else (yield from router.between(lead[-1], goal))
        return None if rest is None else lead + rest

    def duration(self, a: Array, b: Array) -> Work[float]:
        """Seconds for a leg, within the limits on the joints."""
        points = []
        for q in np.linspace(a, b, SAMPLES):
            points.append(self.arm.tool_pose(q).translation.copy())
            yield
        sweep = np.linalg.norm(np.diff(points, axis=0), axis=1).max() * (SAMPLES - 1)
        turn = np.max(np.abs(b - a) / (SPEED_SHARE * self.arm.speed_limit))
        impulse = np.abs(self.arm.mass_matrix((a + b) / 2) @ (b - a))
        effort = np.max(impulse / (TORQUE_SHARE * self.arm.torque_limit))
        effort = max(effort, np.max(np.abs(b - a) / (SPEED_SHARE * self.arm.acceleration_limit)))
        jolt = np.max(np.abs(b - a) / (SPEED_SHARE * self.arm.jerk_limit))
        by_speed = PEAK_RATE * max(sweep / self.speed, turn)
        return float(max(0.4, by_speed, (PEAK_BEND * effort) ** 0.5, (PEAK_JERK * jolt) ** (1 / 3)))
