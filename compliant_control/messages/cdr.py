"""Messages as the bytes that DDS carries, with no message objects between.

There is one way to write them: a library serializes a message once, and each cycle fills its
numbers into that `Form`. Serializing anew takes 4 to 16 µs a message with rosbags or rclpy, and
filling in under 1. They are read by hand, as the libraries take 13 to 19 µs for a JointState of six
joints, and `JointStateDecoder` 3.

In CDR a 4-byte header gives the byte order. After it, each number is aligned to its own size, and
a string or a sequence starts with its length. Padding may hold anything.
"""

import re
import struct
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from compliant_control.kernels import Array

SECOND_NS = 1_000_000_000
BLANK = -1.2345678912345e-300
"""Marks the numbers of a form. One of its bytes is 0xfe, which no UTF-8 text holds."""

JOINT_STATE = "sensor_msgs/msg/JointState"
WRENCH_STAMPED = "geometry_msgs/msg/WrenchStamped"
NUMBERS = "std_msgs/msg/Float64MultiArray"
TEXT = "std_msgs/msg/String"

_BLANKS = re.compile(b"(?:%b)+" % re.escape(struct.pack("=d", BLANK)))
_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}
_STAMP = struct.Struct("=4sII")
_WRENCH = struct.Struct("=6d")
_WRENCH_FORMATS = {
    header: (struct.Struct(f"{order}4xiII"), struct.Struct(f"{order}6d"))
    for header, order in _BYTE_ORDERS.items()
}


class Cursor:
    """Walks through a message field by field. Raises ValueError if it is malformed."""

    def __init__(self, data: bytes) -> None:
        if data[:2] not in _BYTE_ORDERS:
            raise ValueError(f"the encoding {data[:2].hex()} is not plain CDR")
        self.data = data
        self.order = _BYTE_ORDERS[data[:2]]
        self.offset = 4
        self.structure = [(0, 2)]
        """Offset and size of the bytes that fix the layout: lengths and strings."""

    def skip(self, size: int, alignment: int = 1) -> int:
        """Pass a field, and return its offset."""
        start = self.offset + ((4 - self.offset) % alignment if size else 0)
        self.offset = start + size
        if self.offset > len(self.data):
            raise ValueError("the message ends early")
        return start

    def length(self) -> int:
        """Read the count that opens a string or a sequence."""
        start = self.skip(4, 4)
        self.structure.append((start, 4))
        return int(struct.unpack_from(f"{self.order}I", self.data, start)[0])

    def string(self) -> str:
        """Read a string, replacing what is not UTF-8."""
        size = self.length()
        start = self.skip(size)
        self.structure.append((start, size))
        return self.data[start : self.offset].rstrip(b"\0").decode(errors="replace")

    def array(self, count: int) -> tuple[float, ...]:
        """Read so many float64 in a row."""
        return struct.unpack_from(f"{self.order}{count}d", self.data, self.skip(8 * count, 8))

    def doubles(self) -> range:
        """The offset of each number of a float64[]."""
        start = self.skip(8 * self.length(), 8)
        return range(start, self.offset, 8)

    def numbers(self) -> tuple[float, ...]:
        """Read a float64[]."""
        return self.array(self.length())

    def joint_names(self) -> list[str]:
        """Read a JointState or a JointTrajectory from its start to the end of its names."""
        self.skip(8)  # The stamp.
        self.string()  # The frame.
        return [self.string() for _ in range(self.length())]


