"""A recording's messages as CDR, many at a time: rosbags makes one, and NumPy fills in copies."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from compliant_control.kernels import Matrix
from compliant_control.recording.format import JOINT_STATE, NUMBERS, SECOND_NS, TEXT, WRENCH_STAMPED

_STAMP = slice(4, 12)


@cache
def standard_types() -> Any:
    return get_typestore(Stores.ROS2_HUMBLE)


class Template:
    """A message in which only the numbers, and the stamp if it has one, ever change."""

    def __init__(self, message: Any, markers: Any) -> None:
        data = _serialize(message)
        starts = np.array([data.rindex(marker.tobytes()) for marker in markers])
        self._blank = np.frombuffer(data, np.uint8)
        self._places = (starts[:, None] + np.arange(8)).ravel()

    def fill(self, numbers: Matrix, stamps_ns: Any = None) -> list[bytes]:
        """A message for each row."""
        messages = np.tile(self._blank, (len(numbers), 1))
        messages[:, self._places] = np.ascontiguousarray(numbers, "<f8").view(np.uint8)
        if stamps_ns is not None:
            stamps = np.column_stack(np.divmod(stamps_ns, SECOND_NS))
            messages[:, _STAMP] = stamps.astype("<i4").view(np.uint8)
        data, size = messages.tobytes(), len(self._blank)
        return [data[start : start + size] for start in range(0, len(data), size)]


def joint_state_template(names: Sequence[str]) -> Template:
    """Takes the positions, then the velocities."""
    markers = _markers(2 * len(names))
    message = _make(JOINT_STATE, _header(""), list(names), *np.split(markers, 2), np.empty(0))
    return Template(message, markers)


def wrench_template(frame: str) -> Template:
    markers = _markers(6)
    vectors = [_make("geometry_msgs/msg/Vector3", *part) for part in np.split(markers, 2)]
    wrench = _make("geometry_msgs/msg/Wrench", *vectors)
    return Template(_make(WRENCH_STAMPED, _header(frame), wrench), markers)


def numbers_template(count: int) -> Template:
    markers = _markers(count)
    return Template(_make(NUMBERS, _make("std_msgs/msg/MultiArrayLayout", [], 0), markers), markers)


def text_message(text: str) -> bytes:
    return _serialize(_make(TEXT, text))


def _markers(count: int) -> Any:
    """Numbers that occur nowhere else in a message: UTF-8 has no byte 0xff."""
    return np.array([0x40FF_8080_0000_00FE | i << 8 for i in range(count)], "<u8").view("<f8")


def _header(frame: str) -> Any:
    return _make("std_msgs/msg/Header", _make("builtin_interfaces/msg/Time", 0, 0), frame)


def _make(message_type: str, *fields: Any) -> Any:
    return standard_types().types[message_type](*fields)


def _serialize(message: Any) -> bytes:
    return bytes(standard_types().serialize_cdr(message, message.__msgtype__, little_endian=True))
