import pytest
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray
from support.nodes import node_bench

from compliant_control.ros.runtime.wire import LATCHED


def test_it_speaks_as_told_follows_the_tool_switch_and_keeps_the_last_torque_for_good(tmp_path):
    names = ["joint_3", "gripper", "joint_1", "joint_2"]
    habits = {"plant.adds_gravity": True, "plant.best_effort": True, "plant.state_joints": names}
    clear = {"plant.surface_offset": "[0, 0, -10]", "plant.start": "[0, 0.5, 1]"}
    tool = {"plant.tool.switched": True, "plant.tool.vibration": 0.01}
    with node_bench(tmp_path) as bench:
        node, states = bench.node, []
        node.create_subscription(JointState, "joint_states", states.append, qos_profile_sensor_data)
        commands = node.create_publisher(Float64MultiArray, "effort_commands", 1)
        wrenches = []
        node.create_subscription(WrenchStamped, "wrench", wrenches.append, qos_profile_sensor_data)
        switch = node.create_publisher(Bool, "tool_on", LATCHED)
        switch.publish(Bool(data=True))
        bench.start("plant_node", habits | clear | tool)

        def shake():
            force = wrenches[-1].wrench.force
            return abs(complex(force.x, force.y))

        def moving():
            commands.publish(Float64MultiArray(data=[1.0, 0.0, 0.0]))
            return states and states[-1].velocity[2] > 0

        bench.until(moving)
        node.destroy_publisher(commands)
        speed = states[-1].velocity[2]
        bench.until(lambda: states[-1].velocity[2] > speed + 0.05)
        bench.until(lambda: wrenches and shake() == pytest.approx(0.01))
        switch.publish(Bool(data=False))
        bench.until(lambda: shake() == 0)
        [source] = node.get_publishers_info_by_topic(node.resolve_topic_name("joint_states"))
    assert source.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
    assert states[0].name == names
    assert list(states[0].position) == pytest.approx([1, 0, 0, 0.5], abs=0.01)
