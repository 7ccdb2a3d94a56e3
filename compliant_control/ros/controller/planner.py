"""The node's end of `planner_node`, which hears, plans and checks jobs in another process."""

from contextlib import suppress
from threading import Lock
from typing import Any

from rclpy.node import Node

from compliant_control.child_process import ChildProcess
from compliant_control.cspace.check import Verdict
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.kernels import Array
from compliant_control.ros.controller import planner_node
from compliant_control.ros.controller.planner_node import TOPICS
from compliant_control.ros.driver.handover import ENDING
from compliant_control.scenario import Scenario

DISCOVERY = 4.0
"""Seconds that finding a node is given. Fast DDS announces each anew every 3 s."""
GRACE = 3.0
"""Seconds that the process is given to finish an answer and take its leave of DDS.

If it is killed as it leaves, it may keep the lock of this node's port in Fast DDS's shared memory.
The node then hears nothing for a second, and can crash if it ends meanwhile.
"""


class Planner:
    """Any thread but the loop's may ask. Each call waits, and raises the reason for a refusal."""

    def __init__(self, node: Node) -> None:
        self.topics: dict[str, str] = {k: node.resolve_topic_name(f"~/set_{k}") for k in TOPICS}
        arguments = node.get_namespace(), *self.topics.values()
        self._process = ChildProcess(planner_node.__name__, *arguments, grace=GRACE)
        self._process.start()
        self._lock = Lock()
        self.closed = False

    def meet(self, *topics: str) -> None:
        """Wait until the process and the publishers of these topics have found each other.

        A node can stand for a third of a second as Fast DDS opens another's port in shared memory.
        """
        with suppress(Refused):
            self.ask("meet", topics, DISCOVERY)

    def verdict(self, scenario: Scenario, positions: Array | None) -> Verdict:
        """As `Checker.verdict`."""
        return self.ask("check", scenario, positions)

    def close(self) -> None:
        """End the process, and refuse whoever waits for it."""
        self.closed = True
        self._process.close()

    def ask(self, *question: Any) -> Any:
        """Call a method of `PlannerNode` or of `Workshop`, by its name."""
        with self._lock:
            try:
                answer = None if self.closed else self._process.ask(question)
            except ChildProcessError:
                answer = Refused("The process that plans has ended. Try again.")
            if self.closed:
                self._process.close()  # It may have been started anew meanwhile.
                raise Refused(ENDING)
        if isinstance(answer, CompliantControlError):
            raise answer
        return answer
