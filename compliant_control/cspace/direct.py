"""Finds a route from wherever the arm is to the hover point above the start of the path.

The route is straight in joint space, so singular poses on the way do no harm, and bends only to
keep the tool off the surface. The work is spread over cycles, while the arm holds.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from compliant_control.kernels import Array, Vec, as_vec
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work, seeds, solve
from compliant_control.scenario import Scenario
from compliant_control.task.path import Path, sample
from compliant_control.task.surface import Surface, probe

SEEDS = 12
SAMPLES = 24
MOST_BENDS = 4
"""Levels of splitting a leg in two."""
SPEED_SHARE, TORQUE_SHARE = 0.3, 0.15
PEAK_RATE, PEAK_BEND = 1.875, 5.774
"""The largest first and second derivatives of a minimum-jerk step of one, in one second."""


def hover_point(surface: Surface, path: Path, clearance: float) -> tuple[Vec, Vec]:
    """Where the tool waits above the start of the path, and where it points."""
    position, axis = sample(path, 0.0)
    return position + clearance * probe(surface, position)[1], axis


@dataclass(frozen=True)
class DirectPlanner:
    arm: Arm
    surface: Surface
    clearance: float
    speed: float

    @staticmethod
    def of(scenario: Scenario, arm: Arm, surface: Surface) -> "DirectPlanner":
        speed = min(scenario.control.move_speed, scenario.limits.speed / 2)
        return DirectPlanner(arm, surface, scenario.control.clearance, speed)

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
        above, axis = hover_point(self.surface, path, self.clearance)
        found = []
        for seed in seeds(self.arm, start, SEEDS):
            q = yield from solve(self.arm, above, axis, seed)
            if q is not None and seed is start:
                return q
            found += [] if q is None else [q]
        return min(found, key=lambda q: float(np.linalg.norm(q - start)), default=None)

    def _join(self, a: Array, b: Array, bends: int) -> Work[list[Array] | None]:
        """The waypoints after `a` that lead to `b` with the tool clear."""
        gaps, between = [], np.linspace(a, b, SAMPLES)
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
        points = []
        for q in np.linspace(a, b, SAMPLES):
            points.append(self._position(q))
            yield
        sweep = np.linalg.norm(np.diff(points, axis=0), axis=1).max() * (SAMPLES - 1)
        turn = np.max(np.abs(b - a) / (SPEED_SHARE * self.arm.speed_limit))
        impulse = np.abs(self.arm.mass_matrix((a + b) / 2) @ (b - a))
        effort = np.max(impulse / (TORQUE_SHARE * self.arm.torque_limit))
        return float(
            max(0.4, PEAK_RATE * max(sweep / self.speed, turn), (PEAK_BEND * effort) ** 0.5)
        )

    def _position(self, q: Array) -> Vec:
        return as_vec(self.arm.tool_pose(q).translation)

    def gap(self, q: Array) -> float:
        return probe(self.surface, self._position(q))[0] - self.arm.tool_radius
