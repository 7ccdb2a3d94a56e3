"""Plans the move to the start of the path: direct if that is free, else around obstacles."""

from itertools import pairwise

import numpy as np

from compliant_control.control.planning import JointTrajectory, Plan, PlanRequest
from compliant_control.control.reference.joint_trajectory import MAX_WAYPOINTS
from compliant_control.control.supervision.margin import Margin
from compliant_control.cspace.branches import distinct
from compliant_control.cspace.collision import Collision
from compliant_control.cspace.cover import Cover
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.hover import hover_point
from compliant_control.cspace.room import Room
from compliant_control.cspace.search import search
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import finish, seeds, solve_at, usable_range
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import Obstacle
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

GOAL_SEEDS = 24
"""Guesses for the inverse kinematics at the goal, to find its several branches."""
SEARCHES = 4
"""Before the planner gives up: two with different seeds for each of the nearest goals."""
SLOWER = (1.0, 1.5, 2.5, 4.0)
"""Factors on a trajectory's time. A slower arm needs less room to stop in."""
ROUNDING = (0.5, 0.35, 0.2)
"""Fractions of the shorter of two legs by which they may overlap."""


class ObstaclePlanner:
    """The `Planner` that knows obstacles. It searches only if the direct move is blocked."""

    def __init__(self, scenario: Scenario, arm: Arm, surface: Surface) -> None:
        self._scenario = scenario
        self._arm = arm
        self._direct = DirectPlanner.of(scenario, arm, surface)
        self._cover = Cover(scenario, arm)

    def margin(self, obstacles: dict[str, Obstacle]) -> Margin:
        """What the supervisor needs to watch these obstacles. Any thread may ask."""
        return self._cover.margin(obstacles)

    def plan(self, request: PlanRequest) -> Plan:
        """Slow. The same request always gets the same answer."""
        start = request.start
        path = Path(**request.path)
        collision = Collision(self._scenario, self._arm, self._direct.surface, path, {})
        room = Room(self._direct, collision, self.margin(request.obstacles), request)
        if obstacle := room.obstacle_at(start):
            return f"The arm stands within the margin of {obstacle}; part them first."
        if legs := finish(self._direct.plan(start, path)):
            trajectory = JointTrajectory.stopping_at(*legs)
            room.aim_at(trajectory.waypoints[-1])
            if not room.hindrance_at(trajectory.waypoints[-1]) and room.lets_pass(trajectory):
                return trajectory
        lead = finish(self._direct.router.widened(path.leeway).leave(start))
        goals = self._goals(start, path)
        if lead is None or not goals:
            return "It is out of the arm's reach."
        if not (free := [goal for goal in goals if not room.hindrance_at(goal)]):
            return f"There the arm would be within the margin of {room.hindrance_at(goals[0])}."
        try:
            return self._go_around(room, lead, free) or "No way around the obstacles was found."
        except ImportError:
            return "The direct way is blocked, and a way around takes OMPL: pip install ompl."

    def _goals(self, start: Array, path: Path) -> list[Array]:
        """Distinct poses above the start of the path: the screened one, and then the nearest."""
        point = hover_point(path, self._direct.clearance)
        guesses = seeds(self._arm, start, GOAL_SEEDS)
        solved = (finish(solve_at(self._arm, point, guess)) for guess in guesses)
        found = distinct(q for q in solved if q is not None)
        found.sort(key=lambda q: float(np.linalg.norm(q - start)))
        hovers = self._direct.hovers
        lasting = [finish(hovers.lasting(path, q)) for q in found]
        expected = finish(hovers.expected(start, path))
        return distinct(q for q in [expected, *lasting] if q is not None) or found

    def _go_around(
        self, room: Room, lead: list[Array], goals: list[Array]
    ) -> JointTrajectory | None:
        emerge = self._direct.router.emerge
        lead = lead[:-1] + finish(emerge(lead[-1]))
        for attempt in range(SEARCHES):
            goal = goals[attempt // 2 % len(goals)]
            room.aim_at(goal)
            tail = finish(emerge(goal))[::-1]
            ends = lead[-1], tail[0]
            rest = search(*ends, self._bounds(*ends), room.is_roomy, attempt + 1)
            if rest and (trajectory := self._timed(room, lead + rest[1:] + tail[1:])):
                return _rounded(room, trajectory)
        return None

    def _bounds(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Off the joint limits, and within half a turn of the ends."""
        low = np.minimum(a, b)
        high = np.maximum(a, b)
        lower, upper = usable_range(self._arm)
        return np.clip(lower, low - np.pi, low), np.clip(upper, high, high + np.pi)

    def _timed(self, room: Room, waypoints: list[Array]) -> JointTrajectory | None:
        if len(waypoints) > MAX_WAYPOINTS:
            return None
        durations = np.array([finish(self._direct.duration(*leg)) for leg in pairwise(waypoints)])
        tries = (JointTrajectory.stopping_at(waypoints, factor * durations) for factor in SLOWER)
        return next(filter(room.lets_pass, tries), None)


def _rounded(room: Room, trajectory: JointTrajectory) -> JointTrajectory:
    """Round each corner as far as there is room, so that the arm does not stop at it."""
    for leg in range(1, len(trajectory.durations)):
        corner = trajectory.arrivals[leg - 1]
        for fraction in (*ROUNDING, 0.0):
            trajectory.overlaps[leg] = fraction * trajectory.durations[leg - 1 : leg + 1].min()
            if room.lets_pass(trajectory, corner - trajectory.overlaps[leg], corner):
                break
    return trajectory
