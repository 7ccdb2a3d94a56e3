"""Asks a ros2_control controller for its joints, before an array of positions goes to it.

An array has no names, and in a wrong order it sends each joint to another's angle at once.
"""

from collections.abc import Sequence
from threading import Lock
from time import monotonic

from rcl_interfaces.srv import GetParameters
from rclpy.node import Node

from compliant_control.messages.commands import CommandCodec
from compliant_control.ros.driver.topics import driver_topics
from compliant_control.ros.runtime.wire import BlockingClient
from compliant_control.scenario import Scenario

SUFFIX = "/commands"
"""Such a controller listens on this topic below its own name."""
DISCOVERY = 7.0
"""Seconds after which a subscriber without parameters is taken for another kind of driver.

That spans two of Fast DDS's announcements, which come every 3 s.
"""
PATIENCE = 0.2
"""Seconds that one answer is waited for."""


class JointOrder:
    """Holds back the first command until its order is known to be right, or cannot be known."""

    def __init__(self, node: Node, scenario: Scenario, joint_names: Sequence[str]) -> None:
        codec = CommandCodec(scenario, joint_names)
        topic = node.resolve_topic_name(driver_topics(node, scenario.driver).command)
        self._names = list(codec.names)
        self._owner = topic.removesuffix(SUFFIX)
        self._lock = Lock()
        self._first_asked: float | None = None
        self._problem: str | None = None
        self._client = None
        nameless = scenario.driver.takes_positions and codec.type == "array"
        if nameless and topic.endswith(SUFFIX) and self._owner:
            self._client = BlockingClient(node, GetParameters, f"{self._owner}/get_parameters")

    def lacking(self) -> str | None:
        """What the first command must wait for. Ask once the topic has its subscriber."""
        with self._lock:
            if self._client is None:
                return self._problem
            now = monotonic()
            self._first_asked = self._first_asked or now
            answer = self._client.call(GetParameters.Request(names=["joints"]), PATIENCE)
            if answer is not None:
                self._judge([name for value in answer.values for name in value.string_array_value])
            absent = not self._client.ready and now > self._first_asked + DISCOVERY
            if answer is not None or absent:
                self._client = None
            return self._problem or f"the joints of {self._owner}."  # The state is old by now.

    def _judge(self, theirs: list[str]) -> None:
        if theirs and theirs != self._names:
            self._problem = (
                f"commands in the order of {self._owner}, as others would throw the arm. Start "
                f"again with driver.command_joints: [{', '.join(theirs)}]."
            )
