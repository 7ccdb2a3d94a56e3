import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import xml.etree.ElementTree as ET
from contextlib import contextmanager

import pytest
import yaml
from support.driven import DrivenArm
from support.interfaces import ROOT, provide_service_types
from support.nodes import node_bench

from compliant_control.ros import description
from compliant_control.ros.children import CONFINED_RMW, LOOPBACK, WAYS_OUT, Sandbox
from compliant_control.ros.guard_node import GuardOptions
from compliant_control.ros.record.trace import read_trace
from compliant_control.ros.runtime.options import ControllerOptions, PlantOptions
from compliant_control.scenario import flatten, load_scenario
from compliant_control.scenario.declare import declarations
from compliant_control.share import PACKAGE, package_directory, share_directory

SHARE = share_directory()
OPTIONS = {
    "controller_node": ControllerOptions,
    "guard_node": GuardOptions,
    "plant_node": PlantOptions,
}
ARM = ET.parse(SHARE / "launch/arm.launch.xml").getroot()


@pytest.mark.parametrize("file", sorted(SHARE.glob("launch/*.xml")), ids=lambda file: file.name)
def test_launch_files_name_only_what_exists(file):
    root, text = ET.parse(file).getroot(), file.read_text()
    nodes = root.findall(f".//node[@pkg='{PACKAGE}']")
    assert nodes or not file.name.endswith(".launch.xml")
    for node in nodes:
        assert f'"{node.get("exec")} = ' in (SHARE / "setup.py").read_text()
        if node.get("exec") == "job_server":  # It has no scenario.
            continue
        names = {parameter.get("name") for parameter in node.iter("param")}
        known = {*declarations(OPTIONS[node.get("exec")]), *flatten(load_scenario("default"))}
        known.add("use_sim_time")
        assert "scenario" in names and names <= known
    variables = {item.get("name") for item in (*root.findall("arg"), *root.iter("let"))}
    assert set(re.findall(r"\$\(var (\w+)\)", text)) == variables
    for name in re.findall(rf"find-pkg-share {PACKAGE}\)/([\w./]+)", text):
        assert yaml.safe_load((SHARE / name).read_text())


@pytest.mark.parametrize("name", ["sim", "replay"])
def test_a_simulation_and_a_replay_are_shut_in(name):
    group = ET.parse(SHARE / f"launch/{name}.launch.xml").find("group")
    assert group[0].attrib == {"name": "ROS_DOMAIN_ID", "value": "$(var domain)"}
    assert group[1].attrib == {"file": "$(dirname)/loopback.xml"}
    assert {node.get("namespace") for node in group.iter("node")} == {f"/{name}"}
    fence = ET.parse(SHARE / "launch/loopback.xml")
    forced = {item.get("name"): item.get("value") for item in fence.iter("set_env")}
    assert forced == LOOPBACK | {"RMW_IMPLEMENTATION": CONFINED_RMW["rmw_zenoh_cpp"]}
    assert {item.get("name") for item in fence.iter("unset_env")} == set(WAYS_OUT)


@pytest.mark.parametrize(
    ("chosen", "used"),
    [("rmw_zenoh_cpp", "rmw_fastrtps_cpp"), ("rmw_cyclonedds_cpp", "rmw_cyclonedds_cpp")],
)
def test_a_simulation_stays_off_zenoh(chosen, used, monkeypatch, tmp_path):
    monkeypatch.setenv("RMW_IMPLEMENTATION", chosen)
    assert Sandbox(tmp_path).environment["RMW_IMPLEMENTATION"] == used


def test_a_simulation_asks_no_manager_outside_its_namespace():
    nodes = ET.parse(SHARE / "launch/sim.launch.xml").iterfind(".//node[param]")
    managers = [node.find("param[@name='driver.manager']").get("value") for node in nodes]
    assert managers == ["controller_manager"] * 2


def test_a_replay_commands_nothing_and_plays_only_measurements():
    group = ET.parse(SHARE / "launch/replay.launch.xml").find("group")
    assert group.find("node/param[@name='dry_run']").get("value") == "true"
    played = [player.get("cmd").partition("--topics")[2] for player in group.iter("executable")]
    assert played == [" $(var joint_states) $(var wrench)"] * 2


