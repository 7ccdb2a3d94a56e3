"""Plans the move to the start of the path: the direct way if it is free, else a way around."""

from itertools import pairwise

import numpy as np

from compliant_control.control.planning import JointTrajectory, Plan, PlanRequest
from compliant_control.control.reference.joint_trajectory import MAX_WAYPOINTS
from compliant_control.control.supervision.margin import Margin
from compliant_control.cspace.collision import Collision
from compliant_control.cspace.cover import Cover
from compliant_control.cspace.direct import DirectPlanner, hover_point
from compliant_control.cspace.room import Room
from compliant_control.cspace.search import search
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import JOINT_MARGIN, finish, seeds, solve
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import Obstacle
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

GOAL_SEEDS, SEARCHES = 24, 4
SLOWER = (1.0, 1.5, 2.5, 4.0)
"""Factors on a way's time. A slower arm needs less room to stop in."""
ROUNDING = (0.5, 0.35, 0.2)
"""Shares of the shorter of two legs by which they may overlap."""


class ObstaclePlanner:
    def __init__(self, scenario: Scenario, arm: Arm, surface: Surface) -> None:
        self._scenario, self._arm = scenario, arm
        self._departure = DirectPlanner.of(scenario, arm, surface)
        self._cover = Cover(scenario, arm)

    def margin(self, obstacles: dict[str, Obstacle]) -> Margin:
        return self._cover.margin(obstacles)

    def plan(self, question: PlanRequest) -> Plan:
        departure, start, path = self._departure, question.start, Path(**question.path)
        collision = Collision(self._scenario, self._arm, departure.surface, path, {})
        room = Room(departure, collision, self.margin(question.obstacles), question)
        if obstacle := room.obstacle_at(start):
            return f"The arm stands within the margin of {obstacle}; part them first."
        if direct := finish(departure.plan(start, path)):
            way = JointTrajectory.stopping_at(*direct)
            room.aim_at(way.waypoints[-1])
            if not room.hindrance_at(way.waypoints[-1]) and room.lets_pass(way):
                return way
        lead, goals = finish(departure.leave(start)), self._goals(start, path)
        if lead is None or not goals:
            return "It is out of the arm's reach."
        if not (free := [goal for goal in goals if not room.hindrance_at(goal)]):
            return f"There the arm would be within the margin of {room.hindrance_at(goals[0])}."
        try:
            return self._go_around(room, lead, free) or "No way around the obstacles was found."
        except ImportError:
            return "The direct way is blocked, and a way around takes OMPL: pip install ompl."

    def _goals(self, start: Array, path: Path) -> list[Array]:
        """Distinct poses above the start of the path, the nearest first."""
        departure = self._departure
        point = hover_point(departure.surface, path, departure.clearance)
        found: list[Array] = []
        for seed in seeds(self._arm, start, GOAL_SEEDS):
            q = finish(solve(self._arm, *point, seed))
            if q is not None and all(np.abs(q - other).max() > 0.1 for other in found):
                found.append(q)
        return sorted(found, key=lambda q: float(np.linalg.norm(q - start)))

    def _go_around(
        self, room: Room, lead: list[Array], goals: list[Array]
    ) -> JointTrajectory | None:
        for attempt in range(SEARCHES):
            goal = goals[attempt // 2 % len(goals)]
            room.aim_at(goal)
            rest = search(lead[-1], goal, self._bounds(lead[-1], goal), room.is_roomy, attempt + 1)
            if rest and (way := self._timed(room, lead + rest[1:])):
                return _rounded(room, way)
        return None

    def _bounds(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Off the joint limits, and within half a turn of the ends."""
        arm, low, high = self._arm, np.minimum(a, b), np.maximum(a, b)
        off = JOINT_MARGIN * np.minimum(arm.upper - arm.lower, 1.0)
        lower, upper = arm.lower + off, arm.upper - off
        return np.clip(lower, low - np.pi, low), np.clip(upper, high, high + np.pi)

    def _timed(self, room: Room, waypoints: list[Array]) -> JointTrajectory | None:
        if len(waypoints) > MAX_WAYPOINTS:
            return None
        durations = np.array(
            [finish(self._departure.duration(*leg)) for leg in pairwise(waypoints)]
        )
        ways = (JointTrajectory.stopping_at(waypoints, factor * durations) for factor in SLOWER)
        return next(filter(room.lets_pass, ways), None)


def _rounded(room: Room, way: JointTrajectory) -> JointTrajectory:
    """Round each corner as far as there is room, so that the arm does not stop at it."""
    for leg in range(1, len(way.durations)):
        corner = way.arrivals[leg - 1]
        for share in (*ROUNDING, 0.0):
            way.overlaps[leg] = share * way.durations[leg - 1 : leg + 1].min()
            if room.lets_pass(way, corner - way.overlaps[leg], corner):
                break
    return way
