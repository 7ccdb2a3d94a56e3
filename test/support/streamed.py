"""An arm that takes positions, behind plant_node, and the commands that it gets."""

import numpy as np

from compliant_control import load_scenario
from compliant_control.model.arm import Arm
from compliant_control.ros.driver.commands import CommandFormat
from compliant_control.ros.runtime.wire import RawSubscription, sensor_qos

RATE = 125
SETTINGS = {"control.rate": RATE, "control.clearance": 0.01, "path.laps": 1000}
SCENARIO = load_scenario("position", SETTINGS)
STREAMED = SETTINGS | {"scenario": "position"}
"""The nodes' parameters."""
TARGET = SCENARIO.force.target


class Wire:
    """Hears every command on the topic, whoever sends it."""

    def __init__(self, bench, command_type="array"):
        scenario = load_scenario("position", {"driver.command_type": command_type})
        self._format = CommandFormat(scenario, Arm(scenario).joint_names)
        kind = self._format.message_type
        self._messages = RawSubscription(bench.node, kind, "position_commands", sensor_qos(50_000))

    def take(self):
        """Those since the last call, a row each."""
        return np.array([self._format.decode(data) for data, _ in iter(self._messages.take, None)])


def assert_smooth(commands):
    """Within each joint's speed, acceleration and jerk."""
    arm = Arm(SCENARIO)
    for order, limit in enumerate((arm.speed_limit, arm.acceleration_limit, arm.jerk_limit), 1):
        derivative = np.diff(commands, order, axis=0) * RATE**order
        assert (np.abs(derivative) <= 1.001 * limit[arm.order]).all(), order
