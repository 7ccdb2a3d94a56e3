"""What a person at the arm, or a failing driver, can do to plant_node, on standard types."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Vector3
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool

from compliant_control.errors import CompliantControlError
from compliant_control.ros.plant.simulated_driver import EFFORT, HOLDING, SimulatedDriver

log = logging.getLogger(__name__)


def serve_pendant(node: Node, driver: SimulatedDriver) -> None:
    """Give the node its services and its two topics."""
    services: dict[str, Callable[[bool], None]] = {
        "switch": lambda effort: driver.switch(EFFORT if effort else HOLDING),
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
