"""The order of an array of positions, against the parameter of the controller that takes it."""

import threading

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Float64MultiArray
from support.driven import DrivenArm
from support.nodes import node_bench
from support.streamed import SCENARIO, STREAMED

from compliant_control.model.arm import Arm
from compliant_control.ros.driver import joint_order
from compliant_control.ros.driver.joint_order import JointOrder
from compliant_control.scenario import changed

TOPIC = {"driver.command_topic": "forward/commands"}
NAMES = list(Arm(SCENARIO).joint_names)
BACKWARDS = NAMES[::-1]


@pytest.fixture
def bench(tmp_path):
    with node_bench(tmp_path) as bench:
        yield bench


@pytest.fixture
def forward(bench):
    """A controller that takes the joints backwards, and the commands that it has heard."""
    context = bench.node.context
    node = rclpy.create_node("forward", namespace=bench.sandbox.namespace, context=context)
    node.declare_parameter("joints", BACKWARDS)
    heard = []
    node.create_subscription(Float64MultiArray, "~/commands", heard.append, 10)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    thread = threading.Thread(target=executor.spin)
    thread.start()
    yield heard
    executor.shutdown()
    thread.join()
    node.destroy_node()


def test_no_position_goes_out_in_a_wrong_order_and_the_log_has_the_right_one(bench, forward):
    arm = DrivenArm(bench, STREAMED | TOPIC | {"driver.lockstep": True}, {})
    node = bench.start("controller_node", arm.settings)
    advice = f"driver.command_joints: [{', '.join(BACKWARDS)}]"
    bench.until(lambda: advice in node.output.read_text())
    assert not forward


def test_the_right_order_passes(bench, forward, monkeypatch):
    monkeypatch.setattr(joint_order, "DISCOVERY", float("inf"))
    scenario = changed(SCENARIO, TOPIC | {"driver.command_joints": BACKWARDS})
    order = JointOrder(bench.node, scenario, NAMES)
    assert "the joints of" in order.lacking()
    bench.until(lambda: order.lacking() is None)


def test_a_subscriber_without_parameters_is_waited_for_only_a_while(bench, monkeypatch):
    order = JointOrder(bench.node, changed(SCENARIO, TOPIC), NAMES)
    assert "the joints of" in order.lacking()
    monkeypatch.setattr(joint_order, "DISCOVERY", 0.0)
    bench.until(lambda: order.lacking() is None)
