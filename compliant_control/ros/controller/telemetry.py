"""A sink that shows on topics what the controller does."""

from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header, String

from compliant_control.control.controller import Controller
from compliant_control.control.phases import PHASES
from compliant_control.messages.cdr import SECOND_NS
from compliant_control.ros.runtime.ring import Cycles


class TelemetryTopics:
    """Publishes columns of each batch's newest cycle, each on `~/column`, if anyone listens."""

    def __init__(self, node: Node, controller: Controller) -> None:
        self._frame, self._joint_names = controller.arm.root_frame, list(controller.joint_names)
        columns: dict[str, tuple[type, Callable[[Any, int], Any]]] = {
            "phase": (String, lambda index, _: String(data=PHASES[int(index)])),
            "force_target": (Float64, self._number),
            "force": (Float64, self._number),
            "position_target": (PointStamped, self._point),
            "position": (PointStamped, self._point),
            "torque": (JointState, self._efforts),
            "force_torque": (JointState, self._efforts),
            "motion_torque": (JointState, self._efforts),
        }
        self._topics = [
            (column, node.create_publisher(message_type, f"~/{column}", 10), convert)
            for column, (message_type, convert) in columns.items()
        ]

    def __call__(self, cycles: Cycles) -> None:
        newest = cycles[-1]
        for column, publisher, convert in self._topics:
            if publisher.get_subscription_count():
                publisher.publish(convert(newest["row"][column], int(newest["stamp_ns"])))

    def _number(self, value: Any, stamp_ns: int) -> Float64:
        return Float64(data=float(value))

    def _point(self, value: Any, stamp_ns: int) -> PointStamped:
        x, y, z = value.tolist()
        return PointStamped(header=self._header(stamp_ns), point=Point(x=x, y=y, z=z))

    def _efforts(self, value: Any, stamp_ns: int) -> JointState:
        header = self._header(stamp_ns)
        return JointState(header=header, name=self._joint_names, effort=value.tolist())

    def _header(self, stamp_ns: int) -> Header:
        seconds, nanoseconds = divmod(stamp_ns, SECOND_NS)
        return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=self._frame)
