"""Obstacles as markers, in and out, and the worker that plans around them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from threading import Thread
from typing import Any

import numpy as np
import pinocchio as pin
from geometry_msgs.msg import Point, Quaternion, Vector3
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from compliant_control.control.planning import PlanRequest, to_request
from compliant_control.controller import Controller
from compliant_control.cspace.solids import obstacle_solid
from compliant_control.cspace.worker import Worker
from compliant_control.errors import CompliantControlError, Refused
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
        self._frame = controller.arm.root_frame
        self._send = send
        self._cell.planner.margin({})  # Reading the arm's shapes later would stall the loop.
        self._in = RawSubscription(node, MarkerArray, "~/set_obstacles", QoSProfile(depth=DEPTH))
        self._out = node.create_publisher(MarkerArray, "~/markers/obstacles", LATCHED)
        self._worker = Worker(controller.scenario)
        self._asker = Thread()
        self._asked: PlanRequest | None = None
        self._drawn: dict[str, shapes.Obstacle] | None = None
        self._complaint = ""
        if self._cell.obstacles and not controller.scenario.driver.lockstep:
            self._worker.start()

    def poll(self) -> None:
        """Take new markers, hand a waiting plan request to the worker, and draw what changed."""
        self._listen()
        request = self._cell.question
        if request is not None and request is not self._asked and not self._asker.is_alive():
            self._asked = request
            self._asker = Thread(target=self._ask, args=(request,), daemon=True)
            self._asker.start()
        if (obstacles := self._cell.obstacles) != self._drawn:
            self._drawn = obstacles
            self._out.publish(to_markers(obstacles, self._frame))

    def close(self) -> None:
        """End the worker's process."""
        self._worker.close()

    def _ask(self, request: PlanRequest) -> None:
        log.info("Planning a way in among %d obstacles.", len(request.obstacles))
        plan = self._worker.plan(request)
        with suppress(Refused):  # The task was stopped, or started anew.
            self._send("route", to_request(request.number, plan))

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
        shape = None if marker.action == Marker.DELETE else from_marker(marker, self._frame)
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


def from_marker(marker: Any, root_frame: str) -> dict[str, Any]:
    """The obstacle as a scenario would give it. An oval gets the round shape that holds it."""
    if (frame := marker.header.frame_id).lstrip("/") != root_frame.lstrip("/"):
        raise Refused(f"Its frame_id is {frame!r}. Use the URDF's root frame, {root_frame!r}.")
    center = list(_xyz(marker.pose.position))
    size = list(_xyz(marker.scale))
    xyzw = np.array([*_xyz(marker.pose.orientation), marker.pose.orientation.w])
    if not np.isfinite([*xyzw, *size]).all():
        raise Refused("Its orientation or its scale is not finite.")
    rotation = pin.Quaternion(xyzw).normalized().matrix() if xyzw.any() else np.eye(3)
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
