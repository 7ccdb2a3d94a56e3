"""A long path's waypoints as one array.

As tuples and lists, 50 000 points take the interpreter for many cycles whenever they are copied,
compared or pickled, and whenever garbage is collected.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from compliant_control.kernels import Matrix
from compliant_control.scenario import Scenario
from compliant_control.scenario.through import PER_POINT

MOST_LISTED = 1000
"""The most waypoints that a node keeps as tuples, and lists in the parameter path.waypoints."""


class PackedWaypoints:
    """Stands in for the tuple in `path.waypoints`, or in another setting of each waypoint."""

    def __init__(self, points: Any) -> None:
        self.points: Matrix = np.asarray(points, float)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Matrix:
        return np.array(self.points, dtype)

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.points)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PackedWaypoints):
            return NotImplemented
        return self is other or np.array_equal(self.points, other.points)

    def __str__(self) -> str:
        return f"{len(self)} points, too many to list"


def packed(scenario: Scenario) -> Scenario:
    """The same scenario, with what it has for each waypoint in arrays, where those are many."""
    job = scenario.job and tuple(replace(step, path=_packed(step.path)) for step in scenario.job)
    return replace(scenario, path=_packed(scenario.path), job=job)


def _packed(path: Any) -> Any:
    if len(getattr(path, "waypoints", ())) <= MOST_LISTED:
        return path
    given = (name for name in ("waypoints", *PER_POINT) if len(getattr(path, name)))
    return replace(path, **{name: PackedWaypoints(getattr(path, name)) for name in given})
