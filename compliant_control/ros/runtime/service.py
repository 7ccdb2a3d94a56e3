"""All that may be slow, off the loop: parameters, telemetry, diagnostics, the log, disk."""

import gc
import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from threading import Lock, Thread
from time import monotonic, sleep
from typing import Any

from rclpy.executors import SingleThreadedExecutor

from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.ring import Cycles, Ring

DRAIN_PERIOD = 0.02
"""Seconds between two batches for the sinks."""

Job = Callable[[], None]
Sink = Callable[[Cycles], None]
"""Gets every cycle once, in batches that are never empty. The loop may run between two sinks."""

log = logging.getLogger(__name__)


class Service:
    """Answers requests and feeds the sinks, for as long as its `with` block lasts.

    Each of the two has a thread, and they take turns, so no two callbacks ever overlap. On a timer
    of the executor, the sinks would pay for its rebuilding a wait set 50 times a second.
    """

    def __init__(
        self, process: Process, ring: Ring | None = None, sinks: Sequence[Sink] = ()
    ) -> None:
        self._process = process
        self._ring = ring
        self._sinks = sinks
        self._turn = Lock()
        self._executor = _Executor(self._turn, context=process.node.context)
        self._executor.add_node(process.node)
        self._serving = True
        self._knock = process.node.create_guard_condition(lambda: None)
        self._polls: list[Job] = []
        self._threads = [
            Thread(target=self._repeat, args=(job,), name="service", daemon=True)
            for job in (self._answer, self._tick)
        ]

    def every(self, period: float, job: Job) -> None:
        """Call back by a clock that neither pauses nor jumps."""
        due = monotonic() + period

        def poll() -> None:
            nonlocal due
            if (now := monotonic()) >= due:
                due = max(due + period, now)
                job()

        self._polls.append(poll)

    def poll(self, job: Job, until: ExitStack) -> None:
        """Call back after each drain."""
        self._polls.append(job)
        until.callback(self._polls.remove, job)

    def feed(self, ring: Ring | None, sinks: Sequence[Sink] = ()) -> None:
        """Finish with the present ring, and turn to another."""
        self.drain()
        self._ring = ring
        self._sinks = sinks

    def drain(self) -> None:
        """Bring the sinks and the log up to date. While it serves, only its callbacks may call."""
        if (ring := self._ring) is not None and len(cycles := ring.drain()):
            for sink in self._sinks:
                sink(cycles)
                ring.give_way()
        self._process.log.flush()
        _collect_garbage()

    def catch_up(self) -> None:
        """`drain`, for a thread that is not the service's."""
        with self._turn:
            self.drain()

    def __enter__(self) -> "Service":
        self._process.log.deferred = True
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._serving = False
        self._knock.trigger()
        for thread in self._threads:
            thread.join()
        self._process.log.deferred = False
        self.drain()
        self._executor.shutdown()

    def _repeat(self, job: Job) -> None:
        try:
            while self._serving:
                job()
        except Exception:
            log.exception("Internal error on a service thread. Please report it.")
            self._process.stop("internal_error")

    def _answer(self) -> None:
        with self._turn:
            self._executor.spin_once()

    def _tick(self) -> None:
        if (ring := self._ring) is not None and ring.batch:
            ring.wait(1.5 * DRAIN_PERIOD)
        else:
            sleep(DRAIN_PERIOD)
        with self._turn:
            self.drain()
            for job in self._polls:
                job()


class _Executor(SingleThreadedExecutor):
    """Gives up its turn while it waits."""

    def __init__(self, turn: Lock, **options: Any) -> None:
        super().__init__(**options)
        self._turn = turn

    def wait_for_ready_callbacks(self, *arguments: Any, **options: Any) -> Any:
        self._turn.release()
        try:
            return super().wait_for_ready_callbacks(*arguments, **options)
        finally:
            self._turn.acquire()


def _collect_garbage() -> None:
    """Free the reference cycles that rclpy leaves, a few at a time, and never on the loop."""
    young, middle, _ = gc.get_count()
    if young > 100:
        gc.collect(2 if middle >= 10 else 0)
