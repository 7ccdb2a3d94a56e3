"""Stamps to a time step that is always positive and never huge."""

from compliant_control.kernels import Struct, kernel, low_pass

SLOW_PERIODS = 3
"""An interval of more control periods than this counts as slow input."""
CRAWL = 0.2
"""The share of a period below which intervals come from a clock that is wrong, if they go on."""
CRAWL_RUN = 3
"""Intervals for which they must. Fewer may be a burst."""
PACED_RUN = 20
"""Intervals in a row that must not have crawled before. A caller may be fast from the start."""
LATEST = 1e12
"""Seconds beyond which a stamp is no time."""


class Clock(Struct):
    """The time step of this cycle, and what the stamps tell of the input's health."""

    period: float
    timeout: float
    last: float = 0.0
    stamps: int = 0  # How many different ones have come.

    dt: float = 0.0
    interval: float = 0.0  # Between the last two stamps, whatever it was.
    jumped: bool = False  # Time went back, or on by more than the timeout.
    stuck: float = 0.0  # Seconds for which stamps that used to advance have not.
    slow_run: int = 0  # Consecutive intervals of over SLOW_PERIODS.
    crawl_run: int = 0  # Consecutive intervals of under CRAWL.
    paced_run: int = 0  # Those of more, until there have been PACED_RUN.
    missed_share: float = 0.0  # Of the cycles of about the last second.


@kernel
def tick(clock: Clock, time: float) -> None:
    """Take a stamp. One that is no number, stands or slows to a crawl counts as one period."""
    clock.dt = clock.period
    clock.jumped = False
    interval = time - clock.last
    if clock.stamps == 0 and abs(time) < LATEST:
        clock.stamps = 1
        clock.last = time
    elif not abs(time) < LATEST or -2 * clock.period < interval < 1e-3 * clock.period:
        clock.stuck += clock.period if clock.stamps > 1 else 0.0
    else:
        clock.stamps += 1
        clock.last = time
        clock.interval = interval
        counted = clock.stuck if clock.stuck > SLOW_PERIODS * clock.period else 0.0
        clock.stuck = 0.0
        clock.slow_run = clock.slow_run + 1 if interval > SLOW_PERIODS * clock.period else 0
        short = interval < CRAWL * clock.period
        if clock.paced_run < PACED_RUN:
            clock.paced_run = 0 if short else clock.paced_run + 1
        else:
            clock.crawl_run = clock.crawl_run + 1 if short else 0
        clock.jumped = not 0 < interval <= clock.timeout
        if not clock.jumped and clock.crawl_run < CRAWL_RUN:
            clock.dt = max(interval - counted, min(interval, clock.period))
            missed = 1 - clock.period / interval
            clock.missed_share += low_pass(1.0, interval) * (missed - clock.missed_share)
