"""Runs jobs on a controller_node from another program, by its standard topics and services."""

import json
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from std_msgs.msg import String
from std_srvs.srv import Trigger

from compliant_control.errors import CompliantControlError, Refused
from compliant_control.ros.runtime.wire import BlockingClient, RawSubscription
from compliant_control.scenario.order import Order, order_in_file
from compliant_control.task.order_text import order_text

SERVICES = ("start", "stop", "pause", "resume", "clear_fault", "take_arm", "hand_back")
ENDED = ("completed", "cancelled", "fault")
DISCOVERY = 10.0
"""Seconds for which the node is looked for,"""
SILENCE = 10.0
"""and for which its status may stay away."""
LONGEST_CHECK = 600.0
"""Seconds for an answer, which for `start` waits for the check."""
POLL_PERIOD = 0.05

Status = dict[str, Any]
"""A message of `~/status`."""


class NodeLost(CompliantControlError):
    """The node cannot be found, or has fallen silent."""


class JobClient:
    """Each call waits, and raises Refused with the node's reason. `node` need not be spun."""

    def __init__(self, node: Node, controller: str = "controller_node") -> None:
        self.status: Status = {}
        """The newest that has been waited for."""
        self.on_status: Callable[[Status], None] = lambda _: None
        """Is called while any call waits, twenty times a second."""
        self._name = controller
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        try:
            self._statuses = RawSubscription(node, String, f"{controller}/status", latched)
        except (NameValidationException, ValueError):
            raise CompliantControlError(
                f"{controller} is no name of a node. Give one such as /arm/controller_node."
            ) from None
        self._jobs = node.create_publisher(String, f"{controller}/set_job", 10)
        self._services = {
            name: BlockingClient(node, Trigger, f"{controller}/{name}") for name in SERVICES
        }
        self._heard_at = time.monotonic()

    def connect(self, patience: float = DISCOVERY) -> Status:
        """Wait until the node is active, and hears its arm. Raises NodeLost."""
        self.status = {}
        give_up = time.monotonic() + patience
        while time.monotonic() < give_up:
            self._listen()
            ready = all(client.ready for client in self._services.values())
            if self.status.get("connected") and ready and self._jobs.get_subscription_count():
                return self.status
        if self.status and not self.status["connected"]:
            raise NodeLost(f"{self._name} does not hear its arm. Its log says what it waits for.")
        raise NodeLost(
            f"No active node {self._name} was found in {patience:g} s. Launch it, and check its "
            "name and ROS_DOMAIN_ID."
        )

    def send(self, job: Order | str, overrides: Mapping[str, Any] | None = None) -> list[str]:
        """Have the node take a job: a file or a shipped scenario. Returns the warnings."""
        order = job if isinstance(job, Order) else order_in_file(job, overrides)
        mark = order.id or uuid.uuid4().hex
        text = order_text(replace(order, id=mark))
        earlier = max((one["number"] for one in self._listen(0.0)["requests"]), default=0)
        self._jobs.publish(String(data=text))

        def answers(status: Status) -> list[Any]:
            return [a for a in status["requests"] if a["id"] == mark and a["number"] > earlier]

        answer = answers(self.wait(answers))[0]
        if not answer["accepted"]:
            raise Refused(answer["reason"])
        return list(answer["warnings"])

    def ask(self, service: str) -> None:
        """Call one of SERVICES. After `start` and `resume`, `status` is of that run."""
        before = self._listen(0.0)
        answer = self._services[service].call(Trigger.Request(), LONGEST_CHECK, self._attend)
        if answer is None:
            raise NodeLost(f"{self._name} does not answer. Read its log, and check the arm.")
        if not answer.success:
            raise Refused(answer.message)
        if (count := f"{service}s") in before:
            self.wait(lambda status: status[count] > before[count])

    def wait(self, condition: Callable[[Status], Any] | None = None) -> Status:
        """The first status that meets the condition; by default, that the job has ended."""
        met = condition or (lambda status: status["state"] in ENDED)
        self._listen(0.0)
        while not met(self.status):
            self._attend()
        return self.status

    def _attend(self) -> None:
        self.on_status(self._listen())
        if time.monotonic() - self._heard_at > SILENCE:
            raise NodeLost(f"{self._name} has fallen silent. Read its log, and check the arm.")

    def _listen(self, seconds: float = POLL_PERIOD) -> Status:
        self._statuses.wait(round(seconds * 1e9))
        if (taken := self._statuses.take()) is not None:
            self.status = json.loads(deserialize_message(taken[0], String).data)
            self._heard_at = time.monotonic()
        return self.status


def run_job(
    client: JobClient, order: Order | None, resume: bool, cancelled: Callable[[], bool]
) -> Status:
    """Send a job, run it and return its last status, with `completed`, `succeeded` and `warnings`.

    With no order, run or resume the node's own. A refusal is the state `refused`. Once `cancelled`,
    the job is stopped, or never started.
    """
    warnings: list[str] = []
    try:
        mark = client.connect()["id"]
        if order is not None:
            mark = order.id or uuid.uuid4().hex
            warnings = client.send(replace(order, id=mark))
        status = _run(client, mark, "resume" if resume else "start", cancelled)
    except Refused as refusal:
        fault = "infeasible" if "fails the check" in str(refusal) else "refused"
        status = _unrun(client, "refused") | {"fault": fault, "message": str(refusal)}
    completed = status["state"] == "completed"
    succeeded = completed and not status["figures"]["breaks_tolerance"]
    return status | {"completed": completed, "succeeded": succeeded, "warnings": warnings}


def _run(
    client: JobClient, mark: str | None, service: str, cancelled: Callable[[], bool]
) -> Status:
    if cancelled():
        return _unrun(client, "cancelled")
    if client.status["id"] != mark:
        raise Refused("Another program has sent a job since. Send this one again.")
    client.ask(service)
    starts = client.status["starts"]

    def over(status: Status) -> bool:
        return status["state"] in ENDED or (status["starts"], status["id"]) != (starts, mark)

    if not over(client.wait(lambda status: over(status) or cancelled())):
        client.ask("stop")
    status = client.wait(over)
    if status["state"] in ENDED and status["starts"] == starts:
        return status
    return _unrun(client, "cancelled") | {"message": "Another job or path has taken its place."}


def _unrun(client: JobClient, state: str) -> Status:
    blank = dict.fromkeys(("fault", "message", "figures", "touch_off", "time_left"))
    return client.status | blank | {"state": state, "passed": False, "progress": 0.0}
