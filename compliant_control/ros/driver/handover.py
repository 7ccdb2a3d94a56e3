"""Passes the arm between the controller that we command and the one that holds it, off the loop."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Event, RLock
from time import monotonic

from compliant_control.errors import Refused
from compliant_control.ros.driver.manager import Manager, why_unmanaged
from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.repeater import Repeater
from compliant_control.scenario.driver import DriverSettings

POLL_PERIOD = 0.05
"""Seconds between two questions to the manager."""
RETRY = 1.0
"""Seconds before a hand-back that failed is tried again."""
CAN_FALL = (
    "The arm cannot be handed back to its driver, so it can fall once commands or states end."
)
STAYS = "The arm cannot be handed back to its driver, so it keeps the last position that it gets."
NEEDS_DRIVER = "its joint states are lost or frozen, or it is out of control"
ENDING = "The node is shutting down, or being deactivated."

log = logging.getLogger(__name__)


class Handover(ABC):
    """Follows the manager on a thread of its own. A subclass says when the arm goes back."""

    def __init__(
        self, process: Process, driver: DriverSettings, joint_names: Sequence[str], topic: str
    ) -> None:
        """`topic` is the full name of the one that the commands go to."""
        self._unmanaged = why_unmanaged(driver)
        self._can_fall = not driver.takes_positions
        self.manager = None
        if self._unmanaged is None:
            self.manager = Manager(process.node, driver, joint_names, topic)
        self.obeyed = True
        """Whether our commands reach the arm. Without a manager they are taken to."""
        self.left = Event()
        """Set once `leave` has been seen to."""
        self._leaving = self._closed = False
        self._lock = RLock()
        self._retry_at = 0.0
        self._failure = ""
        self._repeater = Repeater(process, self._poll, POLL_PERIOD, "handover")

    @property
    def problem(self) -> str | None:
        """Why the arm could not be handed back, and the fix."""
        return self.manager.problem if self.manager else self._unmanaged

    def start(self) -> None:
        """Begin to follow the manager."""
        self._repeater.start()

    def close(self) -> None:
        """Cease to, and refuse whoever asks from now on."""
        self._repeater.close()
        with self._lock:
            self._closed = True

    def leave(self) -> None:
        """Give the arm back for good. The loop should go on commanding until `left` is set."""
        self._leaving = True
        if self.problem or not self.obeyed:
            self.left.set()

    def give_back(self, reason: str) -> None:
        """Have the holding controller take the arm, if ours has it. Raises Refused."""
        with self._lock:
            self._look()
            if self.manager is None or self.problem:
                raise Refused(f"The arm cannot be handed back. {self.problem}")
            if self.obeyed:
                self.manager.give_back()
                log.info("Handed the arm back to %s: %s.", self.manager.holding, reason)
                self._failure = ""
                self._follow(self.manager)

    def try_to_give_back(self, reason: str, *, at_once: bool = False) -> None:
        """The same, where nobody waits for an answer. A failure is logged once."""
        if self.problem or not self.obeyed or (monotonic() < self._retry_at and not at_once):
            return
        try:
            self.give_back(reason)
        except Refused as refusal:
            self._retry_at = monotonic() + RETRY
            if str(refusal) != self._failure:
                risk = ", and can fall" if self._can_fall else ""
                log.error("The arm was not handed back%s. %s", risk, refusal)
            self._failure = str(refusal)

    def _poll(self) -> None:
        with self._lock:
            self._look()
            if not self.left.is_set():
                self._decide()

    def _look(self) -> None:
        if self._closed:
            raise Refused(ENDING)
        if self.manager and self.manager.look():
            self._follow(self.manager)

    def _follow(self, manager: Manager) -> None:
        if manager.obeys != self.obeyed:
            self.obeyed = manager.obeys
            self._changed(manager)

    @abstractmethod
    def _changed(self, manager: Manager) -> None:
        """Tell the loop that `obeyed` has changed."""

    @abstractmethod
    def _decide(self) -> None:
        """Give the arm back if that is due, and see to `leave`."""
