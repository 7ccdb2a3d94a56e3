"""The loop's health, once a second on /diagnostics."""

import logging

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.control.supervision.oscillation import NOTED_BACKOFF
from compliant_control.kernels import Array
from compliant_control.ros.controller.activation import Activation
from compliant_control.ros.loop.cycle import Loop
from compliant_control.ros.runtime.ring import Cycles

PERIOD = 1.0
"""Seconds between reports."""
TOLERATED_MISSES = 0.01
"""The fraction of a report's cycles that may be missed without a warning."""
QUIET_WAIT = 5
"""Reports before the log, too, says what the loop is waiting for."""

log = logging.getLogger(__name__)


class Diagnostics:
    """A sink, whose `publish` reports on the cycles since the last report."""

    def __init__(self, node: Node) -> None:
        self.realtime = False
        """Whether the loop runs under SCHED_FIFO."""
        self._logged = ""
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.watch(None)

    def watch(self, active: Activation | None) -> None:
        """Report on this one from now on. None while the node is not active."""
        self._active = active
        self._warnings: list[str] = []
        self._batches: list[Cycles] = []
        self._phase = PHASES[0]
        self._fault = FAULTS[0]
        self._missed = self._waits = 0
        self._backoff = 0.0

    def __call__(self, cycles: Cycles) -> None:
        self._batches.append(cycles)
        newest = cycles[-1]["row"]
        self._phase = PHASES[int(newest["phase"])]
        self._fault = FAULTS[int(newest["fault"])]
        self._backoff = float(newest["backoff"])

    def publish_news(self) -> None:
        """Send a report ahead of its time, if a warning has come or gone."""
        if self._active and self._active.warnings != self._warnings:
            self.publish()

    def publish(self) -> None:
        """Send one report, and begin the next."""
        status = DiagnosticStatus(name=f"{self._node.get_fully_qualified_name()}: loop")
        if (active := self._active) is None:
            status.level = DiagnosticStatus.WARN
            status.message = "Not active: sends no commands."
        else:
            loop = active.loop
            self._warnings = active.warnings
            level, message = self._verdict(loop)
            standing_by = [] if loop.obeyed else [f"standing by: {active.holder} has the arm"]
            status.level = max(level, DiagnosticStatus.WARN) if self._warnings else level
            status.message = "; ".join([message, *standing_by, *self._warnings])
            status.hardware_id = loop.controller.arm.root_frame
            values = self._values(loop) | {"active_controller": active.holder}
            status.values = [KeyValue(key=key, value=value) for key, value in values.items()]
            self._batches = []
            self._missed = loop.pacer.missed
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _verdict(self, loop: Loop) -> tuple[bytes, str]:
        if not loop.live:
            if loop.rate.refusal:
                return DiagnosticStatus.ERROR, f"slow_input: {loop.rate.refusal}"
            self._waits += 1
            waiting = loop.waiting()
            if self._waits >= QUIET_WAIT and waiting != self._logged:
                self._logged = waiting
                log.warning(waiting)
            return DiagnosticStatus.WARN, waiting
        if self._fault is not None:
            return DiagnosticStatus.ERROR, f"{self._fault}: {loop.controller.fault_message}"
        missed = loop.pacer.missed - self._missed
        if missed > TOLERATED_MISSES * PERIOD * loop.controller.scenario.control.rate:
            return DiagnosticStatus.WARN, f"{self._phase}: {missed} cycles missed in a second"
        if self._backoff > NOTED_BACKOFF:
            gains = f"gains at {1 - self._backoff:.0%}"
            return DiagnosticStatus.WARN, f"{self._phase}: {gains}, after an oscillation"
        return DiagnosticStatus.OK, self._phase + ("" if loop.link.commands else " (dry run)")

    def _values(self, loop: Loop) -> dict[str, str]:
        values = {
            "phase": self._phase,
            "scheduling": "SCHED_FIFO" if self.realtime else "ordinary",
            "missed_cycles": str(loop.pacer.missed),
            "lost_rows": str(loop.ring.lost),
        }
        if self._batches:
            latencies = np.concatenate([batch["latency"] for batch in self._batches])
            periods = np.concatenate([batch["period"] for batch in self._batches])
            values |= _spread("period", periods) | _spread("latency", latencies)
            values["slack_min_us"] = f"{loop.pacer.period_ns * 1e-3 - latencies.max() * 1e6:.0f}"
        return values


def _spread(name: str, seconds: Array) -> dict[str, str]:
    ordered = np.sort(seconds)
    return {
        f"{name}_{label}_us": f"{ordered[round(quantile * (len(ordered) - 1))] * 1e6:.0f}"
        for label, quantile in (("median", 0.5), ("p99", 0.99), ("max", 1.0))
    }
