"""A sink that draws the workpiece, the path and the pressing force for RViz."""

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node
from rclpy.serialization import serialize_message
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from compliant_control.applications.surface.setup import Setup
from compliant_control.applications.surface.system import System
from compliant_control.kernels import Matrix
from compliant_control.ros.runtime.ring import Cycles
from compliant_control.ros.runtime.wire import BLANK, LATCHED, FormPublisher, RawPublisher
from compliant_control.task.outline import path_points, path_rows, surface_mesh
from compliant_control.task.path import AXIS, NORMAL
from compliant_control.task.tool import make_tool

PATH_POINTS = 250
"""Few, as a new path is drawn while the loop runs, and a message is packed in one go."""
RAISED = 0.001
"""Metres by which the path is drawn above the surface."""
ARROW = 0.15
"""Metres, for the force that the scenario asks for."""
COLOURS = {"workpiece": (0.76, 0.81, 0.86), "path": (0.1, 0.4, 0.9), "force": (1.0, 0.5, 0.0)}


class Markers:
    """Draws a streamed path, and the force with each batch. `show` takes a new job's drawings."""

    def __init__(self, node: Node, system: System) -> None:
        self._system = system
        self._frame = system.arm.root_frame
        self._standoff = system.scenario.tool_shape.standoff
        arrow = _marker(
            self._frame, "force", Marker.ARROW, np.full((2, 3), BLANK), 0.006, 0.014, 0.0
        )
        self._arrow = FormPublisher(node, arrow, "~/markers/force", LATCHED)
        self._topics = {
            name: RawPublisher(node, Marker, f"~/markers/{name}", LATCHED)
            for name in ("path", "workpiece")
        }
        self._setup = system.runner.setup
        self._scale = ARROW / system.scenario.peak_force
        self.show(drawings(self._setup, self._frame))

    def __call__(self, cycles: Cycles) -> None:
        if (setup := self._system.runner.setup) is not self._setup:
            if setup.surface is self._setup.surface:
                self.show({"path": _path(setup, self._frame)})
            self._setup = setup
            self._scale = ARROW / setup.scenario.peak_force
        if self._arrow.heard:
            row = cycles[-1]["row"]
            tip = row["position"] - self._standoff * row["normal"]
            length = self._scale * max(float(row["force"]), 0.0)
            self._arrow.fill_in(np.array([tip, tip + length * row["normal"]]))

    def show(self, markers: dict[str, bytes]) -> None:
        """Publish what `drawings` has made."""
        for name, data in markers.items():
            self._topics[name].publish(data)


def drawings(setup: Setup, frame: str) -> dict[str, bytes]:
    """The markers of the path and of the workpiece, serialized. This is too slow beside a loop."""
    paths = [stroke.path for stroke in setup.job.strokes]
    vertices, triangles = surface_mesh(setup.surface, paths, cells=24)
    corners = vertices[triangles.ravel()]
    workpiece = _marker(frame, "workpiece", Marker.TRIANGLE_LIST, corners, 1.0, 1.0, 1.0)
    return {"path": _path(setup, frame), "workpiece": serialize_message(workpiece)}


def _path(setup: Setup, frame: str) -> bytes:
    tool = make_tool(setup.scenario)
    paths = [stroke.path for stroke in setup.job.strokes]
    each = max(PATH_POINTS * min(len(paths), 8) // len(paths), 2)
    lines = [
        path_points(path, tool, each) + RAISED * path_rows(path, each)[:, NORMAL:AXIS]
        for path in paths
    ]
    kind = Marker.LINE_STRIP
    if len(lines) > 1:
        kind = Marker.LINE_LIST
        lines = [np.repeat(line, 2, axis=0)[1:-1] for line in lines]
    return bytes(serialize_message(_marker(frame, "path", kind, np.vstack(lines), 0.002, 0.0, 0.0)))


def _marker(frame: str, name: str, kind: int, points: Matrix, *scale: float) -> Marker:
    red, green, blue = COLOURS[name]
    marker = Marker(ns=name, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
    marker.header.frame_id = frame
    marker.pose.orientation.w = 1.0
    marker.scale.x, marker.scale.y, marker.scale.z = scale
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
    return marker
