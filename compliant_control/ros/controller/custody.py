"""When the controller takes the arm from its driver, and when it gives it back."""

import logging
from collections.abc import Callable
from functools import partial
from time import monotonic, sleep

from compliant_control.errors import Refused
from compliant_control.ros.driver.handover import (
    CAN_FALL,
    ENDING,
    NEEDS_DRIVER,
    POLL_PERIOD,
    STAYS,
    Handover,
)
from compliant_control.ros.driver.manager import Manager
from compliant_control.ros.loop.cycle import Loop
from compliant_control.ros.runtime.process import Process

DISCOVERY = 3.0
"""Seconds for which the first command waits for a manager, once all else is there."""
STANDING_BY = 0.02
"""Seconds between two questions to the manager, while the driver has the arm. After someone else's
switch, an arm under torques has only the model's weight until the next."""
OVERLAP = 3 * POLL_PERIOD
"""Seconds that commands go on after the last hand-back, so that a guard learns of it first."""

log = logging.getLogger(__name__)


class Custody(Handover):
    """The controller's handover. Any thread but the loop's may call what waits for the manager."""

    def __init__(self, process: Process, loop: Loop, command_topic: str) -> None:
        driver = loop.controller.scenario.driver
        super().__init__(process, driver, loop.controller.joint_names, command_topic)
        self.once_live: Callable[[], None] | None = None
        """A job for this thread, once the first command has gone out and the arm can be taken."""
        self._loop = loop
        self._due_at_rest = self._kept = self._warned = False
        self._polled_time = 0.0
        self._give_up_at: float | None = None

    def lacking(self) -> str | None:
        """The manager, for a while: the first command should know who has the arm."""
        if self.manager is None or self.manager.heard:
            return None
        self._give_up_at = self._give_up_at or monotonic() + DISCOVERY
        return f"an answer from {self.manager.name}." if monotonic() < self._give_up_at else None

    def lags(self) -> bool:
        """Whether a poll is due by the loop's time. In lockstep, that time waits for the poll."""
        if self.manager is None or abs(self._loop.time - self._polled_time) < self._repeater.pause:
            return False
        self._repeater.hurry()
        return True

    def run_job(self, start: Callable[[], None]) -> None:
        """Take the arm if need be, and start. It goes back after the job, unless it is kept."""
        with self._lock:
            self._look()
            if not self.obeyed:
                self._take()
                self._due_at_rest = True  # Even if the start is refused after all.
            start()
            self._due_at_rest = not self._kept

    def take(self) -> None:
        """Hold the arm, and keep it between jobs. Raises Refused."""
        with self._lock:
            self._look()
            if not (self.manager and self.manager.knows_ours):
                raise Refused(f"The arm cannot be taken from its driver. {self.problem}")
            if not self.obeyed:
                self._take()
            self._kept = True
            self._due_at_rest = False

    def hand_back(self) -> bool:
        """Give the arm back now if it rests, and else stop it first. Whether it is back already."""
        with self._lock:
            if self.problem or not self.obeyed or self._rests() or self._needs_driver:
                self.give_back("it was asked for")
                return True
            self._loop.mailbox.send("stop")
            self._kept = False
            self._due_at_rest = True
            return False

    def _take(self) -> None:
        assert self.manager is not None
        if self._leaving:
            raise Refused(ENDING)
        if self._needs_driver:
            raise Refused(f"The arm stays with its driver, as {NEEDS_DRIVER}. Check the driver.")
        if fault := self._loop.mailbox.call(lambda: self._loop.fault):
            raise Refused(f"The fault {fault} is latched. Clear it first.")
        if not self._rests():
            raise Refused(f"The arm moves, under {self.manager.holder}. Wait until it rests.")
        loop = self._loop
        loop.mailbox.call(partial(loop.note_obeyed, True))  # So that the first command holds it.
        try:
            self.manager.take()
        except Refused:
            loop.mailbox.post(partial(loop.note_obeyed, False))
            raise
        self._follow(self.manager)

    @property
    def _needs_driver(self) -> bool:
        return self._loop.controller.needs_driver

    def _rests(self) -> bool:
        """Asked between two steps, as a task that is setting off could seem to rest within one."""
        loop = self._loop
        return loop.mailbox.call(lambda: loop.controller.at_rest and not loop.yielding)

    def _changed(self, manager: Manager) -> None:
        self._loop.mailbox.post(partial(self._loop.note_obeyed, self.obeyed))
        self._kept = False
        self._repeater.pause = POLL_PERIOD if self.obeyed else STANDING_BY
        if self.obeyed:
            log.info("%s has the arm, and the controller holds it.", manager.ours)
        else:
            log.info("Standing by: %s has the arm.", manager.holder)

    def _poll(self) -> None:
        time = self._loop.time
        super()._poll()
        self._polled_time = time

    def _decide(self) -> None:
        loop = self._loop
        if not (loop.live and loop.link.commands):
            return
        if self.problem and not self._warned:
            self._warned = True
            self._warn()
        if self.manager and self.manager.is_held:
            self._due_at_rest = False
        if self._leaving:
            self._leave()
        elif self._needs_driver:
            self.try_to_give_back(NEEDS_DRIVER)
        elif (job := self.once_live) and (self.obeyed or loop.controller.at_rest):
            self.once_live = None
            job()
        elif self._due_at_rest and self.obeyed and loop.controller.at_rest:
            self._end_job()

    def _warn(self) -> None:
        """An arm that takes positions is safe without a hand-back, so it may well have none."""
        if self._can_fall:
            log.warning("%s %s", CAN_FALL, self.problem)
        elif self._loop.controller.scenario.driver.controller:
            log.warning("%s %s", STAYS, self.problem)

    def _end_job(self) -> None:
        try:
            rests = self._rests()
        except Refused:  # The loop is winding down.
            return
        if rests:
            self.try_to_give_back("the job has ended")

    def _leave(self) -> None:
        """A guard that has the arm unloads it, and gives it back itself."""
        if self._needs_driver or not self._loop.yielding:
            self.try_to_give_back("the controller is ending", at_once=True)
            sleep(OVERLAP)
        self.left.set()
