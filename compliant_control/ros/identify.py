"""Has a running controller_node identify its arm, and collects the log in this process."""

import json
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from compliant_control.errors import CompliantControlError
from compliant_control.identification.log import NotIdentified, log_dtype, require_alike
from compliant_control.model.arm import Arm
from compliant_control.ros.controller.identification import QOS, TOPIC
from compliant_control.ros.runtime.own_node import own_node
from compliant_control.ros.runtime.robot_description import with_description
from compliant_control.ros.runtime.wire import BlockingClient, RawSubscription
from compliant_control.scenario import Scenario

DISCOVERY = 10.0
"""Seconds for which the node is looked for,"""
PATIENCE = 20.0
"""and in which it must answer."""
POLL_PERIOD = 0.25
"""Seconds."""
LEAST_HEARD = 0.95
"""The share of the cycles that must arrive."""

Progress = Callable[[float, str], None]


def identify_through(name: str, scenario: Scenario, progress: Progress) -> tuple[Any, Scenario]:
    """The rows, and the scenario with its URDF. If this is interrupted, the arm is stopped."""
    with own_node("identify") as node:
        try:
            remote = _Remote(node, name)
        except (NameValidationException, ValueError):
            raise CompliantControlError(
                f"--node {name} is no name of a node. Give one such as /arm/controller_node."
            ) from None
        status = remote.connect()
        scenario = with_description(node, scenario)
        names = list(Arm(scenario).joint_names)
        if names != status["joint_names"]:
            raise CompliantControlError(
                f"{name} has the joints {', '.join(status['joint_names'])}, and {scenario.source} "
                f"has {', '.join(names)}. Give the scenario that the node runs."
            )
        require_alike(name, status["interface"], status["adds_gravity"], scenario)
        try:
            remote.ask("identify")
            return remote.follow(log_dtype(len(names)), progress), scenario
        except KeyboardInterrupt:
            remote.ask("stop")
            raise


class _Remote:
    def __init__(self, node: Node, name: str) -> None:
        self._name = name
        self._rows = RawSubscription(node, Float64MultiArray, f"{name}/{TOPIC}", QOS)
        self._services = {
            service: BlockingClient(node, Trigger, f"{name}/{service}")
            for service in ("identify", "identify_status", "stop")
        }

    def connect(self) -> dict[str, Any]:
        """The status, once the node is there."""
        give_up = time.monotonic() + DISCOVERY
        while not all(client.ready for client in self._services.values()):
            if time.monotonic() > give_up:
                raise CompliantControlError(
                    f"No node {self._name} was found in {DISCOVERY:g} s. Launch it, check "
                    "ROS_DOMAIN_ID, or name it with --node. To simulate, add --offline."
                )
            time.sleep(POLL_PERIOD)
        while not self._rows.publishers and time.monotonic() < give_up:
            time.sleep(POLL_PERIOD)
        return self._status()

    def ask(self, service: str) -> str:
        answer = self._services[service].call(Trigger.Request(), PATIENCE)
        if answer is None:
            raise NotIdentified(f"{self._name} does not answer. Read its log, and check the arm.")
        if not answer.success:
            raise NotIdentified(f"{self._name} refuses: {answer.message}")
        return str(answer.message)

    def follow(self, dtype: Any, progress: Progress) -> Any:
        parts = [np.zeros(0)]
        status = self._status()
        while True:
            time.sleep(POLL_PERIOD)
            while (taken := self._rows.take()) is not None:
                parts.append(np.array(deserialize_message(taken[0], Float64MultiArray).data))
            if status["problem"]:
                raise NotIdentified(status["problem"])
            if status["finished"]:
                break
            progress(status["progress"], "identify")
            status = self._status()
        rows = np.concatenate(parts).view(dtype)
        if len(rows) < LEAST_HEARD * status["cycles"]:
            raise NotIdentified(
                f"Only {len(rows)} of {status['cycles']} cycles arrived. Run this on the "
                "controller's computer, or have the node record, and use --bag."
            )
        return rows

    def _status(self) -> dict[str, Any]:
        return dict(json.loads(self.ask("identify_status")))
