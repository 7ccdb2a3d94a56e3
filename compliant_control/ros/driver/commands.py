"""The ROS type of a driver's commands."""

from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from compliant_control.messages.commands import CommandCodec


class CommandFormat(CommandCodec):
    @property
    def message_type(self) -> type:
        chosen: type = JointState if self.by_name else Float64MultiArray
        return chosen
