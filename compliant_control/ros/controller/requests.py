"""What the node asks of its controller, with the checks that come first. Never on the loop."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import cast

from compliant_control.applications.surface.system import System
from compliant_control.errors import Refused
from compliant_control.ros.controller.custody import Custody
from compliant_control.ros.controller.desk import Desk
from compliant_control.ros.controller.identification import status
from compliant_control.ros.controller.planner import Planner
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.controller.settings import Settings
from compliant_control.ros.guard.heartbeat import HeartbeatMonitor
from compliant_control.ros.loop.cycle import Loop
from compliant_control.scenario import Scenario
from compliant_control.scenario.packed import PackedWaypoints
from compliant_control.scenario.paths import Steer

LONG_PATH = 2.0
"""Metres of path, beyond which it is checked in the other process."""
NO_GUARD = "The guard has gone, and require_guard is set. Start guard_node again."


class Requests:
    """Each method waits for the loop, and raises the reason for a refusal. Any thread may ask."""

    def __init__(
        self, loop: Loop, preflight: Preflight, planner: Planner | None, custody: Custody | None
    ) -> None:
        self.settings = Settings(loop)
        self.desk = Desk(loop, planner, preflight, self.settings) if planner else None
        self.required_guard: HeartbeatMonitor | None = None
        self.send = loop.mailbox.send
        """Makes a request in the terms of `control.requests.prepare`."""
        self._loop = loop
        self._controller = loop.controller
        self._preflight = preflight
        self._custody = custody
        self._stopped = self._paused = False

    @property
    def unhurried(self) -> bool:
        """Whether the job waits on its operator, who may take any time."""
        return self._paused or any(isinstance(step.path, Steer) for step in self.scenario.steps)

    @property
    def scenario(self) -> Scenario:
        """What runs now, after all requests."""
        return self.settings.scenario

    def serve(self, name: str, stopped: Callable[[], bool]) -> str | None:
        """Do what a service asks. Returns the answer, if it is not the usual one."""
        if name == "stop":
            self._stop()
        elif name == "pause":
            self.send(name)
            self._paused = True
        elif name == "identify_status":
            return status(self._controller)
        elif name == "hand_back":
            if not self._need_custody().hand_back():
                return "Stopping: the tool retracts, and the driver gets the arm once it rests."
        else:
            self._need_states()
            if name == "start":
                self._start_checked(stopped)
            elif name == "resume":
                self._start(stopped, name)
            elif name == "identify":
                self._need_custody()
                self._controller.prepare_identification()
                self._start(stopped, name)
            elif name == "take_arm":
                self._need_guard()
                self._need_custody().take()
            else:
                self.send(name)
        return None

    def autostart(self) -> None:
        """Start a task that has been checked, unless `stop` came first."""
        if not self._stopped:
            self._start(lambda: self._stopped)

    def check(self) -> None:
        """Refuse a task that the arm cannot do from where it is."""
        scenario = self.scenario
        verdict = self._preflight.checker.verdict
        if self.desk and scenario.check:
            described = cast(System, self._controller.system).runner.described
            scenario = replace(scenario, part=described.scenario.part)
            if self._loop.live and (self._controller.cell.all_elsewhere or self._is_long()):
                verdict = self.desk.planner.verdict
        self._preflight.heed(verdict(scenario, self.settings.positions))

    def _start_checked(self, stopped: Callable[[], bool]) -> None:
        with self.desk.lock if self.desk else nullcontext():
            if self.desk:
                self.desk.clear_for_start()
            self.check()
            self._start(stopped)

    def _start(self, stopped: Callable[[], bool], job: str = "start") -> None:
        def may_start() -> None:
            self._need_guard()
            if stopped():
                raise Refused("A stop came before the task could start.")

        def start() -> None:
            may_start()  # Again, on the loop: taking the arm takes time.
            getattr(self._controller, job)()

        may_start()
        send = partial(self._loop.mailbox.send, job, None, start)
        if self._custody:
            self._custody.run_job(send)
        else:
            send()

    def _stop(self) -> None:
        """Before its first command the loop may be busy with a check, and there is no hurry."""
        self._stopped = True
        mailbox = self._loop.mailbox
        if self._loop.live:
            mailbox.send("stop")
        else:
            mailbox.post(partial(mailbox.apply, "stop"))

    def _need_states(self) -> None:
        loop = self._loop
        if not loop.live:
            raise Refused(loop.waiting())
        if loop.pacer.stale:
            raise Refused(f"No joint states come on {loop.link.states.topic}. Check the driver.")

    def _need_guard(self) -> None:
        if self.required_guard and self.required_guard.lost:
            raise Refused(NO_GUARD)

    def _need_custody(self) -> Custody:
        if self._custody is None:
            raise Refused("A dry run leaves the arm to its driver. Launch without dry_run.")
        return self._custody

    def _is_long(self) -> bool:
        many = isinstance(getattr(self.scenario.path, "waypoints", None), PackedWaypoints)
        strokes = self._controller.job.strokes
        return many or len(strokes) > 1 or strokes[0].path.lap_length > LONG_PATH
