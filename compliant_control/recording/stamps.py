"""Puts the messages of a bag on one time line that only goes forward.

A message has a header stamp, which is precise but may be zero, stuck, out of order or from another
clock, and the time at which it was recorded, which jitters. Stamps are used wherever they make
sense, and the recorded times fill in. Both come in as int64 nanoseconds.
"""

from typing import Any, NamedTuple

import numpy as np

from compliant_control.kernels import Array

APART = 1.0
"""Seconds by which a stamp must be off, to be taken for another clock's."""


class Times(NamedTuple):
    """For each message of a topic, its stamp and when it was recorded, in ns."""

    stamps: Any
    recorded: Any


class TimeLine:
    """That of the joint states: one strictly rising time for each, in seconds from the first."""

    def __init__(self, states: Times, period: float) -> None:
        """`period` is used only if neither stamps nor recorded times advance."""
        self._origin = int(states.recorded[0])
        self._recorded = _seconds(np.maximum.accumulate(states.recorded), self._origin)
        good = _advancing(states.stamps)
        self._stamped = len(good) >= min(max(2, len(self._recorded) // 100), len(self._recorded))
        self.repaired = len(states.stamps) - (len(good) if self._stamped else 0)
        """How many stamps were of no use."""
        self.jumps = 0
        """How often the clock was set, as when a bag loops."""
        self._first_stamp = int(states.stamps[good[0]]) if self._stamped else self._origin
        if self._stamped:
            stamps = _seconds(states.stamps[good], self._first_stamp)
        else:
            good = np.flatnonzero(np.diff(self._recorded, prepend=-1.0) > 0)
            stamps = self._recorded[good]
        self._set_at, self._shifts = self._bridge_jumps(stamps, good, period)
        self.time = _filled(stamps, good, len(self._recorded), period)
        self.start_ns = self._first_stamp + round(self.time[0] * 1e9)
        """The stamp of time zero."""
        self._shifts -= self.time[0]
        self.time -= self.time[0]

    def place(self, other: Times) -> Array:
        """The times of another topic's messages. They never go back."""
        recorded = _seconds(other.recorded, self._origin)
        time = np.interp(recorded, self._recorded, self.time)
        time += recorded - np.clip(recorded, 0.0, self._recorded[-1])
        good = _advancing(other.stamps)
        if self._stamped and len(good):
            epoch = np.searchsorted(self._set_at, recorded[good], "right") - 1
            stamps = _seconds(other.stamps[good], self._first_stamp) + self._shifts[epoch]
            if recorded[0] >= self._recorded[-1] or recorded[-1] <= 0:  # Written topic by topic.
                time[:] = -np.inf
                sensible = np.ones(len(good), bool)
            else:
                sensible = np.abs(stamps - time[good]) < APART
            time[good[sensible]] = stamps[sensible]
        return np.maximum.accumulate(time)

    def _bridge_jumps(self, stamps: Array, good: Any, period: float) -> tuple[Array, Array]:
        """Shift the stamps. Returns the recorded time from which each shift holds, and those."""
        steps = np.diff(stamps)
        passed = np.diff(self._recorded[good])
        usual = usual_step(stamps, period)
        jumps = np.flatnonzero((steps <= 0) | (steps > passed + 10 * usual + APART))
        self.jumps = len(jumps)
        shifts = np.r_[0.0, np.cumsum(usual - steps[jumps])]
        stamps += np.repeat(shifts, np.diff(np.r_[0, jumps + 1, len(stamps)]))
        return np.r_[-np.inf, self._recorded[good[jumps + 1]]], shifts


def usual_step(time: Array, default: float) -> float:
    """The median interval, from a sample of them."""
    stride = len(time) // 10_000 + 1
    steps = time[1::stride] - time[:-1:stride]
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else default


def _seconds(nanoseconds: Any, origin: int) -> Array:
    return np.asarray((nanoseconds - origin) * 1e-9)


def _advancing(stamps: Any) -> Any:
    """The indices of the stamps that are not zero, not repeated and not alone out of order."""
    usable = stamps != 0
    usable[0] |= len(stamps) > 1 and 0 < stamps[1] < APART * 1e9  # A clock may start at zero.
    good = np.flatnonzero(usable)
    for _ in range(2):  # Taking out a stray stamp may bring two equal ones together.
        good = good[np.diff(stamps[good], prepend=-1) != 0]
        s = stamps[good]
        stray = np.zeros(len(good), bool)
        stray[1:-1] = (s[:-2] <= s[2:]) & ((s[1:-1] < s[:-2]) | (s[1:-1] > s[2:]))
        good = good[~stray]
    return good


def _filled(times: Array, known: Any, count: int, period: float) -> Array:
    """Times for all messages, evenly spaced between the known ones."""
    if len(known) == count:
        return times
    step = (times[-1] - times[0]) / (known[-1] - known[0]) if len(known) > 1 else period
    index = np.arange(count, dtype=float)
    beyond = index - np.clip(index, known[0], known[-1])
    return np.asarray(np.interp(index, known, times) + step * beyond)
