"""controller_node: the Controller between a driver's topics, as a lifecycle node.

The main thread runs the loop and nothing else. The `Service` takes transitions and requests.
"""

import gc
import logging
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from std_srvs.srv import Trigger

from compliant_control.applications import without_truth
from compliant_control.controller import Controller
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.recording.format import Manifest, Outcome
from compliant_control.ros.controller import diagnostics
from compliant_control.ros.controller.activation import Activation
from compliant_control.ros.controller.markers import Markers
from compliant_control.ros.controller.obstacles import Obstacles
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.controller.streams import Streams
from compliant_control.ros.record.sink import Recordings
from compliant_control.ros.record.trace import TraceWriter
from compliant_control.ros.runtime import realtime
from compliant_control.ros.runtime.lifecycle import ManagedNode
from compliant_control.ros.runtime.options import ControllerOptions
from compliant_control.ros.runtime.parameters import Parameters
from compliant_control.ros.runtime.process import DONE, FAULTED, Process
from compliant_control.ros.runtime.robot_description import with_description
from compliant_control.ros.runtime.service import DRAIN_PERIOD, Service, Sink
from compliant_control.scenario import Scenario
from compliant_control.scenario.live import with_live

SETTINGS = (
    "robot.",
    "surface.",
    "path.",
    "force.",
    "control.",
    "limits.",
    "sensor.",
    "driver.",
    "margins.",
    "application.",
    "check",
)
SERVICES = {
    "start": "Starting the task.",
    "stop": "Stopping: the tool retracts, and the arm holds.",
    "tare": "Taring the sensor.",
    "clear_fault": "No fault is latched now. The arm holds until it is started.",
}
"""Each service, and its answer when it is accepted."""

log = logging.getLogger("compliant_control.ros.controller_node")


