"""The controller's side of a driver's topics: measurements in, commands out."""

from collections.abc import Callable, Sequence
from time import monotonic_ns

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState

from compliant_control.errors import suggest
from compliant_control.messages.cdr import decode_wrench
from compliant_control.messages.joint_states import JointStateDecoder
from compliant_control.ros.driver.commands import CommandFormat
from compliant_control.ros.driver.motion import MotionReader
from compliant_control.ros.driver.topics import driver_topics
from compliant_control.ros.runtime.wire import (
    COMMAND_QOS,
    RawPublisher,
    RawSubscription,
    sensor_qos,
)
from compliant_control.scenario import Scenario

STATE_DEPTH = 16
"""Enough that a gripper's messages on the same topic do not push out the arm's."""


class DriverLink:
    """Holds the newest measurements. Unless `commanding`, it has no publisher."""

    def __init__(
        self, node: Node, scenario: Scenario, joint_names: Sequence[str], *, commanding: bool = True
    ) -> None:
        topics = driver_topics(node, scenario.driver)
        command = CommandFormat(scenario, joint_names)
        self._interface = scenario.driver.interface
        self._positional = scenario.driver.takes_positions
        self.has_sensor = scenario.sensor.present
        self.joints = JointStateDecoder(joint_names)
        self.wrench = np.full(6, np.nan)
        self.state_stamp_ns: int | None = None
        """The stamp of the newest state or, if the driver leaves that zero, `unstamped()`."""
        self.unstamped: Callable[[], int] = monotonic_ns
        self.wrench_stamp_ns: int | None = None
        self.states = RawSubscription(node, JointState, topics.state, sensor_qos(STATE_DEPTH))
        self.wrenches = RawSubscription(node, WrenchStamped, topics.wrench, sensor_qos(1))
        self.motion = MotionReader(node, scenario.watches)
        self.commands = (
            RawPublisher(node, command.message_type, topics.command, COMMAND_QOS)
            if commanding
            else None
        )
        self.encode = command.encode
        """Torques or positions in the order of `joint_names`, as the driver's command."""

    def read_state(self, most: int = STATE_DEPTH) -> int | None:
        """Take the joint states that have come. The newest stamp, if they make a whole state."""
        whole = False
        for _ in range(most):
            if (taken := self.states.take()) is None:
                break
            whole |= self.joints.decode(taken[0])
        if not whole or self._reads_zeros():
            return None
        self.state_stamp_ns = self.joints.stamp_ns or self.unstamped()
        return self.state_stamp_ns

    def read_wrench(self) -> bool:
        """Take the newest wrench, and say whether there was one."""
        if (taken := self.wrenches.take()) is None:
            return False
        self.wrench_stamp_ns = decode_wrench(taken[0], self.wrench)
        return True

    def lacking(self) -> str | None:
        """What must still come before the first command, and what to check."""
        if self._reads_zeros():
            return (
                f"positions other than zero on {self.states.topic}. A driver sends zeros until it "
                "has read the arm. If the arm does stand there, jog it a little."
            )
        if self.state_stamp_ns is None:
            missing = self.joints.missing()
            others = self.joints.others()
            if missing and others:
                hint = f"The URDF and the driver must agree. {suggest(missing[0], others)}"
            else:
                hint = "Start the driver, or set driver.state_topic."
            return f"positions of {', '.join(missing)} on {self.states.topic}. {hint}"
        if self._positional and not np.isfinite(self.joints.positions).all():
            return f"finite positions on {self.states.topic}. Check that the driver reads the arm."
        if self.has_sensor and self.wrench_stamp_ns is None:
            without = "" if self._positional else ", or sensor.present: false"
            return (
                f"a wrench on {self.wrenches.topic}. Start the sensor, or set "
                f"driver.wrench_topic{without}."
            )
        if unheard := self.motion.behind():
            return f"a message on {unheard.topic}. Start what measures it, or remap the topic."
        if self.commands and not self.commands.heard:
            return (
                f"a subscriber to {self.commands.topic}. Activate the driver's {self._interface} "
                "controller, or set driver.command_topic and driver.command_type."
            )
        return None

    def _reads_zeros(self) -> bool:
        """Such a state counts as none, as a position command would follow it."""
        return self._positional and bool(self.commands) and not self.joints.positions.any()
