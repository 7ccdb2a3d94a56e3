"""The arm as balls and the obstacles as rows of numbers, for the margin that the kernel watches."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.control.gains import latency
from compliant_control.control.supervision.margin import BOX, CYLINDER, SPHERE, WIDTH, Margin
from compliant_control.cspace.collision import total_margin
from compliant_control.cspace.solids import (
    TOOL,
    Pose,
    Solid,
    arm_solids,
    coal,
    corners,
    obstacle_solid,
)
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import Obstacle

MOST_SLICES = 16
"""Of one shape. Each ball costs the kernel time in every cycle."""
THINNEST_SLICE = 0.01
"""Metres, so that a thin shape is not cut needlessly fine."""
FOOTING = 0.02
"""Metres from the root's origin within which an obstacle is what the arm stands on."""
SPARE = 0.01
"""Metres beyond the margin that a ball at the shoulder leaves above that."""


class Cover:
    """Balls that hold every moving shape of the arm."""

    def __init__(self, scenario: Scenario, arm: Arm) -> None:
        self._least = total_margin(scenario)
        self._latency = latency(scenario)
        data = arm.model.createData()
        twists = np.array(pin.computeJointJacobians(arm.model, data, np.zeros(arm.size))).T
        linear, axis = np.split(twists[0], 2)
        links: list[list[Array]] = [[] for _ in range(arm.size + 1)]
        for solid in arm_solids(arm, scenario.robot.urdf)[0]:
            pose = data.oMi[solid.body].homogeneous @ solid.placement
            for local, radius in balls_around(solid.shape, flat=solid.name == TOOL):
                center = pose[:3, :3] @ local + pose[:3, 3]
                # A ball on the first axis goes nowhere, and may dip into what the arm stands on.
                if solid.body > 1 or np.linalg.norm(linear + np.cross(axis, center)) > radius / 4:
                    links[solid.body].append(np.append(center, radius))
        self.balls = np.array([ball for link in links[1:] for ball in link])
        self._ends = np.cumsum([len(link) for link in links[1:]], dtype=np.int64)
        self._shoulder = list(self._at_shoulder(*np.split(twists[1], 2)))

    def margin(self, obstacles: Mapping[str, Obstacle]) -> Margin:
        """What the kernel needs to keep these balls from these obstacles."""
        rows = np.array([_row(obstacle) for obstacle in obstacles.values()], float)
        return Margin(
            obstacles=rows.reshape(-1, WIDTH),
            balls=self._clear_of_footing(obstacles),
            ends=self._ends,
            least=self._least,
            latency=self._latency,
        )

    def _at_shoulder(self, linear: Array, axis: Array) -> Iterator[tuple[int, Array, float]]:
        """The balls of the first link, and around the second axis: index, hub, and sway from it."""
        for i, (*center, radius) in enumerate(self.balls[: self._ends[1]]):
            inward = np.cross(axis, linear + np.cross(axis, center)) * (i >= self._ends[0])
            if (sway := float(np.linalg.norm(inward))) < radius:
                yield i, center + inward, sway

    def _clear_of_footing(self, obstacles: Mapping[str, Obstacle]) -> Matrix:
        """A low shoulder is near the table by design, and its balls must not bulge into that."""
        balls = self.balls.copy()
        for obstacle in obstacles.values():
            solid = obstacle_solid("", obstacle)
            if _distance(np.zeros(3), solid) < FOOTING:
                for i, hub, sway in self._shoulder:
                    room = _distance(hub, solid) - sway - self._least - SPARE
                    balls[i, 3] = min(balls[i, 3], room)
        return balls


def _distance(point: Array, solid: Solid) -> float:
    there = Pose(solid.placement[:3, :3].copy(), solid.placement[:3, 3].copy())
    shapes = coal.Sphere(1e-6), Pose(np.eye(3), point), solid.shape, there
    return max(coal.distance(*shapes, coal.DistanceRequest(), coal.DistanceResult()), 0.0)


def balls_around(shape: Any, flat: bool = False) -> Iterator[tuple[Array, float]]:
    """Centres and radii. A shape is cut into slices, and each gets a ball.

    With `flat`, a thin disc gets several side by side, as one would bulge far out of its face.
    """
    if isinstance(shape, coal.Sphere):
        yield np.zeros(3), shape.radius
    elif isinstance(shape, coal.Cylinder) and flat and shape.halfLength < shape.radius / 2:
        yield from _balls_around_disc(shape.radius, shape.halfLength)
    elif isinstance(shape, coal.Cylinder | coal.Capsule):
        cuts = _cuts(-shape.halfLength, shape.halfLength, shape.radius)
        heights = cuts if isinstance(shape, coal.Capsule) else (cuts[1:] + cuts[:-1]) / 2
        for height in heights:
            yield np.array([0, 0, height]), math.hypot(shape.radius, (cuts[1] - cuts[0]) / 2)
    else:
        yield from _balls_around_hull(corners(shape))


def _balls_around_disc(radius: float, half: float) -> Iterator[tuple[Array, float]]:
    """One in the middle, and two rings. Each holds its sector, out to the farthest corner."""
    yield np.zeros(3), math.hypot(radius / 4, half)
    for inner, outer, count in ((radius / 4, 0.65 * radius, 8), (0.65 * radius, radius, 14)):
        ring = (inner + outer) / 2
        corner = outer * np.exp(1j * math.pi / count)
        for angle in np.arange(count) * 2 * math.pi / count:
            center = ring * np.array([math.cos(angle), math.sin(angle), 0.0])
            yield center, math.hypot(abs(corner - ring), half)


def _cuts(low: float, high: float, radius: float) -> Array:
    count = math.ceil((high - low) / max(0.7 * radius, THINNEST_SLICE))
    return np.linspace(low, high, min(max(count, 1), MOST_SLICES) + 1)


def _balls_around_hull(points: Matrix) -> Iterator[tuple[Array, float]]:
    """The corners of a slice are those of the hull within it, and where edges leave it."""
    from scipy.spatial import ConvexHull

    triangles = ConvexHull(points, qhull_options="QJ").simplices
    starts = points[triangles.ravel()]
    ends = points[np.roll(triangles, 1, axis=1).ravel()]
    axes = np.linalg.eigh(np.cov(points.T))[1]
    a = starts @ axes[:, 2]
    b = ends @ axes[:, 2]
    rise = np.where(a == b, np.inf, b - a)
    half_width = np.ptp(points @ axes[:, 1]) / 2
    for low, high in pairwise(_cuts(a.min(), a.max(), half_width)):
        within = (np.maximum(a, b) >= low) & (np.minimum(a, b) <= high)
        fractions = [np.clip((cut - a) / rise, 0, 1)[:, None] for cut in (low, high)]
        held = np.vstack([(starts + t * (ends - starts))[within] for t in fractions])
        turned = held @ axes
        center = axes @ (turned.min(axis=0) + turned.max(axis=0)) / 2
        yield center, float(np.linalg.norm(held - center, axis=1).max())


def _row(obstacle: Obstacle) -> list[float]:
    solid = obstacle_solid("", obstacle)
    shape = solid.shape
    pose = [*solid.placement[:3, 3], *solid.placement[:3, :3].T.ravel()]
    if isinstance(shape, coal.Box):
        return [BOX, *pose, *shape.halfSide]
    if isinstance(shape, coal.Cylinder):
        return [CYLINDER, *pose, shape.radius, shape.radius, shape.halfLength]
    return [SPHERE, *pose, shape.radius, shape.radius, shape.radius]
