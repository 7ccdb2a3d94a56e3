"""docs/real_arm.md, step by step, against plant_node in lockstep."""

import json
import signal

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from std_msgs.msg import Float64
from support.driven import ARMS, ARMS_IF_SLOW, managed_arm
from support.guarded import TARGET, guarded_arm_in_lockstep

from compliant_control import load_scenario
from compliant_control.cli.main import main

SCENARIO = load_scenario("default")
JUMP = 2e-3


def echo(arm, message_type, topic):
    heard = arm.bench.listen(message_type, f"controller_node/{topic}")
    return arm.until(lambda: heard)[-1]


@pytest.mark.parametrize("kind", ARMS_IF_SLOW)
def test_beside_the_arm_commanding_nothing(kind, tmp_path):
    with managed_arm(tmp_path, ARMS[kind] | {"control.clearance": 0.02}) as arm, arm.unpowered():
        arm.start_controller(dry_run=True)  # Step 4
        assert "dry run" in arm.bench.ask("take_arm").message

        arm.jog([0.0, -0.02, 0.0], until=lambda truth: truth["force"] > 0)  # Step 5
        point = echo(arm, PointStamped, "position").point
        height = np.linalg.norm(np.subtract([point.x, point.y, point.z], SCENARIO.surface.center))
        assert height == pytest.approx(SCENARIO.surface.radius + 0.01, abs=0.005)
        arm.jog_aside([0.0, 0.2, 0.0], distance=0.05)

        before = echo(arm, Float64, "force").data  # Step 6
        arm.push(0.0, 0.0, 10.0)
        arm.until(lambda: arm.telemetry(last=1)["row"]["force"][0] > before + 8)
        assert echo(arm, Float64, "force").data > before + 5
        arm.push(0.0, 0.0, 0.0)
        assert arm.holder == "holding"


def test_identify_through_the_node_and_again_from_its_recording(tmp_path, capfd):
    def identify(*words):
        status = main(["identify", *words, "--out", str(tmp_path), "--json"])
        data = json.loads(capfd.readouterr().out.splitlines()[-1])
        assert status == 0, data
        return data

    settings = {"scenario": "position", "control.rate": 100, "plant.servo.lag": 0.07}
    with managed_arm(tmp_path, settings) as arm:
        arm.start_controller(record=str(tmp_path / "bag"))  # Step 7
        arm.until(lambda: "Standing by" in arm.log)
        assert "can fall" not in arm.log

        node = f"{arm.bench.sandbox.namespace}/controller_node"
        live = identify("position", "--node", node)  # Step 8
        arm.until(lambda: "the job has ended" in arm.log and arm.holder == "holding")
        assert arm.status == ("hold", None)
    assert live["settings"]["driver"]["delay"] == pytest.approx(0.07, abs=0.003)
    assert "came at 100 Hz" in live["warnings"][0]
    assert identify("--bag", str(tmp_path / "bag"))["settings"] == live["settings"]


@pytest.mark.parametrize("kind", ARMS_IF_SLOW)
def test_with_torque(kind, tmp_path):
    with guarded_arm_in_lockstep(tmp_path, ARMS[kind], managed=True) as arm:
        arm.start_controller()  # Step 9
        arm.jog_aside([0.0, 0.1, 0.0], distance=0.05)
        taken_ns = arm.now_ns
        arm.until(lambda: arm.ask("take_arm"))
        arm.run_for(1.0)
        assert arm.status == ("hold", None) and arm.travel(taken_ns) < JUMP

        arm.until(lambda: arm.health("guard_node").message == "Watching")
        killed_ns = arm.hit(signal.SIGKILL)  # Step 10
        arm.until(lambda: "Handed the arm back" in arm.guard.output.read_text())
        arm.until(lambda: arm.holder == "holding")
        assert arm.travel(killed_ns) < JUMP
        arm.start_controller()

        arm.until(lambda: arm.ask("start"))  # Step 11
        assert arm.ask("stop")
        arm.until(lambda: arm.log.count("the job has ended") == 1)

        arm.until(lambda: arm.ask("start"))  # Step 12
        arm.until(lambda: arm.status == ("slide", None))
        assert arm.bench.set({"force.target": TARGET + 5}).successful
        arm.until(lambda: arm.trace("plant_node", last=100)["row"]["force"].mean() > TARGET + 4)

        arm.hit(signal.SIGINT)  # Step 13
        arm.guard.process.send_signal(signal.SIGINT)
        arm.until(lambda: not (arm.controller.running or arm.guard.running))
        assert (arm.controller.process.returncode, arm.guard.process.returncode) == (0, 0)
        assert "Leaving the arm to its driver" in arm.guard.output.read_text()
        arm.until(lambda: arm.holder == "holding")
        assert arm.bench.newest("plant_node")["force"] == 0
