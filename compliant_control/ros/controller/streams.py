"""The topics that steer a running task: a target force, and twists."""

import logging
import math
from collections.abc import Callable
from time import monotonic
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from std_msgs.msg import Float64

from compliant_control.applications.surface.system import System
from compliant_control.errors import CompliantControlError, Refused, suggest
from compliant_control.messages.cdr import Cursor
from compliant_control.ros.controller.frames import PART
from compliant_control.ros.runtime.wire import RawSubscription, sensor_qos
from compliant_control.task.frame import PartFrame

QUIET = 5.0
"""Seconds after a topic's refusal is logged, in which further ones are only counted."""

log = logging.getLogger(__name__)


class Complaints:
    """Logs why messages on a topic were refused, but not all of a fast publisher's."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._logged_at = -math.inf
        self._unlogged = 0

    def add(self, error: Exception) -> None:
        """Log it, or count it."""
        if monotonic() - self._logged_at < QUIET:
            self._unlogged += 1
            return
        more = f" (and {self._unlogged} before it)" if self._unlogged else ""
        log.warning("Ignored a message on %s%s: %s", self._topic, more, error)
        self._logged_at = monotonic()
        self._unlogged = 0


class Stream:
    """Polled for a topic's newest message, so that a fast publisher cannot crowd the loop."""

    def __init__(self, topic: str, use_newest: Callable[[], None]) -> None:
        self._complaints = Complaints(topic)
        self._use_newest = use_newest

    def poll(self) -> None:
        """Use a message, if one has come. A bad one changes nothing."""
        try:
            self._use_newest()
        except (CompliantControlError, ValueError) as error:
            self._complaints.add(error)


def force_stream(node: Node, send: Callable[[str, Any], None]) -> Stream:
    """That of `~/set_force`."""
    forces = RawSubscription(node, Float64, "~/set_force", sensor_qos(1))

    def use_newest() -> None:
        if (taken := forces.take()) is not None:
            send("force", Cursor(taken[0]).array(1)[0])

    return Stream(forces.topic, use_newest)


def twist_stream(node: Node, system: System, send: Callable[[str, Any], None]) -> Stream:
    """That of `~/steer`. Twists count only while a steered stroke is under way."""
    twists = RawSubscription(node, TwistStamped, "~/steer", sensor_qos(1))
    fixed = {"": np.eye(3)} | {name: at.rotation for name, at in system.arm.fixed_frames.items()}
    moving = {name: at.rotation for name, at in system.arm.tool_frames.items()}

    def use_newest() -> None:
        taken = twists.take()
        if taken is None or not (system.runner.stroke.steering and system.is_running):
            return
        cursor = Cursor(taken[0])
        cursor.skip(8)  # The stamp.
        frame = cursor.string().lstrip("/")
        turns = fixed | moving
        if frame == PART and frame not in turns:
            turns[PART] = PartFrame.of(system.scenario).rotation
        if frame not in turns:
            raise Refused(
                f"Its frame_id is {frame!r}. {suggest(frame, [*fixed, *moving, PART][1:])}"
            )
        twist = np.reshape(cursor.array(6), (2, 3)) @ turns[frame].T
        send("steer", [*twist.tolist(), frame in moving])

    return Stream(twists.topic, use_newest)
