"""Topics as raw bytes, and services, past the executor, by rclpy's C bindings."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic_ns
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message

from compliant_control.kernels import Array
from compliant_control.messages.cdr import BLANK as BLANK
from compliant_control.messages.cdr import Form, restamped
from compliant_control.ros.runtime.subscription import NeverExecuted, wait_set
from compliant_control.ros.runtime.subscription import RawSubscription as RawSubscription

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
        super().__init__(node, type(form), topic, qos, callback_group=NeverExecuted())
        self._form = Form(serialize_message(form))

    def fill_in(self, numbers: Array, stamp_ns: int | None = None) -> None:
        """Give a stamp only if the message has a header."""
        data = self._form.fill(numbers)
        self.publish(data if stamp_ns is None else restamped(data, stamp_ns))


class BlockingClient:
    """Waits for each answer, on one thread at a time."""

    def __init__(self, node: Node, service_type: Any, name: str) -> None:
        self._client = node.create_client(service_type, name, callback_group=NeverExecuted())
        self.name: str = node.resolve_service_name(name)
        self._wait_set = wait_set(node, clients=1)

    @property
    def ready(self) -> bool:
        """Whether a server has been discovered."""
        return bool(self._client.service_is_ready())

    def call(
        self, request: Any, patience: float, meanwhile: Callable[[], None] | None = None
    ) -> Any:
        """The response. None if there is no server, or it takes over so many seconds.

        `meanwhile` is called again and again, and does the waiting.
        """
        handle = self._client.handle
        if not self.ready:
            return None
        number = handle.send_request(request)
        give_up_ns = monotonic_ns() + round(patience * 1e9)
        while True:
            left_ns = max(0, give_up_ns - monotonic_ns())
            self._wait_set.clear_entities()
            self._wait_set.add_client(handle)
            self._wait_set.wait(0 if meanwhile else left_ns)
            header, response = handle.take_response(self._client.srv_type.Response)
            if header is not None and header.request_id.sequence_number == number:
                return response
            if header is None and not left_ns:
                return None
            if meanwhile:
                meanwhile()


class RawServices:
    """Have no callback: one thread waits for their requests, and any may respond."""

    def __init__(self, node: Node, service_type: Any, names: Sequence[str]) -> None:
        self._services = [
            node.create_service(service_type, name, lambda *_: None, callback_group=NeverExecuted())
            for name in names
        ]
        self._wait_set = wait_set(node, services=len(names))

    def wait(self, timeout_ns: int) -> Iterator[tuple[int, Callable[[Any], None]]]:
        """For each request that comes in this time, its service's index, and a call to respond."""
        self._wait_set.clear_entities()
        for service in self._services:
            self._wait_set.add_service(service.handle)
        self._wait_set.wait(timeout_ns)
        for index, service in enumerate(self._services):
            request, header = service.handle.service_take_request(service.srv_type.Request)
            if request is not None:
                yield index, partial(_respond, service, header)


def _respond(service: Any, header: Any, response: Any) -> None:
    with suppress(RuntimeError):  # The client has gone.
        service.send_response(response, header)
