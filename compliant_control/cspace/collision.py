"""How far the arm is from itself, the workpiece and the obstacles, beyond the margins.

Some nearness is meant, and is no collision: neighbouring links, the base on whatever it stands on,
and the tip of the tool on the workpiece.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pinocchio as pin

from compliant_control.control.gains import latency
from compliant_control.cspace.solids import (
    Solid,
    arm_solids,
    ball,
    coal,
    obstacle_solid,
    triangle_solid,
)
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, task
from compliant_control.scenario.obstacles import Obstacle
from compliant_control.task.outline import surface_mesh
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

WORKPIECE = "the workpiece"
FAR = 0.25
"""Metres of clearance beyond which it is not measured."""
TIP = 0.01
"""Metres around the tool's ball. A shape of the last link that reaches in is part of the tip."""
MOUNT = 0.15
"""The radius, over the arm's reach, of the room that its base and shoulder take."""
TRIAL_POSES = 9
"""Random poses, whose median distance shows which solids are near by design."""
CELLS = 20
"""Along each side of the mesh that stands for the workpiece."""

Pose = getattr(coal, "Transform3s", None) or coal.Transform3f


@dataclass(frozen=True)
class Proximity:
    """How near a part of the arm is to another solid, and how near it may be."""

    part: Solid
    other: Solid
    distance: float
    """Metres between them; zero or less where they overlap."""
    margin: float

    @property
    def clearance(self) -> float:
        """Metres beyond the margin. Negative within it."""
        return self.distance - self.margin


def total_margin(scenario: Scenario) -> float:
    """r = r_sensor + r_thermal + r_latency, in metres."""
    margins = scenario.margins
    # A servo's lag is along the way that it was told to go, and only cuts that way's corners.
    speed = scenario.top_speed if scenario.driver.takes_positions else scenario.limits.speed
    travel = speed * latency(scenario)
    return (
        margins.sensor + margins.thermal + (travel if margins.latency is None else margins.latency)
    )


