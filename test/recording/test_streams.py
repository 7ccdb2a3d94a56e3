import numpy as np
import pytest
from support.bags import EPOCH, MS, Messages, ramp

from compliant_control.recording.bag import BagError, open_bag
from compliant_control.recording.streams import read_streams
from compliant_control.recording.topics import Choice, find_topics


def aligned(path, joints=None, **topics):
    choice = Choice(**topics)
    with open_bag(path) as bag, read_streams(bag, find_topics(bag, choice, joints)) as streams:
        return next(streams.chunks(0.05))


def test_each_state_gets_the_newest_wrench_until_that_is_stale(tmp_path):
    messages = Messages()
    for i in range(200):
        messages.state(EPOCH + i * MS, "ab", [i, 0])
    for i in range(0, 100, 4):
        messages.wrench(EPOCH + (i + 9) * MS, [i, 0, 0, 0, 0, 0], stamp=EPOCH + i * MS)
    force = aligned(messages.save(tmp_path / "bag")).wrench[:, 0]
    assert force[:140].tolist() == np.minimum(np.arange(140) // 4 * 4, 96).tolist()
    assert np.isnan(force[150:]).all()


def test_a_command_answers_the_state_before_it_and_positions_are_no_commands(tmp_path):
    messages = ramp(10)
    for i in range(2, 10):
        messages.command(EPOCH + i * MS + MS // 5, [i, 0])
        messages.command(EPOCH + i * MS, [-1, -1], topic="/forward_position_controller/commands")
    command = aligned(messages.save(tmp_path / "bag")).command[:, 0]
    assert np.isnan(command[:2]).all() and command[2:].tolist() == list(range(2, 10))


def test_joints_are_matched_by_name_and_a_grippers_topic_is_passed_over(tmp_path):
    messages = ramp(5, names=("a", "finger", "b"))
    messages.state(EPOCH, ["finger"], [0.0], topic="/gripper/joint_states")
    path = messages.save(tmp_path / "bag")
    assert aligned(path, ["b", "a"]).positions[3].tolist() == [0.5, 3]
    with pytest.raises(BagError, match=r"lacks the scenario's joints elbow\. It has a, finger, b"):
        aligned(path, ["a", "elbow"])


def test_a_name_is_asked_for_only_among_several(tmp_path):
    messages = ramp(5)
    messages.wrench(EPOCH, [42, 0, 0, 0, 0, 0], topic="/raw")
    path = messages.save(tmp_path / "bag")
    with pytest.raises(BagError, match="--wrench-topic: /ft/wrench, /raw"):
        aligned(path)
    with pytest.raises(BagError, match="Did you mean /raw"):
        aligned(path, wrench="/rav")
    assert aligned(path, wrench="raw").wrench[0, 0] == 42
