"""controller_node: the Controller between a driver's topics."""

import logging
import sys
from dataclasses import replace

from compliant_control.control.controller import Controller
from compliant_control.control.faults import FAULTS
from compliant_control.control.telemetry import row_dtype
from compliant_control.ros import diagnostics, realtime
from compliant_control.ros.link import DriverLink
from compliant_control.ros.loop import LockstepLoop, Loop, RealTimeLoop
from compliant_control.ros.options import ControllerOptions
from compliant_control.ros.parameters import configure
from compliant_control.ros.process import DONE, FAULTED, Process
from compliant_control.ros.service import ServiceThread, Sink
from compliant_control.ros.telemetry import EventLog, TelemetryTopics
from compliant_control.ros.trace import Outcome, TraceWriter
from compliant_control.scenario.plant import PlantSettings

SETTINGS = ("robot.", "surface.", "path.", "force.", "control.", "limits.", "sensor.", "driver.")

log = logging.getLogger("compliant_control.ros.controller_node")


class ControllerNode:
    def __init__(self, process: Process) -> None:
        self.process, node = process, process.node
        self.options, scenario = configure(node, ControllerOptions, SETTINGS)
        scenario = replace(scenario, plant=PlantSettings())
        self.controller = controller = Controller(scenario, autostart=self.options.autostart)
        link = DriverLink(node, scenario, controller.joint_names)
        self.lockstep = scenario.driver.lockstep
        self.loop: Loop = (LockstepLoop if self.lockstep else RealTimeLoop)(controller, link)

        self.health = diagnostics.Diagnostics(node, self.loop)
        sinks: list[Sink] = [self.health, TelemetryTopics(node, controller), EventLog(controller)]
        self.trace = None
        if self.options.trace:
            self.trace = TraceWriter(self.options.trace, self.loop.ring.dtype)
            sinks.append(self.trace)
        self.service = ServiceThread(process, self.loop.ring, sinks)
        self.service.every(diagnostics.PERIOD, self.health.publish)
        self._row = controller.telemetry.view(row_dtype(len(controller.joint_names)))[0]

    def run(self) -> int:
        """Command the arm until told to stop, leave it at rest, and return the exit status."""
        self.process.go_live()
        with self.service:
            realtime.quiet_interpreter()
            if self.options.priority and not self.lockstep:
                ordinary = [self.service.native_id]
                self.health.realtime = realtime.request_priority(self.options.priority, ordinary)
            try:
                self._control()
            except Exception:
                log.exception("Internal error in the loop. Please report it.")
                self.process.stop("internal_error")
            if self.process.stop_reason and self.loop.live:
                self.loop.wind_down(self.process.stop_reason)
        outcome = self._outcome()
        if self.trace:
            self.trace.conclude(outcome)
        return DONE if outcome.fault in (None, "shutdown") else FAULTED

    def _control(self) -> None:
        process, loop, finite = self.process, self.loop, self.options.exit_when_done
        while not (process.stop_reason or loop.live):
            loop.connect()
        while not (process.stop_reason or (finite and self._done())):
            loop.cycle()

    def _done(self) -> bool:
        controller = self.controller
        if self._row["fault"]:
            return controller.at_rest or self._overdue()
        return controller.completed or self._overdue()

    def _overdue(self) -> bool:
        return self.options.autostart and self.loop.time >= self.controller.longest_run

    def _outcome(self) -> Outcome:
        controller, reason = self.controller, self.process.stop_reason
        fault, message = FAULTS[int(self._row["fault"])], controller.fault_message
        if fault is None and reason:
            fault, message = reason, "The node ended before its first command."
        elif fault is None and not controller.completed:
            fault = "timeout"
            message = f"The task was not done after {self.loop.time:.0f} s. See where it stuck."
            log.error("Fault timeout: %s", message)
            self.loop.wind_down("shutdown")
        return Outcome(controller.completed, fault, message, self.loop.pacer.missed)


def main(arguments: list[str] | None = None) -> int:
    return Process("controller_node").run(lambda process: ControllerNode(process).run(), arguments)


if __name__ == "__main__":
    sys.exit(main())
