"""What the operating system and the interpreter can do for a loop's timing."""

import gc
import logging
import os
import sys
from collections.abc import Collection

SWITCH_INTERVAL = 100e-6
"""Seconds that a thread may keep the interpreter once another wants it. Python's is 5 ms.

With less, the loop loses the interpreter again before it has answered a state.
"""

log = logging.getLogger(__name__)


def quiet_interpreter() -> None:
    """From here on, no collection of garbage starts by itself, and none looks at older objects."""
    gc.freeze()
    gc.disable()
    sys.setswitchinterval(SWITCH_INTERVAL)


def request_priority(priority: int, background: Collection[int | None] = ()) -> bool:
    """Ask for SCHED_FIFO for each thread of the process; for the `background` ones, the lowest.

    A state passes through a DDS receive thread before it wakes the loop, so that thread needs the
    loop's priority too. It was started with the node, before the parameters could be read.
    A background thread that ordinary programs could preempt would keep the interpreter's lock.
    """
    try:
        for thread in map(int, os.listdir("/proc/self/task")):
            level = 1 if thread in background else priority
            os.sched_setscheduler(thread, os.SCHED_FIFO, os.sched_param(level))
    except OSError as error:
        log.warning(
            "Real-time priority was refused (%s), so cycles may be missed under load. Allow it "
            "with an rtprio limit of %d in /etc/security/limits.conf.",
            error.strerror,
            priority,
        )
        return False
    return True
