"""What the node asks of its controller, with the checks that come first. Never on the loop."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from compliant_control.errors import Refused
from compliant_control.kernels import Array
from compliant_control.ros.controller.custody import Custody
from compliant_control.ros.controller.identification import status
from compliant_control.ros.controller.paths import Paths
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.guard.heartbeat import HeartbeatMonitor
from compliant_control.ros.loop.cycle import Loop
from compliant_control.ros.runtime.waypoints import PackedWaypoints
from compliant_control.task.path import Path

LONG_PATH = 2.0
"""Metres of path, beyond which it is checked in the other process."""
NO_GUARD = "The guard has gone, and require_guard is set. Start guard_node again."

log = logging.getLogger(__name__)


class Requests:
    """Each method waits for the loop, and raises the reason for a refusal. Any thread may ask."""

    def __init__(
        self, loop: Loop, preflight: Preflight, paths: Paths | None, custody: Custody | None
    ) -> None:
        self.scenario = loop.controller.scenario
        """What runs now, after all requests."""
        self.required_guard: HeartbeatMonitor | None = None
        self._loop = loop
        self._controller = loop.controller
        self._preflight = preflight
        self._paths = paths
        self._custody = custody
        self._waypoints: Any = None
        self._obstacles: dict[str, Any] | None = None
        self._stopped = False
        self._lock = threading.Lock()
        self._building = threading.Lock()

    def serve(self, name: str, stopped: Callable[[], bool]) -> str | None:
        """Do what a service asks. Returns the answer, if it is not the usual one."""
        if name == "stop":
            self._stop()
        elif name == "identify_status":
            return status(self._controller)
        elif name == "hand_back":
            if not self._need_custody().hand_back():
                return "Stopping: the tool retracts, and the driver gets the arm once it rests."
        else:
            self._need_states()
            if name == "start":
                with self._building:  # A path that was sent first is the one to run.
                    self.check()
                    self._start(stopped)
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

    def send(self, name: str, value: Any = None) -> None:
        """Make a request in the terms of `control.requests.prepare`."""
        self._loop.mailbox.send(name, value)
        with self._lock:
            if name == "obstacles":
                self._obstacles = self._controller.cell.obstacles
            self._note_scenario()

    def autostart(self) -> None:
        """Start a task that has been checked, unless `stop` came first."""
        if not self._stopped:
            self._start(lambda: self._stopped)

    def check(self) -> None:
        """Refuse a task that the arm cannot do from where it is."""
        verdict = self._preflight.checker.verdict
        if self._paths and self._loop.live and self._is_long():
            verdict = self._paths.verdict
        if self.scenario.check:
            self._preflight.heed(verdict(self.scenario, self._positions))

    def use_new_path(self) -> None:
        """If a path has come on `~/set_path`, have it built and checked, and take it."""
        if self._paths is None or not self._paths.has_path():
            return
        with self._building:
            built = self._paths.build(self.scenario, self._positions)
            self._preflight.heed(built.verdict)
            follow = partial(self._controller.follow, Path(**built.fields))
            self._loop.mailbox.send("path", built.points, follow)
            with self._lock:
                self._waypoints = built.waypoints
                self._note_scenario()
        log.info("Took a new path of %d points.", len(built.points))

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

    @property
    def _positions(self) -> Array | None:
        link = self._loop.link
        return None if link.state_stamp_ns is None else link.joints.positions.copy()

    def _note_scenario(self) -> None:
        """The controller's own lacks the path and the obstacles that have come by topic."""
        scenario = self._controller.scenario
        if self._waypoints is not None:
            scenario = scenario.through(self._waypoints)
        if self._obstacles is not None:
            scenario = replace(scenario, obstacles=self._obstacles)
        self.scenario = scenario
