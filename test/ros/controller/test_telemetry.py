"""What the sinks publish as bytes, as rclpy reads it."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, String
from support.nodes import node_bench
from visualization_msgs.msg import Marker

from compliant_control import Controller, load_scenario
from compliant_control.control.phases import SLIDE
from compliant_control.control.telemetry import row_dtype
from compliant_control.ros.controller.markers import ARROW, Markers
from compliant_control.ros.controller.telemetry import telemetry_topics
from compliant_control.ros.runtime.ring import Ring

NUMBERS, POINTS = ("force", "force_target"), ("position", "position_target")
EFFORTS = ("torque", "force_torque", "motion_torque")


def xyz(point):
    return [point.x, point.y, point.z]


def test_each_topic_shows_its_column_of_the_newest_cycle(tmp_path):
    controller = Controller(load_scenario("six_joint"))
    source = np.random.default_rng(0).uniform(1, 2, len(controller.telemetry))
    row = source.view(row_dtype(6))[0]
    row["phase"] = SLIDE
    ring = Ring(source, row_dtype(6))
    for stamp_ns in (1, 12_000_000_345):
        ring.push(stamp_ns, 0.0, 0.0, 0)
    cycles = ring.drain()
    types = {"phase": String, "markers/force": Marker} | dict.fromkeys(NUMBERS, Float64)
    types |= dict.fromkeys(POINTS, PointStamped) | dict.fromkeys(EFFORTS, JointState)
    with node_bench(tmp_path) as bench:
        sinks = *telemetry_topics(bench.node, controller), Markers(bench.node, controller.system)
        heard = {name: bench.listen(kind, f"~/{name}") for name, kind in types.items()}
        bench.until(lambda: [sink(cycles) for sink in sinks] and all(heard.values()))
    shown = {name: messages[-1] for name, messages in heard.items()}

    assert shown["phase"].data == "slide"
    assert [shown[name].data for name in NUMBERS] == [row[name] for name in NUMBERS]
    assert [xyz(shown[name].point) for name in POINTS] == [row[name].tolist() for name in POINTS]
    for name in EFFORTS:
        assert list(shown[name].effort) == row[name].tolist()
        assert shown[name].name == controller.joint_names
    for header in (shown[name].header for name in POINTS + EFFORTS):
        assert (header.stamp.sec, header.stamp.nanosec) == (12, 345)
        assert header.frame_id == controller.arm.root_frame
    tail, head = map(xyz, shown["markers/force"].points)
    length = ARROW * row["force"] / controller.scenario.force.peak
    assert np.subtract(head, tail) == pytest.approx(length * row["normal"])
