"""Where the arm may be on its way in, by the measure that will watch it as it moves."""

import numpy as np

from compliant_control.control.planning import JointTrajectory, PlanRequest
from compliant_control.control.supervision.margin import Margin, smallest_gap, stopping_time
from compliant_control.cspace.collision import Collision
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.stopping import BUFFER, TRACKING
from compliant_control.kernels import Array, bind, minimum_jerk
from compliant_control.model.dynamics import make_dynamics

WIDENING = 0.05
"""m/rad by which the buffer grows, away from a start or a goal that has less room."""
LEAVING = 0.3
"""rad from a start that is too near the workpiece or itself, within which the arm may stay so."""
HEAVIEST = 0.7
"""The fraction of a joint's torque that gravity may take; moving takes up to 0.3."""
TICK = 0.02
"""Seconds between the poses of a trajectory that are tested."""


class Room:
    """`collision` knows the arm and the workpiece; `margin` knows the obstacles."""

    def __init__(
        self, direct: DirectPlanner, collision: Collision, margin: Margin, request: PlanRequest
    ) -> None:
        self._direct = direct
        self._collision = collision
        self._margin = margin
        self._names = list(request.obstacles)
        self._start = request.start
        self._state, self._evaluate = make_dynamics(direct.arm)
        ahead = stopping_time(margin, request.bandwidth)
        self._gap = bind(smallest_gap, margin, self._state, ahead)
        self._start_clearance = min(collision.clearance(self._start, 0.0), 0.0)
        self.aim_at(self._start)

    def aim_at(self, goal: Array) -> None:
        """Ask for no more room at the ends of the trajectory than there is."""
        self._lowest = min(0.3 * self._direct.clearance, self._tool_gap(self._start) - 0.001)
        if not self._direct.router.is_plain:
            cramped = min(self._tool_gap(self._start), self._tool_gap(goal))
            self._lowest = min(self._lowest, 0.4 * cramped) if cramped > 0 else -np.inf
        self._ends = []
        self._heaviest = HEAVIEST
        for q in (self._start, goal):
            self._ends.append((q, self._slack(q)))
            self._heaviest = max(self._heaviest, self._load())

    def obstacle_at(self, q: Array) -> str | None:
        """The obstacle whose margin the arm is within, at rest."""
        return f"the obstacle {self._names[self._margin.nearest]}" if self._slack(q) < 0 else None

    def hindrance_at(self, q: Array) -> str | None:
        """Likewise, or else the workpiece or a part of the arm."""
        near = next(self._collision.too_near(q), None)
        return self.obstacle_at(q) or (near.other.name if near else None)

    def is_roomy(self, q: Array) -> bool:
        """Whether a search may use this pose."""
        wanted = (0.8 * slack + WIDENING * np.linalg.norm(q - end) for end, slack in self._ends)
        return bool(
            self._slack(q) >= min(BUFFER, *wanted)
            and self._load() <= self._heaviest
            and self._tool_gap(q) >= self._direct.router.roomy
            and self._touches_nothing(q)
        )

    def lets_pass(
        self, trajectory: JointTrajectory, begin: float = 0.0, end: float = np.inf
    ) -> bool:
        """Rehearse a trajectory between two times: would it hit nothing, and trip no fault?"""
        spans = np.diff(trajectory.waypoints, axis=0)
        arrivals = trajectory.arrivals
        least = min(TRACKING, *(slack / 2 for _, slack in self._ends))
        for time in np.arange(begin, min(end, arrivals[-1]), TICK):
            legs = zip(time - arrivals + trajectory.durations, trajectory.durations, strict=True)
            parts, rates, _ = np.array([minimum_jerk(*leg) for leg in legs]).T
            q = trajectory.waypoints[0] + parts @ spans
            if (
                self._slack(q, rates @ spans) < least
                or self._tool_gap(q) < self._lowest
                or not self._touches_nothing(q)
            ):
                return False
        return True

    def _tool_gap(self, q: Array) -> float:
        return self._direct.router.gap(q, 0.0)

    def _slack(self, q: Array, v: Array | float = 0.0) -> float:
        self._state.q[:] = q
        self._state.v[:] = v
        self._evaluate()
        return self._gap() - self._margin.least

    def _load(self) -> float:
        """That of the pose last given to `_slack`."""
        return float(np.max(np.abs(self._state.gravity) / self._direct.arm.torque_limit))

    def _touches_nothing(self, q: Array) -> bool:
        if self._start_clearance < 0 and np.linalg.norm(q - self._start) < LEAVING:
            return self._collision.clearance(q, 0.0) >= self._start_clearance - 1e-4
        return self._collision.is_free(q)
