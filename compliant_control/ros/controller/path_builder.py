"""From the bytes of a nav_msgs/Path to a checked path, in the process of `path_node`."""

from typing import Any, NamedTuple

import numpy as np

from compliant_control.controller import Controller
from compliant_control.cspace.check import Verdict
from compliant_control.errors import Refused
from compliant_control.kernels import Array, Matrix
from compliant_control.messages.cdr import Cursor
from compliant_control.ros.controller.preflight import Checker
from compliant_control.ros.runtime.waypoints import packed
from compliant_control.scenario import Scenario
from compliant_control.scenario.through import Polyline
from compliant_control.task.laying import make_path
from compliant_control.task.path import fields_of


class BuiltPath(NamedTuple):
    """All that the node needs of a new path, in few objects."""

    points: Matrix
    waypoints: Any
    """The same, as `path.waypoints` holds them."""
    fields: dict[str, Any]
    """Those of its `Path`."""
    verdict: Verdict


class PathBuilder:
    """It has a controller of its own, so that a path is built exactly as a replay builds it."""

    def __init__(self) -> None:
        self.checker = Checker()
        self._controller: Controller | None = None

    def build(self, data: bytes, scenario: Scenario, positions: Array | None) -> BuiltPath:
        """The path in place of the scenario's, checked from these joint positions."""
        controller = self._controller = self._controller or Controller(scenario, autostart=False)
        try:
            points = np.array(decode_path(Cursor(data), controller.arm.root_frame))
        except ValueError as error:
            raise Refused(f"It is no nav_msgs/Path: {error}.") from None
        through = packed(controller.scenario_through(points))
        path = make_path(through, controller.surface)
        assert isinstance(through.path, Polyline)
        waypoints = through.path.waypoints
        verdict = self.checker.verdict(scenario.through(waypoints), positions)
        return BuiltPath(points, waypoints, fields_of(path), verdict)


def decode_path(cursor: Cursor, root_frame: str) -> list[tuple[float, ...]]:
    """The positions of a nav_msgs/Path."""
    _check_frame(_frame(cursor), root_frame)
    points = []
    for _ in range(cursor.length()):
        _check_frame(_frame(cursor) or root_frame, root_frame)
        points.append(cursor.array(7)[:3])
    return points


def _frame(cursor: Cursor) -> str:
    cursor.skip(8, 4)  # The stamp.
    return cursor.string()


def _check_frame(frame: str, root_frame: str) -> None:
    if frame.lstrip("/") != root_frame.lstrip("/"):
        raise Refused(
            f"Its frame_id is {frame!r}. Give the path in the URDF's root frame, {root_frame!r}."
        )
