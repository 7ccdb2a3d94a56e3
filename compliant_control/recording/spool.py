"""One topic's numbers on disk, so that only its times take memory."""

from array import array
from typing import IO, Any

import numpy as np

from compliant_control.kernels import Matrix
from compliant_control.recording.stamps import Times

LATEST_NS = 2**62
SPAN = 50_000
"""The most rows that are read at once."""


class Spool:
    def __init__(self, file: IO[bytes], width: int) -> None:
        self._file, self.width = file, width
        self._stamps, self._recorded = array("q"), array("q")

    def add(self, stamp_ns: int, recorded_ns: int, row: bytes) -> None:
        self._stamps.append(stamp_ns)
        self._recorded.append(recorded_ns % LATEST_NS)
        self._file.write(row)

    def hand_over_times(self) -> Times:
        times = Times(*(np.frombuffer(each, np.int64) for each in (self._stamps, self._recorded)))
        self._stamps, self._recorded = array("q"), array("q")
        return times

    def rows(self, indices: Any) -> Matrix:
        """The rows at some indices, which never fall."""
        first, count = int(indices[0]), int(indices[-1] - indices[0]) + 1
        if count > SPAN:
            return np.vstack([self.rows(half) for half in np.array_split(indices, 2)])
        self._file.seek(8 * self.width * first)
        block = np.frombuffer(self._file.read(8 * self.width * count)).reshape(count, self.width)
        return np.asarray(block[indices - first])
