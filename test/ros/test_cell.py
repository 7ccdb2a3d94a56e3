"""The node as a part of a cell, over DDS, with torques and with positions. The tests are in order:
they share one arm, whose recording the last of them replays.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path as File

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Path
from std_msgs.msg import String
from support.cell import widest_gap
from support.driven import DrivenArm
from support.interfaces import ROOT, provide_service_types
from support.nodes import PATIENCE, node_bench
from support.recordings import gives_its_torques_back, read_whole
from visualization_msgs.msg import Marker

from compliant_control import load_scenario
from compliant_control.control.phases import SLIDE
from compliant_control.errors import Refused
from compliant_control.recording.load import load_run
from compliant_control.report.metrics import summarize
from compliant_control.report.page import notes, write_report
from compliant_control.ros.job_client import JobClient
from compliant_control.ros.runtime.wire import LATCHED
from compliant_control.scenario.order import order_in_text

SETTINGS = {
    "torque": {},
    "position": {"driver.interface": "position", "driver.delay": 0.033, "control.rate": 125},
}
SERVED_ALIKE = pytest.mark.parametrize(
    "cell",
    [pytest.param("torque", marks=pytest.mark.thorough), "position"],
    indirect=True,
    scope="module",
)
TRUE_HEIGHT = 0.203
FIXTURE = (
    '<link name="fixture"/><joint name="clamp" type="fixed"><parent link="base"/>'
    '<child link="fixture"/><origin xyz="0.5 0 0.2" rpy="0 0 1.5707963267949"/></joint></robot>'
)


def stroke(length=0.02, speed=0.04, **more):
    path = {"type": "line", "start": [0, 0, 0], "end": [0, length, 0], "speed": speed}
    return {"path": path, "force": {"target": 10, "tolerance": 8}, **more}


class Cell(DrivenArm):
    def __init__(self, bench, interface):
        folder = bench.sandbox.folder
        provide_service_types(environment := bench.sandbox.environment)
        environment["PYTHONPATH"] += os.pathsep + str(ROOT / "test/support/stand_ins")
        urdf = load_scenario("cell").robot.urdf.read_text().replace("</robot>", FIXTURE)
        (folder / "arm.urdf").write_text(urdf)
        self.recording = folder / "run"
        settings = {"scenario": "cell", "driver.lockstep": True, "control.clearance": 0.01}
        settings |= {"robot.urdf": str(folder / "arm.urdf"), "plant.encoders.side": "link"}
        settings["plant.sensor.drift"] = 0.0  # Its time races while the tests wait.
        super().__init__(bench, settings | SETTINGS[interface], {"active": False})
        self.server = bench.start("job_server")
        self.start_controller(record=str(self.recording))
        self.client = JobClient(bench.node)
        self.client.connect(PATIENCE)

    def send(self, job):
        return self.client.send(order_in_text(json.dumps(job)))

    def publish(self, topic, message):
        """The node's answer."""
        known = self.client.connect()["requests"][-1:]
        self.bench.talk(type(message), f"controller_node/{topic}")(message)
        return self.client.wait(lambda now: now["requests"][-1:] != known)["requests"][-1]

    def run(self):
        """The last status, and the truth of the slides."""
        began_ns = self.now_ns
        self.client.ask("start")
        status = self.client.wait()
        cycles = self.since(self._telemetry, began_ns)
        truth = self.since("plant_node", began_ns)
        slid = cycles["stamp_ns"][cycles["row"]["phase"] == SLIDE]
        return status, truth["row"][np.isin(truth["stamp_ns"], slid)]

    def program(self, *words):
        environment = self.bench.sandbox.environment
        command = [sys.executable, *map(str, words)]
        process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        self.bench.stack.callback(process.kill)
        return process

    def verb(self, job):
        file = self.bench.sandbox.folder / "polish.yaml"
        file.write_text(yaml.safe_dump(job))
        node = f"{self.bench.sandbox.namespace}/controller_node"
        return self.program("-m", "compliant_control", "job", file, "--node", node, "--json")


@pytest.fixture(scope="module", params=SETTINGS)
def cell(request, tmp_path_factory):
    with node_bench(tmp_path_factory.mktemp(request.param)) as bench:
        yield Cell(bench, request.param)


def pose(frame, x, y, z, quaternion=(0, 0, 0, 1)):
    message = PoseStamped()
    message.header.frame_id = frame
    at = message.pose.position
    turn = message.pose.orientation
    at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w = map(float, (x, y, z, *quaternion))
    return message


