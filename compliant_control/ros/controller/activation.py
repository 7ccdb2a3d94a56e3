"""One spell of commanding the arm, from activation until it rests again."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rclpy.node import Node

from compliant_control.control.faults import FAULTS
from compliant_control.control.telemetry import FAULT
from compliant_control.controller import Controller
from compliant_control.cspace.check import INFEASIBLE
from compliant_control.errors import Refused
from compliant_control.recording.format import Outcome
from compliant_control.ros.controller.events import EventLog
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.controller.telemetry import telemetry_topics
from compliant_control.ros.driver.link import DriverLink
from compliant_control.ros.loop.cycle import LockstepLoop, Loop, RealTimeLoop
from compliant_control.ros.loop.replay import ReplayLoop
from compliant_control.ros.runtime.options import ControllerOptions
from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.service import Sink
from compliant_control.scenario import Scenario
from compliant_control.scenario.task import Polyline

NEED_STATES = ("start", "tare", "clear_fault")

log = logging.getLogger(__name__)


class Activation:
    """The loop's thread calls `drive`; other threads call `send`."""

    def __init__(
        self,
        process: Process,
        controller: Controller,
        options: ControllerOptions,
        preflight: Preflight,
    ) -> None:
        self.controller = controller
        self._process = process
        self._options = options
        self.finished = threading.Event()
        """Set once `drive` has sent its last command."""
        self.outcome: Outcome | None = None
        """What `drive` returns, known before `finished` is set."""
        self.ending = False
        """Set it to have `drive` bring the arm to rest and return."""
        self.scenario = scenario = controller.scenario
        """What runs now, after all requests."""
        self._waypoints: tuple[Any, ...] = ()
        self._obstacles: dict[str, Any] | None = None
        self._lock = threading.Lock()
        node = process.node
        link = DriverLink(node, scenario, controller.joint_names, commanding=not options.dry_run)
        self.loop = _make_loop(node, controller, link)
        self._preflight = preflight
        self._infeasible: str | None = None
        self._longest_run = 0.0
        if options.autostart and scenario.check and not options.dry_run:
            self.loop.before_first = self._check_autostart
        if options.dry_run:
            log.warning("Dry run: no commands are sent.")
        elif scenario.kind.guarded:
            self.loop.heed_guard(node, required=options.require_guard)
        self.sinks: list[Sink] = [
            *telemetry_topics(node, controller),
            EventLog(controller, options.fault_folder),
        ]

    def send(self, name: str, value: Any = None) -> None:
        """Make a request of the controller. Raises the reason if it is refused."""
        if name in NEED_STATES and not self.loop.live:
            raise Refused(self.loop.waiting())
        if name in NEED_STATES and self.loop.pacer.stale:
            raise Refused(
                f"No joint states come on {self.loop.link.states.topic}. Check the driver."
            )
        if name == "start":
            self._check(self.scenario)
        if name == "path" and self.scenario.check:
            self._check(replace(self.scenario, path=self.controller.scenario_through(value).path))
        self.loop.mailbox.send(name, value)
        with self._lock:
            if name == "path":
                self._waypoints = tuple(map(tuple, value))
            if name == "obstacles":
                self._obstacles = self.controller.cell.obstacles
            self.scenario = _through(self.controller.scenario, self._waypoints)
            if self._obstacles is not None:
                self.scenario = replace(self.scenario, obstacles=self._obstacles)

    def drive(self) -> Outcome:
        """Command the arm until told to stop, and leave it at rest."""
        try:
            self._attempt(self._control)
            reason = self._process.stop_reason or ("shutdown" if self.ending else None)
            outcome = None if reason else self._finish()
            if self.loop.live and (reason or (outcome and outcome.fault == "timeout")):
                self._attempt(lambda: self.loop.wind_down(reason or "shutdown"))
            self.outcome = outcome or self._outcome(reason, "The node ended before it could act.")
            return self.outcome
        finally:
            self.loop.mailbox.close()
            self.finished.set()

    def _check(self, scenario: Scenario) -> None:
        link = self.loop.link
        positions = None if link.state_stamp_ns is None else link.joints.positions.copy()
        self._preflight.from_pose(scenario, positions)

    def _check_autostart(self) -> None:
        try:
            self._check(self.scenario)
        except Refused as refusal:
            self._infeasible = str(refusal)
            log.error("Refusing to start: %s", refusal)
            self.loop.mailbox.apply("stop")

    def _attempt(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception:
            log.exception("Internal error in the loop. Please report it.")
            self._process.stop("internal_error")

    def _control(self) -> None:
        loop = self.loop
        finite = self._options.exit_when_done
        refused = False
        loop.mailbox.after["obstacles"] = self._keep_planning_off_the_loop
        if self.scenario.obstacles:
            self._keep_planning_off_the_loop()
        while not (self._told_to_end or loop.live or (finite and refused)):
            loop.connect()
            if loop.rate.refusal and not refused:
                refused = True
                log.error("Refusing to start, for slow_input: %s", loop.rate.refusal)
            refused = refused or self._infeasible is not None
        while loop.live and not (self._told_to_end or (finite and self._done())):
            loop.cycle()

    @property
    def _told_to_end(self) -> bool:
        return self.ending or bool(self._process.stop_reason)

    def _keep_planning_off_the_loop(self) -> None:
        """In lockstep time stands still while a step plans, as it does offline."""
        cell = self.controller.cell
        if cell.obstacles and not (cell.plans_elsewhere or self.scenario.driver.lockstep):
            self.loop.mailbox.apply("await_routes")

    def _done(self) -> bool:
        over = self.controller.at_rest if self._fault else self.controller.completed
        return over or self._overdue()

    def _overdue(self) -> bool:
        """The bound takes a pass over the path, so it is renewed only when it is reached."""
        if not self._options.autostart or self.loop.time < self._longest_run:
            return False
        self._longest_run = self.controller.longest_run
        return self.loop.time >= self._longest_run

    @property
    def _fault(self) -> str | None:
        return FAULTS[int(self.controller.telemetry[FAULT])]

    def _finish(self) -> Outcome:
        """The outcome of a loop that ended by itself."""
        if not self.loop.live and self._infeasible:
            return self._outcome(INFEASIBLE, self._infeasible)
        if not self.loop.live:
            return self._outcome("slow_input", self.loop.rate.refusal)
        if self._fault or self.controller.completed:
            return self._outcome(None, None)
        message = f"The task was not done after {self.loop.time:.0f} s. See where it stuck."
        log.error("Fault timeout: %s", message)
        return self._outcome("timeout", message)

    def _outcome(self, fault: str | None, message: str | None) -> Outcome:
        """The latched fault, or else the given one."""
        if self._fault:
            fault = self._fault
            message = self.controller.fault_message
        return Outcome(self.controller.completed, fault, message, self.loop.pacer.missed)


def _make_loop(node: Node, controller: Controller, link: DriverLink) -> Loop:
    if link.commands is None and node.get_parameter("use_sim_time").value:
        return ReplayLoop(controller, link, node.get_clock())
    return (LockstepLoop if controller.scenario.driver.lockstep else RealTimeLoop)(controller, link)


def _through(scenario: Scenario, waypoints: tuple[Any, ...]) -> Scenario:
    """The scenario as it is once a path has come by topic, if one has."""
    if not waypoints:
        return scenario
    return replace(scenario, path=Polyline.in_place_of(scenario.path, waypoints))
