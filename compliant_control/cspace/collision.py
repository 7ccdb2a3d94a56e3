"""How far the arm is from itself, the workpiece and the obstacles, beyond the margins.

Some nearness is meant, and is no collision: neighbouring links, the base on whatever it stands on,
and the tip of the tool on the workpiece.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from compliant_control.control.gains import latency
from compliant_control.cspace.chain import Chain
from compliant_control.cspace.links import Links, watched
from compliant_control.cspace.solids import Solid, arm_solids, ball, distance, obstacle_solid
from compliant_control.cspace.workpiece import is_whole_ball, workpiece_facets
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import Obstacle
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

WORKPIECE = "the workpiece"
FAR = 0.25
"""Metres of clearance beyond which it is not measured."""
TRIAL_POSES = 9
"""Random poses, whose median distance shows which solids are near by design."""
BATCH = 1000
"""Poses that are measured at once."""
SKIN = Solid(WORKPIECE, None, np.eye(4))
"""It stands for the workpiece's triangles, which coal does not hold."""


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
    """Joint positions are in chain order.

    A formula's workpiece lies around the scenario's strokes, and `path` if that is another.
    `obstacles` stands in for the scenario's. In joint coordinates there is no workpiece.
    """

    def __init__(
        self,
        scenario: Scenario,
        arm: Arm,
        surface: Surface,
        path: Path | None = None,
        obstacles: Mapping[str, Obstacle] | None = None,
    ) -> None:
        self.margin = total_margin(scenario)
        self._arm = arm
        self._chain = Chain(arm)
        self.parts, self.unread = arm_solids(arm, scenario.robot.urdf)
        """The arm's shapes, and the links for whose meshes capsules stand in."""
        self.facets = workpiece_facets(scenario, arm, surface, [path] if path else [])
        listed = (scenario.obstacles or {}) if obstacles is None else obstacles
        still = [obstacle_solid(name, obstacle) for name, obstacle in listed.items()]
        self._watched = {} if arm.in_joint_space else watched(arm, self.parts, self.margin)
        if whole := is_whole_ball(arm, surface):
            still.append(ball(WORKPIECE, np.array(surface.center), surface.radius))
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
        near = {} if whole else self._watched
        self._links = Links([solids[i] for i in near], self.facets)
        self._names = [(solids[i], solids[j]) for i, j, _ in pairs]
        self._names += [(solids[i], SKIN) for i in near]
        self.margins = np.array([*(pair[2] for pair in pairs), *near.values()])
        """That of each pair."""
        trials = self._links.distances(self._chain.frames(self._trials()), 2 * self.margin)
        usual = np.median(trials, axis=0)
        for k, i in enumerate(near):
            if solids[i].body == 1:
                self.margins[len(pairs) + k] = np.clip(usual[k] / 2, 0, self.margin)

    def clearance(self, q: Array, within: float = FAR) -> float:
        """The least distance less its margin, up to `within`. Negative where q is not free."""
        nearest = self.nearest(q, within)
        return within if nearest is None else nearest.clearance

    def is_free(self, q: Array) -> bool:
        """Whether every pair keeps its margin."""
        return next(self.too_near(q), None) is None

    def nearest(self, q: Array, within: float = FAR) -> Proximity | None:
        """The pair with the least clearance, if that is below `within`."""
        return min(self.too_near(q, within), key=lambda near: near.clearance, default=None)

    def too_near(self, q: Array, within: float = 0.0) -> Iterator[Proximity]:
        """Each pair whose clearance is below `within`."""
        clearances = self.along(np.array([q], float), within)[0]
        return (self.proximity(int(k), clearances[k]) for k in np.flatnonzero(clearances < within))

    def proximity(self, pair: int, clearance: float) -> Proximity:
        """For a column of `along`."""
        margin = float(self.margins[pair])
        return Proximity(*self._names[pair], float(clearance) + margin, margin)

    def along(self, poses: Matrix, within: Array | float = 0.0) -> Matrix:
        """Each pair's clearance in each of a run of poses. Above `within` it is a lower bound."""
        limits = self.margins + within
        count = len(self._pairs)
        batches = []
        for first in range(0, len(poses), BATCH):
            frames = self._chain.frames(poses[first : first + BATCH])
            placed = frames[:, self._bodies] @ self._placements
            distances = self._bounds(placed)
            for pair in np.flatnonzero((distances < limits[:count]).any(axis=0)).tolist():
                self._refine(pair, placed, distances[:, pair], limits[pair])
            on_skin = self._links.distances(frames, limits[count:] + 2e-4)
            batches.append(np.hstack([distances, on_skin]))
        return np.vstack(batches) - self.margins

    def _poses(self, q: Array) -> Array:
        return self._chain.frames(q[None])[0, self._bodies] @ self._placements

    def _bounds(self, placed: Array) -> Matrix:
        """A lower bound on each pair's distance: a ball against a box."""
        centers = (placed[..., :3, :] @ self._centers[..., None])[..., 0]
        bounds = np.full((len(placed), len(self._pairs)), -np.inf)
        for one, other in (self._pairs.T, self._pairs.T[::-1]):
            apart = centers[:, one] - centers[:, other]
            offsets = np.einsum("npij,npi->npj", placed[:, other, :3, :3], apart)
            outside = np.linalg.norm(np.maximum(np.abs(offsets) - self._halves[other], 0), axis=2)
            bounds = np.maximum(bounds, np.where(outside > 0, outside - self._radii[one], -np.inf))
        return bounds

    def _refine(self, pair: int, placed: Array, bounds: Array, limit: float) -> None:
        """Measure where a bound is too low. A distance holds until the two have moved by it."""
        i, j = sorted(self._pairs[pair], key=lambda k: self._radii[k])
        doubtful = np.flatnonzero(bounds < limit)
        small = placed[doubtful, i]
        large = placed[doubtful, j]
        moved = np.zeros(len(doubtful))
        if len(doubtful) > 1:
            back = large[:, :3, :3].swapaxes(1, 2)
            centers = back @ ((small @ self._centers[i])[:, :3] - large[:, :3, 3])[..., None]
            turns = np.linalg.norm(np.diff(back @ small[:, :3, :3], axis=0), axis=(1, 2))
            shifts = np.linalg.norm(np.diff(centers, axis=0), axis=(1, 2))
            moved[1:] = np.cumsum(shifts + self._radii[i] * turns / np.sqrt(2))
        at = 0
        while at < len(doubtful):
            found = distance(self._solids[i], small[at], self._solids[j], large[at])
            until = max(int(np.searchsorted(moved, moved[at] + found - limit)), at + 1)
            bounds[doubtful[at:until]] = found - (moved[at:until] - moved[at])
            at = until

    def _trials(self) -> Matrix:
        arm = self._arm
        half_range = np.minimum((arm.upper - arm.lower) / 2, np.pi)
        draws = np.random.default_rng(0).uniform(-0.7, 0.7, (TRIAL_POSES, arm.size))
        return np.array(arm.middle + half_range * draws)

    def _watched_pairs(self) -> Iterator[tuple[int, int, float]]:
        """Two solids and their margin, which shrinks for those that are near by design."""
        trials = [self._poses(q) for q in self._trials()]

        def usual(i: int, j: int) -> float:
            gaps = (distance(self._solids[i], at[i], self._solids[j], at[j]) for at in trials)
            return sorted(gaps)[TRIAL_POSES // 2]

        for (i, a), (j, b) in combinations(enumerate(self._solids), 2):
            if j < len(self.parts):
                if abs(a.body - b.body) > 1 and (gap := usual(i, j)) > 0:
                    yield i, j, min(self.margin, gap / 2)
            elif b.name == WORKPIECE and i not in self._watched:
                continue
            elif a.body == 1:
                yield i, j, float(np.clip(usual(i, j) / 2, 0, self.margin))
            elif a.body > 1:
                yield i, j, self._watched[i] if b.name == WORKPIECE else self.margin
