"""A long path's waypoints, or a long text, as one array, for the process of a real-time loop.

As tuples and lists, 50 000 points take the interpreter for many cycles whenever they are copied,
compared or pickled, and whenever garbage is collected. So do the megabytes of a packed mesh.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compliant_control.scenario.settings import Scenario
from compliant_control.scenario.through import PER_POINT

MOST_LISTED = 1000
"""The most waypoints that a node keeps as tuples, and lists in the parameter path.waypoints."""


class PackedWaypoints:
    """Stands in for the tuple in `path.waypoints`, or in another setting of each waypoint."""

    def __init__(self, points: Any) -> None:
        self.points: NDArray[np.float64] = np.asarray(points, float)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.float64]:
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


class PackedText:
    """Stands in for a text, which `str` gives back."""

    def __init__(self, text: str) -> None:
        self._bytes = np.frombuffer(text.encode(), np.uint8)
        self._hash = zlib.crc32(self._bytes.data)

    def __len__(self) -> int:
        return len(self._bytes)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PackedText):
            return NotImplemented
        return self is other or np.array_equal(self._bytes, other._bytes)

    def __str__(self) -> str:
        return self._bytes.tobytes().decode()


def plain(value: Any) -> Any:
    """What JSON can hold of something packed, or of an array."""
    return str(value) if isinstance(value, PackedText) else np.asarray(value).tolist()


def packed(scenario: Scenario) -> Scenario:
    """The same scenario, with a mesh's data and the lists of its long paths in arrays."""
    surface: Any = scenario.surface
    if isinstance(getattr(surface, "data", None), str):
        surface = replace(surface, data=PackedText(surface.data))
    job = scenario.job and tuple(replace(step, path=_packed(step.path)) for step in scenario.job)
    return replace(scenario, surface=surface, path=_packed(scenario.path), job=job)


def _packed(path: Any) -> Any:
    if len(getattr(path, "waypoints", ())) <= MOST_LISTED:
        return path
    given = (name for name in ("waypoints", *PER_POINT) if len(getattr(path, name)))
    return replace(path, **{name: PackedWaypoints(getattr(path, name)) for name in given})
