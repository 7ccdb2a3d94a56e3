"""Topics as raw bytes, past the executor: every call into rclpy's C bindings is in this file."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation as bindings
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message

from compliant_control.kernels import Array
from compliant_control.messages.cdr import BLANK as BLANK
from compliant_control.messages.cdr import Form, restamped

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A reader that joins late still gets the last message."""
COMMAND_QOS = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
"""A new command replaces one that is not yet acknowledged, so a write never waits for a reader."""


def sensor_qos(depth: int) -> QoSProfile:
    """Hears reliable and best-effort publishers alike."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class RawPublisher:
    """Its `publish` takes a message that is already serialized."""

    def __init__(
        self, node: Node, message_type: type, topic: str, qos: QoSProfile, **options: Any
    ) -> None:
        self._publisher = node.create_publisher(message_type, topic, qos, **options)
        self.topic: str = self._publisher.topic_name
        self.publish: Callable[[bytes], None] = self._publisher.handle.publish_raw

    @property
    def heard(self) -> bool:
        """Whether a subscriber has been matched."""
        return bool(self._publisher.get_subscription_count())


class FormPublisher(RawPublisher):
    """Sends one message again and again, with new numbers in its one run of BLANK fields.

    The executor does not watch it for events of QoS, which would slow every request.
    """

    def __init__(self, node: Node, form: Any, topic: str, qos: QoSProfile) -> None:
        super().__init__(node, type(form), topic, qos, callback_group=_NeverExecuted())
        self._form = Form(serialize_message(form))

    def fill_in(self, numbers: Array, stamp_ns: int | None = None) -> None:
        """Give a stamp only if the message has a header."""
        data = self._form.fill(numbers)
        self.publish(data if stamp_ns is None else restamped(data, stamp_ns))


class RawSubscription:
    """Has no callback: its owner waits for serialized messages, and takes them."""

    def __init__(self, node: Node, message_type: type, topic: str, qos: QoSProfile) -> None:
        self._node = node
        self._subscription = node.create_subscription(
            message_type, topic, lambda _: None, qos, callback_group=_NeverExecuted(), raw=True
        )
        self._handle = self._subscription.handle
        self.topic: str = self._subscription.topic_name
        self.take: Callable[[], tuple[bytes, Any] | None] = partial(
            self._handle.take_message, message_type, True
        )
        """The oldest message and its metadata, or None."""
        with node.context.handle:
            self._wait_set = bindings.WaitSet(1, 0, 0, 0, 0, 0, node.context.handle)

    @property
    def fed(self) -> bool:
        """Whether a publisher has been discovered."""
        return bool(self._node.count_publishers(self.topic))

    def wait(self, timeout_ns: int) -> None:
        """Sleep until there is a message to take, or the time is up."""
        self._wait_set.clear_entities()
        self._wait_set.add_subscription(self._handle)
        self._wait_set.wait(timeout_ns if timeout_ns > 0 else 0)


class _NeverExecuted(CallbackGroup):
    """An executor does not wait on this group's members, so their messages do not wake it."""

    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        pass
