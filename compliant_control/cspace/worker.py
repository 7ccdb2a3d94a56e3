"""The planner in a process of its own: OMPL and coal keep the interpreter's lock as they work."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from compliant_control.control.planning import Plan, PlanRequest
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.surface import make_surface


class Worker:
    """One thread at a time may ask. The process ends when its parent does."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> "subprocess.Popen[bytes]":
        """Have the process running. `plan` sees to that too."""
        if self._child is None or self._child.poll() is not None:
            self.close()
            places = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
            self._child = subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(places)},
                start_new_session=True,  # Ctrl-C is for the parent.
            )
        return self._child

    def plan(self, question: PlanRequest) -> Plan:
        """A trajectory, or a sentence that says why there is none. It may block for seconds."""
        try:
            child = self.start()
            assert child.stdin and child.stdout
            pickle.dump((self._scenario, question), child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return "The planner's process ended without an answer; see the log."

    def close(self) -> None:
        """End the process. A later `plan` starts another."""
        if (child := self._child) is not None:
            with suppress(OSError), child:
                child.kill()


def serve() -> None:
    """The child's side: answer pickled requests from standard input, until that closes."""
    from compliant_control.cspace.planner import ObstaclePlanner

    with suppress(OSError):  # It may have inherited a real-time priority.
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    planner = None
    os.dup2(2, 1)  # What a library prints must not get among the answers.
    with suppress(EOFError, BrokenPipeError):
        while True:
            scenario, request = pickle.load(sys.stdin.buffer)
            planner = planner or ObstaclePlanner(scenario, Arm(scenario), make_surface(scenario))
            pickle.dump(planner.plan(request), answers)


if __name__ == "__main__":
    serve()
