"""Obstacles as markers, in and out."""

import logging
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
import pinocchio as pin
from geometry_msgs.msg import Point, Quaternion, Vector3
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from compliant_control.controller import Controller
from compliant_control.cspace.solids import obstacle_solid
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.model.arm import Arm
from compliant_control.ros.controller.frames import pose_of
from compliant_control.ros.runtime.wire import LATCHED, RawSubscription
from compliant_control.scenario import obstacles as shapes

DEPTH = 100
"""Each message may be about another obstacle, so the newest alone will not do."""
COLOUR = ColorRGBA(r=0.8, g=0.25, b=0.2, a=0.6)

_xyz = attrgetter("x", "y", "z")

log = logging.getLogger(__name__)


class Obstacles:
    """`poll` belongs to the `Service`."""

    def __init__(
        self, node: Node, controller: Controller, send: Callable[[str, Any], None]
    ) -> None:
        self._cell = controller.cell
        self._arm = controller.arm
        self._frame = controller.arm.root_frame
        self._send = send
        self._cell.cover.margin({})  # Reading the arm's shapes later would stall the loop.
        self._in = RawSubscription(node, MarkerArray, "~/set_obstacles", QoSProfile(depth=DEPTH))
        self._out = node.create_publisher(MarkerArray, "~/markers/obstacles", LATCHED)
        self._drawn: dict[str, shapes.Obstacle] | None = None
        self._complaint = ""

    def poll(self) -> None:
        """Take new markers, and draw what changed."""
        self._listen()
        if (obstacles := self._cell.obstacles) != self._drawn:
            self._drawn = obstacles
            self._out.publish(to_markers(obstacles, self._frame))

    def _listen(self) -> None:
        for _ in range(DEPTH):
            if (taken := self._in.take()) is None:
                return
            changes: dict[str, Any] = {}
            for marker in deserialize_message(taken[0], MarkerArray).markers:
                if marker.action == Marker.DELETEALL:
                    changes = dict.fromkeys(self._cell.obstacles)
                else:
                    self._attempt(self._note, marker, changes)
            if changes:
                self._attempt(self._send, "obstacles", changes)

    def _note(self, marker: Any, changes: dict[str, Any]) -> None:
        name = f"{marker.ns}/{marker.id}" if marker.id or not marker.ns else marker.ns
        shape = None if marker.action == Marker.DELETE else from_marker(marker, self._arm)
        self._cell.check({name: shape})
        changes[name] = shape

    def _attempt(self, job: Callable[..., None], *arguments: Any) -> None:
        """One bad marker must not hide the others. The same complaint is not repeated."""
        try:
            job(*arguments)
        except CompliantControlError as error:
            if str(error) != self._complaint:
                log.warning("Ignored a marker on %s: %s", self._in.topic, error)
            self._complaint = str(error)


def from_marker(marker: Any, arm: Arm) -> dict[str, Any]:
    """The obstacle as a scenario would give it. An oval gets the round shape that holds it."""
    pose = arm.frame_in_root(marker.header.frame_id) * pose_of(
        marker.pose.position, marker.pose.orientation
    )
    center = pose.translation.tolist()
    rotation = pose.rotation
    size = list(_xyz(marker.scale))
    if not np.isfinite(size).all():
        raise Refused("Its scale is not finite.")
    if marker.type == Marker.CUBE:
        rpy = pin.rpy.matrixToRpy(rotation).tolist()
        return {"type": "box", "center": center, "size": size, "rpy": rpy}
    if marker.type == Marker.SPHERE:
        return {"type": "sphere", "center": center, "radius": max(size) / 2}
    if marker.type == Marker.CYLINDER:
        rod = {"radius": max(size[:2]) / 2, "length": size[2], "axis": rotation[:, 2].tolist()}
        return {"type": "cylinder", "center": center, **rod}
    raise Refused(f"Its type is {marker.type}. Use CUBE (1), SPHERE (2) or CYLINDER (3).")


def to_markers(obstacles: dict[str, shapes.Obstacle], frame: str) -> Any:
    """All that there are, after a marker that wipes those drawn before."""
    markers = [Marker(action=Marker.DELETEALL)]
    for name, obstacle in obstacles.items():
        kind, (x, y, z) = _look(obstacle)
        marker = Marker(ns=name, type=kind, color=COLOUR, scale=Vector3(x=x, y=y, z=z))
        pose = pin.SE3ToXYZQUAT(pin.SE3(obstacle_solid(name, obstacle).placement)).tolist()
        marker.pose.position = Point(**dict(zip("xyz", pose[:3], strict=True)))
        marker.pose.orientation = Quaternion(**dict(zip("xyzw", pose[3:], strict=True)))
        markers.append(marker)
    for marker in markers:
        marker.header.frame_id = frame
    return MarkerArray(markers=markers)


def _look(obstacle: shapes.Obstacle) -> tuple[int, tuple[float, ...]]:
    if isinstance(obstacle, shapes.Box):
        return Marker.CUBE, obstacle.size
    if isinstance(obstacle, shapes.Cylinder):
        return Marker.CYLINDER, (2 * obstacle.radius, 2 * obstacle.radius, obstacle.length)
    assert isinstance(obstacle, shapes.Sphere)
    return Marker.SPHERE, (2 * obstacle.radius,) * 3
