"""What a run did to each place of the part: coverage, force, and removal by Preston's law."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from compliant_control.control.reference.source import WORKING
from compliant_control.kernels import Array, Indices, Matrix
from compliant_control.plant.powered_tool import MEAN_RADIUS
from compliant_control.plant.run import PartMap
from compliant_control.recording.cycles import Cycles
from compliant_control.recording.footprints import Footprints, Ground
from compliant_control.recording.places import Places, places_of
from compliant_control.recording.plan import Plan, strokes_of
from compliant_control.recording.tool_poses import Poses
from compliant_control.task.outline import contact_points
from compliant_control.task.tool import make_tool

BLOCK = 64
"""Poses whose footprints on an area are worked out together, which bounds the memory."""


def least_coverage(maps: Iterable[PartMap]) -> float | None:
    """Of the `cover` steps, or None if there is none."""
    return min((each.coverage for each in maps if each.kind == "cover"), default=None)


class Maps:
    """One for each of the plan's `places_of`."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    @cached_property
    def _sums(self) -> list["_Sums"]:
        return [_Sums(self._plan, places) for places in places_of(self._plan)]

    def add(self, cycles: Cycles, poses: Poses) -> None:
        """Take in the next cycles. Another controller's tell no step, and so count for each."""
        at = poses.cycles
        force = cycles.judged_force[at]
        pressing = (force >= WORKING * cycles.goal[at]) & np.isfinite(force)
        pressing &= (np.abs(np.hstack([poses.origins, poses.normals])) < 1e6).all(axis=1)
        untold = np.isnan(cycles.rows["phase"][at])
        for sums in self._sums:
            block = 8 * BLOCK if sums.places.kind == "line" else BLOCK
            own = np.flatnonzero(pressing & (untold | np.isin(cycles.steps[at], sums.places.steps)))
            for start in range(0, len(own), block):
                sums.add(cycles, poses, own[start : start + block])

    def maps(self) -> tuple[PartMap, ...]:
        """Of all the cycles so far."""
        return tuple(sums.map() for sums in self._sums)


class _Sums:
    def __init__(self, plan: Plan, places: Places) -> None:
        self.places = places
        self._plan = plan
        self._ground = Ground(places)
        self._passes, self._force, self._removal = np.zeros((3, len(places.points)))

    def add(self, cycles: Cycles, poses: Poses, own: Indices) -> None:
        scenario = self._plan.scenario
        at = poses.cycles[own]
        forces = cycles.judged_force[at]
        feeds = np.nan_to_num(cycles.rows["speed"][at])
        normals = poses.normals[own]
        axes = np.where(np.isfinite(poses.axes[own]), poses.axes[own], -normals)
        rim_speed = scenario.plant.tool.rim_speed
        if scenario.tool_shape.type == "disc":
            stiffness = self._stiffness(cycles, at)
            tilts = self._tilts(cycles, at, axes + normals)
            prints = self._ground.under_disc(poses.origins[own], axes, forces, stiffness, tilts)
            worked = np.ones(len(prints.poses), bool)
            rubbing = rim_speed * prints.radii / self.places.reach
        else:
            contacts = contact_points(make_tool(scenario), poses.origins[own], axes, normals)
            prints = self._ground.under_point(contacts, normals, forces)
            halfway = feeds[prints.poses] * poses.interval / 2  # To the next pose.
            worked = prints.radii <= np.hypot(self.places.reach, halfway)
            share = MEAN_RADIUS if scenario.tool_shape.type == "ball" else 1.0
            rubbing = np.full(len(worked), share * rim_speed)
        sliding = np.hypot(feeds[prints.poses], rubbing) if rim_speed else 1.0
        self._passes += self._at_samples(prints, worked)
        self._force += self._at_samples(prints, worked * forces[prints.poses])
        self._removal += self._at_samples(prints, prints.pressures * sliding * poses.interval)

    def map(self) -> PartMap:
        places = self.places
        covered = self._passes > 0
        force, removal = np.full((2, len(covered)), np.nan)
        if covered.any():
            mean = np.average(self._removal[covered], weights=places.areas[covered])
            force[covered] = self._force[covered] / self._passes[covered]
            removal[covered] = self._removal[covered] / (mean or np.nan)
        return PartMap(
            steps=places.steps,
            kind=places.kind,
            points=places.points,
            normals=places.normals,
            coverage=float(places.areas[covered].sum() / places.areas.sum()),
            force=force,
            removal=removal,
            left_out=places.left_out,
        )

    def _at_samples(self, prints: Footprints, values: Array) -> Array:
        return np.bincount(prints.samples, values, len(self.places.points)).astype(float)

    def _stiffness(self, cycles: Cycles, at: Indices) -> Array:
        """The simulation's own, or else the controller's estimate, if the bag has one."""
        stated = self._plan.scenario.plant.stiffness
        estimate = cycles.rows["stiffness"][at]
        usable = (cycles.truth is None) & (estimate > 0) & np.isfinite(estimate)
        return np.where(usable, estimate, stated)

    def _tilts(self, cycles: Cycles, at: Indices, seen: Matrix) -> Matrix:
        """The part may lie otherwise than it is described. With no truth, a flat pad lies true."""
        plant = self._plan.scenario.plant
        if cycles.truth is not None:
            described = plant.surface is None and not any(plant.surface_rpy + plant.surface_offset)
            return np.full_like(seen, np.nan) if described else seen
        strokes = self._plan.job.strokes
        index = strokes_of(cycles.rows[at]).clip(max=len(strokes) - 1)
        return np.array([np.full(3, 0.0 if strokes[i].path.lies_flat else np.nan) for i in index])
