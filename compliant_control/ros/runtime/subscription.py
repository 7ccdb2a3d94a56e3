"""A subscription past the executor. It is apart from `wire`, which is slow to import."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation as bindings
from rclpy.node import Node
from rclpy.qos import QoSProfile


class RawSubscription:
    """Has no callback: its owner waits for serialized messages, and takes them."""

    def __init__(self, node: Node, message_type: type, topic: str, qos: QoSProfile) -> None:
        self._node = node
        self._subscription = node.create_subscription(
            message_type, topic, lambda _: None, qos, callback_group=NeverExecuted(), raw=True
        )
        self._handle = self._subscription.handle
        self.topic: str = self._subscription.topic_name
        self.take: Callable[[], tuple[bytes, Any] | None] = partial(
            self._handle.take_message, message_type, True
        )
        """The oldest message and its metadata, or None."""
        self._wait_set = wait_set(node, subscriptions=1)

    @property
    def publishers(self) -> int:
        """How many have been discovered. One that was killed counts for many seconds more."""
        return self._node.count_publishers(self.topic)

    def wait(self, timeout_ns: int) -> None:
        """Sleep until there is a message to take, or the time is up."""
        self._wait_set.clear_entities()
        self._wait_set.add_subscription(self._handle)
        self._wait_set.wait(timeout_ns if timeout_ns > 0 else 0)


def wait_set(node: Node, subscriptions: int = 0, clients: int = 0, services: int = 0) -> Any:
    """Of rclpy's C bindings, with room for so many of each."""
    with node.context.handle:
        return bindings.WaitSet(subscriptions, 0, 0, clients, services, 0, node.context.handle)


class NeverExecuted(CallbackGroup):
    """An executor does not wait on this group's members, so their messages do not wake it."""

    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        pass
