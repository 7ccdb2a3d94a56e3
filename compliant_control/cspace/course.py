"""The task as a curve in configuration space: down to the surface, one lap, and up again."""

from copy import copy
from dataclasses import dataclass, field

import numpy as np

from compliant_control.cspace.branches import candidates, task_rows
from compliant_control.cspace.findings import Finding, Place, finding
from compliant_control.kernels import Array, Matrix, as_vec, norm
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import (
    Waypoint,
    finish,
    seeds,
    solve_at,
    usable_range,
)
from compliant_control.model.urdf import UNBOUNDED
from compliant_control.task.path import NORMAL, Path, derivatives, waypoint_at

SPACING = 0.008
"""Metres between stations."""
FINEST = 0.0002
"""Metres, the least that the spacing is refined to."""
MOST_STATIONS = 2000
"""A long path has its stations further apart, to bound the time of the check."""
SMOOTH = 0.08
"""Radians between stations above which another is put between them."""
JUMP = 0.6
"""Radians between the finest stations at which the branch has ended."""
POSTURE_STEP = 0.02
"""Radians of null-space motion toward the posture, from one station to the next."""
SEEDS = 12
"""Guesses for the pose above the start: as many as the controller makes."""
ELSEWHERE = "Move or turn the workpiece"


@dataclass(frozen=True)
class Station:
    """The arm's pose at one place of the task."""

    place: Place
    q: Array
    jacobian: Matrix
    """The rows that the task fixes, the tool's position first."""
    normal: Array


@dataclass
class Course:
    """The stations in the order of the task, as far as the arm gets."""

    stations: list[Station] = field(default_factory=list)
    obstruction: Finding | None = None
    """Why the stations end before the task does."""

    @property
    def sliding(self) -> list[Station]:
        """The stations at which the tool is on the surface."""
        return [station for station in self.stations if station.place.height == 0]


