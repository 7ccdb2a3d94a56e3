"""The one way by which a request reaches the controller: between two steps, on the loop."""

from collections import deque
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from typing import Any

from compliant_control.control.requests import prepare
from compliant_control.controller import Controller
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.recording.format import Request

PATIENCE = 5.0
"""Seconds that a request waits for the loop, before it is withdrawn."""
JOURNAL = 32768
"""The most requests that wait for a recording."""

Call = Callable[[], None]


class Mailbox:
    """Other threads `send` requests, and the loop serves one between two steps."""

    def __init__(self, controller: Controller) -> None:
        self.after: dict[str, Call] = {}
        """What the loop does next, when a request of that name is accepted."""
        self.journal: deque[Request] = deque(maxlen=0)
        """The accepted requests, once `keep_journal` has been called."""
        self.cycle = 0
        """The number of the next step. The loop keeps it."""
        self._controller = controller
        self._closed = False
        self._letters: deque[tuple[str, Any, Call, futures.Future[None]]] = deque()

    def keep_journal(self) -> deque[Request]:
        """Note each accepted request from now on, in the queue that this returns."""
        self.journal = deque(maxlen=JOURNAL)
        return self.journal

    def send(self, name: str, value: Any = None) -> None:
        """From another thread: do the slow part, have the loop do the rest, raise any refusal."""
        answer: futures.Future[None] = futures.Future()
        self._letters.append((name, value, prepare(self._controller, name, value), answer))
        if self._closed:
            self.serve()
        if not futures.wait([answer], PATIENCE).done and answer.cancel():
            raise Refused(f"The loop did not answer in {PATIENCE:g} s. Nothing was changed.")
        answer.result()

    def apply(self, name: str, value: Any = None, call: Call | None = None) -> None:
        """On the loop's thread: make the request take effect."""
        (call or prepare(self._controller, name, value))()
        self.journal.append(Request(self.cycle, name, value))
        if name in self.after:
            self.after[name]()

    def serve(self) -> None:
        """On the loop's thread, or on any once closed: answer the request that waits, if any."""
        if self._letters:
            with suppress(IndexError):
                self._answer(*self._letters.popleft())

    def close(self) -> None:
        """Refuse all that is sent from now on, so that nothing restarts an arm being stopped."""
        self._closed = True
        self.serve()

    def _answer(self, name: str, value: Any, call: Call, answer: "futures.Future[None]") -> None:
        if not answer.set_running_or_notify_cancel():
            return
        try:
            if self._closed:
                raise Refused("The arm is being brought to rest, to shut down or deactivate.")
            self.apply(name, value, call)
        except CompliantControlError as error:
            answer.set_exception(error)
        except Exception as error:
            answer.set_exception(Refused("Internal error. See the node's log."))
            raise RuntimeError(f"The request {name} failed.") from error
        else:
            answer.set_result(None)
