"""Finds two straight lines in joint space, near the present pose, along which the arm is free."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from compliant_control.control.gains import make_gains
from compliant_control.control.supervision.margin import Margin, smallest_gap, stopping_time
from compliant_control.cspace.collision import WORKPIECE, Collision
from compliant_control.cspace.route import Router
from compliant_control.errors import Refused
from compliant_control.kernels import Array, Matrix, bind
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import make_dynamics
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import Obstacle
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

FARTHEST = math.radians(10)
"""By which a joint may leave the present pose."""
LEVER = 0.2
"""Metres of a prismatic joint's travel that count as a radian."""
PLANNED = 0.82
"""The share of that which the reference uses. The rest is left for the error in following it."""
SHORTEST = math.radians(2.5)
"""The least travel over which a joint can be measured."""
OFF_LIMITS = 0.03
"""rad that are kept from a joint's limits."""
STAGGER = 0.75
"""The last joint's travel over the first one's. Joints at different speeds ripple differently."""
NEAREST = 0.008
"""Metres: the least height of the tool over the surface from which to set out."""
BUFFER = 0.02
"""Metres that are kept from everything, or half of what there is at first."""
PATTERNS = 64
"""Of the joints' directions, that are considered,"""
TRIED = 4
"""and the most promising of them, that are tried."""
SHRINK = 0.75
"""What a step leaves of a joint's travel, toward an end that is blocked."""
SAMPLES = 8
"""Poses that are tested along a line."""


@dataclass(frozen=True)
class Line:
    """Its two ends, in chain order."""

    start: Array
    end: Array


