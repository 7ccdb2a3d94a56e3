"""The measurements of any bag, aligned by stamp: a row for each joint state.

The bag is decoded once, to temporary files. So the order in which topics were written does not
matter, and a stamp is judged by those that follow it as well.
"""

import math
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile, gettempdir
from typing import NamedTuple

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.messages.cdr import (
    JOINT_STATE,
    NUMBERS,
    WRENCH_STAMPED,
    Cursor,
    decode_command,
    decode_efforts,
    decode_positions,
    decode_wrench,
)
from compliant_control.messages.joint_states import JointStateDecoder
from compliant_control.messages.trajectories import JOINT_TRAJECTORY, decode_trajectory
from compliant_control.recording.bag import Bag, BagError, printable
from compliant_control.recording.spool import Spool
from compliant_control.recording.stamps import TimeLine, usual_step
from compliant_control.recording.topics import Found

Progress = Callable[[float, str], None]
Decoded = tuple[int, bytes] | None
"""A message's stamp and numbers, if it has any for us."""

CHUNK = 2000
"""Rows that are aligned together, which bounds the memory that a long bag takes."""
SAME_TIME = 1e-7
"""Seconds within which two times differ only by rounding."""


class Samples(NamedTuple):
    """NaN wherever the bag has nothing."""

    time: Array
    positions: Matrix
    velocities: Matrix
    wrench: Matrix
    command: Matrix
    """The last one before the next state: the answer to this one."""


class Streams:
    """A bag's states, wrenches and commands on one time line. `read_streams` makes it."""

    def __init__(self, spools: dict[str, Spool], period: float, notes: list[str]) -> None:
        self._spools = spools
        self.notes = notes
        line = TimeLine(spools["state"].hand_over_times(), period)
        self._times = {"state": line.time}
        for role in ("wrench", "command"):
            if len((times := spools[role].hand_over_times()).stamps):
                self._times[role] = line.place(times)
        self._periods = {role: usual_step(time, period) for role, time in self._times.items()}
        self.count = len(line.time)
        self.period = self._periods["state"]
        self.start_ns = line.start_ns
        self.has_wrench = "wrench" in self._times
        self.has_commands = "command" in self._times
        if line.repaired:
            kind = "joint states" if spools["state"].width else "wrenches"
            notes.append(
                f"{line.repaired} of {self.count} {kind} had a zero, repeated or stray "
                "stamp, and were timed by their neighbours or by when they were recorded."
            )
        if line.jumps:
            notes.append(f"Jumps in the stamps, as when a bag loops, were closed: {line.jumps}.")

    def chunks(self, timeout: float, *, every_wrench: bool = False) -> Iterator[Samples]:
        """Each state with the newest wrench; or the other way round, if asked and they are more."""
        times = self._times["state"]
        if every_wrench and len(self._times.get("wrench", ())) > 1.1 * len(times):
            times = self._times["wrench"][np.isfinite(self._times["wrench"])]
        for start in range(0, len(times), CHUNK):
            time = times[start : start + CHUNK]
            following = np.r_[times[start + 1 : start + CHUNK + 1], time[-1] + self.period]
            positions, velocities = np.hsplit(self._newest("state", time + SAME_TIME, math.inf), 2)
            wrench = self._newest("wrench", time + SAME_TIME, timeout)
            command = self._newest("command", following[: len(time)] - SAME_TIME, math.inf)
            yield Samples(time, positions, velocities, wrench, command)

    def _newest(self, role: str, time: Array, timeout: float) -> Matrix:
        """A stream's first message also stands in for a little while before it."""
        spool = self._spools[role]
        if role not in self._times:
            return np.full((len(time), spool.width), np.nan)
        own = self._times[role]
        index = np.maximum(np.searchsorted(own, time, "right") - 1, 0)
        rows = spool.rows(index)
        age = time - own[index]
        lasting = max(timeout, 3 * self._periods[role])
        rows[(age > lasting) | (age < (0 if role == "command" else -lasting))] = np.nan
        return rows


