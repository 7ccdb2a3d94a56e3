"""The codecs, against rclpy's own serialization."""

import struct

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, MultiArrayDimension

from compliant_control.messages import cdr
from compliant_control.messages.joint_states import JointStateDecoder

STAMP_NS = 1_800_000_000_123_456_789


def state(names, positions, velocities=(), frame=""):
    message = JointState(
        name=names, position=[*map(float, positions)], velocity=[*map(float, velocities)]
    )
    message.header.frame_id = frame
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(STAMP_NS, 10**9)
    return serialize_message(message)


@pytest.mark.parametrize("length", range(9))
def test_every_alignment_agrees_with_rclpy(length):
    text, numbers = "x" * length, np.random.default_rng(length).normal(size=6)
    message = deserialize_message(cdr.WrenchEncoder(text).encode(STAMP_NS, numbers), WrenchStamped)
    assert (message.header.frame_id, message.wrench.torque.z) == (text, numbers[5])
    wrench = np.zeros(6)
    assert cdr.decode_wrench(serialize_message(message), wrench) == STAMP_NS
    assert wrench.tolist() == numbers.tolist()

    names, q, v = ["a", "é" + text, "c"], numbers[:3], numbers[3:]
    message = deserialize_message(cdr.JointStateEncoder(names).encode(STAMP_NS, q, v), JointState)
    assert (message.name, [*message.position, *message.velocity]) == (names, numbers.tolist())
    decoder = JointStateDecoder(names)
    assert decoder.decode(state(names, q, v, text))
    assert (decoder.stamp_ns, *decoder.positions, *decoder.velocities) == (STAMP_NS, *numbers)

    message = deserialize_message(cdr.CommandEncoder(6).fill(numbers), Float64MultiArray)
    message.layout.dim = [MultiArrayDimension(label=text, size=6)]
    assert cdr.decode_command(serialize_message(message)) == tuple(numbers)


def test_a_form_takes_percent_signs_and_strided_arrays():
    names, columns = ["%b", "x" * (ord("%") - 1)], np.arange(4.0).reshape(2, 2).T
    data = cdr.JointStateEncoder(names).encode(-1, *columns)
    message = deserialize_message(data, JointState)
    assert (message.name, [*message.position, *message.velocity]) == (names, [0, 2, 1, 3])
    assert (message.header.stamp.sec, message.header.stamp.nanosec) == (-1, 10**9 - 1)


def test_joints_are_matched_by_name_when_the_order_changes():
    decoder = JointStateDecoder(["a", "b"])
    for names in (["a", "g", "b"], ["b", "a", "g"], ["a", "g", "b"]):
        assert decoder.decode(state(names, [1, 2, 3], [4, 5, 6]))
        assert decoder.positions.tolist() == [names.index(name) + 1 for name in "ab"]
        assert decoder.velocities.tolist() == [names.index(name) + 4 for name in "ab"]


def test_partial_messages_are_merged_and_all_joints_must_keep_reporting():
    decoder = JointStateDecoder(["a", "b"])
    assert not decoder.decode(state(["gripper"], [9]))
    assert not decoder.decode(state(["a", "b"], []))
    assert not decoder.decode(state(["b"], [2], [5]))
    assert (decoder.missing(), decoder.others()) == (["a"], ["gripper"])
    assert decoder.decode(state(["a"], [1]))
    np.testing.assert_equal([*decoder.positions, *decoder.velocities], [1, 2, np.nan, 5])
    assert not decoder.decode(state(["a"], [1]))


def test_big_endian():
    data = struct.pack(">4xiII4sII4sIdI4xdI", 1, 2, 1, b"", 1, 2, b"a", 1, 0.5, 1, 0.25, 0)
    decoder = JointStateDecoder(["a"])
    assert decoder.decode(data)
    assert (decoder.stamp_ns, *decoder.positions, *decoder.velocities) == (10**9 + 2, 0.5, 0.25)
