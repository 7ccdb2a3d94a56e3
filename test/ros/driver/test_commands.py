import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from compliant_control import load_scenario
from compliant_control.errors import ScenarioError
from compliant_control.ros.driver.commands import CommandFormat

TORQUE = np.array([1.0, 2.0, 3.0])
NAMES = ["a", "bb", "ccc"]
POINT = {"positions": [1.0, 2.0, 3.0]}
LATER = {"time_from_start": Duration(sec=2)}


def command_format(names=("a", "bb", "ccc"), **driver):
    return CommandFormat(load_scenario("default", {"driver": driver}), names)


def test_an_array_is_in_the_drivers_order():
    command = command_format(command_joints=["ccc", "a", "bb"])
    assert list(deserialize_message(command.encode(TORQUE), Float64MultiArray).data) == [3, 1, 2]
    assert command.decode(serialize_message(Float64MultiArray(data=[3.0, 1.0, 2.0]))) == [1, 2, 3]


@pytest.mark.parametrize("last", ["c", "cccc"])
def test_a_joint_state_has_names_and_efforts_alone(last):
    command = command_format(("a", "b", last), command_type="joint_state")
    expected = JointState(name=["a", "b", last], effort=TORQUE.tolist())
    assert deserialize_message(command.encode(TORQUE), JointState) == expected
    other = JointState(name=[last, "x", "a", "b"], position=[0.0] * 4, effort=[3.0, 9.0, 1.0, 2.0])
    assert command.decode(serialize_message(other)) == [1, 2, 3]
    assert command.decode(serialize_message(JointState(name=["a"], effort=[1.0]))) is None


def test_a_joint_state_of_positions_has_no_efforts():
    command = command_format(command_type="joint_state", interface="position")
    expected = JointState(name=NAMES, position=TORQUE.tolist())
    assert deserialize_message(command.encode(TORQUE), JointState) == expected
    assert command.decode(serialize_message(expected)) == [1, 2, 3]
    assert command.decode(serialize_message(JointState(name=NAMES, effort=[1.0] * 3))) is None


def trajectory(*points, names=NAMES):
    return JointTrajectory(joint_names=names, points=[JointTrajectoryPoint(**p) for p in points])


@pytest.mark.parametrize("last", ["c", "cccc"])
def test_a_trajectory_is_one_point_that_is_due_at_once(last):
    names = ["a", "b", last]
    command = command_format(names, command_type="joint_trajectory", interface="position")
    expected = trajectory(POINT, names=names)
    assert deserialize_message(command.encode(TORQUE), JointTrajectory) == expected
    assert command.decode(serialize_message(trajectory(POINT, names=names[::-1]))) == [3, 2, 1]


@pytest.mark.parametrize(
    "message",
    [
        trajectory(),
        trajectory(POINT, names=["a", "bb", "x"]),
        trajectory({"positions": [1.0, 2.0]}),
        trajectory({"positions": [1.0, np.nan, 3.0]}),
        trajectory(POINT | {"velocities": [0.1, 0.0, 0.0]}),
        trajectory(POINT | {"effort": [0.0] * 3}),
        trajectory(POINT | LATER),
        trajectory(POINT, POINT | LATER),
    ],
)
def test_a_refused_or_a_planned_trajectory_is_no_command(message):
    """The guard would take a planned one's goal for the place to go on from."""
    command = command_format(command_type="joint_trajectory", interface="position")
    assert command.decode(serialize_message(message)) is None


def test_a_trajectory_carries_no_torques():
    with pytest.raises(ScenarioError, match=r"Set driver\.interface to position"):
        command_format(command_type="joint_trajectory")


@pytest.mark.parametrize("data", [[], [1.0, 2.0], [1.0, np.nan, 3.0]])
def test_a_bad_array_is_no_command(data):
    assert command_format().decode(serialize_message(Float64MultiArray(data=data))) is None


@pytest.mark.parametrize(
    ("joints", "message"), [(["a", "bb", "cc"], "Did you mean ccc"), (["a", "bb"], "lacks ccc")]
)
def test_the_order_must_name_exactly_the_controlled_joints(joints, message):
    with pytest.raises(ScenarioError, match=message):
        command_format(command_joints=joints)