class ControllerNode:
    """The lifecycle's transitions, the services and the parameters."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.node = process.node
        self.parameters = Parameters(self.node, ControllerOptions, SETTINGS)
        self.parameters.on_change = self._change
        self.options = self.parameters.options
        self._recordings = Recordings(self.options.record) if self.options.record else None
        self.service = Service(process)
        self.health = diagnostics.Diagnostics(self.node)
        self.service.every(diagnostics.PERIOD, self.health.publish)
        self.service.every(diagnostics.PERIOD / 4, self._show_settings)
        for name in SERVICES:
            self.node.create_service(Trigger, f"~/{name}", partial(self._serve, name))
        self.node.handlers.update(
            configure=self._configure, activate=self._activate, deactivate=self._deactivate
        )
        self.node.handlers.update(dict.fromkeys(("cleanup", "shutdown", "error"), self._clean_up))
        self._configured = self._exiting = False
        self._active: Activation | None = None
        self._entities = ExitStack()
        self._trace: TraceWriter | None = None
        self._shown: Scenario | None = None

    def run(self) -> int:
        """Drive each activation in turn, and return the exit status."""
        if self.options.activate and not self.node.bring_up():
            return FAULTED
        self.process.go_live()
        with self.service:
            try:
                outcome = self._drive()
            finally:
                self._exiting = True
        with suppress(RuntimeError):  # It may be finalized already.
            self.node.trigger_shutdown()
        self._entities.close()
        if self._trace:
            self._trace.conclude(outcome)
        clean = outcome.fault in (None, "shutdown") and self.process.stop_reason != "internal_error"
        return DONE if clean else FAULTED

    def _drive(self) -> Outcome:
        outcome = None
        while not self.process.stop_reason:
            active = self._active
            if active is None or active.finished.is_set():
                time.sleep(DRAIN_PERIOD)
                continue
            realtime.quiet_interpreter()
            if self.options.priority and not active.controller.scenario.driver.lockstep:
                service = self.service.thread_ids
                self.health.realtime = realtime.request_priority(self.options.priority, service)
            outcome = active.drive()
            if not active.ending:
                break
        return outcome or Outcome(False, self.process.stop_reason, "The node never ran.", 0)

    def _configure(self) -> None:
        """Read the scenario and the URDF, check them, and compile."""
        self.parameters.reload()
        self.parameters.adopt(with_description(self.node, self.parameters.scenario))
        self._preflight = Preflight(self.parameters.scenario, self.options.dry_run)
        self._preflight.from_anywhere()
        if not self.options.activate:
            self._new_controller()
        self._configured = True

    def _new_controller(self) -> Controller:
        scenario = without_truth(self.parameters.scenario)
        return Controller(scenario, self.options.autostart, shadow=self.options.dry_run)

    def _activate(self) -> None:
        """Each activation has a controller of its own, which starts from where the arm is."""
        controller = self._new_controller()
        with ExitStack() as stack:
            stack.callback(self.node.destroy_all_but, self.node.entities())
            active = Activation(self.process, controller, self.options, self._preflight)
            if self.options.trace and not self._trace:
                self._trace = TraceWriter(self.options.trace, active.loop.ring.dtype)
            recording = self._record(active, stack)
            if "surface" in controller.scenario.kind.needs:
                self._take_task_topics(active, stack)
            self._entities = stack.pop_all()
        trace = [self._trace] if self._trace else []
        self.service.feed(active.loop.ring, [self.health, *trace, *recording, *active.sinks])
        self.health.watch(active.loop)
        self._active = active

    def _take_task_topics(self, active: Activation, stack: ExitStack) -> None:
        active.sinks.append(Markers(self.node, active.controller))
        streams = Streams(self.node, active.controller.arm.root_frame, active.send)
        self.service.poll(streams.poll, until=stack)
        obstacles = Obstacles(self.node, active.controller, active.send)
        stack.callback(obstacles.close)
        self.service.poll(obstacles.poll, until=stack)

    def _record(self, active: Activation, stack: ExitStack) -> list[Sink]:
        if self._recordings is None:
            return []
        controller = active.controller
        scenario = replace(self.parameters.scenario, description=controller.arm.description)
        manifest = Manifest(
            scenario, controller.joint_names, self.options.autostart, self.options.dry_run
        )
        sink = self._recordings.begin(manifest)
        stack.callback(lambda: sink.close(active.outcome))
        sink.attach(active.loop.ring, active.loop.mailbox.keep_journal())
        self.service.poll(sink.pump, until=stack)
        return [sink]

    def _deactivate(self) -> None:
        """Return once the arm is at rest, and the command publisher is gone."""
        if (active := self._active) is None:
            return
        active.ending = True
        while not (self._exiting or active.finished.wait(DRAIN_PERIOD)):
            self.service.drain()
        self._show_settings()
        self.service.feed(None)
        self.health.watch(None)
        self._active = None
        self._entities.close()
        gc.unfreeze()  # So that this controller can be collected.

    def _clean_up(self) -> None:
        self._deactivate()
        self._configured = False

    def _serve(self, name: str, _: Any, response: Any) -> Any:
        self.service.drain()  # A fault is logged and saved before it can be cleared.
        try:
            if self._active is None:
                raise Refused("The node is not active. Configure and activate it first.")
            self._active.send(name)
        except CompliantControlError as error:
            response.message = str(error)
            log.info("Refused %s: %s", name, error)
        else:
            response.success = True
            response.message = SERVICES[name]
        return response

    def _change(self, changes: dict[str, Any]) -> None:
        """Any setting may change before `configure`; after it, only the live ones."""
        parameters = self.parameters
        if not self._configured:
            parameters.reload(changes)
            return
        for name in changes:
            if not parameters.is_live(name):
                raise Refused(
                    f"{name} is read at start-up. Restart the node with -p {name}:=VALUE, or set "
                    "it while the node is unconfigured."
                )
        if self._active:
            self._active.send("set", changes)
            parameters.scenario = self._active.scenario
        else:
            parameters.scenario = with_live(parameters.scenario, changes)

    def _show_settings(self) -> None:
        """The topics change settings too."""
        scenario = self._active.scenario if self._active else self.parameters.scenario
        if scenario is not self._shown:
            self._shown = scenario
            self.parameters.adopt(scenario)


def main(arguments: list[str] | None = None) -> int:
    """Run the node, and return its exit status."""
    process = Process("controller_node", ManagedNode)
    return process.run(lambda process: ControllerNode(process).run(), arguments)


if __name__ == "__main__":
    sys.exit(main())
