"""The loop's three message types as the bytes that DDS carries, with no message objects between.

In CDR a 4-byte header gives the byte order. After it, each number is aligned to its own size, and
a string or a sequence starts with its length. Padding may hold anything.
"""

import struct
import sys
from collections.abc import Sequence

from compliant_control.kernels import Array

SECOND_NS = 1_000_000_000

_HEADER = b"\0\1\0\0" if sys.byteorder == "little" else b"\0\0\0\0"
_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}
_STAMP = struct.Struct("=4siI")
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
        self.data, self.order, self.offset = data, _BYTE_ORDERS[data[:2]], 4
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
        start = self.skip(4, 4)
        self.structure.append((start, 4))
        return int(struct.unpack_from(f"{self.order}I", self.data, start)[0])

    def string(self) -> str:
        size = self.length()
        start = self.skip(size)
        self.structure.append((start, size))
        return self.data[start : self.offset].rstrip(b"\0").decode(errors="replace")

    def doubles(self) -> range:
        """The offset of each number of a float64[]."""
        start = self.skip(8 * self.length(), 8)
        return range(start, self.offset, 8)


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
    offsets = cursor.doubles()
    return struct.unpack_from(f"{cursor.order}{len(offsets)}d", data, offsets.start)


def decode_efforts(data: bytes) -> dict[str, float]:
    """The efforts of a JointState, by joint name."""
    cursor = Cursor(data)
    cursor.skip(8)
    cursor.string()
    names = [cursor.string() for _ in range(cursor.length())]
    *_, offsets = cursor.doubles(), cursor.doubles(), cursor.doubles()
    efforts = struct.unpack_from(f"{cursor.order}{len(offsets)}d", data, offsets.start)
    return dict(zip(names, efforts, strict=False))


class CommandEncoder:
    """Float64MultiArray of a fixed length."""

    def __init__(self, size: int) -> None:
        self._prefix = _HEADER + struct.pack("=III4x", 0, 0, size)

    def encode(self, torque: Array) -> bytes:
        return self._prefix + torque.tobytes()


class EffortEncoder:
    """JointState with fixed names and efforts alone: a position would be taken for a target."""

    def __init__(self, names: Sequence[str]) -> None:
        count = struct.pack("=I", len(names))
        fields = (_string(""), count, *map(_string, names), bytes(8), count)
        self._prefix = _stamp(0) + _aligned(b"".join(fields), 8)

    def encode(self, torque: Array) -> bytes:
        return self._prefix + torque.tobytes()


class WrenchEncoder:
    """WrenchStamped in a fixed frame."""

    def __init__(self, frame: str) -> None:
        self._frame = _aligned(_string(frame), 8)

    def encode(self, stamp_ns: int, wrench: Array) -> bytes:
        return _stamp(stamp_ns) + self._frame + wrench.tobytes()


class JointStateEncoder:
    """JointState with fixed names, positions and velocities, and no efforts."""

    def __init__(self, names: Sequence[str]) -> None:
        count = struct.pack("=I", len(names))
        self._names = _aligned(_string("") + count + b"".join(map(_string, names)) + count, 8)
        self._count = _aligned(count, 8)

    def encode(self, stamp_ns: int, positions: Array, velocities: Array) -> bytes:
        numbers = (positions.tobytes(), self._count, velocities.tobytes(), b"\0\0\0\0")
        return b"".join((_stamp(stamp_ns), self._names, *numbers))


def restamped(data: bytes, stamp_ns: int) -> bytes:
    """A message that opens with a header, with another stamp."""
    return _stamp(stamp_ns) + data[_STAMP.size :]


def _stamp(stamp_ns: int) -> bytes:
    return _STAMP.pack(_HEADER, *divmod(stamp_ns, SECOND_NS))


def _string(text: str) -> bytes:
    encoded = text.encode() + b"\0"
    return _aligned(struct.pack("=I", len(encoded)) + encoded, 4)


def _aligned(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)
