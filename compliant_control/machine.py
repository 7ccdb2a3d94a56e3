"""What a Linux machine offers a real-time loop, and what to change. Each check is one finding."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic_ns, sleep
from typing import NamedTuple

import numpy as np

GOOD = "good"
ADVICE = "advice"
BAD = "bad"
PRIORITY = 45
"""The guard's, which is the highest that a node asks for."""
MOST_LATE = 0.01
"""The share of cycles that may wake over half a period late."""


class Finding(NamedTuple):
    """What was checked, how it stands (GOOD, ADVICE or BAD), and what to change."""

    name: str
    level: str
    found: str
    change: str = ""


@contextmanager
def real_time_priority() -> Iterator[bool]:
    """Whether this thread got SCHED_FIFO, which it has until the block ends."""
    usual = os.sched_getscheduler(0), os.sched_getparam(0)
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))
    except OSError:
        yield False
        return
    try:
        yield True
    finally:
        os.sched_setscheduler(0, *usual)


def scheduling(granted: bool) -> Finding:
    """`granted` is what `real_time_priority` yields."""
    if granted:
        return Finding("scheduling", GOOD, f"SCHED_FIFO at priority {PRIORITY} is allowed.")
    return Finding(
        "scheduling",
        ADVICE,
        "SCHED_FIFO is refused, so any busy program can delay the loop.",
        'Add "USER - rtprio 90" to /etc/security/limits.conf, with your user name, and log in '
        "again. In Docker: --ulimit rtprio=90 --cap-add SYS_NICE.",
    )


def kernel(version: str | None = None) -> Finding:
    """`version` is what `uname -v` prints."""
    if "PREEMPT_RT" in (platform.version() if version is None else version).split():
        return Finding("kernel", GOOD, "It is a real-time kernel.")
    return Finding(
        "kernel",
        ADVICE,
        "It is no real-time kernel, so the worst delay has no bound.",
        "Install a PREEMPT_RT kernel (Debian: linux-image-rt-amd64).",
    )


def governor(cpus: Path = Path("/sys/devices/system/cpu")) -> Finding:
    """Whether frequency scaling may slow a core down."""
    names = set()
    for file in cpus.glob("cpu[0-9]*/cpufreq/scaling_governor"):
        with suppress(OSError):
            names.add(file.read_text().strip())
    if not names:
        return Finding("governor", GOOD, "There is none to set, as on a virtual machine.")
    if names == {"performance"}:
        return Finding("governor", GOOD, "All cores stay at full speed.")
    return Finding(
        "governor",
        ADVICE,
        f"It is {', '.join(sorted(names))}, so a core slows down between cycles.",
        "Run: sudo cpupower frequency-set --governor performance",
    )


def lateness(rate: float, seconds: float) -> list[float]:
    """How many seconds late a bare loop wakes, in each period. Periods slept through count too."""
    period_ns = round(1e9 / rate)
    late = []
    due_ns = monotonic_ns()
    for _ in range(round(seconds * rate)):
        due_ns += period_ns
        sleep(max(due_ns - monotonic_ns(), 0) * 1e-9)
        late.append((monotonic_ns() - due_ns) * 1e-9)
    return late


def jitter(late: list[float], rate: float) -> Finding:
    """Judges what `lateness` measured at that rate."""
    median, high, most = 1e6 * np.percentile(late, [50, 99, 100])
    missed = float(np.mean(np.array(late) > 0.5 / rate))
    found = (
        f"At {rate:g} Hz a loop wakes {median:.0f} µs late (99 %: {high:.0f}, at most {most:.0f}), "
        f"and {missed:.1%} of its cycles by over half a period."
    )
    if missed <= MOST_LATE:
        return Finding("jitter", GOOD, found)
    change = "Follow the advice above, stop other programs, or lower control.rate."
    return Finding("jitter", BAD, found, change)
