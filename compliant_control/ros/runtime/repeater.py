"""A job that has a thread of its own, because it waits or must not be kept waiting."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from compliant_control.ros.runtime.process import Process

log = logging.getLogger(__name__)


class Repeater:
    """Does the job again and again, with a pause between. An error in it ends the process."""

    def __init__(self, process: Process, job: Callable[[], None], pause: float, name: str) -> None:
        self._process = process
        self._job = job
        self.pause = pause
        """Seconds between two jobs."""
        self._closed = False
        self._woken = Event()
        self._thread = Thread(target=self._repeat, name=name, daemon=True)

    def start(self) -> None:
        """Begin."""
        self._thread.start()

    def hurry(self) -> None:
        """Cut the present pause short, or the next."""
        self._woken.set()

    def close(self) -> None:
        """Return once the job is not running, and never will again."""
        self._closed = True
        self.hurry()
        if self._thread.is_alive():
            self._thread.join()

    def _repeat(self) -> None:
        try:
            while not self._closed:
                self._job()
                if self._woken.wait(self.pause):
                    self._woken.clear()
        except Exception:
            log.exception("Internal error on the thread %s. Please report it.", self._thread.name)
            self._process.stop("internal_error")
