"""controller_node: the Controller between a driver's topics, as a lifecycle node.

The main thread runs the loop and nothing else. The `Service` takes transitions and requests.
"""

import gc
import logging
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Any

from compliant_control.applications import without_truth
from compliant_control.controller import Controller
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.recording.format import Manifest, Outcome
from compliant_control.ros.controller import diagnostics
from compliant_control.ros.controller.activation import Activation
from compliant_control.ros.controller.planner import Planner
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.controller.services import HALTS, Services
from compliant_control.ros.controller.task_topics import add_task_topics
from compliant_control.ros.driver.claim import Claim
from compliant_control.ros.driver.manager import is_managed
from compliant_control.ros.driver.topics import driver_topics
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
    "tool.",
    "part.",
    "job",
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
    "pause": "Pausing: the tool lifts, and the job keeps its place.",
    "resume": "Resuming the job.",
    "tare": "Taring the sensor.",
    "clear_fault": "No fault is latched now. The arm holds until it is started.",
    "take_arm": "The controller holds the arm, until it is handed back.",
    "hand_back": "The driver holds the arm.",
    "identify": "Identifying: the arm moves by up to 10°, for a minute at most.",
    "identify_status": "",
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
        self.service.every(diagnostics.PERIOD / 10, self.health.publish_news)
        self.services = Services(process, SERVICES, self._serve)
        self.node.handlers.update(
            configure=self._configure, activate=self._activate, deactivate=self._deactivate
        )
        self.node.handlers.update(dict.fromkeys(("cleanup", "shutdown", "error"), self._clean_up))
        self._configured = self._exiting = False
        self._active: Activation | None = None
        self._entities = ExitStack()
        self._trace: TraceWriter | None = None
        self._shown: Scenario | None = None
        self._launched = self.parameters.scenario.part, self.parameters.scenario.surface

    def run(self) -> int:
        """Drive each activation in turn, and return the exit status."""
        if self.options.activate and not self.node.bring_up():
            return FAULTED
        self.process.go_live()
        with self.service, self.services:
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
                self.health.realtime = realtime.request_priority(self.options.priority)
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
        return Controller(scenario, self._starts_at_once, shadow=self.options.dry_run)

    @property
    def _starts_at_once(self) -> bool:
        """Under a manager, `autostart` has to take the arm first, as `start` does."""
        managed = is_managed(self.parameters.scenario.driver) and not self.options.dry_run
        return self.options.autostart and not managed

    def _activate(self) -> None:
        """Each activation has a controller of its own, which starts from where the arm is."""
        scenario = self.parameters.scenario
        with ExitStack() as stack:
            stack.callback(self.node.destroy_all_but, self.node.entities())
            claim = None
            if not self.options.dry_run:
                topic = driver_topics(self.node, scenario.driver).command
                claim = Claim(self.process, topic, "controller", self.options.claim_after)
                stack.callback(claim.close)
            planner = None
            if "surface" in scenario.kind.needs:
                planner = stack.enter_context(closing(Planner(self.node)))
            controller = self._new_controller()
            if claim:
                claim.wait(on_lost=self._withdraw)
            active = Activation(self.process, controller, self.options, self._preflight, planner)
            stack.enter_context(closing(active))
            self.service.poll(active.watch_guard, until=stack)
            if self.options.trace and not self._trace:
                self._trace = TraceWriter(self.options.trace, active.loop.ring.dtype)
            recording = self._record(active, stack)
            if planner:
                as_launched = (scenario.part, scenario.surface) == self._launched
                add_task_topics(self.process, self.service, active, stack, as_launched)
            self._entities = stack.pop_all()
        trace = [self._trace] if self._trace else []
        self.service.feed(active.loop.ring, [self.health, *trace, *recording, *active.sinks])
        self.health.watch(active)
        self._active = active

    def _withdraw(self, reason: str) -> None:
        """Leave the arm to another controller, and end the process."""
        log.error("Leaving. %s", reason)
        if active := self._active:
            active.loop.mailbox.post(active.loop.withdraw)
        self.process.stop("not_following")

    def _record(self, active: Activation, stack: ExitStack) -> list[Sink]:
        if self._recordings is None:
            return []
        controller = active.controller
        scenario = replace(self.parameters.scenario, description=controller.arm.description)
        manifest = Manifest(
            scenario, controller.joint_names, self._starts_at_once, self.options.dry_run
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

    def _serve(self, name: str, stopped: Callable[[], bool]) -> str:
        if name not in HALTS:
            self.service.catch_up()  # A fault is logged and saved before it can be cleared.
        try:
            if (active := self._active) is None:
                raise Refused("The node is not active. Configure and activate it first.")
            return active.requests.serve(name, stopped) or SERVICES[name]
        except CompliantControlError as error:
            log.info("Refused %s: %s", name, error)
            raise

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
            self._active.requests.send("set", changes)
            parameters.scenario = self._active.requests.scenario
        else:
            parameters.scenario = with_live(parameters.scenario, changes)

    def _show_settings(self) -> None:
        """The topics change settings too."""
        scenario = self._active.requests.scenario if self._active else self.parameters.scenario
        if scenario is not self._shown:
            self._shown = scenario
            self.parameters.adopt(scenario)


def main(arguments: list[str] | None = None) -> int:
    """Run the node, and return its exit status."""
    process = Process("controller_node", ManagedNode)
    return process.run(lambda process: ControllerNode(process).run(), arguments)


if __name__ == "__main__":
    sys.exit(main())
