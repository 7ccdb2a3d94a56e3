"""The process that hears `~/set_path` for controller_node. `paths.Paths` starts it, and asks.

Merely to take 50 000 poses from DDS would keep the interpreter's lock from the loop. All that is
slow to import waits for the first question that needs it.
"""

import os
import sys
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

import rclpy
from nav_msgs.msg import Path
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions

from compliant_control.child_process import serve
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.ros.controller.path_builder import PathBuilder

UNNAMED = "_NODE_NAME_UNKNOWN_"
"""What ROS calls a publisher's node until that has been heard from."""


class PathNode:
    """A question is the name of a method, and its arguments. A refusal is returned."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._data: bytes | None = None
        node.create_subscription(Path, topic, self._keep, QoSProfile(depth=1), raw=True)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)

    def answer(self, question: tuple[Any, ...]) -> Any:
        """Call the method."""
        name, *arguments = question
        try:
            return getattr(self, name)(*arguments)
        except CompliantControlError as error:
            return CompliantControlError(str(error))

    def has_path(self) -> bool:
        """Whether a message has come that `build` has not used."""
        self._executor.spin_once(timeout_sec=0)
        return self._data is not None

    def meet(self, topics: tuple[str, ...], patience: float) -> None:
        """Return once each topic's publishers have told their nodes' names to this process."""
        give_up = time.monotonic() + patience
        while not all(map(self._knows, topics)) and time.monotonic() < give_up:
            time.sleep(0.01)

    def build(self, *arguments: Any) -> Any:
        """See `PathBuilder.build`."""
        data = self._data or b""
        self._data = None
        return self._builder.build(data, *arguments)

    def check(self, *arguments: Any) -> Any:
        """See `Checker.verdict`."""
        return self._builder.checker.verdict(*arguments)

    @cached_property
    def _builder(self) -> "PathBuilder":
        from compliant_control.ros.controller.path_builder import PathBuilder

        return PathBuilder()

    def _knows(self, topic: str) -> bool:
        names = [info.node_name for info in self._node.get_publishers_info_by_topic(topic)]
        return bool(names) and UNNAMED not in names

    def _keep(self, data: bytes) -> None:
        self._data = data


def main(namespace: str, topic: str) -> None:
    """Answer until standard input closes. The node is hidden, and has no services."""
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = Node(
        f"_paths_{os.getppid()}",
        namespace=namespace,
        enable_rosout=False,
        start_parameter_services=False,
    )
    serve(PathNode(node, topic).answer)
    node.destroy_node()
    rclpy.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