def test_the_example_runs_a_part_through_the_cell(cell):
    drawn = []
    cell.bench.node.create_subscription(
        Marker, "controller_node/markers/workpiece", drawn.append, LATCHED
    )
    namespace = f"__ns:={cell.bench.sandbox.namespace}"
    example = cell.program(ROOT / "examples/cell.py", "--ros-args", "-r", namespace)
    said = example.communicate(timeout=PATIENCE)[0]
    assert example.returncode == 0, said + cell.log
    assert "do not fix it along x, along y, about z" in said and "paused at" in said
    cell.until(lambda: cell.holder == "holding")
    status = cell.client.wait(lambda now: now["name"] == "wipe" and now["state"] == "completed")
    assert status["part"]["position"][2] == pytest.approx(TRUE_HEIGHT, abs=2e-4)
    assert status["part"]["rpy"] == pytest.approx([0.012, -0.012, 0], abs=0.002)
    assert status["figures"]["strokes"] == 2 and 0 < status["figures"]["force_rms_error"] < 1.5
    cell.until(lambda: drawn and np.mean([p.z for p in drawn[-1].points]) > 0.202)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id: a7\npath: {type: line", "is not valid YAML"),
        (json.dumps(stroke(2.0, id="a7")), "fails the check"),
        ("{id: a7, extends: sanding}", "for another tool"),
        ("{id: a7, part: {frame: moon}}", "Nor does TF know it"),
    ],
)
def test_after_a_refused_job_start_does_not_run_the_old_one(cell, text, said):
    answer = cell.publish("set_job", String(data=text))
    assert (answer["accepted"], answer["id"]) == (False, "a7") and said in answer["reason"]
    with pytest.raises(Refused, match="was refused, so the job before it does not run"):
        cell.client.ask("start")


def test_a_start_right_after_a_bad_path_is_refused_too(cell):
    cell.send(stroke())
    message = Path(poses=[pose("", 0.5, 0, 0.2), pose("", 3, 0, 0.2)])
    message.header.frame_id = "base"
    cell.bench.deliver("controller_node/set_path", message)
    with pytest.raises(Refused, match="The last job or path was refused"):
        cell.client.ask("start")
    assert cell.client.wait(lambda now: not now["requests"][-1]["accepted"])["state"] == "ready"


def test_the_part_moves_between_jobs_in_a_frame_of_the_urdf_or_of_tf(cell):
    assert not cell.publish("set_part", pose("tool", 0, 0, 0))["accepted"]
    with pytest.raises(Refused, match="the last pose was refused"):
        cell.send(stroke())
    cell.send(stroke(part={"frame": "fixture", "position": [0.01, 0, 0.002]}))
    ends = [cell.run()[1]["position"][[0, -1], :2].ravel()]
    assert cell.publish("set_part", pose("camera", 0.57, 0.02, 0.797, (1, 0, 0, 0)))["accepted"]
    ends.append(cell.run()[1]["position"][[0, -1], :2].ravel())
    expected = [[0.5, 0.01, 0.48, 0.01], [0.57, -0.02, 0.57, 0.0]]
    assert np.array(ends) == pytest.approx(np.array(expected), abs=0.002)


def test_a_streamed_path_in_a_fixed_frame_has_its_orientations_used_when_asked(cell):
    assert cell.bench.set({"control.path_orientations": "full"}).successful
    down = (
        np.cos(0.1) * 0.5**0.5,
        np.cos(0.1) * 0.5**0.5,
        np.sin(0.1) * 0.5**0.5,
        -np.sin(0.1) * 0.5**0.5,
    )
    message = Path(poses=[pose("", x, -0.05, 0, down) for x in (0, 0.02)])
    message.header.frame_id = "fixture"
    answer = cell.publish("set_path", message)
    assert answer["accepted"], answer
    status, truth = cell.run()
    assert (status["name"], status["state"]) == ("path", "completed")
    assert truth["position"][-1, :2] == pytest.approx([0.55, 0.02], abs=0.002)
    assert np.arccos(-truth["axis"][-1, 2]) == pytest.approx(0.2, abs=0.02)
    assert truth["heading"][-1, 0] < -0.97


def test_a_job_goes_on_after_a_fault_with_no_gap_and_takes_no_other_meanwhile(cell):
    cell.send(stroke(0.08, 0.004, name="slow", part={"position": [0.55, -0.04, TRUE_HEIGHT]}))
    began_ns = cell.now_ns
    cell.client.ask("start")
    status = cell.client.wait(lambda now: now["progress"] > 0.05)
    assert (status["state"], status["step_name"], status["passed"]) == ("running", "line", None)
    assert status["time_left"] > 20 * (1 - status["progress"])
    cell.pendant("switch", False)  # Another controller takes the arm.
    status = cell.client.wait(lambda now: now["state"] == "fault" and now["at_rest"])
    assert (status["fault"], status["passed"], status["resumable"]) == (
        "not_following",
        False,
        True,
    )
    cell.client.ask("clear_fault")
    cell.client.wait(lambda now: now["latched_fault"] is None and now["at_rest"])
    cell.client.ask("resume")
    with pytest.raises(Refused, match="under way"):
        cell.send(stroke())
    assert cell.bench.set({"path.speed": 0.04}).successful
    status = cell.client.wait()
    assert (status["state"], status["name"], status["time_left"]) == ("completed", "slow", 0)
    cycles = cell.since(cell._telemetry, began_ns)
    truth = cell.since("plant_node", cycles["stamp_ns"][0])["row"]
    count = min(len(cycles), len(truth))
    line = np.array([[0.55, -0.04, 0.213], [0.55, 0.04, 0.213]])
    assert widest_gap(cycles["row"][:count], truth[:count], *line) < 0.001


