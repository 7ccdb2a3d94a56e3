"""A moving base or a ball on standard messages. A motion's numbers are those of `row_dtype`."""

import struct
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu

from compliant_control.control.signals import MOTION
from compliant_control.kernels import Array
from compliant_control.messages.cdr import BLANK, SECOND_NS, Cursor, Form, restamped
from compliant_control.ros.runtime.wire import RawPublisher, RawSubscription, sensor_qos


class Part(NamedTuple):
    """A message that is a header, perhaps another string, and then only float64."""

    topic: str
    message_type: type
    strings: int
    numbers: int
    theirs: list[int]
    """Which of the message's numbers are used."""
    ours: slice


PARTS = {
    "base": (
        Part("base_motion", Odometry, 2, 85, [*range(7), *range(43, 49)], slice(0, 13)),
        Part("base_imu", Imu, 1, 37, [25, 26, 27], slice(13, 16)),
    ),
    "ball": (Part("ball", PointStamped, 1, 3, [0, 1, 2], slice(0, 3)),),
    None: (),
}


def decode(part: Part, data: bytes) -> tuple[int, Array]:
    """The stamp in ns, and the numbers that are used. Raises ValueError if it is malformed."""
    cursor = Cursor(data)
    seconds, nanoseconds = struct.unpack_from(f"{cursor.order}iI", data, cursor.skip(8))
    for _ in range(part.strings):
        cursor.skip(cursor.length())
    numbers = np.frombuffer(data, f"{cursor.order}f8", part.numbers, cursor.skip(8, 8))
    return seconds * SECOND_NS + nanoseconds, numbers[part.theirs]


class MotionReader:
    """Gathers the messages of what a scenario watches into one motion."""

    def __init__(self, node: Node, watches: str | None) -> None:
        self.parts = [
            (part, RawSubscription(node, part.message_type, part.topic, sensor_qos(1)))
            for part in PARTS[watches]
        ]
        self._stamps: dict[str, int] = {}
        self._motion = np.full(len(MOTION), np.nan)

    def read(self) -> None:
        """Take the newest message of each topic. A malformed one is dropped."""
        for part, subscription in self.parts:
            if (taken := subscription.take()) is not None:
                with suppress(ValueError):
                    self._stamps[part.topic], self._motion[part.ours] = decode(part, taken[0])

    def take(self) -> Array:
        """What has come since the last call, and NaN for the rest."""
        self.read()
        motion = self._motion
        self._motion = np.full(len(MOTION), np.nan)
        return motion

    def behind(self, stamp_ns: int | None = None) -> RawSubscription | None:
        """A topic that has never been heard, or whose newest message lacks this stamp."""
        for part, subscription in self.parts:
            newest = self._stamps.get(part.topic)
            if newest is None or stamp_ns not in (None, newest):
                return subscription
        return None


def motion_writer(node: Node, watches: str | None, lockstep: bool) -> Callable[[int, Array], None]:
    """Publishes what is new. In lockstep NaN goes out too, so that every stamp can be paired."""
    topics = []
    for part in PARTS[watches]:
        data = serialize_message(part.message_type())
        start = len(data) - 8 * part.numbers
        form = Form(data[:start] + np.full(part.numbers, BLANK).tobytes())
        publisher = RawPublisher(node, part.message_type, part.topic, sensor_qos(1))
        topics.append((part, publisher, form, np.frombuffer(data[start:]).copy()))

    def write(stamp_ns: int, motion: Array) -> None:
        for part, publisher, form, numbers in topics:
            if lockstep or not np.isnan(motion[part.ours.start]):
                numbers[part.theirs] = motion[part.ours]
                publisher.publish(restamped(form.fill(numbers), stamp_ns))

    return write
