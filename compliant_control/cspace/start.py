"""A pose to set off from: near the start of the job, on a branch of the arm that can do it all."""

from collections.abc import Iterator

import numpy as np

from compliant_control.cspace.branches import best_branch, candidates, merit, move, waypoints_of
from compliant_control.cspace.collision import Collision
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.hover import hover_point
from compliant_control.cspace.itinerary import Itinerary
from compliant_control.cspace.job import screened_poses
from compliant_control.cspace.route import HEIGHTS
from compliant_control.cspace.site import Site
from compliant_control.cspace.tool_gap import ToolGap
from compliant_control.kernels import Array, Vec, cross, perpendicular
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Waypoint, finish
from compliant_control.scenario import Scenario
from compliant_control.task.facets import probe_facets
from compliant_control.task.job import Job
from compliant_control.task.path import waypoint_at
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import make_tool

HEIGHT = 0.03
"""Metres above the surface at which the tool starts."""
DISTANCE = 0.1
"""Metres beside the start of the path, so that a run includes a move."""
FULL_REACH = 0.7
"""Metres. A shorter arm starts nearer in proportion."""
FULL_RADIUS = 0.25
"""Metres. So does an arm inside a concave surface that leaves the tool less room."""
BRANCHES = 6
"""The most that are tried on a whole job."""


class Start:
    """`surface` is the one that the controller is told."""

    def __init__(self, scenario: Scenario, arm: Arm, surface: Surface, job: Job) -> None:
        self._scenario = scenario
        self._arm = arm
        self._surface = surface
        self._job = job
        self._path = job.strokes[0].path
        self._planner = DirectPlanner.of(scenario, arm, surface)
        plain = len(job.strokes) == 1 and not self._path.holds_heading
        self._is_simple = plain and self._planner.router.is_plain
        self.stuck_at: Vec | None = None
        """Where the best branch cannot go on, if it cannot do all strokes."""
        self.first = self._first_pose()
        """The arm at or above the start of the first stroke. None if it cannot get there."""

    def beside(self, truth: Surface | None = None) -> Array | None:
        """A free pose near `first`, or else the last that is tried. It keeps off `truth` too."""
        if self.first is None:
            return None
        scenario = self._scenario
        arm = self._arm
        truth = truth or self._surface
        wary = scenario.obstacles or not self._is_simple
        collision = Collision(scenario, arm, self._surface) if wary else None
        blocked = None
        for q in self._poses(self.first, truth):
            free = collision is None or collision.is_free(q)
            if collision and scenario.obstacles:
                free = collision.clearance(q) > collision.margin
            if free and (self._is_simple or self._leads_to(self.first, q, truth)):
                return q
            blocked = q
        return blocked

    def _first_pose(self) -> Array | None:
        scenario = self._scenario
        arm = self._arm
        screened = screened_poses(scenario, arm, self._surface).hover(self._path)
        if screened is not None:
            return screened
        if not self._is_simple:
            return self._best_for_job()
        waypoints = waypoints_of(self._path)
        poses = best_branch(arm, self._surface, waypoints)
        if len(poses) < len(waypoints):
            self.stuck_at = waypoints[len(poses)].position
        return poses[0] if poses else None

    def _best_for_job(self) -> Array | None:
        """The first by merit that passes. Else one that gets through, or furthest."""
        arm = self._arm
        site = Site(self._scenario, arm, self._surface)
        above = hover_point(self._path, self._planner.clearance)
        best = None
        best_score = (False, False, -1.0)
        self.stuck_at = above.position
        for batch in candidates(arm, above):
            for q in sorted(batch, key=lambda q: -merit(arm, self._surface, q))[:BRANCHES]:
                trip = Itinerary(site, self._planner, self._job, q, rehearse=False)
                whole = trip.stuck_at is None
                score = whole, whole and trip.is_sound(), 0.0 if whole else trip.distance
                if score > best_score:
                    best = trip.courses[0].q[0] if trip.courses else q
                    best_score = score
                    self.stuck_at = trip.stuck_at
                if score[1]:
                    return best
            if self.stuck_at is None:
                break
        return best

    def _poses(self, first: Array, truth: Surface) -> Iterator[Array]:
        arm = self._arm
        start = waypoint_at(self._path, 0.0)
        router = self._planner.router
        if arm.tool.type != "cylinder":
            places = (start._replace(position=place) for place in self._places(start, truth))
            yield from (q for q in (move(arm, first, place) for place in places) if q is not None)
        if not self._is_simple:
            for height in () if router.is_plain else HEIGHTS[2::-1]:
                if poses := finish(router.draw_back(first, height)):
                    yield poses[-1]
            yield first

    def _places(self, start: Waypoint, truth: Surface) -> Iterator[Vec]:
        """Positions above the surface on each side of `start`, and then ever nearer to it."""
        surface = self._surface
        scale = min(1.0, self._arm.reach / FULL_REACH)
        if surface.side < 0:
            scale = min(scale, (surface.radius - self._arm.tool_radius) / FULL_RADIUS)
        _, normal = probe(surface, start.position)
        extent = make_tool(self._scenario).extent(start.axis, normal)
        least = extent + scale * HEIGHT / 3
        along = perpendicular(normal)
        across = cross(normal, along)
        for distance in (scale * DISTANCE, scale * DISTANCE / 2, 0.0):
            for side in (-across, across, -along, along) if distance else (across,):
                beside = start.position + distance * side
                height, up = probe(surface, beside)
                place = beside + (extent + scale * HEIGHT - height) * up
                exact = truth.kind == MESH
                gap, outward = probe_facets(truth.facets, place) if exact else probe(truth, place)
                yield place if gap >= least else place + (least - gap) * outward

    def _leads_to(self, first: Array, q: Array, truth: Surface) -> bool:
        """Whether the tool is clear there, and the planner takes the arm from it to `first`."""
        pose = self._arm.tool_pose(q).homogeneous[None, :3]
        least = min(HEIGHT / 6, self._planner.router.roomy)
        if ToolGap(self._arm.tool, truth).gaps(pose[..., 3], pose[..., 2], least)[0] < least:
            return False
        way = finish(self._planner.route(q, self._path))
        return way is not None and bool(np.abs(way[-1] - first).max() < 0.5)
