"""An operator at the controller node's services, parameters and topics, on real DDS."""

import csv
import math
import signal

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from std_msgs.msg import Bool, Float64
from support.nodes import QUICK, node_bench

from compliant_control.ros.record.trace import read_outcome, read_trace
from compliant_control.ros.runtime.wire import LATCHED


@pytest.fixture
def bench(tmp_path):
    with node_bench(tmp_path) as bench:
        yield bench


def path(frame, points):
    message = Path()
    message.header.frame_id = frame
    for point in points:
        message.poses.append(pose := PoseStamped())
        pose.pose.position.x, pose.pose.position.y, pose.pose.position.z = point
    return message


def refused(answer, words):
    return not answer.success and words in answer.message


def test_an_operator_starts_steers_and_stops_the_task(bench):
    controller = bench.start("controller_node", QUICK)
    assert refused(bench.ask("start"), "Waiting for positions of joint_1")
    bench.start("plant_node", QUICK)
    bench.until(lambda: bench.newest()["time"] > 0.5)
    assert np.ptp(read_trace(bench.trace)["row"]["position"], axis=0).max() < 1e-4
    switched = []
    bench.node.create_subscription(Bool, "tool_on", lambda m: switched.append(m.data), LATCHED)
    bench.until(lambda: switched == [False])
    assert bench.ask("tare").success and bench.ask("start").success
    assert refused(bench.ask("start"), "already running")
    bench.reach("slide")
    assert refused(bench.ask("tare"), "not at rest")
    bench.until(lambda: switched == [False, True])

    change_parameters(bench)
    stream_forces(bench, controller)
    assert bench.ask("stop").success
    bench.reach("hold")
    assert bench.newest("plant_node")["force"] == 0
    bench.until(lambda: switched == [False, True, False])
    replace_the_path(bench, controller)
    bench.until(lambda: switched[-1])

    controller.process.send_signal(signal.SIGTERM)
    bench.until(lambda: not switched[-1])
    bench.until(lambda: not controller.running)
    assert (controller.process.returncode, read_outcome(bench.trace).fault) == (0, "shutdown")
    assert bench.newest("plant_node")["force"] == 0


def presses_with(bench, force):
    bench.until(lambda: abs(bench.newest("plant_node")["force"] - force) < 0.3)


def change_parameters(bench):
    assert bench.set({"force.target": 12, "control.motion_bandwidth": 30}).successful
    presses_with(bench, 12)
    assert repr(bench.get("force.target")) == "12.0"
    for bad, words in [
        ({"path.speed": -1}, "path.speed must be"),
        ({"path.speed": 3}, "below limits.speed"),
        ({"path.speed": "fast"}, "path.speed must be"),
        ({"path.speed": None}, "cannot be deleted"),
        ({"force.target": 500}, "force limit"),
        ({"force.target": math.nan}, "force.target must be"),
        ({"control.rate": 400}, "start-up"),
        ({"dry_run": True}, "start-up"),
    ]:
        result = bench.set({"force.target": 15} | bad)
        assert not result.successful and words in result.reason
    assert (bench.get("force.target"), bench.get("path.speed")) == (12, 0.1)
    assert bench.newest()["force_target"] == pytest.approx(12, abs=0.3)
    assert bench.set({"control.rate": 500, "control.motion_bandwidth": "null"}).successful


def stream_forces(bench, controller):
    publish = bench.talk(Float64, "controller_node/set_force")

    def insist(force, condition):
        bench.until(lambda: publish(Float64(data=force)) or condition())

    insist(math.nan, lambda: "Ignored a message" in controller.output.read_text())
    insist(17.0, lambda: bench.get("force.target") == 17)
    presses_with(bench, 17)


def replace_the_path(bench, controller):
    publish = bench.talk(Path, "controller_node/set_path")
    line = [(0.8, y, 0.5) for y in (-0.1, 0.0, 0.1)]
    publish(path("camera", line))
    bench.until(lambda: "The frame 'camera' is no link" in controller.output.read_text())
    assert bench.get("path.type") == "circle"
    publish(path("base", line))
    bench.until(lambda: bench.get("path.type") == "polyline")
    assert bench.get("path.waypoints").startswith("[[0.8, -0.1, 0.5]")
    assert bench.set({"path.speed": 0.01}).successful and bench.ask("start").success
    bench.reach("slide")
    assert bench.newest()["position"][0] == pytest.approx(0.8, abs=1e-3)


def test_each_fault_is_logged_once_and_saved_and_a_failed_save_harms_nothing(bench):
    folder = bench.sandbox.folder / "compliant_control"
    folder.write_text("A file in the folder's place.")
    settings = QUICK | {"limits.search_depth": 0.002}
    bench.start("plant_node", settings | {"surface.radius": 0.28})
    controller = bench.start("controller_node", settings | {"autostart": True})
    bench.reach("fault")
    assert refused(bench.ask("start"), "contact_not_found is latched")
    assert "cycles were not saved" in controller.output.read_text()
    folder.unlink()

    bench.until(lambda: bench.ask("clear_fault").success)
    bench.reach("hold")
    assert bench.ask("start").success
    bench.until(lambda: "cycles before the fault are in" in controller.output.read_text())
    (file,) = folder.glob("*_contact_not_found.csv")
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert [row["fault"] for row in rows[-2:]] == ["", "contact_not_found"]
    assert len(rows) >= 500
    faults = [line for line in controller.output.read_text().splitlines() if "[ERROR]" in line]
    assert len(faults) == 2 and all("raise limits.search_depth" in line for line in faults)
