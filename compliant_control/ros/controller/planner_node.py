"""The process that hears jobs and paths for controller_node. `planner.Planner` starts it, and asks.

Merely to take 50 000 poses from DDS would keep the interpreter's lock from the loop. All that is
slow to import waits for the first question that needs it.
"""

import json
import os
import re
import sys
import time
import traceback
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from compliant_control.child_process import serve
from compliant_control.errors import CompliantControlError
from compliant_control.ros.runtime.subscription import RawSubscription

if TYPE_CHECKING:
    from compliant_control.ros.controller.workshop import Workshop

UNNAMED = "_NODE_NAME_UNKNOWN_"
"""What ROS calls a publisher's node until that has been heard from."""
TOPICS = {"path": (Path, 1), "job": (String, 10), "part": (PoseStamped, 1)}
"""The type and the depth of each ~/set_ topic. Every job is answered; of the rest, the newest."""


class PlannerNode:
    """A question is the name of a method, here or of the `Workshop`, and its arguments."""

    def __init__(self, node: Node, topics: list[str]) -> None:
        self._node = node
        self._subscriptions = {
            kind: RawSubscription(node, message_type, topic, QoSProfile(depth=depth))
            for (kind, (message_type, depth)), topic in zip(TOPICS.items(), topics, strict=True)
        }
        self._waiting: list[tuple[int, str, bytes]] = []
        self._data = b""

    def answer(self, question: tuple[Any, ...]) -> Any:
        """Call the method. A refusal is returned."""
        name, *arguments = question
        try:
            return getattr(self if hasattr(self, name) else self._workshop, name)(*arguments)
        except CompliantControlError as error:
            return CompliantControlError(str(error))
        except Exception as error:
            traceback.print_exc()
            return CompliantControlError(f"Internal error: {error!r}. Please report it.")

    def next_message(self) -> tuple[str, str | None] | None:
        """The kind and the id of the oldest one that has come, which `build` then takes."""
        for kind, subscription in self._subscriptions.items():
            for data, info in iter(subscription.take, None):
                self._waiting.append((info["received_timestamp"], kind, data))
        if not self._waiting:
            return None
        self._waiting.sort(key=lambda message: message[0])
        _, kind, self._data = self._waiting.pop(0)
        return kind, _id_of(self._data) if kind == "job" else None

    def build(self, kind: str, *arguments: Any) -> Any:
        """What the `Workshop` makes of that message."""
        return getattr(self._workshop, kind)(self._data, *arguments)

    def meet(self, topics: tuple[str, ...], patience: float) -> None:
        """Return once each topic's publishers have told their nodes' names to this process."""
        give_up = time.monotonic() + patience
        while not all(map(self._knows, topics)) and time.monotonic() < give_up:
            time.sleep(0.01)

    @cached_property
    def _workshop(self) -> "Workshop":
        from compliant_control.ros.controller.workshop import Workshop

        return Workshop(self._node)

    def _knows(self, topic: str) -> bool:
        names = [info.node_name for info in self._node.get_publishers_info_by_topic(topic)]
        return bool(names) and UNNAMED not in names


def _id_of(data: bytes) -> str | None:
    """A job that cannot be read is answered under its id too, if that can be found."""
    from compliant_control.messages.cdr import Cursor

    text = Cursor(data).string()
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        given = json.loads(text)["id"]
        return None if given is None else str(given)[:200]
    found = re.search(r"""(?:^|[{,] *)id: *["']?([^\s"',}]{1,200})""", text, re.MULTILINE)
    return found and found[1]


def main(namespace: str, *topics: str) -> None:
    """Answer until standard input closes. The node is hidden, and has no services."""
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = Node(
        f"_planner_{os.getppid()}",
        namespace=namespace,
        enable_rosout=False,
        start_parameter_services=False,
    )
    serve(PlannerNode(node, list(topics)).answer)
    node.destroy_node()
    rclpy.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