class Room:
    """What the arm must keep clear of. It is slow to make, and any thread may make it."""

    def __init__(
        self,
        scenario: Scenario,
        arm: Arm,
        surface: Surface,
        path: Path,
        obstacles: Mapping[str, Obstacle],
        margin: Margin,
    ) -> None:
        self.obstacles = obstacles
        self.unit = np.where(arm.revolute, 1.0, LEVER)
        """What counts as a radian, for each joint."""
        self._arm = arm
        self._router = Router(scenario, arm, surface)
        self._collision = Collision(scenario, arm, surface, path, {})
        self._margin = margin
        self._state, self._evaluate = make_dynamics(arm)
        self._down = np.array(scenario.robot.gravity) / (
            np.linalg.norm(scenario.robot.gravity) or 1
        )
        ahead = stopping_time(margin, make_gains(scenario).motion)
        self._gap = bind(smallest_gap, margin, self._state, ahead) if obstacles else None
        self._home = arm.middle
        self._least = np.zeros(4)
        self._hanging = self._down
        self._most_tilt = 0.0
        self._reach = PLANNED * FARTHEST * self.unit * np.linspace(1, STAGGER, arm.size)

    def lines(self, home: Array, most_tilt: float) -> Work[list[Line]]:
        """The longest line, and one that tilts the tool another way. Raises Refused if cramped."""
        self._most_tilt = most_tilt
        self._set_out(home)
        patterns = self._patterns()
        jacobian = self._arm.tool_pose_and_jacobian(home)[1] * self.unit
        tilts = np.cross(patterns @ jacobian[3:].T, self._down)
        cost = np.linalg.norm(patterns @ jacobian[:3].T, axis=1) + 0.2 * np.abs(tilts).sum(axis=1)
        order = np.argsort(cost, kind="stable")
        found = []
        for signs in patterns[order[:TRIED]]:
            found.append((yield from self._line(signs)))
        best = int(np.argmax([self._travel(line).prod() for line in found]))
        if self._travel(found[best]).min() < SHORTEST:
            raise Refused(self._cramped(found[best]))
        across = np.linalg.norm(np.cross(tilts, tilts[order[best]]), axis=1)
        return [found[best], (yield from self._line(patterns[np.argmax(across / (cost + 1))]))]

    def _set_out(self, home: Array) -> None:
        self._home = home
        self._hanging = self._arm.tool_pose(home).rotation.T @ self._down
        self._least = np.zeros(4)
        gaps = self._slacks(home)
        if gaps[0] < NEAREST or gaps[2] < 0:
            raise Refused(
                f"The arm is too near {self._nearest(home)} to be identified. Move it 5 cm or more "
                "clear of everything, and try again."
            )
        self._least[:3] = np.minimum(np.minimum(gaps[:3] / 2, gaps[:3] - 1e-4), BUFFER)

    def _slacks(self, q: Array) -> Array:
        """Metres to spare: to the surface, of the links, to the obstacles, and for the tilt."""
        apart = math.inf
        if self._gap:
            self._state.q[:] = q
            self._state.v[:] = 2 * (
                q - self._home
            )  # The monitor looks ahead of the fastest stroke.
            self._evaluate()
            apart = self._gap() - self._margin.least
        tilt = np.linalg.norm(self._arm.tool_pose(q).rotation.T @ self._down - self._hanging)
        links = self._collision.clearance(q, 2 * BUFFER)
        gaps = [self._router.gap(q), links, apart, LEVER * (self._most_tilt - tilt)]
        return np.array(gaps - self._least)

    def _lack(self, q: Array) -> float:
        return float(-np.minimum(self._slacks(q), 0).sum())

    def _patterns(self) -> Matrix:
        size = self._arm.size
        codes = np.random.default_rng(0).permutation(2 ** (size - 1))[:PATTERNS]
        return np.array(1.0 - 2 * (codes[:, None] >> np.arange(size) & 1))

    def _line(self, signs: Array) -> Work[Line]:
        """Both ways from home, with each joint going as far as the room allows."""
        home = self._home
        lower = np.minimum(self._arm.lower + OFF_LIMITS * self.unit, home)
        upper = np.maximum(self._arm.upper - OFF_LIMITS * self.unit, home)
        ends = []
        for way in (-signs, signs):
            reach = np.clip(home + self._reach * way, lower, upper) - home
            ends.append((yield from self._free_end(reach)))
        a, b = ends
        while (a.any() or b.any()) and not (yield from self._is_free(a, b)):
            a, b = (np.where(np.abs(end) > 1e-3, SHRINK * end, 0.0) for end in (a, b))
        return Line(home + a, home + b)

    def _free_end(self, reach: Array) -> Work[Array]:
        """Draw in the joint that frees the arm most, until it is free."""
        lack = self._lack(self._home + reach)
        for _ in range(2 * len(reach)):
            if lack == 0:
                break
            trials = reach - np.diag(np.sign(reach) * np.minimum(np.abs(reach), 0.03 * self.unit))
            lacks = []
            for trial in trials:
                yield
                lacks.append(self._lack(self._home + trial))
            reach = trials[np.argmin(lacks)]
            lack = min(lacks)
        return reach

    def _is_free(self, a: Array, b: Array) -> Work[bool]:
        for offset in self._samples(a, b):
            yield
            if self._lack(self._home + offset) > 0:
                return False
        return True

    @staticmethod
    def _samples(a: Array, b: Array) -> Iterator[Array]:
        yield from np.linspace(a, b, SAMPLES)
        for end in (a, b):
            yield from np.linspace(0 * end, end, SAMPLES // 2)[1:-1]

    def _travel(self, line: Line) -> Array:
        return np.array(np.abs(line.end - line.start) / self.unit)

    def _cramped(self, line: Line) -> str:
        joint = self._arm.chain[int(self._travel(line).argmin())]
        return (
            f"There is no room to identify the arm: {joint} cannot move by "
            f"{math.degrees(SHORTEST):.1f}° within its limits and clear of "
            f"{self._nearest(self._home)}. Move the arm into the open, and try again."
        )

    def _nearest(self, q: Array) -> str:
        nearest = int(np.argmin((self._slacks(q) + self._least)[:3]))
        if nearest == 2:
            return f"the obstacle {list(self.obstacles)[self._margin.nearest]}"
        near = self._collision.nearest(q) if nearest == 1 else None
        return near.other.name if near else WORKPIECE
