"""Turns rows of telemetry into a recording."""

import logging
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.control.telemetry import row_dtype
from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Matrix
from compliant_control.messages.cdr import (
    SECOND_NS,
    CommandEncoder,
    JointStateEncoder,
    WrenchEncoder,
)
from compliant_control.recording import format as fmt
from compliant_control.recording.encoding import text_message
from compliant_control.recording.format import Manifest, Outcome, Request
from compliant_control.recording.rosbag import BagWriter

FLUSH_PERIOD = 0.25
"""Seconds of the wall clock between two flushes."""

log = logging.getLogger(__name__)
_encoder = cache(CommandEncoder)


class Recorder:
    """If the disk fails, the recording ends there, with one message. Nothing is raised.

    As a context manager it closes the bag however the block ends.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        complain: Callable[[str], None] = log.error,
        *,
        measurements: bool = True,
    ) -> None:
        """Raises if the folder holds anything, or cannot be written to.

        Without `measurements`, the states and wrenches are only in the telemetry.
        """
        self.folder = folder
        self._complain = complain
        self._measurements = measurements
        self.failure: str | None = None
        """Why the recording ended early, if it did."""
        self.cycles = self.lost_cycles = 0
        """The number of the next cycle, and how many before it never came."""
        manifest = manifest.resolved()
        scenario = manifest.scenario
        self._preamble = {fmt.MANIFEST: manifest.to_json(), fmt.DESCRIPTION: scenario.description}
        self._dtype = row_dtype(len(manifest.joint_names))
        self._period_ns = round(1e9 / scenario.control.rate)
        self._states = JointStateEncoder(manifest.joint_names)
        self._wrenches = WrenchEncoder(scenario.sensor.frame or scenario.robot.tool_frame)
        self._requests: deque[Request] = deque()
        self._origin_ns = time.time_ns()
        self._flushed = 0.0
        self._stamp_ns = self._time_ns = 0
        try:
            self._bag = BagWriter(folder)
        except OSError as error:
            raise CompliantControlError(
                f"{folder}: cannot hold a recording ({error.strerror}). Name a new folder, in a "
                "place that you can write to."
            ) from None
        self._open = True
        self._unflushed = False

    def write(
        self,
        rows: Any,
        *,
        stamps_ns: Any = None,
        truth: Any = None,
        timing: Any = None,
        requests: Iterable[Request] = (),
        first_cycle: int | None = None,
    ) -> None:
        """Add consecutive cycles. Rows of telemetry and of truth may be structured or plain.

        stamps_ns: by default the rows' times, counted from when the recorder was made.
        truth: a row of NaN is left out.
        timing: has the fields `period` and `latency`, and perhaps `missed`.
        requests: in order, and no later than the cycles that they precede.
        first_cycle: the number of the first row, if rows may have been lost before it.
        """
        if not self._open:
            return
        self._requests.extend(requests)
        if not len(rows):
            return
        rows = _plain(rows)
        first = self.cycles if first_cycle is None else first_cycle
        if stamps_ns is None:
            stamps_ns = self._origin_ns + np.rint(np.nan_to_num(rows[:, 0]) * 1e9).astype(np.int64)
        stamps_ns = np.asarray(stamps_ns, np.int64)
        cycles = np.arange(first, first + len(rows))
        with self._surviving():
            self._add(
                first, self._times(stamps_ns), self._encode(cycles, stamps_ns, rows, truth, timing)
            )
            self.lost_cycles += first - self.cycles
            self.cycles = first + len(rows)
            self._unflushed = True
        self.flush_if_due()

    def flush_if_due(self) -> None:
        """Flush, unless the last flush was less than FLUSH_PERIOD ago."""
        if time.monotonic() - self._flushed >= FLUSH_PERIOD:
            self.flush()

    def flush(self) -> None:
        """Make all that was written outlast this process."""
        if self._open and self._unflushed:
            self._flushed = time.monotonic()
            self._unflushed = False
            with self._surviving():
                self._bag.flush()

    def close(self, outcome: Outcome | None = None) -> None:
        """Finish the bag. One with no cycle is removed, so that its folder can be used again."""
        if not self._open:
            return
        with self._surviving():
            self._open = False
            if not self.cycles:
                self._bag.discard()
                return
            for request in self._requests:
                self._add_json(fmt.REQUESTS, self._time_ns, request._asdict())
            if outcome is not None:
                ending = {**asdict(outcome), "lost_cycles": self.lost_cycles}
                self._add_json(fmt.OUTCOME, self._time_ns, ending)
            self._bag.close()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _times(self, stamps_ns: Any) -> list[int]:
        """The bag's clock follows the stamps, but moves on a period where they do not advance."""
        if not self.cycles:
            self._stamp_ns = int(stamps_ns[0]) - 1
            self._time_ns = max(0, int(stamps_ns[0])) - 1
        steps = np.diff(stamps_ns, prepend=self._stamp_ns)
        times = self._time_ns + np.cumsum(np.where(steps > 0, steps, self._period_ns))
        self._stamp_ns = int(stamps_ns[-1])
        self._time_ns = int(times[-1])
        return times.tolist()

    def _encode(
        self, cycles: Any, stamps_ns: Any, rows: Matrix, truth: Any, timing: Any
    ) -> dict[str, list[bytes]]:
        """Each topic's message for each cycle, empty where there is none.

        The wrench precedes the state that wakes a controller, and the telemetry ends the cycle.
        """
        named = rows.view(self._dtype)[:, 0]
        messages = {}
        if self._measurements:
            stamps = stamps_ns.tolist()
            wrenches = map(self._wrenches.encode, stamps, named["wrench"])
            states = map(self._states.encode, stamps, named["positions"], named["velocities"])
            messages[fmt.WRENCH] = _known(list(wrenches), named["wrench"])
            messages[fmt.STATES] = _known(list(states), named["positions"])
        messages[fmt.COMMANDS] = _arrays(named["torque"])
        if truth is not None:
            truth = _plain(truth)
            messages[fmt.TRUTH] = _known(_arrays(np.column_stack([cycles, truth])), truth)
        timed = () if timing is None else timing.dtype.names
        unknown = np.full(len(rows), np.nan)
        loop = [timing[name] if name in timed else unknown for name in fmt.CYCLE_COLUMNS[3:]]
        columns = [cycles, *np.divmod(stamps_ns, SECOND_NS), *loop, rows]
        return messages | {fmt.TELEMETRY: _arrays(np.column_stack(columns))}

    def _add(self, first: int, times: list[int], messages: dict[str, list[bytes]]) -> None:
        self._bag.split_if_long()
        if self._bag.file_is_new:
            for topic, text in self._preamble.items():
                self._bag.add(topic, times[0], text_message(text or ""))
        for i, time_ns in enumerate(times):
            while self._requests and self._requests[0].cycle <= first + i:
                self._add_json(fmt.REQUESTS, time_ns, self._requests.popleft()._asdict())
            for topic, data in messages.items():
                if data[i]:
                    self._bag.add(topic, time_ns, data[i])

    def _add_json(self, topic: str, time_ns: int, data: Any) -> None:
        self._bag.add(topic, time_ns, text_message(fmt.to_json(data)))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            with _uninterrupted():
                yield
        except OSError as error:
            self._open = False
            self._bag.abandon()
            self.failure = (
                f"The recording {self.folder} ends here: {error.strerror}. What it holds can be "
                "read, and the run goes on. Make room on the disk before the next."
            )
            self._complain(self.failure)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C to the end of the block: half a record would spoil its whole chunk."""
    on_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    caught: list[int] = []
    usual = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in numbers
        if callable(signal.getsignal(number))
    }
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def _plain(rows: Any) -> Matrix:
    return np.ascontiguousarray(rows).view(float).reshape(len(rows), -1)


def _arrays(numbers: Matrix) -> list[bytes]:
    """A Float64MultiArray for each row."""
    return list(map(_encoder(numbers.shape[1]).fill, numbers))


def _known(messages: list[bytes], numbers: Matrix) -> list[bytes]:
    """Where all is NaN, nothing had come."""
    for i in np.flatnonzero(np.isnan(numbers).all(axis=1)):
        messages[i] = b""
    return messages
