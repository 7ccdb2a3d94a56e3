"""How a controller knows that its guard lives. DDS takes many seconds to miss a killed process."""

from time import monotonic

from rclpy.node import Node
from rclpy.serialization import serialize_message
from std_msgs.msg import Empty

from compliant_control.ros.loop.pacer import Pacer
from compliant_control.ros.runtime.wire import RawPublisher, RawSubscription, sensor_qos

HEARTBEAT = "guard/heartbeat"
PERIOD = 0.1
"""Seconds between two beats."""
LOST = 0.7
"""Seconds without a beat, after which the guard counts as lost."""
DISCOVERY = 2.0
"""Seconds more for the first beat."""


class Heartbeat:
    """The guard's side, off its loop."""

    def __init__(self, node: Node, pacer: Pacer) -> None:
        self._publisher = RawPublisher(node, Empty, HEARTBEAT, sensor_qos(1))
        self._message = serialize_message(Empty())
        self._pacer = pacer
        self._deadline_ns = pacer.deadline_ns

    def beat(self) -> None:
        """Call it each PERIOD. It sends nothing unless the loop has gone on."""
        if self._pacer.deadline_ns != self._deadline_ns:
            self._deadline_ns = self._pacer.deadline_ns
            self._publisher.publish(self._message)


class HeartbeatMonitor:
    """The controller's side, off its loop.

    Time counts only while joint states come, so that a stall or a deaf spell is not the guard's.
    """

    def __init__(self, node: Node, pacer: Pacer) -> None:
        self.lost = False
        self._beats = RawSubscription(node, Empty, HEARTBEAT, sensor_qos(1))
        self._pacer = pacer
        self._stamp_ns = pacer.stamp_ns
        self._polled_at = monotonic()
        self._silence = -DISCOVERY
        self._heard = False

    def poll(self, *, expected: bool) -> bool:
        """Whether `lost` has changed. A guard is missed only if it was heard or `expected`."""
        elapsed = min(monotonic() - self._polled_at, PERIOD)
        self._polled_at = monotonic()
        if self._beats.take() is not None:
            self._heard = True
            self._silence = 0.0
        elif (expected or self._heard) and self._pacer.stamp_ns != self._stamp_ns:
            self._silence += elapsed
        self._stamp_ns = self._pacer.stamp_ns
        was_lost = self.lost
        self.lost = self._silence > LOST
        return self.lost != was_lost
