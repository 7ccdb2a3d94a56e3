"""Sinks that show on topics what the controller does."""

from typing import Any

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header, String

from compliant_control.control.phases import PHASES
from compliant_control.controller import Controller
from compliant_control.ros.runtime.ring import Cycles
from compliant_control.ros.runtime.service import Sink
from compliant_control.ros.runtime.wire import BLANK, FormPublisher, RawPublisher

QOS = QoSProfile(depth=10)


def telemetry_topics(node: Node, controller: Controller) -> list[Sink]:
    """Each publishes a column of a batch's newest cycle, if anyone listens."""
    header = Header(frame_id=controller.arm.root_frame)
    names = list(controller.joint_names)
    number = Float64(data=BLANK)
    point = PointStamped(header=header, point=Point(x=BLANK, y=BLANK, z=BLANK))
    efforts = JointState(header=header, name=names, effort=[BLANK] * len(names))
    forms = {
        **dict.fromkeys(("force_target", "force"), number),
        **dict.fromkeys(("position_target", "position"), point),
    }
    sinks = [_phase_topic(node)]
    if controller.scenario.driver.takes_positions:
        positions = JointState(header=header, name=names, position=[BLANK] * len(names))
        sinks.append(_column_topic(node, "torque", positions, "commanded_positions"))
    else:
        forms |= dict.fromkeys(("torque", "force_torque", "motion_torque"), efforts)
    return sinks + [_column_topic(node, column, form, column) for column, form in forms.items()]


def _phase_topic(node: Node) -> Sink:
    topic = RawPublisher(node, String, "~/phase", QOS)
    messages = [serialize_message(String(data=phase)) for phase in PHASES]

    def publish(cycles: Cycles) -> None:
        if topic.heard:
            topic.publish(messages[int(cycles["row"]["phase"][-1])])

    return publish


def _column_topic(node: Node, column: str, form: Any, name: str) -> Sink:
    topic = FormPublisher(node, form, f"~/{name}", QOS)
    stamped = hasattr(form, "header")

    def publish(cycles: Cycles) -> None:
        if topic.heard:
            stamp_ns = int(cycles["stamp_ns"][-1]) if stamped else None
            topic.fill_in(cycles["row"][column][-1], stamp_ns)

    return publish
