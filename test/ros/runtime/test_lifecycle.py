"""The controller node under a lifecycle manager, and after an internal error."""

import sys

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.lifecycle import TransitionCallbackReturn
from std_msgs.msg import String
from support.nodes import QUICK, node_bench

from compliant_control.ros.children import Child
from compliant_control.ros.record.trace import read_outcome, read_trace
from compliant_control.ros.runtime.lifecycle import ManagedNode
from compliant_control.ros.runtime.robot_description import LATCHED
from compliant_control.share import share_directory

BREAK_IN_MID_SLIDE = """
import sys
from compliant_control.control import telemetry
from compliant_control.ros import controller_node
from compliant_control.ros.loop import cycle as loop

def record(self, *timing, usual=loop.Loop._record):
    usual(self, *timing)
    if self.controller.telemetry[telemetry.PROGRESS] > 1e-5:
        raise ZeroDivisionError("planted")

loop.Loop._record = record
sys.exit(controller_node.main())
"""


@pytest.fixture
def bench(tmp_path):
    with node_bench(tmp_path) as bench:
        yield bench


def change(bench, label="", number=0):
    """Whether the transition succeeded, and the state after it."""
    transition = Transition(label=label, id=number)
    answer = bench.call(ChangeState, "controller_node/change_state", transition=transition)
    return answer.success, bench.call(GetState, "controller_node/get_state").current_state.label


def test_a_manager_takes_it_through_every_state_with_the_urdf_from_a_topic(bench):
    urdf = (share_directory() / "urdf" / "three_joint_arm.urdf").read_text()
    bench.node.create_publisher(String, "robot_description", LATCHED).publish(String(data=urdf))
    bench.start("plant_node", QUICK)
    own = {"activate": False, "robot.urdf": "null", "robot.tool_frame": "tol"}
    controller = bench.start("controller_node", QUICK | own)
    assert "not active" in bench.ask("start").message
    assert change(bench, number=Transition.TRANSITION_ACTIVATE) == (False, "unconfigured")
    assert change(bench, "configure") == (False, "unconfigured")
    bench.until(lambda: "Did you mean tool" in controller.output.read_text())
    assert not bench.set({"control.rate": -5}).successful
    assert bench.set({"robot.tool_frame": "tool"}).successful
    assert change(bench, "configure") == (True, "inactive")
    assert bench.set({"force.target": 9}).successful
    assert not bench.set({"robot.tool_frame": "base"}).successful
    assert not bench.node.count_publishers("effort_commands")

    for ending, state in (("deactivate", "inactive"), ("shutdown", "finalized")):
        assert change(bench, "activate") == (True, "active")
        bench.until(lambda: bench.ask("start").success)
        bench.reach("slide")
        bench.until(lambda: abs(bench.newest("plant_node")["force"] - 9) < 0.3)
        assert change(bench, ending) == (True, state)
        bench.until(lambda: not bench.node.count_publishers("effort_commands"))
        last = bench.newest()
        assert abs(last["force"]) < 0.5 and abs(last["velocities"]).max() < 0.02
    controller.stop()
    assert controller.process.returncode == 0
    assert "Traceback" not in controller.output.read_text()


def test_an_exception_in_a_transition_is_logged_with_its_cause(bench, caplog):
    node = ManagedNode("managed", context=bench.node.context, namespace=bench.sandbox.namespace)
    node.handlers.update(configure=lambda: 1 / 0, error=lambda: None)
    assert node.trigger_configure() == TransitionCallbackReturn.ERROR
    node.destroy_node()
    assert "transition configure" in caplog.text and "ZeroDivisionError" in caplog.text


def test_an_exception_in_the_loop_unloads_the_tool_and_rests_the_arm(bench):
    sandbox = bench.sandbox
    bench.start("plant_node", QUICK)
    command = [sys.executable, "-c", BREAK_IN_MID_SLIDE, "--ros-args"]
    command += ["-r", f"__ns:={sandbox.namespace}", "-p", f"trace:={bench.trace}"]
    command += ["-p", "scenario:=default", "-p", "autostart:=true"]
    command += [word for key, value in QUICK.items() for word in ("-p", f"{key}:={value}")]
    controller = Child("controller", command, sandbox.environment, sandbox.folder / "broken.log")
    try:
        bench.until(lambda: not controller.running)
    finally:
        controller.stop()
    assert (controller.process.returncode, read_outcome(bench.trace).fault) == (1, "internal_error")
    assert "ZeroDivisionError: planted" in controller.output.read_text()
    truth = read_trace(sandbox.folder / "plant_node.trace")["row"]
    assert truth["force"][-1] == 0 and 19 < truth["force"].max() < 25
    assert truth["speed"][-1] < 0.01
