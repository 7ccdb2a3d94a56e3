"""The ROS type of a driver's commands."""

from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from compliant_control.errors import CompliantControlError
from compliant_control.messages.commands import CommandCodec


class CommandFormat(CommandCodec):
    """A codec that also knows its rclpy message class."""

    @property
    def message_type(self) -> type:
        """The class to publish or subscribe with."""
        if self.type == "joint_trajectory":
            return _joint_trajectory()
        return JointState if self.type == "joint_state" else Float64MultiArray


def _joint_trajectory() -> type:
    """Imported late, so that the other types work without its package."""
    try:
        from trajectory_msgs.msg import JointTrajectory
    except ImportError:
        raise CompliantControlError(
            "driver.command_type: joint_trajectory needs trajectory_msgs. Install it with rosdep, "
            "or with pip install 'compliant-control[ros]'."
        ) from None
    return JointTrajectory
