"""The ROS type of a driver's commands."""

from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from compliant_control.messages.commands import CommandCodec


class CommandFormat(CommandCodec):
    """A codec that also knows its rclpy message class."""

    @property
    def message_type(self) -> type:
        """The class to publish or subscribe with."""
        return JointState if self.by_name else Float64MultiArray
