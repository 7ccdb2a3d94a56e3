"""The topics that steer a running task: a target force, and a new path."""

import logging
import math
import struct
from collections.abc import Callable
from threading import Thread
from time import monotonic
from typing import Any

from nav_msgs.msg import Path
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Float64

from compliant_control.errors import CompliantControlError, Refused
from compliant_control.messages.cdr import Cursor
from compliant_control.ros.runtime.wire import RawSubscription, sensor_qos

QUIET = 5.0
"""Seconds after a topic's refusal is logged, in which further ones are only counted."""

log = logging.getLogger(__name__)


class Streams:
    """Polled for the newest message of each, so that a fast publisher cannot crowd the loop."""

    def __init__(self, node: Node, root_frame: str, send: Callable[[str, Any], None]) -> None:
        self._root_frame = root_frame
        self._send = send
        self._forces = RawSubscription(node, Float64, "~/set_force", sensor_qos(1))
        self._paths = RawSubscription(node, Path, "~/set_path", QoSProfile(depth=1))
        self._complaints: dict[str, tuple[float, int]] = {}
        self._builder = Thread()

    def poll(self) -> None:
        """A long path is slow to build. That has a thread, so that `stop` need not wait."""
        if (taken := self._forces.take()) is not None:
            self._use(self._use_force, self._forces.topic, taken[0])
        if not self._builder.is_alive() and (taken := self._paths.take()) is not None:
            arguments = (self._use_path, self._paths.topic, taken[0])
            self._builder = Thread(target=self._use, args=arguments, daemon=True)
            self._builder.start()

    def _use(self, use: Callable[[Cursor], None], topic: str, data: bytes) -> None:
        try:
            use(Cursor(data))
        except (CompliantControlError, ValueError) as error:
            self._complain(topic, error)

    def _use_force(self, cursor: Cursor) -> None:
        self._send("force", _numbers(cursor, 1)[0])

    def _use_path(self, cursor: Cursor) -> None:
        points = decode_path(cursor, self._root_frame)
        self._send("path", points)
        log.info("Took a new path of %d points.", len(points))

    def _complain(self, topic: str, error: Exception) -> None:
        logged, unlogged = self._complaints.get(topic, (-math.inf, 0))
        if monotonic() - logged < QUIET:
            self._complaints[topic] = logged, unlogged + 1
            return
        self._complaints[topic] = monotonic(), 0
        more = f" (and {unlogged} before it)" if unlogged else ""
        log.warning("Ignored a message on %s%s: %s", topic, more, error)


def decode_path(cursor: Cursor, root_frame: str) -> list[list[float]]:
    """The positions of a nav_msgs/Path. rclpy would hold the interpreter for all of a long one."""
    _check_frame(_frame(cursor), root_frame)
    points = []
    for _ in range(cursor.length()):
        _check_frame(_frame(cursor) or root_frame, root_frame)
        points.append(_numbers(cursor, 7)[:3])
    return points


def _frame(cursor: Cursor) -> str:
    cursor.skip(8, 4)  # The stamp.
    return cursor.string()


def _check_frame(frame: str, root_frame: str) -> None:
    if frame.lstrip("/") != root_frame.lstrip("/"):
        raise Refused(
            f"Its frame_id is {frame!r}. Give the path in the URDF's root frame, {root_frame!r}."
        )


def _numbers(cursor: Cursor, count: int) -> list[float]:
    start = cursor.skip(8 * count, 8)
    return list(struct.unpack_from(f"{cursor.order}{count}d", cursor.data, start))
