"""The process that writes a node's recording, so that the node never waits for a disk.

Frames come on standard input: first (folder, name of the truth's pipe, Manifest), then any number
of (first cycle, rows, requests), then perhaps an Outcome. It ends when its input does, however the
node died. On standard output it says READY, and why the recording failed, if it does.
"""

import os
import pickle
import select
import signal
import struct
import sys
import time
from collections import deque
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from compliant_control.control.telemetry import row_dtype
from compliant_control.errors import CompliantControlError, not_installed
from compliant_control.recording.format import Outcome
from compliant_control.ros.record.truth_pipe import PIPE_BYTES, TruthReceiver
from compliant_control.ros.runtime.ring import cycles_dtype

READY = "ready"
POLL_PERIOD = 0.05
"""Seconds at most between two looks at the truth's pipe, and at whether a flush is due."""
TRUTH_PATIENCE = 0.4
"""Seconds that cycles wait for the plant's truth."""

_LENGTH = struct.Struct("=I")


def frame(content: Any) -> list[memoryview]:
    """An object for the writer's standard input: its length, then its pickle.

    A large array is a piece of its own, and not a copy, which would hold the interpreter.
    """
    pieces: list[memoryview] = []
    file = SimpleNamespace(write=lambda data: pieces.append(memoryview(data).cast("B")))
    pickle.dump(content, file, pickle.HIGHEST_PROTOCOL)
    return [memoryview(_LENGTH.pack(sum(map(len, pieces)))), *pieces]


class _Frames:
    def __init__(self) -> None:
        self.ended = False
        self.whole: deque[Any] = deque()
        self._buffer = bytearray()

    def wait(self) -> None:
        if not select.select([] if self.ended else [0], [], [], POLL_PERIOD)[0]:
            return
        data = os.read(0, PIPE_BYTES)
        self.ended = not data
        self._buffer += data
        while len(self._buffer) >= _LENGTH.size:
            if (end := _LENGTH.size + _LENGTH.unpack_from(self._buffer)[0]) > len(self._buffer):
                return
            self.whole.append(pickle.loads(self._buffer[_LENGTH.size : end]))
            del self._buffer[:end]


def _say(line: str) -> None:
    with suppress(OSError):
        os.write(1, os.fsencode(line + "\n"))


def _record(frames: _Frames) -> None:
    from compliant_control.recording.writer import Recorder  # The node does without its imports.

    folder, truth_name, manifest = frames.whole.popleft()
    dtype = cycles_dtype(row_dtype(len(manifest.joint_names)))
    truth = TruthReceiver(truth_name)
    waiting: deque[tuple[float, int, Any, Any]] = deque()
    outcome = None
    with Recorder(folder, manifest, _say) as recorder:
        _say(READY)
        while (waiting or not frames.ended) and not recorder.failure:
            frames.wait()
            truth.poll()
            now = time.monotonic()
            while frames.whole:
                if isinstance(content := frames.whole.popleft(), Outcome):
                    outcome = content
                else:
                    first, data, requests = content
                    waiting.append((now, first, np.frombuffer(data, dtype), requests))
            while waiting:
                came, first, cycles, requests = waiting[0]
                if len(cycles) and truth.lags(cycles) and now - came < TRUTH_PATIENCE:
                    break
                waiting.popleft()
                recorder.write(
                    cycles["row"],
                    stamps_ns=cycles["stamp_ns"],
                    truth=truth.take(cycles) if len(cycles) else None,
                    timing=cycles,
                    requests=requests,
                    first_cycle=first,
                )
            recorder.flush_if_due()
        recorder.close(outcome)


def main() -> int:
    """Record until the input ends. The exit status is 2 if the recording could not start."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # The node's last cycles are still to come.
    frames = _Frames()
    while not (frames.whole or frames.ended):
        frames.wait()
    try:
        if frames.whole:
            _record(frames)
    except CompliantControlError as error:
        _say(str(error))
        return 2
    except ModuleNotFoundError as error:
        _say(f"The run cannot be recorded. {not_installed(error.name)}")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