@contextmanager
def read_streams(
    bag: Bag,
    found: Found,
    *,
    period: float = 0.001,
    command_order: tuple[str, ...] | None = None,
    progress: Progress | None = None,
) -> Iterator[Streams]:
    """`period` is for a bag with no times at all, and `command_order` for commands in arrays."""
    size = len(found.joint_names)
    with ExitStack() as stack:
        try:
            spools = {
                role: Spool(stack.enter_context(TemporaryFile()), width)
                for role, width in (("state", 2 * size), ("wrench", 6), ("command", size))
            }
            notes = _fill(bag, _readers(bag, found, command_order), spools, progress)
        except OSError as error:
            raise BagError(
                f"{gettempdir()}: cannot hold the bag's numbers ({error.strerror}). Free some "
                "space, or set TMPDIR."
            ) from None
        yield Streams(spools, period, [*bag.notes, *found.notes, *notes])


Readers = dict[str, list[tuple[str, Callable[[bytes], Decoded]]]]


def _fill(
    bag: Bag, readers: Readers, spools: dict[str, Spool], progress: Progress | None
) -> list[str]:
    malformed = states = 0
    for number, (topic, recorded, data) in enumerate(bag.messages(readers)):
        for role, decode in readers[topic]:
            try:
                decoded = decode(data)
            except (ValueError, KeyError, struct.error):
                malformed += 1
                continue
            if decoded is not None:
                spools[role].add(decoded[0], recorded, decoded[1])
                states += role == "state"
        if progress is not None and number % (5 * CHUNK) == 0:
            progress(number / bag.count(readers), "reading")
    if not states:
        topic = printable(next(iter(readers)))
        raise BagError(f"{bag.path}: the messages on {topic} are corrupt. Record them again.")
    return [f"{malformed} malformed messages were left out."] if malformed else []


def _readers(bag: Bag, found: Found, order: tuple[str, ...] | None) -> Readers:
    names = found.joint_names
    joints = JointStateDecoder(found.joint_names)
    wrench = np.empty(6)
    places = [(order or names).index(name) for name in names]
    packed = struct.Struct(f"{len(names)}d")

    def state(data: bytes) -> Decoded:
        if not joints.decode(data):
            return None
        return joints.stamp_ns, joints.positions.tobytes() + joints.velocities.tobytes()

    def stamped(data: bytes) -> tuple[int, bytes]:
        return decode_wrench(data, wrench), wrench.tobytes()

    def bare(data: bytes) -> tuple[int, bytes]:
        return 0, struct.pack("6d", *struct.unpack_from(f"{Cursor(data).order}6d", data, 4))

    def array(data: bytes) -> Decoded:
        numbers = decode_command(data)
        if len(numbers) != len(names):
            raise ValueError("a number too many or too few")
        return 0, packed.pack(*[numbers[place] for place in places])

    def ours(by_name: dict[str, float]) -> Decoded:
        return (0, packed.pack(*map(by_name.get, names))) if by_name.keys() >= set(names) else None

    def joint_state(data: bytes) -> Decoded:
        return ours(decode_positions(data) if found.positional else decode_efforts(data))

    def streamed_point(data: bytes) -> Decoded:
        _, theirs, points = decode_trajectory(data)
        if len(points) != 1:
            return None
        return ours(dict(zip(theirs, points[0].positions, strict=True)))

    readers: Readers = {found.state: [("state", state)]}
    if found.wrench is not None:
        has_stamp = bag.topics[found.wrench].type == WRENCH_STAMPED
        sensed = stamped if has_stamp else bare
        times = [] if names else [("state", lambda data: (sensed(data)[0], b""))]
        readers[found.wrench] = [*times, ("wrench", sensed)]
    if found.command is not None:
        decoders = {NUMBERS: array, JOINT_STATE: joint_state, JOINT_TRAJECTORY: streamed_point}
        decode = decoders[bag.topics[found.command].type]
        readers.setdefault(found.command, []).append(("command", decode))
    return readers
