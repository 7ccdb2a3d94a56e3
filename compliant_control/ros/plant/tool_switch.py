"""The controller's switch of the simulated powered tool."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool

from compliant_control.ros.driver.topics import confined
from compliant_control.ros.plant.simulated_driver import SimulatedDriver
from compliant_control.ros.runtime.wire import LATCHED, RawSubscription
from compliant_control.scenario import Scenario


def switch_reader(node: Node, scenario: Scenario, driver: SimulatedDriver) -> Callable[[], None]:
    """The call that passes the newest message on `driver.tool_topic` to the driver.

    The loop makes it before each period, so that a switch acts with the command that follows it.
    """
    if not scenario.plant.tool.switched:
        return lambda: None
    topic = confined(scenario.driver.tool_topic, scenario.driver, simulated=True)
    messages = RawSubscription(node, Bool, topic, LATCHED)

    def read() -> None:
        if taken := messages.take():
            driver.switch_tool(deserialize_message(taken[0], Bool).data)

    return read
