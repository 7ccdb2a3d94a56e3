import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from compliant_control import load_scenario
from compliant_control.errors import ScenarioError
from compliant_control.ros.driver.commands import CommandFormat

TORQUE = np.array([1.0, 2.0, 3.0])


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


@pytest.mark.parametrize("data", [[], [1.0, 2.0], [1.0, np.nan, 3.0]])
def test_a_bad_array_is_no_command(data):
    assert command_format().decode(serialize_message(Float64MultiArray(data=data))) is None


@pytest.mark.parametrize(
    ("joints", "message"), [(["a", "bb", "cc"], "Did you mean ccc"), (["a", "bb"], "lacks ccc")]
)
def test_the_order_must_name_exactly_the_controlled_joints(joints, message):
    with pytest.raises(ScenarioError, match=message):
        command_format(command_joints=joints)
