import os
import re
import shutil
import signal
import subprocess
import threading
import xml.etree.ElementTree as ET

import pytest
import yaml

from compliant_control.ros import description
from compliant_control.ros.children import LOOPBACK, WAYS_OUT, Sandbox
from compliant_control.ros.options import ControllerOptions, NodeOptions
from compliant_control.scenario.declare import declarations
from compliant_control.share import PACKAGE, package_directory, share_directory

SHARE = share_directory()
OPTIONS = {"controller_node": ControllerOptions, "plant_node": NodeOptions}


@pytest.mark.parametrize("file", sorted(SHARE.glob("launch/*.xml")), ids=lambda file: file.name)
def test_launch_files_name_only_what_exists(file):
    root, text = ET.parse(file).getroot(), file.read_text()
    nodes = root.findall(f".//node[@pkg='{PACKAGE}']")
    assert nodes
    for node in nodes:
        assert f'"{node.get("exec")} = ' in (SHARE / "setup.py").read_text()
        names = {parameter.get("name") for parameter in node.iter("param")}
        assert "scenario" in names and names <= set(declarations(OPTIONS[node.get("exec")]))
    variables = {item.get("name") for item in (*root.iter("arg"), *root.iter("let"))}
    assert set(re.findall(r"\$\(var (\w+)\)", text)) == variables
    for name in re.findall(rf"find-pkg-share {PACKAGE}\)/([\w./]+)", text):
        assert yaml.safe_load((SHARE / name).read_text())


def test_the_simulation_is_shut_in():
    root = ET.parse(SHARE / "launch/sim.launch.xml").getroot()
    variables = {item.get("name"): item.get("value") for item in root.iter("set_env")}
    assert variables == {**LOOPBACK, "ROS_DOMAIN_ID": "$(var domain)"}
    assert {item.get("name") for item in root.iter("unset_env")} == set(WAYS_OUT)
    assert {node.get("namespace") for node in root.iter("node")} == {"/sim"}


def test_the_description_for_rviz(capsys):
    assert description.main(["urdf", "default"]) == 0
    assert ET.fromstring(capsys.readouterr().out).find("link[@name='tool']") is not None
    assert description.main(["urdf", "no_such_scenario"]) == 2


@pytest.mark.skipif(
    not (shutil.which("ros2") and os.getenv("COLCON_PREFIX_PATH") and package_directory(PACKAGE)),
    reason="needs ros2 launch, and this package in a sourced workspace",
)
def test_ros2_launch_runs_the_task(tmp_path):
    scenario, sandbox = tmp_path / "my task.yaml", Sandbox(tmp_path)
    scenario.write_text("extends: default\npath: {laps: 0.1}\ndriver: {lockstep: true}\n")
    command = ["ros2", "launch", "--noninteractive", PACKAGE, "sim.launch.xml"]
    command += [f"scenario:={scenario}", f"domain:={sandbox.domain}"]
    environment = {**sandbox.environment, "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as launch:
        watchdog = threading.Timer(240, launch.send_signal, [signal.SIGINT])
        watchdog.start()
        retracted = any("s: retract" in line for line in launch.stdout)
        watchdog.cancel()
        launch.send_signal(signal.SIGINT)
        ending = launch.stdout.read()
    assert retracted
    assert ending.count("process has finished cleanly") == 2
