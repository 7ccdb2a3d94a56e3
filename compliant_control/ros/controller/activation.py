"""One spell of commanding the arm, from activation until it rests again."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from rclpy.node import Node

from compliant_control.controller import Controller
from compliant_control.cspace.check import INFEASIBLE
from compliant_control.errors import Refused
from compliant_control.recording.format import Outcome
from compliant_control.ros.controller.custody import Custody
from compliant_control.ros.controller.events import EventLog
from compliant_control.ros.controller.identification import identification_topic
from compliant_control.ros.controller.planner import Planner
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.controller.requests import Requests
from compliant_control.ros.controller.slider import Slider
from compliant_control.ros.controller.telemetry import telemetry_topics
from compliant_control.ros.driver.joint_order import JointOrder
from compliant_control.ros.driver.link import DriverLink
from compliant_control.ros.driver.manager import SWITCH_PATIENCE
from compliant_control.ros.driver.tool_switch import ToolSwitch
from compliant_control.ros.guard.heartbeat import HeartbeatMonitor
from compliant_control.ros.loop.cycle import LockstepLoop, Loop, RealTimeLoop
from compliant_control.ros.loop.replay import ReplayLoop
from compliant_control.ros.runtime.options import ControllerOptions
from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.service import Sink

UNGUARDED = "The guard has gone, so the arm is not guarded. Start guard_node again."

log = logging.getLogger(__name__)


class Activation:
    """The loop's thread calls `drive`; other threads make `requests`."""

    def __init__(
        self,
        process: Process,
        controller: Controller,
        options: ControllerOptions,
        preflight: Preflight,
        planner: Planner | None,
    ) -> None:
        self.controller = controller
        self._process = process
        self._options = options
        self._planner = planner
        self.finished = threading.Event()
        """Set once `drive` has sent its last command."""
        self.outcome: Outcome | None = None
        """What `drive` returns, known before `finished` is set."""
        self.ending = False
        """Set it to have `drive` bring the arm to rest and return."""
        scenario = controller.scenario
        node = process.node
        link = DriverLink(node, scenario, controller.joint_names, commanding=not options.dry_run)
        self.loop = loop = _make_loop(node, controller, link)
        self.custody = Custody(process, loop, link.commands.topic) if link.commands else None
        self.requests = Requests(loop, preflight, planner, self.custody)
        self.slider = None
        if planner and scenario.driver.speed_topic:
            self.slider = Slider(node, scenario.driver, self.requests.send)
        self._not_started: tuple[str, str] | None = None
        """The fault and the message of an `autostart` that was refused."""
        self._longest_run = 0.0
        self._heartbeat: HeartbeatMonitor | None = None
        if self.custody is None:
            log.warning("Dry run: no commands are sent.")
        else:
            self._prepare_to_command(self.custody)
        self.sinks: list[Sink] = [
            *telemetry_topics(node, controller),
            identification_topic(node),
            EventLog(controller, options.fault_folder),
        ]

    @property
    def holder(self) -> str:
        """Which of the driver's controllers has the arm."""
        return self.custody.manager.holder if self.custody and self.custody.manager else "unknown"

    @property
    def warnings(self) -> list[str]:
        """What is amiss, short of a fault."""
        unguarded = UNGUARDED if self._heartbeat and self._heartbeat.lost else None
        slider = self.slider.warning if self.slider else None
        return [warning for warning in (unguarded, self.controller.warning, slider) if warning]

    def watch_guard(self) -> None:
        """Notice a guard that has gone, or is back. It belongs to the `Service`."""
        required = self._options.require_guard
        if not (self._heartbeat and self.loop.live and self._heartbeat.poll(expected=required)):
            return
        if not self._heartbeat.lost:
            log.info("A guard watches again.")
            return
        log.warning(UNGUARDED)
        if required:
            self.loop.mailbox.post(partial(self.loop.abort_job, "guard_lost"))

    def drive(self) -> Outcome:
        """Command the arm until told to stop, and leave it at rest, with its driver."""
        try:
            self._attempt(self._control)
            reason = self._process.stop_reason or ("shutdown" if self.ending else None)
            outcome = None if reason else self._finish()
            if self.loop.live and (reason or (outcome and outcome.fault == "timeout")):
                self._attempt(lambda: self.loop.wind_down(reason or "shutdown"))
            self.outcome = outcome or self._outcome(reason, "The node ended before it could act.")
            self._attempt(self._hand_back)
            return self.outcome
        finally:
            if self.loop.tool and self.loop.tool.on:
                self.loop.tool.send(False)
            self.loop.mailbox.close()
            self.finished.set()

    def close(self) -> None:
        """End the thread that follows the manager."""
        if self.custody:
            self.custody.close()

    def _prepare_to_command(self, custody: Custody) -> None:
        loop = self.loop
        options = self._options
        scenario = self.controller.scenario
        order = JointOrder(self._process.node, scenario, self.controller.joint_names)
        loop.also_lacking = lambda: order.lacking() or custody.lacking()
        loop.lags = custody.lags
        loop.tool = ToolSwitch(self._process.node, scenario.driver)
        loop.before_first = self._before_first
        if options.autostart and custody.manager:
            custody.once_live = self._autostart
        if scenario.kind.guarded:
            loop.heed_guard(self._process.node, required=options.require_guard)
            self._heartbeat = HeartbeatMonitor(self._process.node, loop.pacer)
            self.requests.required_guard = self._heartbeat if options.require_guard else None
        custody.start()

    def _before_first(self) -> None:
        scenario = self.controller.scenario
        if self._options.autostart and scenario.check:
            self._check_autostart()
        link = self.loop.link
        if self._planner and link.commands and not scenario.driver.lockstep:
            self._planner.meet(link.states.topic, link.commands.topic)

    def _check_autostart(self) -> None:
        try:
            self.requests.check()
        except Refused as refusal:
            self._refuse_autostart(INFEASIBLE, refusal)
            self.loop.mailbox.apply("stop")

    def _autostart(self) -> None:
        try:
            if self._not_started is None:
                self.requests.autostart()
        except Refused as refusal:
            self._refuse_autostart("not_following", refusal)

    def _refuse_autostart(self, fault: str, refusal: Refused) -> None:
        self._not_started = fault, str(refusal)
        log.error("Refusing to start: %s", refusal)

    def _hand_back(self) -> None:
        self.loop.mailbox.close()
        if self.custody and self.loop.live and self.loop.link.commands:
            self.custody.leave()
            if not self.custody.left.is_set():
                self.loop.go_on(SWITCH_PATIENCE, self.custody.left.is_set)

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
        if any(step.probes for step in self.controller.scenario.steps):
            loop.mailbox.apply("await_plans")
        if self.controller.scenario.obstacles:
            self._keep_planning_off_the_loop()
        while not (self._told_to_end or loop.live or (finite and refused)):
            loop.connect()
            if loop.rate.refusal and not refused:
                refused = True
                log.error("Refusing to start, for slow_input: %s", loop.rate.refusal)
            refused = refused or self._not_started is not None
        while loop.live and not (self._told_to_end or (finite and self._done())):
            loop.cycle()

    @property
    def _told_to_end(self) -> bool:
        return self.ending or bool(self._process.stop_reason)

    def _keep_planning_off_the_loop(self) -> None:
        """In lockstep time stands still while a step plans, as it does offline."""
        cell = self.controller.cell
        lockstep = self.controller.scenario.driver.lockstep
        if cell.obstacles and not (cell.plans_elsewhere or lockstep):
            self.loop.mailbox.apply("await_routes")

    def _done(self) -> bool:
        over = self.controller.at_rest if self.loop.fault else self.controller.completed
        return over or self._not_started is not None or self._overdue()

    def _overdue(self) -> bool:
        """The bound takes a pass over the path, so it is renewed only when it is reached."""
        if not self._options.autostart or self.loop.time < self._longest_run:
            return False
        if self.requests.unhurried or (self.slider and self.slider.has_slowed):
            return False
        self._longest_run = self.controller.longest_run
        return self.loop.time >= self._longest_run

    def _finish(self) -> Outcome:
        """The outcome of a loop that ended by itself."""
        if self._not_started:
            return self._outcome(*self._not_started)
        if not self.loop.live:
            return self._outcome("slow_input", self.loop.rate.refusal)
        if self.loop.fault or self.controller.completed:
            return self._outcome(None, None)
        message = f"The task was not done after {self.loop.time:.0f} s. See where it stuck."
        log.error("Fault timeout: %s", message)
        return self._outcome("timeout", message)

    def _outcome(self, fault: str | None, message: str | None) -> Outcome:
        """The latched fault, or else the given one."""
        if self.loop.fault:
            fault = self.loop.fault
            message = self.controller.fault_message
        return Outcome(self.controller.completed, fault, message, self.loop.pacer.missed)


def _make_loop(node: Node, controller: Controller, link: DriverLink) -> Loop:
    if link.commands is None and node.get_parameter("use_sim_time").value:
        return ReplayLoop(controller, link, node.get_clock())
    return (LockstepLoop if controller.scenario.driver.lockstep else RealTimeLoop)(controller, link)
