"""Chooses the arm's pose above the start of a stroke."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from compliant_control.cspace.branches import SAME_POSE
from compliant_control.cspace.course import Tracer
from compliant_control.kernels import ZERO, Array, Matrix, unit
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Waypoint, Work, seeds, solve_at, usable_range
from compliant_control.task.path import NORMAL, Path, derivatives, waypoint_at

SEEDS = 12
"""Poses from which the inverse kinematics is tried."""
SAME_BRANCH = 0.7
"""rad in every joint but the last, within which the arm is posed as a job's plan expects."""


def hover_point(path: Path, clearance: float) -> Waypoint:
    """Where the tool waits above the start of the path, and where it points."""
    start = waypoint_at(path, path.begins)
    normal = unit(derivatives(path, path.begins, NORMAL)[0], ZERO)
    return start._replace(position=start.position + (clearance + path.leeway) * normal)


@dataclass
class Screened:
    """The poses in which a job's planned strokes were found to be possible."""

    passed: list[Array] = field(default_factory=list)
    """Poses before and after each stroke."""
    _hovers: dict[bytes, Array] = field(default_factory=dict)

    def add(self, path: Path, hover: Array, lift_off: Array) -> None:
        """Note the poses above both ends of a stroke."""
        self._hovers[_key(path)] = hover
        self.passed += [hover, lift_off]

    def hover(self, path: Path) -> Array | None:
        """None for a path that was not screened."""
        return self._hovers.get(_key(path))


def _key(path: Path) -> bytes:
    return path.rows[[1, 2, len(path.rows) // 2, -2]].tobytes()


class Hovers:
    """`tracer` is needed for the paths that hold a heading."""

    def __init__(
        self, arm: Arm, clearance: float, screened: Screened, tracer: Tracer | None
    ) -> None:
        self._arm = arm
        self._clearance = clearance
        self._screened = screened
        self._passed: Matrix = np.reshape(screened.passed, (-1, arm.size))
        self._tracer = tracer

    def choose(self, start: Array, path: Path) -> Work[Array | None]:
        """The pose that `start` leads to, or else the nearest.

        A screened stroke begins as it was screened, unless the arm is on another branch. With a
        heading, the pose is the nearest from which the joints' ranges last to the stroke's end.
        """
        if (expected := (yield from self.expected(start, path))) is not None:
            return expected
        screened = None if path.begins else self._screened.hover(path)
        above = hover_point(path, self._clearance)
        found: list[Array] = []
        for seed in seeds(self._arm, start, SEEDS):
            q = yield from solve_at(self._arm, above, seed)
            if q is not None and seed is start:
                if screened is not None and self._is_expected(q):
                    return screened
                if (good := (yield from self.lasting(path, q))) is not None:
                    return good
            if q is not None and all(np.abs(q - other).max() > SAME_POSE for other in found):
                found.append(q)
        found += [] if screened is None else [screened]
        found.sort(key=lambda q: float(np.linalg.norm(q - start)))
        for q in found:
            if (good := (yield from self.lasting(path, q))) is not None:
                return good
        return found[0] if found else None

    def expected(self, start: Array, path: Path) -> Work[Array | None]:
        """The pose in which a stroke was left, or else screened, if the arm is on that branch."""
        if len(path.pose):
            return (yield from solve_at(self._arm, hover_point(path, self._clearance), path.pose))
        return self._screened.hover(path) if self._is_expected(start) else None

    def lasting(self, path: Path, q: Array) -> Work[Array | None]:
        """q, or q with its wrist wound otherwise, if a path's heading can be held from there."""
        if self._tracer is None or not path.holds_heading:
            return q
        for wound in self._windings(q):
            if (yield from self._tracer.follows(path, wound)):
                return wound
        return None

    def _windings(self, q: Array) -> Iterator[Array]:
        """q, and the same pose with one of the last three joints some turns away."""
        lower, upper = usable_range(self._arm)
        yield q
        for turns in (1, -1, 2, -2):
            for i in range(self._arm.size - 1, self._arm.size - 4, -1):
                wound = q.copy()
                wound[i] += 2 * np.pi * turns
                if self._arm.revolute[i] and lower[i] < wound[i] < upper[i]:
                    yield wound

    def _is_expected(self, q: Array) -> bool:
        return bool((np.abs(self._passed - q)[:, :-1].max(axis=1) < SAME_BRANCH).any())
