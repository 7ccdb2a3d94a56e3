"""The controller's side of a driver's topics: measurements in, commands out."""

from collections.abc import Sequence
from time import monotonic_ns

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from compliant_control.errors import suggest
from compliant_control.ros.cdr import CommandEncoder, decode_wrench
from compliant_control.ros.joint_states import JointStateDecoder
from compliant_control.ros.wire import COMMAND_QOS, RawPublisher, RawSubscription, sensor_qos

STATE_DEPTH = 16
"""Enough that a gripper's messages on the same topic do not push out the arm's."""


class DriverLink:
    def __init__(self, node: Node, joint_names: Sequence[str], *, has_sensor: bool) -> None:
        self.has_sensor = has_sensor
        self.joints = JointStateDecoder(joint_names)
        self.wrench = np.full(6, np.nan)
        self.state_stamp_ns: int | None = None
        """The stamp of the newest state or, if the driver leaves that zero, when it was read."""
        self.wrench_stamp_ns: int | None = None
        self.states = RawSubscription(node, JointState, "joint_states", sensor_qos(STATE_DEPTH))
        self.wrenches = RawSubscription(node, WrenchStamped, "wrench", sensor_qos(1))
        self.commands = RawPublisher(node, Float64MultiArray, "effort_commands", COMMAND_QOS)
        self.encode = CommandEncoder(len(joint_names)).encode

    def read_state(self) -> int | None:
        """Take all joint states that have come. The newest stamp, if they make a whole state."""
        take, joints, whole = self.states.take, self.joints, False
        for _ in range(STATE_DEPTH):
            if (taken := take()) is None:
                break
            whole |= joints.decode(taken[0])
        if not whole:
            return None
        self.state_stamp_ns = joints.stamp_ns or monotonic_ns()
        return self.state_stamp_ns

    def read_wrench(self) -> bool:
        """Take the newest wrench, and say whether there was one."""
        if (taken := self.wrenches.take()) is None:
            return False
        self.wrench_stamp_ns = decode_wrench(taken[0], self.wrench)
        return True

    def lacking(self) -> str | None:
        """What must still come before the first command, and what to check."""
        if self.state_stamp_ns is None:
            missing, others = self.joints.missing(), self.joints.others()
            if missing and others:
                hint = f"The URDF and the driver must agree. {suggest(missing[0], others)}"
            else:
                hint = "Start the driver, or remap joint_states."
            return f"positions of {', '.join(missing)} on {self.states.topic}. {hint}"
        if self.has_sensor and self.wrench_stamp_ns is None:
            return f"a wrench on {self.wrenches.topic}. Remap wrench, or set sensor.present: false."
        if not self.commands.heard:
            return (
                f"a subscriber to {self.commands.topic}. Activate the driver's effort controller, "
                "or remap effort_commands."
            )
        return None
