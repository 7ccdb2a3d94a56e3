"""Which states get a command, when to stop waiting for one, and how many periods were missed."""

IDLE_NS = 100_000_000
"""A loop's longest sleep, so that a signal is noticed."""
PATIENCE = 1.5
"""Periods from one state to the deadline for the next."""
SMOOTHING = 0.05
"""The low-pass coefficient of the estimated spacing of the stamps."""


class Pacer:
    """Locks a loop to the states that it hears. It reads no clock; all times are in ns."""

    def __init__(self, period_ns: int, timeout_ns: int) -> None:
        self.period_ns = period_ns
        self.deadline_ns = 0
        self.missed = 0
        """Control periods for which no fresh command went out."""
        self.silent = 0
        """Deadlines since the last state."""
        self.stamp_ns: int | None = None
        """That of the last state that was used."""
        self._tolerated = max(1, round(timeout_ns / period_ns))
        self._used_at_ns = self._offered_ns = 0
        self._spacing_ns = float(period_ns)

    @property
    def stale(self) -> bool:
        """Counted in deadlines, not in time: a stall of the whole machine is one deadline."""
        return self.silent >= self._tolerated

    @property
    def reckoned_ns(self) -> int:
        """The stamp that the state of the last deadline would have had."""
        return (self.stamp_ns or 0) + self.silent * self.period_ns

    def wants(self, stamp_ns: int) -> bool:
        """Whether this state is the nearest to a period after the last one used."""
        spacing = stamp_ns - self._offered_ns
        self._offered_ns = stamp_ns
        if spacing > 0:
            self._spacing_ns += SMOOTHING * (min(spacing, self.period_ns) - self._spacing_ns)
        if self.stamp_ns is None:
            return True
        return not 0 <= stamp_ns - self.stamp_ns < self.period_ns - self._spacing_ns / 2

    def used(self, stamp_ns: int, now_ns: int) -> None:
        """A state was answered. A gap in the stamps is periods that the loop slept through."""
        if self.stamp_ns is not None:
            # A driver's clock may jump, so the gap counts only as far as ours bears it out.
            gap = min(stamp_ns - self.stamp_ns, now_ns - self._used_at_ns + self.period_ns)
            self.missed += max(0, round(gap / self.period_ns) - 1 - self.silent)
        self.stamp_ns = stamp_ns
        self._used_at_ns = now_ns
        self.silent = 0
        self.deadline_ns = now_ns + int(PATIENCE * self.period_ns)

    def expired(self, now_ns: int) -> None:
        """The deadline passed with no state."""
        self.missed += 1
        self.silent += 1
        self.deadline_ns += self.period_ns
        if self.deadline_ns <= now_ns:
            self.deadline_ns = now_ns + self.period_ns
