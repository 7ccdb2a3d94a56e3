"""The arm's URDF from ROS, for a scenario that names no file."""

import logging
from dataclasses import replace
from time import monotonic

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import String

from compliant_control.errors import ScenarioError
from compliant_control.ros.runtime.wire import LATCHED, RawSubscription
from compliant_control.scenario import Scenario

NAME = "robot_description"
PATIENCE = 30.0
"""Seconds that the topic is waited for."""

log = logging.getLogger(__name__)


def with_description(node: Node, scenario: Scenario, patience: float = PATIENCE) -> Scenario:
    """The scenario with a URDF: its own, else the node's parameter, else the latched topic.

    This blocks until the topic comes. The node need not be spinning.
    """
    if scenario.robot.urdf is not None or scenario.description is not None:
        return scenario
    text = node.get_parameter(NAME).value if node.has_parameter(NAME) else None
    if not isinstance(text, (str, type(None))):
        raise ScenarioError(f"The parameter {NAME} is {text!r}. Give the text of a URDF.")
    return replace(scenario, description=text or _listen(node, scenario.source, patience))


def _listen(node: Node, source: str, patience: float) -> str:
    others = set(node.subscriptions)
    subscription = RawSubscription(node, String, NAME, LATCHED)
    log.info("The scenario has no robot.urdf. Waiting for %s.", subscription.topic)
    give_up = monotonic() + patience
    try:
        while (taken := subscription.take()) is None:
            if monotonic() > give_up:
                raise ScenarioError(
                    f"{source}: robot.urdf is missing, and nothing came on {subscription.topic} "
                    f"in {patience:g} s. Name a URDF, start robot_state_publisher, or remap {NAME}."
                )
            subscription.wait(100_000_000)
        return str(deserialize_message(taken[0], String).data)
    finally:
        for own in set(node.subscriptions) - others:
            node.destroy_subscription(own)
