"""The codec of a moving base and a ball, against rclpy's."""

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu
from support.nodes import node_bench

from compliant_control.ros.driver.motion import PARTS, MotionReader, decode, motion_writer


@pytest.mark.parametrize("frame", ["", "map", "a_longer_frame"])
def test_it_reads_what_rclpy_writes(frame):
    odometry, imu, point = Odometry(child_frame_id=frame[1:]), Imu(), PointStamped()
    for message in (odometry, imu, point):
        message.header.frame_id, message.header.stamp.sec = frame, 7
    odometry.pose.pose.position.y, odometry.twist.twist.angular.z = 2.0, 3.0
    imu.linear_acceleration.z, point.point.x = 9.8, 0.5
    parts = (*PARTS["base"], *PARTS["ball"])
    found = [
        decode(p, serialize_message(m)) for p, m in zip(parts, (odometry, imu, point), strict=True)
    ]
    assert {stamp_ns for stamp_ns, _ in found} == {7 * 10**9}
    assert [numbers.tolist() for _, numbers in found] == [
        [0, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 3],
        [0, 0, 9.8],
        [0.5, 0, 0],
    ]


def test_a_motion_crosses_dds_once(tmp_path):
    with node_bench(tmp_path) as bench:
        reader, write = MotionReader(bench.node, "base"), motion_writer(bench.node, "base", False)
        sent = np.arange(16.0)
        bench.until(lambda: write(5, sent) or reader.read() or reader.behind(5) is None)
        assert np.array_equal(reader.take(), sent)
        bench.until(lambda: np.isnan(reader.take()).all())
