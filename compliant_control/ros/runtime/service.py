"""The one thread for all that may be slow: parameters, telemetry, diagnostics, the log, disk."""

import gc
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.ring import Cycles, Ring

DRAIN_PERIOD = 0.02

Sink = Callable[[Cycles], None]
"""Gets every cycle once, in batches that are never empty."""

log = logging.getLogger(__name__)


class ServiceThread(threading.Thread):
    """Spins the node and feeds the sinks for as long as its `with` block lasts."""

    def __init__(
        self, process: Process, ring: Ring | None = None, sinks: Sequence[Sink] = ()
    ) -> None:
        super().__init__(name="service", daemon=True)
        self._process, self._ring, self._sinks = process, ring, sinks
        self._node: Node = process.node
        self._executor = SingleThreadedExecutor(context=self._node.context)
        self._executor.add_node(self._node)
        self._clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._serving = True
        self._polls: list[Callable[[], None]] = []
        self.every(DRAIN_PERIOD, self._tick)

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """Call back on this thread, by a clock that neither pauses nor jumps."""
        self._node.create_timer(period, callback, clock=self._clock)

    def poll(self, callback: Callable[[], None], until: ExitStack) -> None:
        """Call back after each drain. A timer of its own would cost a turn of the executor."""
        self._polls.append(callback)
        until.callback(self._polls.remove, callback)

    def feed(self, ring: Ring | None, sinks: Sequence[Sink] = ()) -> None:
        """Finish with the present ring, and turn to another."""
        self.drain()
        self._ring, self._sinks = ring, sinks

    def __enter__(self) -> "ServiceThread":
        self._process.log.deferred = True
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._serving = False
        self._executor.wake()
        self.join()
        self._process.log.deferred = False
        self.drain()
        self._executor.shutdown()

    def run(self) -> None:
        try:
            while self._serving:
                self._executor.spin_once()
        except Exception:
            log.exception("Internal error on the service thread. Please report it.")
            self._process.stop("internal_error")

    def _tick(self) -> None:
        self.drain()
        for callback in self._polls:
            callback()

    def drain(self) -> None:
        """Bring the sinks and the log up to date. Once this thread runs, only it may call."""
        if self._ring is not None and len(cycles := self._ring.drain()):
            for sink in self._sinks:
                sink(cycles)
        self._process.log.flush()
        _collect_garbage()


def _collect_garbage() -> None:
    """Free the reference cycles that rclpy leaves, a few at a time, and never on the loop."""
    young, middle, _ = gc.get_count()
    if young > 100:
        gc.collect(2 if middle >= 10 else 0)
