"""The node's end of `path_node`, which hears, builds and checks paths in another process."""

from contextlib import suppress
from threading import Lock
from typing import Any

from rclpy.node import Node

from compliant_control.child_process import ChildProcess
from compliant_control.cspace.check import Verdict
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.kernels import Array
from compliant_control.ros.controller.path_builder import BuiltPath
from compliant_control.ros.driver.handover import ENDING
from compliant_control.scenario import Scenario

DISCOVERY = 4.0
"""Seconds that finding a node is given. Fast DDS announces each anew every 3 s."""
GRACE = 3.0
"""Seconds that the process is given to finish an answer and take its leave of DDS.

If it is killed as it leaves, it may keep the lock of this node's port in Fast DDS's shared memory.
The node then hears nothing for a second, and can crash if it ends meanwhile.
"""


class Paths:
    """Any thread but the loop's may ask. Each call waits, and raises the reason for a refusal."""

    def __init__(self, node: Node) -> None:
        self.topic: str = node.resolve_topic_name("~/set_path")
        module = "compliant_control.ros.controller.path_node"
        self._process = ChildProcess(module, node.get_namespace(), self.topic, grace=GRACE)
        self._process.start()
        self._lock = Lock()
        self._closed = False

    def has_path(self) -> bool:
        """Whether a message waits for `build`."""
        try:
            return self._ask("has_path")
        except Refused:
            if self._closed:
                return False
            raise

    def meet(self, *topics: str) -> None:
        """Wait until the process and the publishers of these topics have found each other.

        A node can stand for a third of a second as Fast DDS opens another's port in shared memory.
        """
        with suppress(Refused):
            self._ask("meet", topics, DISCOVERY)

    def build(self, scenario: Scenario, positions: Array | None) -> BuiltPath:
        """The newest message, in place of the scenario's path."""
        return self._ask("build", scenario, positions)

    def verdict(self, scenario: Scenario, positions: Array | None) -> Verdict:
        """As `Checker.verdict`."""
        return self._ask("check", scenario, positions)

    def close(self) -> None:
        """End the process, and refuse whoever waits for it."""
        self._closed = True
        self._process.close()

    def _ask(self, *question: Any) -> Any:
        with self._lock:
            try:
                answer = None if self._closed else self._process.ask(question)
            except ChildProcessError:
                answer = Refused("The process that builds paths has ended. Try again.")
            if self._closed:
                self._process.close()  # It may have been started anew meanwhile.
                raise Refused(ENDING)
        if isinstance(answer, CompliantControlError):
            raise answer
        return answer
