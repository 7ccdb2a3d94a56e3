"""Whether joint states come fast enough to command the arm at all."""

from collections import deque
from statistics import median

from compliant_control.control.faults import explain

WINDOW = 15
"""Intervals between stamps, of which the median is judged."""
SLOWEST = 1.4
"""Periods between states. Beyond it, more cycles would be missed than the default limit allows."""


class RateCheck:
    """Judges by stamps alone, and goes on judging until the states pass."""

    def __init__(self, rate: float, *, trusted: bool = False) -> None:
        self.passed = trusted
        self.refusal: str | None = None
        """The measured rate and the fix, while the states are too slow."""
        self._longest_ns = SLOWEST * 1e9 / rate
        self._intervals: deque[int] = deque(maxlen=WINDOW)
        self._last_ns: int | None = None

    def add(self, stamp_ns: int) -> None:
        """Take in a joint state's stamp, and judge once the window is full."""
        if self._last_ns is not None and stamp_ns > self._last_ns:
            self._intervals.append(stamp_ns - self._last_ns)
        self._last_ns = stamp_ns
        if len(self._intervals) == WINDOW and not self.passed:
            interval = median(self._intervals)
            self.passed = interval <= self._longest_ns
            self.refusal = None if self.passed else explain("slow_input", 1e9 / interval)
