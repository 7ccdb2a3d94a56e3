"""What the node shows of an identification. The fit is left to whoever asked for it."""

import json
from array import array

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from std_msgs.msg import Float64MultiArray

from compliant_control.control.phases import IDENTIFY
from compliant_control.controller import Controller
from compliant_control.identification.log import COLUMNS
from compliant_control.ros.runtime.ring import Cycles
from compliant_control.ros.runtime.service import Sink
from compliant_control.ros.runtime.wire import RawPublisher

TOPIC = "identification"
QOS = QoSProfile(depth=500)
"""Reliable, and ten seconds deep."""


def identification_topic(node: Node) -> Sink:
    """Publishes every cycle of the phase `identify`, as rows by `log_dtype`."""
    topic = RawPublisher(node, Float64MultiArray, f"~/{TOPIC}", QOS)

    def publish(cycles: Cycles) -> None:
        marked = cycles["row"]["phase"] == IDENTIFY
        if marked.any() and topic.heard:
            numbers = np.column_stack([cycles["row"][name][marked] for name in COLUMNS])
            topic.publish(serialize_message(Float64MultiArray(data=array("d", numbers.tobytes()))))

    return publish


def status(controller: Controller) -> str:
    """As JSON: how far the last identification is, and what its rows mean."""
    last = controller.identification
    driver = controller.scenario.driver
    return json.dumps(
        {
            "finished": bool(last and last.finished),
            "progress": last.progress if last else 0.0,
            "problem": last and last.problem and (controller.fault_message or last.problem),
            "cycles": len(last.rows) if last else 0,
            "joint_names": controller.joint_names,
            "interface": driver.interface,
            "adds_gravity": driver.adds_gravity,
        }
    )
