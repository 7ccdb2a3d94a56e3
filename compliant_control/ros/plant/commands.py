"""plant_node's command topic, read as ros2_control's controllers read theirs."""

import logging

import numpy as np
from rclpy.node import Node

from compliant_control.errors import Refused
from compliant_control.messages.trajectories import decode_trajectory, refusal
from compliant_control.ros.driver.commands import CommandFormat
from compliant_control.ros.plant.simulated_driver import SimulatedDriver
from compliant_control.ros.runtime.wire import COMMAND_QOS, RawSubscription
from compliant_control.scenario import Scenario

log = logging.getLogger(__name__)


class CommandReader:
    """Passes each good command to the driver, and says once what is wrong with a bad one."""

    def __init__(self, node: Node, scenario: Scenario, topic: str, driver: SimulatedDriver) -> None:
        self._format = CommandFormat(scenario, driver.plant.joint_names)
        self.messages = RawSubscription(node, self._format.message_type, topic, COMMAND_QOS)
        self._driver = driver
        self._quantity = scenario.driver.commands.name
        self._complaints: set[str] = set()

    def take(self, now_ns: int) -> bool:
        """Whether a good command has come. `now_ns` is the time by the plant's stamps."""
        if (taken := self.messages.take()) is None:
            return False
        try:
            if self._format.type == "joint_trajectory":
                self._follow(taken[0], now_ns)
            else:
                self._forward(taken[0])
        except Refused as fix:
            if str(fix) not in self._complaints:
                self._complaints.add(str(fix))
                log.warning("Ignoring a command. %s", fix)
            return False
        return True

    def _forward(self, data: bytes) -> None:
        if (command := self._format.decode(data)) is None:
            names = ", ".join(self._format.names)
            raise Refused(f"Send one finite {self._quantity} for each of {names}.")
        self._driver.command(command)

    def _follow(self, data: bytes, now_ns: int) -> None:
        trajectory = decode_trajectory(data)
        ours = self._driver.plant.joint_names
        if fix := refusal(trajectory, ours):
            raise Refused(fix)
        wait_ns = trajectory.stamp_ns and trajectory.stamp_ns - now_ns
        times = np.array([wait_ns + point.from_start_ns for point in trajectory.points]) * 1e-9
        if times[-1] < 0:
            raise Refused("It ends in the past. Leave its stamp zero.")
        places = [trajectory.names.index(name) for name in ours]
        positions = np.array([point.positions for point in trajectory.points])
        self._driver.follow(times, positions[:, places])
