"""What a person at the arm, or a failing driver, can do to plant_node, on standard types."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Vector3
from rclpy.node import Node
from std_msgs.msg import Float64, Float64MultiArray
from std_srvs.srv import SetBool

from compliant_control.errors import CompliantControlError
from compliant_control.ros.driver.topics import confined
from compliant_control.ros.plant.simulated_driver import COMMANDED, HOLDING, SimulatedDriver
from compliant_control.scenario.driver import DriverSettings

SLIDER_PERIOD = 0.05
"""Seconds between two reports of the speed slider."""

log = logging.getLogger(__name__)


def serve_pendant(node: Node, driver: SimulatedDriver) -> None:
    """Give the node its services and its two topics."""
    services: dict[str, Callable[[bool], None]] = {
        "switch": lambda ours: driver.switch(COMMANDED if ours else HOLDING),
        "run_program": driver.run_program,
        "freeze_states": driver.freeze_states,
        "withhold_states": driver.withhold_states,
    }
    for name, action in services.items():
        node.create_service(SetBool, f"~/{name}", partial(_serve, action))
    node.create_subscription(
        Float64MultiArray, "~/jog", lambda jog: _use("jog", driver.jog, list(jog.data)), 10
    )
    node.create_subscription(
        Vector3, "~/push", lambda push: _use("push", driver.push, [push.x, push.y, push.z]), 10
    )


def slider_reporter(node: Node, settings: DriverSettings) -> Callable[[], None]:
    """The call that publishes the slider on `driver.speed_topic`. `~/slider` moves it."""
    reading = Float64(data=float(settings.full_speed))
    topic = confined(str(settings.speed_topic), settings, simulated=True)
    publisher = node.create_publisher(Float64, topic, 1)

    def move(share: Float64) -> None:
        reading.data = share.data * settings.full_speed

    node.create_subscription(Float64, "~/slider", move, 10)
    return partial(publisher.publish, reading)


def _serve(action: Callable[[bool], None], request: Any, response: Any) -> Any:
    try:
        action(request.data)
    except CompliantControlError as error:
        response.message = str(error)
    else:
        response.success = True
    return response


def _use(name: str, action: Callable[[list[float]], None], numbers: list[float]) -> None:
    try:
        action(numbers)
    except CompliantControlError as error:
        log.warning("Ignored a %s: %s", name, error)