def test_the_description_for_rviz(capsys):
    assert description.main(["urdf", "default"]) == 0
    assert ET.fromstring(capsys.readouterr().out).find("link[@name='tool']") is not None
    assert description.main(["urdf", "no_such_scenario"]) == 2


def test_only_a_dry_run_goes_without_the_guard():
    guard, controller = (
        ARM.find(f"group/node[@exec='{name}']") for name in ("guard_node", "controller_node")
    )
    assert (guard.get("if"), guard.get("unless")) == (None, "$(var dry_run)")
    assert guard.get("namespace") == controller.get("namespace")
    parameters = {item.get("name"): item.get("value") for item in controller.iter("param")}
    assert (parameters["require_guard"], parameters["dry_run"]) == ("true", "$(var dry_run)")
    assert ARM.find("arg[@name='autostart']").get("default") == "false"


def test_rviz_stays_in_its_namespace():
    topics = re.findall(r"Value: (\S+)", (SHARE / "config/task.rviz").read_text())
    assert "controller_node/markers/force" in topics
    assert not any(topic.startswith("/") for topic in topics)


def test_every_argument_for_an_arm_is_documented():
    page = (SHARE / "docs/guard.md").read_text().partition("## arm.launch.xml")[2]
    rows = dict(re.findall(r"^\| `(\w+)` \| `?([^|`]+)`? \|", page, re.MULTILINE))
    assert rows == {
        arg.get("name"): arg.get("default", "required") or "none" for arg in ARM.iter("arg")
    }


needs_launch = pytest.mark.skipif(
    not (shutil.which("ros2") and os.getenv("COLCON_PREFIX_PATH") and package_directory(PACKAGE)),
    reason="needs ros2 launch, and this package in a sourced workspace",
)


