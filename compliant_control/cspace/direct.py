"""Plans from wherever the arm is to the hover point above the start of the path.

The trajectory is straight in joint space, so singular poses on the way do no harm, and bends only
to keep the tool off the surface. The work is spread over cycles, while the arm holds.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from compliant_control.kernels import ZERO, Array, as_vec, unit
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Waypoint, Work, seeds, solve, solve_at
from compliant_control.scenario import Scenario
from compliant_control.task.path import NORMAL, Path, derivatives, waypoint_at
from compliant_control.task.surface import Surface, probe
from compliant_control.task.tool import Tool, make_tool

SEEDS = 12
"""Poses from which the inverse kinematics is tried."""
SAMPLES = 24
"""Poses along a leg at which the tool's height and speed are taken."""
MOST_BENDS = 4
"""Levels of splitting a leg in two."""
SPEED_SHARE = 0.3
"""Of a joint's limit. The rest is left for feedback."""
TORQUE_SHARE = 0.15
"""Likewise, and for gravity."""
PEAK_RATE = 1.875
"""The largest first derivative of a minimum-jerk step of one, in one second."""
PEAK_BEND = 5.774
"""Its largest second derivative."""
PEAK_JERK = 60.0
"""And its third."""


def hover_point(path: Path, clearance: float) -> Waypoint:
    """Where the tool waits above the start of the path, and where it points."""
    start = waypoint_at(path, 0.0)
    normal = unit(derivatives(path, 0.0, NORMAL)[0], ZERO)
    return start._replace(position=start.position + clearance * normal)


@dataclass(frozen=True)
class DirectPlanner:
    """The planner where there are no obstacles."""

    arm: Arm
    tool: Tool
    surface: Surface
    clearance: float
    speed: float

    @staticmethod
    def of(scenario: Scenario, arm: Arm, surface: Surface) -> "DirectPlanner":
        """With the scenario's tool, clearance and speed."""
        speed = min(scenario.control.move_speed, scenario.limits.speed / 2)
        return DirectPlanner(arm, make_tool(scenario), surface, scenario.control.clearance, speed)

    def plan(self, start: Array, path: Path) -> Work[tuple[list[Array], list[float]] | None]:
        """The waypoints from `start`, and the seconds between them. None if there is no way."""
        waypoints = yield from self.leave(start)
        if waypoints is None:
            return None
        goal = yield from self._hover(waypoints[-1], path)
        rest = None if goal is None else (yield from self._join(waypoints[-1], goal, MOST_BENDS))
        if rest is None:
            return None
        waypoints += rest
        durations = []
        for a, b in pairwise(waypoints):
            durations.append((yield from self.duration(a, b)))
        return waypoints, durations

    def leave(self, start: Array) -> Work[list[Array] | None]:
        """`start`, and then a pose that lifts the tool if it is too near the surface."""
        if self.gap(start) >= self.clearance / 2:
            return [start]
        lifted = yield from self._lift(start, self.clearance)
        return None if lifted is None else [start, lifted]

    def _hover(self, start: Array, path: Path) -> Work[Array | None]:
        """The pose above the start of the path that is nearest to `start`."""
        above = hover_point(path, self.clearance)
        found = []
        for seed in seeds(self.arm, start, SEEDS):
            q = yield from solve_at(self.arm, above, seed)
            if q is not None and seed is start:
                return q
            found += [] if q is None else [q]
        return min(found, key=lambda q: float(np.linalg.norm(q - start)), default=None)

    def _join(self, a: Array, b: Array, bends: int) -> Work[list[Array] | None]:
        """The waypoints after `a` that lead to `b` with the tool clear."""
        gaps = []
        between = np.linspace(a, b, SAMPLES)
        for q in between:
            gaps.append(self.gap(q))
            yield
        if min(gaps) >= 0.45 * self.clearance:
            return [b]
        height = 2 * self.clearance - min(gaps) / 2
        via = (yield from self._lift(between[np.argmin(gaps)], height)) if bends else None
        if via is None:
            return None
        first = yield from self._join(a, via, bends - 1)
        second = yield from self._join(via, b, bends - 1)
        return first + second if first and second else None

    def _lift(self, q: Array, height: float) -> Work[Array | None]:
        """A pose near q with the tool at a height, and pointing as it did if it can."""
        pose = self.arm.tool_pose(q)
        position = as_vec(pose.translation)
        above = position + (height - self.gap(q)) * probe(self.surface, position)[1]
        lifted = yield from solve(self.arm, above, as_vec(pose.rotation[:, 2]), q)
        return lifted if lifted is not None else (yield from solve(self.arm, above, None, q))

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

    def gap(self, q: Array) -> float:
        """Metres from the tool's tip out to the surface."""
        pose = self.arm.tool_pose(q)
        distance, normal = probe(self.surface, as_vec(pose.translation))
        return distance - self.tool.extent(as_vec(pose.rotation[:, 2]), normal)