class Collision:
    """Joint positions are in chain order. One thread at a time may ask.

    `obstacles` stands in for the scenario's. In joint coordinates there is no workpiece.
    """

    def __init__(
        self,
        scenario: Scenario,
        arm: Arm,
        surface: Surface,
        path: Path,
        obstacles: Mapping[str, Obstacle] | None = None,
    ) -> None:
        self.margin = total_margin(scenario)
        self._arm = arm
        self._data = arm.model.createData()
        self._request = coal.DistanceRequest()
        self._result = coal.DistanceResult()
        self.parts, self.unread = arm_solids(arm, scenario.robot.urdf)
        """The arm's shapes, and the links for whose meshes capsules stand in."""
        listed = (scenario.obstacles or {}) if obstacles is None else obstacles
        still = [obstacle_solid(name, obstacle) for name, obstacle in listed.items()]
        if not arm.in_joint_space:
            still.append(self._workpiece(scenario, surface, path))
        self._solids = solids = self.parts + still
        for solid in solids:
            solid.shape.computeLocalAABB()
        self._bodies = [solid.body for solid in solids]
        self._placements = np.array([solid.placement for solid in solids])
        self._centers = np.array([[*solid.shape.aabb_center, 1.0] for solid in solids])
        boxes = [solid.shape.aabb_local for solid in solids]
        self._halves = np.array([box.max_ - box.min_ for box in boxes]) / 2
        self._radii = np.linalg.norm(self._halves, axis=1)
        pairs = list(self._watched_pairs())
        self._pairs = np.array([pair[:2] for pair in pairs], int).reshape(-1, 2)
        self._margins = np.array([pair[2] for pair in pairs])

    def clearance(self, q: Array, within: float = FAR) -> float:
        """The least distance less its margin, up to `within`. Negative where q is not free."""
        nearest = self.nearest(q, within)
        return within if nearest is None else nearest.clearance

    def is_free(self, q: Array) -> bool:
        """Whether every pair keeps its margin."""
        return next(self.too_near(q), None) is None

    def nearest(self, q: Array, within: float = FAR) -> Proximity | None:
        """The pair with the least clearance, if that is below `within`."""
        best = None
        poses, bounds = self._place(q)
        for pair in np.argsort(bounds).tolist():
            if bounds[pair] >= within:
                break
            if (found := self._measure(pair, poses)).clearance < within:
                best = found
                within = found.clearance
        return best

    def too_near(self, q: Array) -> Iterator[Proximity]:
        """Each pair that is within its margin."""
        poses, bounds = self._place(q)
        measured = (self._measure(pair, poses) for pair in np.flatnonzero(bounds < 0).tolist())
        return (found for found in measured if found.clearance < 0)

    def _poses(self, q: Array) -> Array:
        pin.forwardKinematics(self._arm.model, self._data, q)
        joints = np.array([joint.homogeneous for joint in self._data.oMi])
        return joints[self._bodies] @ self._placements

    def _place(self, q: Array) -> tuple[Array, Array]:
        """Each solid's pose, and a lower bound on each pair's clearance: a ball against a box."""
        poses = self._poses(q)
        centers = np.einsum("sij,sj->si", poses[:, :3], self._centers)
        bounds = np.full(len(self._pairs), -np.inf)
        for one, other in (self._pairs.T, self._pairs.T[::-1]):
            offsets = np.einsum("pij,pi->pj", poses[other, :3, :3], centers[one] - centers[other])
            outside = np.linalg.norm(np.maximum(np.abs(offsets) - self._halves[other], 0), axis=1)
            bounds = np.maximum(bounds, np.where(outside > 0, outside - self._radii[one], -np.inf))
        return poses, bounds - self._margins

    def _measure(self, pair: int, poses: Array) -> Proximity:
        i, j = self._pairs[pair]
        distance = self._distance(self._solids[i], poses[i], self._solids[j], poses[j])
        return Proximity(self._solids[i], self._solids[j], distance, float(self._margins[pair]))

    def _distance(self, a: Solid, at_a: Array, b: Solid, at_b: Array) -> float:
        self._result.clear()
        first, second = (Pose(at[:3, :3].copy(), at[:3, 3].copy()) for at in (at_a, at_b))
        distance = coal.distance(a.shape, first, b.shape, second, self._request, self._result)
        return distance if distance > 1e-9 else min(max(distance, -1.0), -1e-9)

    def _workpiece(self, scenario: Scenario, surface: Surface, path: Path) -> Solid:
        """The surface around the path, or all of a ball that stands off the arm.

        A formula's surface runs on through the arm's mount, where no real workpiece can be.
        """
        settings = scenario.surface
        room = MOUNT * self._arm.reach
        foot, shoulder = self._arm.joint_origins(self._arm.middle)[:2]
        mount = np.vstack([np.linspace(0 * foot, foot, 8), np.linspace(foot, shoulder, 8)])
        if isinstance(settings, task.Sphere) and not settings.concave:
            center = np.array(settings.center)
            if np.linalg.norm(mount - center, axis=1).min() > settings.radius + room:
                return ball(WORKPIECE, center, settings.radius)
        vertices, triangles = surface_mesh(surface, [path], CELLS)
        if settings.type != "mesh":
            off = np.linalg.norm(vertices[:, None] - mount, axis=2).min(axis=1) > room
            kept = off[triangles].all(axis=1)
            triangles = triangles[kept] if kept.any() else triangles
        return triangle_solid(WORKPIECE, vertices, triangles)

    def _watched_pairs(self) -> Iterator[tuple[int, int, float]]:
        """Two solids and their margin, which shrinks for those that are near by design."""
        arm = self._arm
        half_range = np.minimum((arm.upper - arm.lower) / 2, np.pi)
        draws = np.random.default_rng(0).uniform(-0.7, 0.7, (TRIAL_POSES, arm.size))
        trials = [self._poses(arm.middle + half_range * draw) for draw in draws]
        tip = ball("", np.array(arm.tool_in_joint.translation), arm.tool_radius + TIP)

        def usual(i: int, j: int) -> float:
            gaps = (self._distance(self._solids[i], at[i], self._solids[j], at[j]) for at in trials)
            return sorted(gaps)[TRIAL_POSES // 2]

        for (i, a), (j, b) in combinations(enumerate(self._solids), 2):
            if j < len(self.parts):
                if abs(a.body - b.body) > 1 and (gap := usual(i, j)) > 0:
                    yield i, j, min(self.margin, gap / 2)
            elif a.body == arm.size and b.name == WORKPIECE:
                if (gap := self._distance(a, a.placement, tip, tip.placement)) > 0:
                    yield i, j, min(self.margin, (gap + TIP) / 2)
            elif a.body == 1:
                yield i, j, float(np.clip(usual(i, j) / 2, 0, self.margin))
            elif a.body > 1:
                yield i, j, self.margin