@contextmanager
def launched(sandbox, file, **arguments):
    """Yields the launch's process, and sends it Ctrl-C at the end."""
    command = ["ros2", "launch", "--noninteractive", PACKAGE, file]
    command += [f"{name}:={value}" for name, value in arguments.items()]
    environment = {**sandbox.environment, "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as launch:
        watchdog = threading.Timer(400, launch.send_signal, [signal.SIGINT])
        watchdog.start()
        try:
            yield launch
        finally:
            watchdog.cancel()
            launch.send_signal(signal.SIGINT)
            launch.ending = launch.stdout.read()


def says(launch, words):
    return any(words in line for line in launch.stdout)


@needs_launch
@pytest.mark.parametrize("bases", ["default", "[six_joint, xarm]"])
def test_ros2_launch_runs_the_task(bases, tmp_path):
    scenario, sandbox = tmp_path / "my task.yaml", Sandbox(tmp_path)
    scenario.write_text(f"extends: {bases}\npath: {{laps: 0.1}}\ndriver: {{lockstep: true}}\n")
    with launched(sandbox, "sim.launch.xml", scenario=scenario, domain=sandbox.domain) as launch:
        assert says(launch, "s: retract")
    assert launch.ending.count("process has finished cleanly") == 2


@needs_launch
@pytest.mark.parametrize(
    ("base", "commands"), [("default", "effort_commands"), ("position", "position_commands")]
)
def test_the_guard_outlives_the_controller_after_ctrl_c(base, commands, tmp_path):
    scenario = tmp_path / "my task.yaml"
    scenario.write_text(
        f"extends: {base}\npath: {{laps: 1000}}\ncontrol: {{rate: 250}}\n"
        "limits: {timeout: 1, missed_share: 1}\n"
    )
    topics = {"joint_states": "arm/states", "wrench": "arm/ft", commands: "arm/commands"}
    with node_bench(tmp_path) as bench:
        settings = ("driver.state_topic", "driver.wrench_topic", "driver.command_topic")
        theirs = dict(zip(settings, topics.values(), strict=True))
        bench.start("plant_node", {"scenario": str(scenario), **theirs})
        arguments = {"scenario": scenario, "namespace": bench.sandbox.namespace, **topics}
        arguments |= {"autostart": "true", "takeover_after": 0.5}
        with launched(bench.sandbox, "arm.launch.xml", **arguments) as launch:
            assert says(launch, "Ready. Watching") and says(launch, "s: slide")
    ended = re.findall(r"\[(\w+)-\d\]: process has finished cleanly", launch.ending)
    assert "Leaving the arm at rest" in launch.ending
    assert ended == ["controller_node", "guard_node"]
    force = read_trace(tmp_path / "plant_node.trace")["row"]["peak_force"]
    assert 0.9 < force.max() / load_scenario(base).force.target < 2


@needs_launch
@pytest.mark.parametrize(
    ("bases", "interface"),
    [("default, universal_robots", "effort"), ("six_joint, universal_robots_position", "position")],
)
def test_a_profile_takes_the_arm_and_ctrl_c_hands_it_back(bases, interface, tmp_path):
    scenario = tmp_path / "task.yaml"
    scenario.write_text(
        f"extends: [{bases}]\npath: {{laps: 1000}}\nlimits: {{timeout: 1, missed_share: 1}}\n"
    )
    with node_bench(tmp_path) as bench:
        provide_service_types(bench.sandbox.environment)
        arm = DrivenArm(bench, {"scenario": str(scenario)}, {"active": False})
        arguments = {"scenario": scenario, "namespace": bench.sandbox.namespace}
        with launched(bench.sandbox, "arm.launch.xml", **arguments, takeover_after=0.5) as launch:
            assert says(launch, "s: hold") and arm.holder == "holding"
            arm.until(lambda: arm.ask("start"))
            assert says(launch, "s: slide") and arm.holder == interface
        assert arm.holder == "holding" and bench.newest("plant_node")["force"] == 0
    assert "Leaving the arm to its driver" in launch.ending
    assert launch.ending.count("process has finished cleanly") == 2


@needs_launch
def test_a_launched_simulation_waits_for_a_goal_of_the_action(tmp_path):
    sandbox = Sandbox(tmp_path)
    provide_service_types(sandbox.environment)
    arguments = {"autostart": "false", "action": "true", "domain": sandbox.domain}
    scenario = tmp_path / "task.yaml"
    scenario.write_text("extends: default\npath: {laps: 0.1}\ndriver: {lockstep: true}\n")
    with launched(sandbox, "sim.launch.xml", scenario=scenario, **arguments) as launch:
        assert says(launch, "s: hold")
        tree = [sys.executable, ROOT / "test/support/run_job.py", "/sim", "{}"]
        result = subprocess.run(tree, env=sandbox.environment, stdout=subprocess.PIPE, check=True)
    assert json.loads(result.stdout)["passed"]
    assert launch.ending.count("process has finished cleanly") == 3


@needs_launch
def test_a_dry_run_has_no_publisher_of_commands(tmp_path):
    with node_bench(tmp_path) as bench:
        bench.start("plant_node", {"control.rate": 1000})
        arguments = {"scenario": "default", "namespace": bench.sandbox.namespace, "dry_run": "true"}
        topic = f"{bench.sandbox.namespace}/effort_commands"
        with launched(bench.sandbox, "arm.launch.xml", **arguments) as launch:
            assert says(launch, "s: hold")
            bench.until(lambda: bench.node.count_subscribers(topic))
            bench.until(lambda: "controller_node" in bench.node.get_node_names())
            assert bench.node.count_publishers(topic) == 0
    assert launch.ending.count("process has finished cleanly") == 1


@needs_launch
def test_ros2_launch_starts_a_replay(tmp_path):
    sandbox = Sandbox(tmp_path)
    with launched(
        sandbox, "replay.launch.xml", scenario="default", domain=sandbox.domain
    ) as launch:
        assert says(launch, "Waiting for positions of joint_1, joint_2, joint_3 on /joint_states")
    assert launch.ending.count("process has finished cleanly") == 1
