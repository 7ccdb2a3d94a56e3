"""What the operating system and the interpreter can do for a loop's timing."""

import gc
import logging
import os
import sys
import threading
from contextlib import suppress

SWITCH_INTERVAL = 100e-6
"""Seconds that a thread may keep the interpreter once another wants it. Python's is 5 ms.

With less, the loop loses the interpreter again before it has answered a state.
"""
URGENT = "urgent"
"""The name of a thread that is to have the loop's own priority."""

log = logging.getLogger(__name__)


def quiet_interpreter() -> None:
    """From here on, no collection of garbage starts by itself, and none looks at older objects."""
    gc.freeze()
    gc.disable()
    sys.setswitchinterval(SWITCH_INTERVAL)


def request_priority(priority: int) -> bool:
    """Ask for SCHED_FIFO for each thread of the process; for Python's other threads, one less.

    A state passes through a DDS receive thread before it wakes the loop, so that thread needs the
    loop's priority too. It was started with the node, before the parameters could be read.
    A thread that is preempted keeps the interpreter's lock, so whatever could starve one of
    Python's threads could stall the loop. One level down, only what starves the loop itself can.
    """
    loop = threading.current_thread()
    background = {t.native_id for t in threading.enumerate() if t is not loop and t.name != URGENT}
    try:
        for thread in map(int, os.listdir("/proc/self/task")):
            level = max(priority - 1, 1) if thread in background else priority
            with suppress(ProcessLookupError):  # It has just ended.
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