def decode_wrench(data: bytes, wrench: Array) -> int:
    """Put a WrenchStamped's force and moment in `wrench`, and return its stamp in ns."""
    header, numbers = _WRENCH_FORMATS[data[:2]]
    seconds, nanoseconds, frame_size = header.unpack_from(data)
    _WRENCH.pack_into(wrench.data, 0, *numbers.unpack_from(data, 4 + (19 + frame_size) // 8 * 8))
    return int(seconds * SECOND_NS + nanoseconds)


def decode_command(data: bytes) -> tuple[float, ...]:
    """The data of a Float64MultiArray."""
    cursor = Cursor(data)
    for _ in range(cursor.length()):
        cursor.string()
        cursor.skip(8, 4)  # The dimension's size and stride.
    cursor.skip(4, 4)  # data_offset
    return cursor.numbers()


def decode_efforts(data: bytes) -> dict[str, float]:
    """The efforts of a JointState, by joint name."""
    cursor = Cursor(data)
    names = cursor.joint_names()
    cursor.doubles()  # The positions.
    cursor.doubles()  # The velocities.
    return dict(zip(names, cursor.numbers(), strict=False))


def decode_positions(data: bytes) -> dict[str, float]:
    """The positions of a JointState, by joint name."""
    cursor = Cursor(data)
    return dict(zip(cursor.joint_names(), cursor.numbers(), strict=False))


class Form:
    """A serialized message in which only the BLANK numbers change."""

    def __init__(self, data: bytes) -> None:
        self._format = _BLANKS.sub(b"%b", data.replace(b"%", b"%%"))

    def fill(self, *runs: Array) -> bytes:
        """The message, with an array of float64 in place of each run of adjacent blanks."""
        return self._format % runs


class CommandEncoder(Form):
    """Float64MultiArray of a fixed length."""

    def __init__(self, size: int) -> None:
        layout = make_message("std_msgs/msg/MultiArrayLayout", [], 0)
        super().__init__(serialize(make_message(NUMBERS, layout, np.full(size, BLANK))))


class _StampedForm(Form):
    def encode(self, stamp_ns: int, *runs: Array) -> bytes:
        return restamped(self._format % runs, stamp_ns)


class WrenchEncoder(_StampedForm):
    """WrenchStamped in a fixed frame. `encode` takes the stamp in ns, and the six numbers."""

    def __init__(self, frame: str) -> None:
        vector = make_message("geometry_msgs/msg/Vector3", BLANK, BLANK, BLANK)
        wrench = make_message("geometry_msgs/msg/Wrench", vector, vector)
        super().__init__(serialize(make_message(WRENCH_STAMPED, make_header(frame), wrench)))


class JointStateEncoder(_StampedForm):
    """JointState with fixed names. `encode` takes the stamp in ns, positions and velocities."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(_joint_state(names, positions=True, velocities=True, efforts=False))


def effort_form(names: Sequence[str]) -> Form:
    """JointState with fixed names and efforts alone: a position would be taken for a target."""
    return Form(_joint_state(names, positions=False, velocities=False, efforts=True))


def position_form(names: Sequence[str]) -> Form:
    """JointState with fixed names and positions alone."""
    return Form(_joint_state(names, positions=True, velocities=False, efforts=False))


def restamped(data: bytes, stamp_ns: int) -> bytes:
    """A message that opens with a header, with another stamp. Its seconds wrap at 32 bits."""
    seconds, nanoseconds = divmod(stamp_ns, SECOND_NS)
    return _STAMP.pack(data, seconds % 2**32, nanoseconds) + data[_STAMP.size :]


@cache
def standard_types() -> Any:
    """rosbags' store of the standard messages. The first call takes 0.1 s, so make it early."""
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS2_HUMBLE)


_library: dict[str, Callable[..., Any]] = {
    "make": lambda message_type, *fields: standard_types().types[message_type](*fields),
    "serialize": lambda message: standard_types().serialize_cdr(message, message.__msgtype__),
}


def use_library(make: Callable[..., Any], serializer: Callable[[Any], bytes]) -> None:
    """Have this process write its forms with rclpy, so that a node starts without rosbags."""
    _library.update(make=make, serialize=serializer)


def make_message(message_type: str, *fields: Any) -> Any:
    """A message, from all its fields in order."""
    return _library["make"](message_type, *fields)


def serialize(message: Any) -> bytes:
    """A message in CDR, in this machine's byte order."""
    return bytes(_library["serialize"](message))


def make_header(frame: str) -> Any:
    """A header with a stamp of zero."""
    stamp = make_message("builtin_interfaces/msg/Time", 0, 0)
    return make_message("std_msgs/msg/Header", stamp, frame)


def _joint_state(names: Sequence[str], positions: bool, velocities: bool, efforts: bool) -> bytes:
    """With blanks in the arrays that are asked for, and the others empty."""
    arrays = [np.full(len(names) if has else 0, BLANK) for has in (positions, velocities, efforts)]
    return serialize(make_message(JOINT_STATE, make_header(""), list(names), *arrays))
