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
from compliant_control.task.outline import path_points, surface_mesh

PATH_POINTS = 250
"""Few, as a new path is drawn while the loop runs, and a message is packed in one go."""
ARROW = 0.15
"""Metres, for the force that the scenario asks for."""
COLOURS = {"workpiece": (0.76, 0.81, 0.86), "path": (0.1, 0.4, 0.9), "force": (1.0, 0.5, 0.0)}


class Markers:
    """Draws the workpiece once, the path whenever it changes, and the force with each batch."""

    def __init__(self, node: Node, controller: Controller) -> None:
        self._controller = controller
        self._scale = ARROW / controller.scenario.force.peak
        arrow = self._marker("force", Marker.ARROW, np.full((2, 3), BLANK), 0.006, 0.014, 0.0)
        self._arrow = FormPublisher(node, arrow, "~/markers/force", LATCHED)
        self._line = node.create_publisher(Marker, "~/markers/path", LATCHED)
        self._draw_path()
        vertices, triangles = surface_mesh(controller.surface, controller.path, cells=24)
        corners = vertices[triangles.ravel()]
        workpiece = self._marker("workpiece", Marker.TRIANGLE_LIST, corners, 1.0, 1.0, 1.0)
        node.create_publisher(Marker, "~/markers/workpiece", LATCHED).publish(workpiece)

    def __call__(self, cycles: Cycles) -> None:
        if self._path is not self._controller.path:
            self._draw_path()
        if self._arrow.heard:
            row = cycles[-1]["row"]
            tip = row["position"] - self._controller.arm.tool_radius * row["normal"]
            length = self._scale * max(float(row["force"]), 0.0)
            self._arrow.fill_in(np.array([tip, tip + length * row["normal"]]))

    def _draw_path(self) -> None:
        self._path = self._controller.path
        points = path_points(self._path, self._controller.arm.tool_radius - 0.001, PATH_POINTS)
        self._line.publish(self._marker("path", Marker.LINE_STRIP, points, 0.002, 0.0, 0.0))

    def _marker(self, name: str, kind: int, points: Matrix, *scale: float) -> Marker:
        red, green, blue = COLOURS[name]
        marker = Marker(ns=name, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
        marker.header.frame_id = self._controller.arm.root_frame
        marker.pose.orientation.w = 1.0
        marker.scale.x, marker.scale.y, marker.scale.z = scale
        marker.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
        return marker
