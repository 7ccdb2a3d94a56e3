"""The one way by which a request reaches the controller: between two steps, on the loop."""

from collections import deque
from collections.abc import Callable
from concurrent import futures
from functools import partial
from typing import Any, TypeVar

from compliant_control.control.requests import prepare
from compliant_control.controller import Controller
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.recording.format import Request

PATIENCE = 5.0
"""Seconds that a request waits for the loop, before it is withdrawn."""
JOURNAL = 32768
"""The most requests that wait for a recording."""
CLOSED = "The arm is being brought to rest, to shut down or deactivate."

Call = Callable[[], None]
Result = TypeVar("Result")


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
        self._letters: deque[Call] = deque()

    @property
    def pending(self) -> bool:
        """Whether a job waits for `serve`."""
        return bool(self._letters)

    def keep_journal(self) -> deque[Request]:
        """Note each accepted request from now on, in the queue that this returns."""
        self.journal = deque(maxlen=JOURNAL)
        return self.journal

    def send(self, name: str, value: Any = None, call: Call | None = None) -> None:
        """From another thread: do the slow part, have the loop do the rest, raise any refusal."""
        self.call(partial(self.apply, name, value, call or prepare(self._controller, name, value)))

    def call(self, job: Callable[[], Result]) -> Result:
        """From another thread: have the loop do the job, and return its result or raise."""
        answer: futures.Future[Result] = futures.Future()
        self.post(partial(self._answer, job, answer))
        if self._closed and answer.cancel():
            raise Refused(CLOSED)
        if not futures.wait([answer], PATIENCE).done and answer.cancel():
            raise Refused(f"The loop did not answer in {PATIENCE:g} s. Nothing was changed.")
        return answer.result()

    def post(self, job: Call) -> None:
        """From any thread: have the loop do the job in its turn, closed or not. Do not wait."""
        self._letters.append(job)

    def apply(self, name: str, value: Any = None, call: Call | None = None) -> None:
        """On the loop's thread: make the request take effect."""
        (call or prepare(self._controller, name, value))()
        self.journal.append(Request(self.cycle, name, value))
        if name in self.after:
            self.after[name]()

    def serve(self) -> None:
        """On the loop's thread: do the job that has waited longest, if any."""
        if self._letters:
            self._letters.popleft()()

    def close(self) -> None:
        """On the loop's thread: refuse all requests, so that none restarts an arm being stopped."""
        self._closed = True
        while self._letters:
            self.serve()

    def _answer(self, job: Callable[[], Result], answer: "futures.Future[Result]") -> None:
        if not answer.set_running_or_notify_cancel():
            return
        try:
            if self._closed:
                raise Refused(CLOSED)
            answer.set_result(job())
        except CompliantControlError as error:
            answer.set_exception(error)
        except Exception as error:
            answer.set_exception(Refused("Internal error. See the node's log."))
            raise RuntimeError("A request failed.") from error
