"""A process that answers questions, for work that would keep the interpreter's lock from a loop."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_LAUNCH = """
import contextlib, os, runpy, sys
with contextlib.suppress(OSError):
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""
"""It may have inherited a real-time priority, which it gives up before it imports anything."""


class ChildProcess:
    """Runs a module that calls `serve`. One thread at a time may ask. It ends with its parent."""

    def __init__(self, module: str, *arguments: str, grace: float = 0.0) -> None:
        """`close` gives the process `grace` seconds to end by itself."""
        self._grace = grace
        self._command = [sys.executable, "-c", _LAUNCH, module, *arguments]
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> "subprocess.Popen[bytes]":
        """Have the process running. `ask` sees to that too."""
        if self._child is None or self._child.poll() is not None:
            self.close()
            places = [str(Path(__file__).parents[1]), *filter(None, sys.path)]
            self._child = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(places), "PYTHONSAFEPATH": "1"},
                start_new_session=True,  # Ctrl-C is for the parent.
            )
        return self._child

    def ask(self, question: Any) -> Any:
        """Wait for the answer. Raises ChildProcessError if the process ends without one.

        Arrays pass between the pipe and their own memory, with the interpreter's lock released.
        """
        try:
            child = self.start()
            assert child.stdin and child.stdout
            pickle.dump(question, child.stdin, pickle.HIGHEST_PROTOCOL)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise ChildProcessError from error

    def close(self) -> None:
        """Return once the process has ended, or was killed. A later `ask` starts another."""
        if (child := self._child) is not None:
            with suppress(OSError), child:
                if self._grace and child.stdin:
                    with suppress(OSError, subprocess.TimeoutExpired):
                        child.stdin.close()
                        child.wait(self._grace)
                child.kill()


def serve(answer: Callable[[Any], Any]) -> None:
    """The child's side: answer pickled questions from standard input, until that closes."""
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # What a library prints must not get among the answers.
        while True:
            pickle.dump(answer(pickle.load(sys.stdin.buffer)), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
