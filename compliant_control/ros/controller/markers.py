"""A sink that draws the workpiece, the path and the pressing force for RViz."""

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from compliant_control.controller import Controller
from compliant_control.kernels import Matrix
from compliant_control.ros.runtime.ring import Cycles
from compliant_control.ros.runtime.wire import BLANK, LATCHED, FormPublisher
from compliant_control.task.outline import path_points, path_rows, surface_mesh
from compliant_control.task.path import AXIS, NORMAL, Path
from compliant_control.task.tool import make_tool

PATH_POINTS = 250
"""Few, as a new path is drawn while the loop runs, and a message is packed in one go."""
RAISED = 0.001
"""Metres by which the path is drawn above the surface."""
ARROW = 0.15
"""Metres, for the force that the scenario asks for."""
COLOURS = {"workpiece": (0.76, 0.81, 0.86), "path": (0.1, 0.4, 0.9), "force": (1.0, 0.5, 0.0)}


class Markers:
    """Draws the workpiece once, the path whenever it changes, and the force with each batch."""

    def __init__(self, node: Node, controller: Controller) -> None:
        self._controller = controller
        self._tool = make_tool(controller.scenario)
        self._standoff = controller.scenario.tool_shape.standoff
        self._scale = ARROW / controller.scenario.peak_force
        arrow = self._marker("force", Marker.ARROW, np.full((2, 3), BLANK), 0.006, 0.014, 0.0)
        self._arrow = FormPublisher(node, arrow, "~/markers/force", LATCHED)
        self._line = node.create_publisher(Marker, "~/markers/path", LATCHED)
        self._draw_path()
        vertices, triangles = surface_mesh(controller.surface, self._paths, cells=24)
        corners = vertices[triangles.ravel()]
        workpiece = self._marker("workpiece", Marker.TRIANGLE_LIST, corners, 1.0, 1.0, 1.0)
        node.create_publisher(Marker, "~/markers/workpiece", LATCHED).publish(workpiece)

    def __call__(self, cycles: Cycles) -> None:
        if self._job is not self._controller.job:
            self._draw_path()
        if self._arrow.heard:
            row = cycles[-1]["row"]
            tip = row["position"] - self._standoff * row["normal"]
            length = self._scale * max(float(row["force"]), 0.0)
            self._arrow.fill_in(np.array([tip, tip + length * row["normal"]]))

    def _draw_path(self) -> None:
        self._job = self._controller.job
        self._paths = [stroke.path for stroke in self._job.strokes]
        each = max(PATH_POINTS * min(len(self._paths), 8) // len(self._paths), 2)
        lines = [self._raised(path, each) for path in self._paths]
        kind = Marker.LINE_STRIP
        if len(lines) > 1:
            kind = Marker.LINE_LIST
            lines = [np.repeat(line, 2, axis=0)[1:-1] for line in lines]
        self._line.publish(self._marker("path", kind, np.vstack(lines), 0.002, 0.0, 0.0))

    def _raised(self, path: Path, most: int) -> Matrix:
        return path_points(path, self._tool, most) + RAISED * path_rows(path, most)[:, NORMAL:AXIS]

    def _marker(self, name: str, kind: int, points: Matrix, *scale: float) -> Marker:
        red, green, blue = COLOURS[name]
        marker = Marker(ns=name, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
        marker.header.frame_id = self._controller.arm.root_frame
        marker.pose.orientation.w = 1.0
        marker.scale.x, marker.scale.y, marker.scale.z = scale
        marker.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
        return marker
