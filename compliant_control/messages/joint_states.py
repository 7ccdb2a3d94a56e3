"""Serialized JointState messages, from any number of publishers, to the state of our joints."""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from compliant_control.messages.cdr import SECOND_NS, Cursor

MAX_LAYOUTS = 32
"""Layouts that are remembered. Each publisher on the topic usually has one."""
STAMP_OFFSET = 4


class JointStateDecoder:
    """Matches joints by name, ignores the others, and merges messages that hold only some."""

    def __init__(self, joint_names: Sequence[str]) -> None:
        self.joint_names = tuple(joint_names)
        size = len(joint_names)
        values = np.full(2 * size, np.nan)
        self._values: Any = values.data  # Once a cycle, on cold caches, NumPy's indexing is slow.
        self.positions = values[:size]
        self.velocities = values[size:]
        """NaN until they are reported."""
        self.stamp_ns = 0
        """That of the message which last completed the state."""
        self._layouts: list[_Layout] = []
        self._all = self._awaited = (1 << size) - 1

    def decode(self, data: bytes) -> bool:
        """Take in a message. True if every joint has now reported since the last True."""
        for layout in self._layouts:
            if len(data) == layout.size and layout.structure(data) == layout.expected:
                break
        else:
            layout = _Layout(data, self.joint_names)
            self._layouts = [layout, *self._layouts[: MAX_LAYOUTS - 1]]
        if not layout.joints:
            return False
        seconds, nanoseconds, *numbers = layout.numbers(data)
        for slot, number in zip(layout.slots, numbers + layout.absent, strict=True):
            self._values[slot] = number
        self._awaited &= ~layout.joints
        if self._awaited:
            return False
        self._awaited = self._all
        self.stamp_ns = seconds * SECOND_NS + nanoseconds
        return True

    def missing(self) -> list[str]:
        """Our joints that no message has given a position for."""
        return [
            name
            for name in self.joint_names
            if not any(name in layout.names for layout in self._layouts)
        ]

    def others(self) -> list[str]:
        """The joints that were heard of and are not ours."""
        heard = {name for layout in self._layouts for name in layout.names}
        return sorted(heard.difference(self.joint_names))


class _Layout:
    """Where our joints are in all messages that share this one's names and lengths."""

    def __init__(self, data: bytes, joint_names: tuple[str, ...]) -> None:
        cursor = Cursor(data)
        names = cursor.joint_names()
        positions = cursor.doubles()
        velocities = cursor.doubles()
        self.size = len(data)
        self.names = names if len(positions) == len(names) else []
        structure = ((offset, f"{size}s") for offset, size in cursor.structure)
        self.structure = _picker(cursor.order, structure).unpack_from
        self.expected = self.structure(data)

        ours = {i: joint_names.index(n) for i, n in enumerate(self.names) if n in joint_names}
        self.joints = sum(1 << joint for joint in set(ours.values()))
        """A bit for each of our joints that it holds."""
        self.slots = [*ours.values(), *(len(joint_names) + j for j in ours.values())]
        has_velocities = len(velocities) == len(names)
        self.absent = [] if has_velocities else [np.nan] * len(ours)
        columns = (positions, velocities) if has_velocities else (positions,)
        numbers = [(column[i], "d") for column in columns for i in ours]
        self.numbers = _picker(cursor.order, [(STAMP_OFFSET, "iI"), *numbers]).unpack_from


def _picker(order: str, fields: Iterable[tuple[int, str]]) -> struct.Struct:
    """Unpacks the fields given as (offset, format), in rising order, and skips all between."""
    parts = [order]
    end = 0
    for offset, code in fields:
        parts.append(f"{offset - end}x{code}")
        end = offset + struct.calcsize(order + code)
    return struct.Struct("".join(parts))
