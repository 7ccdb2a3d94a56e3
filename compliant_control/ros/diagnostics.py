"""The loop's health, once a second on /diagnostics."""

import logging

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.kernels import Array
from compliant_control.ros.loop import Loop
from compliant_control.ros.ring import Cycles

PERIOD = 1.0
TOLERATED_MISSES = 0.01
QUIET_WAIT = 5
"""Reports before the log, too, says what the loop is waiting for."""

log = logging.getLogger(__name__)


class Diagnostics:
    """A sink, whose `publish` reports on the cycles since the last report."""

    def __init__(self, node: Node, loop: Loop) -> None:
        self.realtime = False
        """Whether the loop runs under SCHED_FIFO."""
        self._node, self._loop = node, loop
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._periods: list[Array] = []
        self._latencies: list[Array] = []
        self._phase, self._fault = PHASES[0], FAULTS[0]
        self._missed = self._waits = 0

    def __call__(self, cycles: Cycles) -> None:
        self._periods.append(cycles["period"])
        self._latencies.append(cycles["latency"])
        newest = cycles[-1]["row"]
        self._phase, self._fault = PHASES[int(newest["phase"])], FAULTS[int(newest["fault"])]

    def publish(self) -> None:
        level, message = self._verdict()
        status = DiagnosticStatus(
            level=level,
            name=f"{self._node.get_fully_qualified_name()}: loop",
            message=message,
            hardware_id=self._loop.controller.arm.root_frame,
            values=[KeyValue(key=key, value=value) for key, value in self._values().items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
        self._periods, self._latencies, self._missed = [], [], self._loop.pacer.missed

    def _verdict(self) -> tuple[bytes, str]:
        loop = self._loop
        if not loop.live:
            message = f"Waiting for {loop.link.lacking() or 'the next joint state.'}"
            self._waits += 1
            if self._waits == QUIET_WAIT:
                log.warning(message)
            return DiagnosticStatus.WARN, message
        if self._fault is not None:
            return DiagnosticStatus.ERROR, f"{self._fault}: {loop.controller.fault_message}"
        missed = loop.pacer.missed - self._missed
        if missed > TOLERATED_MISSES * PERIOD * loop.controller.scenario.control.rate:
            return DiagnosticStatus.WARN, f"{self._phase}: {missed} cycles missed in a second"
        return DiagnosticStatus.OK, self._phase

    def _values(self) -> dict[str, str]:
        loop = self._loop
        values = {
            "phase": self._phase,
            "scheduling": "SCHED_FIFO" if self.realtime else "ordinary",
            "missed_cycles": str(loop.pacer.missed),
            "lost_rows": str(loop.ring.lost),
        }
        if self._periods:
            latencies = np.concatenate(self._latencies)
            values |= _spread("period", np.concatenate(self._periods))
            values |= _spread("latency", latencies)
            values["slack_min_us"] = f"{loop.pacer.period_ns * 1e-3 - latencies.max() * 1e6:.0f}"
        return values


def _spread(name: str, seconds: Array) -> dict[str, str]:
    ordered = np.sort(seconds)
    return {
        f"{name}_{label}_us": f"{ordered[round(share * (len(ordered) - 1))] * 1e6:.0f}"
        for label, share in (("median", 0.5), ("p99", 0.99), ("max", 1.0))
    }
