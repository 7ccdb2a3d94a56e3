"""Hands a row a cycle from the loop to another thread, with no lock and in fixed memory."""

import struct
from queue import Empty, SimpleQueue
from time import monotonic_ns
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compliant_control.kernels import Array

Cycles = NDArray[np.void]
"""Rows of a Ring: `row`, then the fields of TIMING."""

TIMING = [("stamp_ns", "i8"), ("period", "f8"), ("latency", "f8"), ("missed", "i8")]
"""The state's stamp; seconds since the last cycle, and from waking to publishing; a total."""

LULL = 0.6
"""The fraction of a period, from the writer's waking, in which the reader may begin a job."""

_TIMING = struct.Struct("=qddq")


def cycles_dtype(row: "np.dtype[Any]") -> "np.dtype[Any]":
    """That of a Ring whose source has the dtype `row`."""
    return np.dtype([("row", row), *TIMING])


class Ring:
    """One thread pushes and one drains. If the reader falls behind, the oldest rows are lost."""

    def __init__(self, source: Array, dtype: "np.dtype[Any]", capacity: int = 16384) -> None:
        """The owner of `source` overwrites it each cycle; `dtype` names its items."""
        self.dtype = cycles_dtype(dtype)
        self.lost = 0
        self._source = source.data.cast("B")
        self._capacity = capacity
        self._row_size = source.nbytes
        self._size = self.dtype.itemsize
        self._bytes = memoryview(bytearray(b"\xff") * (capacity * self._size))
        self.pushed = self.drained = 0
        self.batch = 0
        """The rows after which `wait` returns, so that the reader works while the writer rests."""
        self.period_ns = 0
        """The writer's, if the reader is to keep out of its way."""
        self._bell: SimpleQueue[None] = SimpleQueue()
        self._woke_ns = 0.0
        self._awaited = False

    def push(self, stamp_ns: int, period: float, latency: float, missed: int) -> None:
        """Copy the source as it is now, with the fields of TIMING. It never blocks."""
        start = self.pushed % self._capacity * self._size
        end = start + self._row_size
        self._bytes[start:end] = self._source
        _TIMING.pack_into(self._bytes, end, stamp_ns, period, latency, missed)
        self.pushed += 1
        self._woke_ns = monotonic_ns() - latency * 1e9
        if self._awaited or self.pushed - self.drained == self.batch:
            self._awaited = False
            self._bell.put(None)

    def wait(self, timeout: float) -> bool:
        """Whether a batch has been filled, within so many seconds."""
        try:
            self._bell.get(timeout=timeout)
        except Empty:
            return False
        return True

    def give_way(self) -> bool:
        """If the writer will soon need the interpreter, wait for its row. Whether that came."""
        if not LULL * self.period_ns < monotonic_ns() - self._woke_ns < 2 * self.period_ns:
            return False
        self._awaited = True
        return self.wait(2e-9 * self.period_ns)

    def drain(self) -> Cycles:
        """A copy of the rows pushed since the last call."""
        end = self.pushed
        start = max(self.drained, end - self._capacity)
        first = start % self._capacity * self._size
        size = (end - start) * self._size
        data = bytearray(self._bytes[first : first + size])
        data += self._bytes[: size - len(data)]
        rows = np.frombuffer(data, self.dtype)
        # The writer may have come round during the copy, and may be in the middle of a row.
        rows = rows[max(0, self.pushed + 1 - self._capacity - start) :]
        self.lost += end - self.drained - len(rows)
        self.drained = end
        return rows