def test_twists_steer_the_tool_up_to_its_region_and_silence_lifts_it(cell):
    region = [[-0.02, -0.01, 0], [0.02, 0.03, 0]]
    path = {"type": "steer", "point": [0, 0, 0], "region": region, "speed": 0.03, "lift_after": 8}
    cell.send({"path": path | {"timeout": 1}, "force": {"target": 10, "tolerance": 8}})
    twist = TwistStamped()
    twist.header.frame_id = "fixture"
    twist.twist.linear.x = 0.02
    publish = cell.bench.talk(TwistStamped, "controller_node/steer")
    cell.client.ask("start")
    cell.until(lambda: publish(twist) or cell.status[0] == "slide")
    assert cell.client.wait(lambda now: now["phase"] == "slide")["time_left"] is None
    cell.until(lambda: publish(twist) or cell.bench.newest("plant_node")["position"][1] > -0.0105)
    assert cell.client.wait()["passed"]
    assert cell.bench.newest("plant_node")["position"][:2] == pytest.approx(
        [0.55, -0.01], abs=0.002
    )


@SERVED_ALIKE
def test_the_verb_exits_by_the_outcome_and_cancels_on_ctrl_c(cell):
    def outcome(verb):
        data = json.loads(verb.communicate(timeout=PATIENCE)[0])
        return verb.returncode, data["completed"], data["fault"], data["passed"], data["state"]

    assert outcome(cell.verb(stroke())) == (0, True, None, True, "completed")
    assert outcome(cell.verb(stroke(2.0))) == (1, False, "infeasible", False, "refused")
    verb = cell.verb(stroke(0.1, 0.0002))
    cell.client.wait(
        lambda now: (now["name"], now["phase"]) == ("polish", "slide") and now["progress"] < 0.5
    )
    verb.send_signal(signal.SIGINT)
    assert outcome(verb) == (130, False, None, False, "cancelled")
    assert cell.bench.newest("plant_node")["force"] == 0


@SERVED_ALIKE
def test_the_action_gives_feedback_and_a_result_and_can_be_cancelled(cell):
    strict = stroke() | {"force": {"target": 10, "tolerance": 0.01}}
    goals = [
        {"text": json.dumps(stroke(0.03, 0.004))},
        {"text": json.dumps(stroke(0.1, 0.0002)), "cancel_at": 0.001},
        {"text": json.dumps(strict)},
        {"file": "nowhere.yaml"},
    ]
    tree = cell.program(
        File(ROOT, "test/support/run_job.py"), cell.bench.sandbox.namespace, *map(json.dumps, goals)
    )
    done, cancelled, failed, refused = map(
        json.loads, tree.communicate(timeout=PATIENCE)[0].splitlines()
    )
    assert (done["code"], done["passed"]) == (GoalStatus.STATUS_SUCCEEDED, True)
    assert any(name == "line" and 0 < share < 1 for name, share in done["feedback"])
    assert json.loads(done["status"])["figures"]["peak_force"] > 9
    assert (cancelled["code"], cancelled["second"]) == (GoalStatus.STATUS_CANCELED, False)
    assert (failed["code"], failed["completed"], failed["passed"]) == (
        GoalStatus.STATUS_ABORTED,
        True,
        False,
    )
    assert refused["state"] == "refused" and "nowhere.yaml" in refused["message"]


def test_all_of_it_is_in_the_recording_which_replays_to_the_bit(cell, tmp_path):
    for node in (cell.server, cell.controller):
        node.stop()
        assert node.process.returncode == 0, node.output.read_text()
    whole = read_whole(cell.recording)
    asked = {request.name for request in whole.requests}
    assert {"job", "located", "route", "pause", "resume", "steer", "path"} <= asked
    assert gives_its_torques_back(whole)
    run = load_run(cell.recording)
    names = [stroke["name"] for stroke in summarize(run)["strokes"]]
    assert names[:6] == ["touch_off"] * 4 + ["raster"] * 2 and {"steer", "streamed path"} < {*names}
    assert "Jobs were sent" in " ".join(notes(run)) and write_report(run, tmp_path).exists()
