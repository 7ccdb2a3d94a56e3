"""The node refuses what the arm cannot do from where it is."""

import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from support.nodes import QUICK, node_bench

from compliant_control.errors import Refused
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.record.trace import read_outcome
from compliant_control.scenario import load_scenario

ELBOW_DOWN = {**QUICK, "plant.start": [0.0, -0.6, -0.2]}


def test_a_dry_run_only_warns(caplog):
    scenario = load_scenario("default", {"force.target": 600})
    with pytest.raises(Refused, match="joint_2 needs"):
        Preflight(scenario, dry_run=False).from_anywhere()
    Preflight(scenario, dry_run=True).from_anywhere()
    assert "joint_2 needs" in caplog.text


def test_an_autostart_from_a_bad_pose_sends_no_command(tmp_path):
    with node_bench(tmp_path) as bench:
        bench.start("plant_node", ELBOW_DOWN)
        node = bench.start("controller_node", {**QUICK, "autostart": True, "exit_when_done": True})
        bench.until(lambda: not node.running)
        outcome = read_outcome(bench.trace)
    assert outcome.fault == "infeasible" and "hits the workpiece" in outcome.fault_message


def test_start_and_a_new_path_are_refused_while_the_arm_holds(tmp_path):
    with node_bench(tmp_path) as bench:
        bench.start("plant_node", ELBOW_DOWN)
        bench.start("controller_node", QUICK)
        bench.reach("hold")
        answer = bench.ask("start")
        assert not answer.success and "hits the workpiece" in answer.message

        path = Path(poses=[PoseStamped(), PoseStamped()])
        path.header.frame_id = "base"
        for pose, x in zip(path.poses, (0.8, 0.9), strict=True):
            pose.pose.position.x, pose.pose.position.z = x, 0.5
        bench.talk(Path, "controller_node/set_path")(path)
        logs = list(tmp_path.glob("controller_node*.log"))
        bench.until(lambda: any("set_path: The task fails" in log.read_text() for log in logs))
