"""One topic's numbers on disk, so that only its times take memory."""

from array import array
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from compliant_control.kernels import Matrix
from compliant_control.recording.stamps import Times

LATEST_NS = 2**62
SPAN = 50_000
"""The most rows that are read at once."""


@dataclass
class Spool:
    """Rows of `width` float64 in a scratch file, each with its stamp and its time of recording."""

    _file: IO[bytes]
    width: int
    _stamps: "array[int]" = field(default_factory=lambda: array("q"))
    _recorded: "array[int]" = field(default_factory=lambda: array("q"))

    def add(self, stamp_ns: int, recorded_ns: int, row: bytes) -> None:
        """Append a row. Add them all before reading any."""
        self._stamps.append(stamp_ns)
        self._recorded.append(recorded_ns % LATEST_NS)
        self._file.write(row)

    def hand_over_times(self) -> Times:
        """The times of all rows, which the spool then forgets, to save memory."""
        times = Times(*(np.frombuffer(each, np.int64) for each in (self._stamps, self._recorded)))
        self._stamps = array("q")
        self._recorded = array("q")
        return times

    def rows(self, indices: Any) -> Matrix:
        """The rows at some indices, which never fall."""
        count = int(indices[-1] - indices[0]) + 1
        if count > SPAN:
            return np.vstack([self.rows(half) for half in np.array_split(indices, 2)])
        self._file.seek(8 * self.width * int(indices[0]))
        block = np.frombuffer(self._file.read(8 * self.width * count)).reshape(count, self.width)
        return block[indices - indices[0]]
