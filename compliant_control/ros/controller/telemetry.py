"""A sink that shows on topics what the controller does."""

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header, String

from compliant_control.control.controller import Controller
from compliant_control.control.phases import PHASES
from compliant_control.ros.runtime.ring import Cycles
from compliant_control.ros.runtime.wire import BLANK, FormPublisher, RawPublisher

QOS = QoSProfile(depth=10)


class TelemetryTopics:
    """Publishes columns of each batch's newest cycle, each on `~/column`, if anyone listens."""

    def __init__(self, node: Node, controller: Controller) -> None:
        header, names = Header(frame_id=controller.arm.root_frame), list(controller.joint_names)
        number = Float64(data=BLANK)
        point = PointStamped(header=header, point=Point(x=BLANK, y=BLANK, z=BLANK))
        efforts = JointState(header=header, name=names, effort=[BLANK] * len(names))
        forms = {
            **dict.fromkeys(("force_target", "force"), number),
            **dict.fromkeys(("position_target", "position"), point),
            **dict.fromkeys(("torque", "force_torque", "motion_torque"), efforts),
        }
        self._topics = [
            (column, FormPublisher(node, form, f"~/{column}", QOS), form is not number)
            for column, form in forms.items()
        ]
        self._phase = RawPublisher(node, String, "~/phase", QOS)
        self._phases = [serialize_message(String(data=phase)) for phase in PHASES]

    def __call__(self, cycles: Cycles) -> None:
        row, stamp_ns = cycles[-1]["row"], int(cycles[-1]["stamp_ns"])
        if self._phase.heard:
            self._phase.publish(self._phases[int(row["phase"])])
        for column, topic, stamped in self._topics:
            if topic.heard:
                topic.fill_in(row[column], stamp_ns if stamped else None)
