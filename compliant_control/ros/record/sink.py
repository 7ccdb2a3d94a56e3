"""The node's end of a recording: a sink that hands cycles to `writer`, and never waits."""

import logging
import os
import select
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path

from compliant_control.errors import CompliantControlError
from compliant_control.recording.folder import check_free, is_free
from compliant_control.recording.format import Manifest, Outcome, Request
from compliant_control.ros.record import writer
from compliant_control.ros.record.truth_pipe import widen
from compliant_control.ros.record.writer import READY, frame
from compliant_control.ros.runtime.ring import Cycles, Ring

BACKLOG = 8 << 20
"""Bytes that may wait for a writer that has stalled. Cycles beyond them are lost."""
START_PATIENCE = 60.0
"""Seconds for the writer to start and open the bag, on a busy machine too."""
CLOSE_PATIENCE = 3.0
"""Seconds for it to finish, after which the node ends without it."""

log = logging.getLogger(__name__)


class Recordings:
    """One for each activation, as each has a controller of its own: DIR, then DIR-2, DIR-3, ..."""

    def __init__(self, name: str) -> None:
        self._first = Path(os.path.abspath(os.path.expanduser(name)))
        self._used = False
        check_free(self._first)

    def begin(self, manifest: Manifest) -> "RecordingSink":
        """Start the next recording."""
        folder = self._first
        numbers = count(2)
        while self._used and not is_free(folder):
            folder = Path(f"{self._first}-{next(numbers)}")
        sink = RecordingSink(folder, str(self._first), manifest)
        self._used = True
        return sink


class RecordingSink:
    """Starts a writer process, and feeds it through a pipe."""

    def __init__(self, folder: Path, truth_name: str, manifest: Manifest) -> None:
        """Returns once the bag is open, or raises the reason why it cannot be."""
        self.folder = folder
        self.lost_cycles = self._next = 0
        self._ring: Ring | None = None
        self._journal: deque[Request] = deque()
        self._backlog: deque[memoryview] = deque()
        self._backlog_bytes = 0
        self._add((folder, truth_name, manifest))
        self._ended = False
        command = [sys.executable, "-m", writer.__name__]
        # In a session of its own, it outlasts a signal to the node's whole group.
        self.process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert process.stdin and process.stdout
        self._input = process.stdin
        self._output = process.stdout
        with suppress(OSError):  # It inherits the priority of an earlier activation.
            os.sched_setscheduler(process.pid, os.SCHED_OTHER, os.sched_param(0))
        for pipe in (self._input, self._output):
            os.set_blocking(pipe.fileno(), False)
        widen(self._input.fileno())
        self._send_all(START_PATIENCE)
        if (answer := self._hear(START_PATIENCE)) != READY:
            self._ended = True
            self.close(None)
            raise CompliantControlError(
                answer or f"{folder}: the recording did not start. Check that the disk answers."
            )
        log.info("Recording to %s.", folder)

    def attach(self, ring: Ring, journal: deque[Request]) -> None:
        """Say where the cycles come from, and the requests."""
        self._ring = ring
        self._journal = journal

    def __call__(self, cycles: Cycles) -> None:
        if self._ended or self._ring is None:
            return
        if self._backlog_bytes < BACKLOG:
            first = self._ring.drained - len(cycles)
            self._note_loss(first)
            self._next = first + len(cycles)
            self._queue(first, cycles.tobytes())
        self.pump()

    def pump(self) -> None:
        """Pass on as much as the pipe takes."""
        try:
            while self._backlog and not self._ended:
                written = os.write(self._input.fileno(), self._backlog[0])
                self._backlog_bytes -= written
                if rest := self._backlog.popleft()[written:]:
                    self._backlog.appendleft(rest)
        except BlockingIOError:
            pass
        except OSError:
            self._fail(self._hear(0))

    def close(self, outcome: Outcome | None) -> None:
        """Call it once the loop has ended. A writer that is slow is left to finish alone."""
        if not self._ended:
            self._note_loss(self._ring.drained if self._ring else 0)
            self._queue(self._next, b"")
            if outcome:
                self._add(outcome)
            self._send_all(CLOSE_PATIENCE)
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(CLOSE_PATIENCE)
        if not self._ended and ((said := self._hear(0)) or self._backlog or self.process.poll()):
            self._fail(said)
        if self.lost_cycles:
            log.warning("The recording %s lacks %d cycles.", self.folder, self.lost_cycles)
        self._ended = True
        self._output.close()

    def _queue(self, first: int, rows: bytes) -> None:
        requests = [self._journal.popleft() for _ in range(len(self._journal))]
        self._add((first, rows, requests))

    def _add(self, content: object) -> None:
        pieces = frame(content)
        self._backlog += pieces
        self._backlog_bytes += sum(map(len, pieces))

    def _note_loss(self, first: int) -> None:
        if first > self._next and not self.lost_cycles:
            log.warning(
                "The recording fell behind and has a gap, after which a replay is not exact. "
                "Record to a faster disk."
            )
        self.lost_cycles += first - self._next

    def _send_all(self, patience: float) -> None:
        give_up = time.monotonic() + patience
        while self._backlog and not self._ended and (left := give_up - time.monotonic()) > 0:
            select.select([], [self._input], [], left)
            self.pump()

    def _hear(self, patience: float) -> str:
        if not select.select([self._output], [], [], patience)[0]:
            return ""
        return os.fsdecode(self._output.readline()).strip()

    def _fail(self, reason: str) -> None:
        self._ended = True
        self._backlog.clear()
        log.error(
            reason
            or f"The recording {self.folder} ends here: its writer has died or hangs. What it "
            "holds can be read."
        )
