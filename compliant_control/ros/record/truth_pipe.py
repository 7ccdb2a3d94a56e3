"""The plant's truth on its way to a recording, by a named pipe that passes the controller by.

Both ends find the pipe from the name of the recording's folder. Neither ever waits.
"""

import fcntl
import hashlib
import logging
import os
import select
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.plant.truth import TRUTH_DTYPE, TRUTH_WIDTH
from compliant_control.ros.runtime.ring import Cycles, cycles_dtype

PIPE_BYTES = 1 << 20
"""The widest pipe that Linux grants by default without privileges."""
KEPT = 32768
"""The most rows that wait for their cycles."""

_DTYPE = cycles_dtype(TRUTH_DTYPE)
_ATOMIC = select.PIPE_BUF // _DTYPE.itemsize

log = logging.getLogger(__name__)


def widen(pipe: int) -> None:
    """Let a pipe hold PIPE_BYTES, if the system allows it."""
    with suppress(OSError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def _pipe_path(folder: str) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(os.path.expanduser(folder)))).hexdigest()
    return Path(tempfile.gettempdir()) / f"compliant_control_truth_{os.getuid()}_{name[:16]}"


class TruthSender:
    """A sink of the plant's. When the pipe is full, as nobody reads it, the oldest rows go."""

    def __init__(self, folder: str) -> None:
        self._path = _pipe_path(folder)
        self._pipe = -1
        try:
            self._path.unlink(missing_ok=True)
            os.mkfifo(self._path, 0o600)
            self._pipe = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
            widen(self._pipe)
        except OSError as error:
            log.warning("The truth is not recorded: %s. Check TMPDIR.", error)

    def __call__(self, cycles: Cycles) -> None:
        for start in range(0, len(cycles), _ATOMIC):
            data = cycles[start : start + _ATOMIC].tobytes()
            with suppress(OSError):
                try:
                    os.write(self._pipe, data)
                except BlockingIOError:
                    os.read(self._pipe, 8 * _ATOMIC * _DTYPE.itemsize)
                    os.write(self._pipe, data)

    def close(self) -> None:
        """Close the pipe, and remove it."""
        with suppress(OSError):
            os.close(self._pipe)
            self._path.unlink()


class TruthReceiver:
    """Beside a real arm there is no such pipe, and this never has a row."""

    def __init__(self, folder: str) -> None:
        self._path = _pipe_path(folder)
        self._pipe: int | None = None
        self._rows = np.empty(0, _DTYPE)

    def poll(self) -> None:
        """Take in the rows that have come, opening the pipe if it has appeared."""
        with suppress(OSError):
            if self._pipe is None:
                found = self._path.lstat()
                if not stat.S_ISFIFO(found.st_mode) or found.st_uid != os.getuid():
                    return
                self._pipe = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
            if data := os.read(self._pipe, KEPT * _DTYPE.itemsize):
                self._rows = np.concatenate([self._rows, np.frombuffer(data, _DTYPE)])[-KEPT:]
            else:  # The plant has gone. Another may come.
                os.close(self._pipe)
                self._pipe = None

    def lags(self, cycles: Cycles) -> bool:
        """Whether the truth of these cycles is still to come."""
        stamps = self._rows["stamp_ns"]
        return self._pipe is not None and not (len(stamps) and stamps[-1] >= cycles["stamp_ns"][-1])

    def take(self, cycles: Cycles) -> Any:
        """A row for each cycle, on the controller's time, and NaN where the plant gave none."""
        if not len(rows := self._rows):
            return None
        index = np.searchsorted(rows["stamp_ns"], cycles["stamp_ns"]).clip(max=len(rows) - 1)
        truth = rows["row"][index]
        truth["time"] = cycles["row"]["time"]
        truth.view((float, TRUTH_WIDTH))[rows["stamp_ns"][index] != cycles["stamp_ns"]] = np.nan
        self._rows = rows[index[-1] :]
        return truth
