"""The operator's services, served so that `stop` and `pause` never wait for another request."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from std_srvs.srv import Trigger

from compliant_control.errors import CompliantControlError
from compliant_control.ros.loop.pacer import IDLE_NS
from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.realtime import URGENT
from compliant_control.ros.runtime.repeater import Repeater
from compliant_control.ros.runtime.wire import RawServices

HALTS = ("stop", "pause")

Serve = Callable[[str, Callable[[], bool]], str]
"""Takes a service's name, and a call that tells whether one of HALTS has come since the request.
Returns the answer, or raises the reason for a refusal."""


class Services:
    """One thread, at the loop's priority, receives all and answers HALTS; another, the rest."""

    def __init__(self, process: Process, names: Iterable[str], serve: Serve) -> None:
        # Of a start and a stop that are found together, the stop is taken to be the later.
        self._names = sorted(names, key=lambda name: name in HALTS)
        self._services = RawServices(process.node, Trigger, [f"~/{n}" for n in self._names])
        self._serve = serve
        self._stops = 0
        self._queue: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._repeaters = [
            Repeater(process, self._receive, 0.0, URGENT),
            Repeater(process, self._work, 0.0, "requests"),
        ]

    def __enter__(self) -> None:
        for repeater in self._repeaters:
            repeater.start()

    def __exit__(self, *_: object) -> None:
        for repeater in self._repeaters:
            repeater.close()

    def _receive(self) -> None:
        for index, respond in self._services.wait(IDLE_NS):
            if (name := self._names[index]) in HALTS:
                self._stops += 1
                self._answer(name, respond, self._stops)
            else:
                self._queue.put(partial(self._answer, name, respond, self._stops))

    def _work(self) -> None:
        with suppress(Empty):
            self._queue.get(timeout=IDLE_NS * 1e-9)()

    def _answer(self, name: str, respond: Callable[[Any], None], stops: int) -> None:
        try:
            message = self._serve(name, lambda: self._stops != stops)
        except CompliantControlError as error:
            respond(Trigger.Response(success=False, message=str(error)))
        else:
            respond(Trigger.Response(success=True, message=message))
