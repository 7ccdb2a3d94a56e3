"""The topics that steer a running task: a target force, and a new path."""

import logging
import math
from collections.abc import Callable
from time import monotonic
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Float64

from compliant_control.errors import CompliantControlError
from compliant_control.messages.cdr import Cursor
from compliant_control.ros.runtime.wire import RawSubscription, sensor_qos

QUIET = 5.0
"""Seconds after a topic's refusal is logged, in which further ones are only counted."""

log = logging.getLogger(__name__)


class Stream:
    """Polled for a topic's newest message, so that a fast publisher cannot crowd the loop."""

    def __init__(self, topic: str, use_newest: Callable[[], None]) -> None:
        self._topic = topic
        self._use_newest = use_newest
        self._logged_at = -math.inf
        self._unlogged = 0

    def poll(self) -> None:
        """Use a message, if one has come. A bad one changes nothing."""
        try:
            self._use_newest()
        except (CompliantControlError, ValueError) as error:
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        if monotonic() - self._logged_at < QUIET:
            self._unlogged += 1
            return
        more = f" (and {self._unlogged} before it)" if self._unlogged else ""
        log.warning("Ignored a message on %s%s: %s", self._topic, more, error)
        self._logged_at = monotonic()
        self._unlogged = 0


def force_stream(node: Node, send: Callable[[str, Any], None]) -> Stream:
    """That of `~/set_force`."""
    forces = RawSubscription(node, Float64, "~/set_force", sensor_qos(1))

    def use_newest() -> None:
        if (taken := forces.take()) is not None:
            send("force", Cursor(taken[0]).array(1)[0])

    return Stream(forces.topic, use_newest)
