"""The controller node on joint states whose stamps the test chooses."""

import numpy as np
import pytest
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray
from support.nodes import node_bench

from compliant_control.errors import ScenarioError
from compliant_control.ros.controller.streams import force_stream
from compliant_control.ros.loop.rate_check import RateCheck
from compliant_control.ros.record.trace import read_trace
from compliant_control.ros.runtime.robot_description import with_description
from compliant_control.scenario import load_scenario
from compliant_control.share import share_directory

PATIENT = {"sensor.present": False, "limits.timeout": 10, "limits.missed_share": 1}
PATIENT |= {"check": False, "control.rate": 200, "control.move_speed": 0.1}
MILLISECOND = 1_000_000


@pytest.fixture
def bench(tmp_path):
    with node_bench(tmp_path) as bench:
        yield bench


class StillArm:
    def __init__(self, bench):
        self.bench, self.stamp_ns = bench, 10**12
        self._publish = bench.talk(JointState, "joint_states")
        names = ["joint_1", "joint_2", "joint_3"]
        self._state = JointState(name=names, position=[0.0, -0.9, 1.2], velocity=[0.0] * 3)

    def report_until(self, condition, period_ns=5 * MILLISECOND):
        def report():
            self.stamp_ns += period_ns
            self._state.header.stamp = Time(nanoseconds=self.stamp_ns).to_msg()
            self._publish(self._state)
            return condition()

        self.bench.until(report)


def test_a_slow_topic_gets_no_command_and_a_jump_in_time_is_a_fault(bench):
    commands = bench.listen(Float64MultiArray, "effort_commands")
    controller = bench.start("controller_node", PATIENT)
    arm = StillArm(bench)
    arm.report_until(lambda: "slow_input" in controller.output.read_text(), 10**9 // 30)
    answer = bench.ask("start")
    assert not answer.success and "30 Hz" in answer.message
    assert not commands and read_trace(bench.trace) is None
    arm.report_until(lambda: commands)
    assert controller.output.read_text().count("30 Hz") == 2  # Once, and for the service.

    assert bench.ask("start").success
    arm.report_until(lambda: "move_to_start" in controller.output.read_text())
    arm.stamp_ns -= 500 * 10**9
    arm.report_until(lambda: "Fault time_jump" in controller.output.read_text())
    assert np.isfinite([command.data for command in commands]).all()
    controller.process.kill()


def test_a_dry_run_commands_nothing_and_outlasts_a_jump_in_time(bench):
    urdf = (share_directory() / "urdf" / "three_joint_arm.urdf").read_text()
    own = {"dry_run": True, "autostart": True, "robot.urdf": "null", "robot_description": urdf}
    torques = bench.listen(JointState, "controller_node/torque")
    controller = bench.start("controller_node", PATIENT | own)
    arm = StillArm(bench)
    arm.report_until(lambda: torques and "move_to_start" in controller.output.read_text())
    arm.stamp_ns -= 500 * 10**9
    arm.report_until(lambda: "Would be fault path_error at -4" in controller.output.read_text())
    rows = read_trace(bench.trace)["row"]
    assert rows["time"][-1] < -400 and not rows["fault"].any()
    assert np.isfinite(rows["torque"]).all() and any(torques[0].effort)
    assert not bench.node.count_publishers("effort_commands")
    controller.process.kill()


@pytest.mark.parametrize(
    ("intervals", "refusal"),
    [
        ([1] * 15, None),
        ([1, 1, 40, 0, 1, -9000] * 5, None),
        ([2] * 15, "500 Hz"),
        ([0.1, 33.3, 33.3] * 5, "30 Hz"),
    ],
)
def test_the_rate_is_judged_by_the_usual_interval(intervals, refusal):
    check = RateCheck(1000)
    for stamp in np.cumsum([0, *intervals]):
        check.add(round(stamp * MILLISECOND))
    assert check.passed == (refusal is None)
    assert refusal in check.refusal if refusal else check.refusal is None


def test_bad_messages_do_not_flood_the_log(bench, caplog, monkeypatch):
    monkeypatch.setattr("compliant_control.ros.controller.streams.monotonic", lambda: 0.0)
    sent = []

    def refuse(name, value):
        sent.append(value)
        raise ScenarioError("Too much.")

    stream = force_stream(bench.node, refuse)
    publish = bench.talk(Float64, "~/set_force")
    bench.until(lambda: publish(Float64(data=7.0)) or stream.poll() or len(sent) >= 5)
    assert set(sent) == {7.0} and caplog.text.count("Too much.") == 1


def test_a_description_that_never_comes_is_named(bench):
    scenario = load_scenario("default", {"robot.urdf": None})
    with pytest.raises(ScenarioError, match=r"nothing came on .*/robot_description"):
        with_description(bench.node, scenario, patience=0)
