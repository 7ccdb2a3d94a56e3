"""The topic that switches a powered tool on and off."""

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from std_msgs.msg import Bool

from compliant_control.ros.driver.topics import confined
from compliant_control.ros.runtime.wire import LATCHED, RawPublisher
from compliant_control.scenario.driver import DriverSettings

FLEETING = QoSProfile(
    depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL, lifespan=Duration(seconds=1)
)
"""For the guard, whose old word must not reach a reader that joins during a later job."""


class ToolSwitch:
    """It is quick enough for the loop."""

    def __init__(self, node: Node, driver: DriverSettings, qos: QoSProfile = LATCHED) -> None:
        self._topic = RawPublisher(node, Bool, confined(driver.tool_topic, driver), qos)
        self._messages = [serialize_message(Bool(data=on)) for on in (False, True)]
        self.on: bool | None = None
        """What was sent last."""

    def send(self, on: bool) -> None:
        """Publish it."""
        self.on = on
        self._topic.publish(self._messages[on])
