import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.jobs import PAD, TABLE

from compliant_control import load_scenario
from compliant_control.errors import CompliantControlError
from compliant_control.offline import run_offline
from compliant_control.ros.children import Sandbox
from compliant_control.ros.simulation import run_nodes


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_lockstep_equals_offline_bit_for_bit():
    settings = {"driver.lockstep": True, "path.laps": 0.2, "plant.force_noise": 0.1}
    scenario = load_scenario("default", settings)
    offline, nodes = run_offline(scenario), run_nodes(scenario)
    assert (nodes.completed, nodes.fault, nodes.missed_cycles) == (True, None, 0)
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()
    assert nodes.truth.tobytes() == offline.truth.tobytes()


def test_a_swaying_base_in_lockstep_equals_offline():
    short = {"path.length": 0.02, "path.width": 0.03, "control.rate": 250, "plant.swell.rate": 125}
    scenario = load_scenario("swaying_base", short | {"driver.lockstep": True})
    offline, nodes = run_offline(scenario), run_nodes(scenario)
    assert nodes.completed
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()


def test_a_job_on_a_geared_arm_in_lockstep_equals_offline():
    points = [[0.55, y, 0.2] for y in (0, 0.02, 0.03, 0.05)]
    path = {"type": "polyline", "waypoints": points, "lifts": [3], "speeds": [0.1, 0.1, 0.2, 0.2]}
    settings = {"driver.lockstep": True, "tool": PAD, "surface": TABLE, "control.clearance": 0.005}
    job = [{"path": path | {"heading": [-1, 0, 0]}, "force": 20}]
    scenario = load_scenario("sander", settings | {"job": job})
    offline = run_offline(scenario)
    nodes = run_nodes(scenario)
    assert nodes.completed
    assert nodes.telemetry["vibration"].any()
    assert nodes.telemetry["stroke"][-1] == 1
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()


def test_example_2_runs_through_the_nodes():
    settings = {"driver.lockstep": True, "control.rate": 250, "path.laps": 0.1}
    run = run_nodes(load_scenario("example_2", settings))
    assert run.completed
    cruise = run.telemetry["speed"] > 0.0223
    assert abs(run.telemetry["positions"][cruise, 1]).max() < 1e-7
    assert run.truth["force"][cruise][-1] == pytest.approx(0.02, abs=0.002)


def test_a_node_refuses_bad_input_in_the_name_of_the_users_file():
    with pytest.raises(CompliantControlError, match=r"default\.yaml.*no such link"):
        run_nodes(load_scenario("default", {"robot.tool_frame": "tol"}))


def test_a_node_that_dies_is_reported():
    before = set(children(os.getpid()))

    def kill_one(fraction, phase):
        os.kill(max(set(children(os.getpid())) - before), signal.SIGKILL)

    run = run_nodes(load_scenario("default", {"driver.lockstep": True}), kill_one)
    assert (run.completed, run.fault) == (False, "node_died")
    assert "signal 9" in run.fault_message


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_node_outlives_its_parent(number, tmp_path):
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from compliant_control import load_scenario\n"
        "from compliant_control.ros.simulation import run_nodes\n"
        "scenario = load_scenario('default', {'driver.lockstep': True, 'path.laps': 1000})\n"
        "run_nodes(scenario, lambda *_: print(flush=True))"
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, env=environment
    ) as parent:
        parent.stdout.readline()
        nodes = children(parent.pid)
        parent.send_signal(number)
        parent.wait()
    give_up = time.monotonic() + 60
    while any(map(alive, nodes)) and time.monotonic() < give_up:
        time.sleep(0.05)
    assert len(nodes) == 2 and not any(map(alive, nodes))
    assert number == signal.SIGKILL or not list(tmp_path.iterdir())


def test_the_sandbox_inherits_no_way_off_the_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    environment = Sandbox(tmp_path).environment
    assert "ROS_STATIC_PEERS" not in environment
    assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