class Tracer:
    """Follows the path as the law does, with the null space drawn to the posture.

    `travel` runs from −clearance, above the start, to the path's length plus the clearance.
    """

    def __init__(self, arm: Arm, path: Path, clearance: float) -> None:
        self._arm = arm
        self._path = path
        self._clearance = clearance
        self._length = min(path.lap_length, path.length)
        self._unbounded = copy(arm)
        self._unbounded.lower = np.full(arm.size, -UNBOUNDED)
        self._unbounded.upper = np.full(arm.size, UNBOUNDED)

    def trace(self, start: Array | None) -> Course:
        """The course of an arm that sets off from `start`. None: no pose is known on the path."""
        first = None if start is None else self._hover(start)
        if first is None:
            return Course([], self._why_no_start(start))
        posture = first if self._arm.posture is None else self._arm.posture
        at = -self._clearance
        pending = self._travels()[:0:-1]
        course = Course([self._station(at, first)])
        while pending:
            last = course.stations[-1]
            goal = pending[-1]
            q = self._solve(self._arm, goal, self._toward(last, posture, goal - at))
            step = np.inf if q is None else np.abs(q - last.q).max()
            if step > SMOOTH and goal - at > FINEST:
                pending.append((at + goal) / 2)
            elif q is None or step > JUMP:
                course.obstruction = self._why_not(goal, last.q)
                break
            else:
                at = pending.pop()
                course.stations.append(self._station(at, q))
        return course

    def place(self, travel: float) -> tuple[Place, Waypoint, Array]:
        """The place, the tool's waypoint and the outward normal."""
        s = min(max(travel, 0.0), self._length)
        position, axis, heading = waypoint_at(self._path, s)
        normal = derivatives(self._path, s, NORMAL)[0]
        normal /= norm(normal)
        height = abs(travel - s)
        point = position - self._arm.tool_radius * normal
        waypoint = Waypoint(position + height * normal, axis, heading)
        return Place(s, tuple(point), height), waypoint, np.array(normal)

    def _travels(self) -> list[float]:
        count = int(np.clip(self._length / SPACING + 2, 24, MOST_STATIONS))
        heights = np.linspace(0, self._clearance, int(self._clearance / SPACING) + 2)[1:]
        along = np.linspace(0, self._length, count)
        return [*(-heights[::-1]).tolist(), *along.tolist(), *(self._length + heights).tolist()]

    def _hover(self, start: Array) -> Array | None:
        """As the controller chooses it: the pose that `start` leads to, or else the nearest."""
        found = []
        for seed in seeds(self._arm, start, SEEDS):
            if (q := self._solve(self._arm, -self._clearance, seed, 60)) is not None:
                if seed is start:
                    return q
                found.append(q)
        return min(found, key=lambda q: float(np.linalg.norm(q - start)), default=None)

    def _solve(self, arm: Arm, travel: float, seed: Array, iterations: int = 25) -> Array | None:
        return finish(solve_at(arm, self.place(travel)[1], seed, iterations))

    def _toward(self, last: Station, posture: Array, distance: float) -> Array:
        """The last pose, moved a little in the null space toward the posture."""
        pull = posture - last.q
        if len(last.jacobian) == len(pull):
            return last.q
        null_motion = pull - np.linalg.lstsq(last.jacobian, last.jacobian @ pull, rcond=None)[0]
        most = POSTURE_STEP * min(distance / SPACING, 1.0)
        return last.q + null_motion * most / max(np.abs(null_motion).max(), most)

    def _station(self, travel: float, q: Array) -> Station:
        pose, jacobian = self._arm.tool_pose_and_jacobian(q)
        place, _, normal = self.place(travel)
        return Station(place, q, task_rows(self._arm, pose.rotation, jacobian), normal)

    def _why_no_start(self, start: Array | None) -> Finding:
        travel = 0.0 if start is None else -self._clearance
        found = self._anyhow(travel, self._arm.middle if start is None else start)
        if not found:
            return self._out_of_reach(travel)
        return self._past_limit(travel, min(found, key=lambda q: self._excess(q).sum()))

    def _why_not(self, travel: float, last: Array) -> Finding:
        q = self._solve(self._unbounded, travel, last, 60)
        if q is not None and self._excess(q).any():
            return self._past_limit(travel, q)
        if q is None and not self._anyhow(travel, last):
            return self._out_of_reach(travel)
        what = "the arm meets a singular pose, and its joints would have to jump to go on"
        return finding("singularity", self.place(travel)[0], what, f"{ELSEWHERE}.")

    def _anyhow(self, travel: float, near: Array) -> list[Array]:
        """Poses that would get there, if the joints had no limits."""
        free = copy(self._unbounded)
        free.posture = near
        return next(filter(None, candidates(free, self.place(travel)[1])), [])

    def _excess(self, q: Array) -> Array:
        return np.abs(q - np.clip(q, *usable_range(self._arm)))

    def _past_limit(self, travel: float, q: Array) -> Finding:
        i = int(self._excess(q).argmax())
        what = (
            f"{self._arm.chain[i]} would stand at {q[i]:.2f}, at or past an end of its range from "
            f"{self._arm.lower[i]:.2f} to {self._arm.upper[i]:.2f}"
        )
        mend = f"{ELSEWHERE}, or start from another pose."
        return finding("joint_limit", self.place(travel)[0], what, mend)

    def _out_of_reach(self, travel: float) -> Finding:
        place, (position, *_), _ = self.place(travel)
        away = norm(position - as_vec(self._arm.joint_origins(self._arm.middle)[0]))
        what = f"the tool cannot get there, {away:.2f} m from the first joint"
        mend = "Move the surface and the path into reach (metres, in the URDF's root frame)"
        if self._arm.aligns_tool:
            what += ", with its axis as asked"
            mend += ", or change path.tilt"
        if place.height > 0:
            mend += ", or lower control.clearance"
        return finding("reach", place, what, f"{mend}.")
