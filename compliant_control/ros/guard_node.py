"""guard_node: takes the arm over when the controller's commands stop."""

import logging
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass
from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from compliant_control.applications import without_truth
from compliant_control.controller import Controller
from compliant_control.errors import ScenarioError
from compliant_control.ros.driver.claim import Claim
from compliant_control.ros.driver.topics import driver_topics
from compliant_control.ros.guard import heartbeat
from compliant_control.ros.guard.custody import GuardCustody
from compliant_control.ros.guard.loop import GuardLoop
from compliant_control.ros.guard.protocol import TIMEOUT, GuardVoice
from compliant_control.ros.record.trace import TraceWriter
from compliant_control.ros.runtime import realtime
from compliant_control.ros.runtime.options import CommandingOptions
from compliant_control.ros.runtime.parameters import configure
from compliant_control.ros.runtime.process import DONE, FAULTED, Process
from compliant_control.ros.runtime.robot_description import with_description
from compliant_control.ros.runtime.service import Service
from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import Real

SETTINGS = (
    "robot.",
    "tool.",
    "part.",
    "surface.",
    "control.",
    "limits.",
    "sensor.",
    "driver.",
    "application.",
)
LINGER = 4.5
"""Seconds, after a signal, for commands to stop; and as many again for the arm to come to rest.

The controller winds down within 3 s, and ros2 launch kills after 10 s.
"""
LAST_SWITCH = 0.5
"""Seconds more, for the driver to take back an arm that has not come to rest."""

log = logging.getLogger("compliant_control.ros.guard_node")


@dataclass(frozen=True, kw_only=True)
class GuardOptions(CommandingOptions):
    """The node's own parameters."""

    priority: int = setting(
        Real(0, 99, whole=True), 45, "", "SCHED_FIFO priority, above the controller's; 0 for none."
    )
    takeover_after: float = setting(
        Real(TIMEOUT, 1), TIMEOUT, "s", "Joint states' worth of time with no command."
    )


class GuardNode:
    """A watchdog: a second controller, which stands by until the first falls silent."""

    def __init__(self, process: Process, stack: ExitStack) -> None:
        self.process = process
        node = process.node
        voice = GuardVoice(node)  # First, so that a controller waits while the rest is made.
        self.options, scenario = configure(node, GuardOptions, SETTINGS)
        if not scenario.kind.guarded:
            raise ScenarioError(
                f"{scenario.source}: holding still is not safe for {scenario.kind.type}, so it "
                "cannot be guarded. Run it without guard_node."
            )
        scenario = with_description(node, without_truth(scenario))
        topic = driver_topics(node, scenario.driver).command
        claim = Claim(process, topic, "guard", self.options.claim_after)
        stack.callback(claim.close)
        controller = Controller(scenario, autostart=False)
        self._withdrawn = False
        claim.wait(on_lost=self._withdraw)
        self.loop = loop = GuardLoop(node, voice, controller, self.options.takeover_after)
        self.custody = stack.enter_context(closing(GuardCustody(process, loop)))
        self._lockstep = scenario.driver.lockstep
        sinks = [TraceWriter(self.options.trace, loop.ring.dtype)] if self.options.trace else []
        self._health = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self.service = Service(process, loop.ring, sinks)
        self.service.every(1.0, self._publish_health)
        self._heartbeat = heartbeat.Heartbeat(node, loop.pacer)
        self.service.every(heartbeat.PERIOD, self._beat)

    def run(self) -> int:
        """Guard until told to stop, and return the exit status."""
        process = self.process
        loop = self.loop
        process.go_live()
        with self.service:
            self.custody.start()
            realtime.quiet_interpreter()
            if self.options.priority and not self._lockstep:
                realtime.request_priority(self.options.priority)
            try:
                while not (process.stop_reason or loop.ready):
                    loop.connect()
                while not process.stop_reason:
                    loop.cycle()
                if loop.silence.armed and not self._withdrawn:
                    self._outlive_the_controller()
            except Exception:
                log.exception("Internal error: the arm is no longer guarded. Please report it.")
                return FAULTED
            finally:
                loop.leave()
        return DONE if process.stop_reason == "shutdown" else FAULTED

    def _beat(self) -> None:
        """A guard that has heard no command yet would not miss one."""
        if self.loop.silence.armed:
            self._heartbeat.beat()

    def _withdraw(self, reason: str) -> None:
        log.error("Leaving. %s", reason)
        self._withdrawn = True
        self.process.stop("replaced")

    def _outlive_the_controller(self) -> None:
        """Ctrl-C reaches both at once, and the controller may yet die while it winds down."""
        loop = self.loop
        give_up = monotonic() + LINGER
        while loop.obeyed and not loop.engaged and monotonic() < give_up:
            loop.cycle()
        give_up = monotonic() + LINGER
        while loop.engaged and not loop.rests and monotonic() < give_up:
            loop.cycle()
        if loop.engaged:
            self.custody.leave()
            while not self.custody.left.is_set() and monotonic() < give_up + LAST_SWITCH:
                loop.cycle()
        if not loop.obeyed:
            log.info("Leaving the arm to its driver.")
            return
        if not loop.engaged:
            log.warning("Leaving without having taken over. The arm is no longer guarded.")
            return
        state = "at rest" if loop.controller.at_rest else "before it has come to rest"
        if loop.controller.scenario.driver.takes_positions:
            log.info("Leaving the arm %s. Its driver keeps the last position.", state)
            return
        log.warning(
            "Leaving the arm %s. A driver with no command timeout keeps the last torque, which "
            "does not hold a position, so the arm can fall: stop its effort controller, or "
            "engage the brakes.",
            state,
        )

    def _publish_health(self) -> None:
        level, message = self._verdict()
        status = DiagnosticStatus(
            level=level,
            name=self.process.node.get_fully_qualified_name(),
            message=message,
            values=[KeyValue(key="takeovers", value=str(self.loop.takeovers))],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.process.node.get_clock().now().to_msg()
        self._health.publish(report)

    def _verdict(self) -> tuple[bytes, str]:
        if not self.loop.ready:
            return DiagnosticStatus.WARN, f"Waiting for {self.loop.link.lacking()}"
        if self.custody.manager and not self.loop.obeyed:
            return DiagnosticStatus.OK, f"Standing by: {self.custody.manager.holder} has the arm"
        if self.loop.engaged:
            return DiagnosticStatus.ERROR, "Commands stopped: holding the arm"
        return (
            DiagnosticStatus.OK,
            "Watching" if self.loop.silence.armed else "Ready: no command yet",
        )


def _run(process: Process) -> int:
    with ExitStack() as stack:
        return GuardNode(process, stack).run()


def main(arguments: list[str] | None = None) -> int:
    """Run the node, and return its exit status."""
    return Process("guard_node").run(_run, arguments)


if __name__ == "__main__":
    sys.exit(main())
