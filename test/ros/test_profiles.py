"""Each profile over DDS, against a plant that is set up from the driver's facts and not from it."""

import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from support.arms import arm_scenario
from support.nodes import node_bench

from compliant_control import load_scenario
from compliant_control.control.phases import PHASES
from compliant_control.errors import ScenarioError
from compliant_control.model.arm import Arm
from compliant_control.offline import run_offline
from compliant_control.ros.record.trace import read_outcome, read_trace
from compliant_control.ros.simulation import align, run_nodes
from compliant_control.scenario import changed, to_dict
from compliant_control.share import share_directory

BROADCASTER = {
    "driver.wrench_topic": "force_torque_sensor_broadcaster/wrench",
    "driver.command_topic": "forward_effort_controller/commands",
}
FRANKA = {
    "driver.state_topic": "franka/joint_states",
    "driver.wrench_topic": "franka_robot_state_broadcaster/external_wrench_in_stiffness_frame",
    "driver.command_topic": "forward_effort_controller/commands",
    "plant.adds_gravity": True,
    "plant.sensor_sign": "by_tool",
    "plant.sensor_blind_below": 0.02,
    "plant.best_effort": True,
}
ISAAC = {
    "control.rate": 500,
    "driver.command_topic": "joint_command",
    "driver.command_type": "joint_state",
    "plant.wraps_positions": True,
}
SWAPPED = {"command_joints": ["joint_3", "joint_1", "joint_2"]}

# The arm, how its driver behaves, and what the user must add to the profile.
DRIVERS = {
    "ros2_control": ("three_joint", BROADCASTER | {"driver": SWAPPED}, {"driver": SWAPPED}),
    "franka": ("panda", FRANKA, {}),
    "universal_robots": (
        "ur5",
        BROADCASTER | {"control.rate": 500, "plant.adds_gravity": True},
        {},
    ),
    "gazebo": ("six_joint", BROADCASTER | {"plant.tool_mass": 2}, {"sensor": {"tool_mass": 2}}),
    "isaac_sim": ("six_joint", ISAAC, {}),
}
POSITIONED = [
    "ros2_control_position",
    "universal_robots_position",
    "fanuc",
    "abb",
    "kuka_fri",
    "kuka_rsi",
    "kinova",
    "xarm",
]
MANAGED = [*sorted(set(DRIVERS) - {"isaac_sim"}), *POSITIONED]

# The controllers that each maker's launch file loads, of those that a profile needs.
STATES = "joint_state_broadcaster"
WRENCHES = "force_torque_sensor_broadcaster"
TRAJECTORIES = "joint_trajectory_controller"
UR = {STATES, WRENCHES, "scaled_joint_trajectory_controller"}
LOADED_BY_DRIVER = {
    "franka": {STATES, "franka_robot_state_broadcaster"},
    "universal_robots": UR | {"forward_effort_controller"},
    "universal_robots_position": UR
    | {"forward_position_controller", "speed_scaling_state_broadcaster"},
    "fanuc": {STATES, WRENCHES, TRAJECTORIES},
    "abb": {STATES, TRAJECTORIES},
    "kuka_fri": {STATES, "force_torque_broadcaster", TRAJECTORIES},
    "kuka_rsi": {STATES, TRAJECTORIES},
    "kinova": {STATES, TRAJECTORIES},
    "xarm": {"xarm6_traj_controller"},
}
SHARE = "$(ros2 pkg prefix --share compliant_control)"


def save(file, data):
    file.write_text(yaml.safe_dump(data))
    return str(file)


def sections():
    page = (share_directory() / "docs" / "driver_profiles.md").read_text("utf-8")
    return dict(part.split("\n", 1) for part in page.split("\n## ")[1:])


def script(profile):
    return "".join(re.findall(r"```sh\n(.*?)```", sections()[profile], re.DOTALL))


def commands(profile, start):
    """The remaining words of each of the profile's commands that starts so."""
    text = script(profile).replace("\\\n", " ")
    lines = re.findall(rf'^{re.escape(start)} ((?:"[^"]*"|[^"\n])*)', text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def spawned(profile):
    """The options with which the profile's commands spawn each controller."""
    options = {}
    for words in commands(profile, "ros2 run controller_manager spawner"):
        first = next(i for i, word in enumerate(words) if word.startswith("-"))
        options |= dict.fromkeys(words[:first], words[first:])
    return options


def controller_parameters(profile):
    file = share_directory() / "config" / "controllers" / f"{profile}.yaml"
    return {
        name.removeprefix("/**/"): node["ros__parameters"]
        for name, node in yaml.safe_load(file.read_text()).items()
    }


@pytest.mark.parametrize("profile", DRIVERS)
def test_a_profile_does_the_task_on_its_driver(profile, tmp_path):
    arm, behaviour, extra = DRIVERS[profile]
    task = arm_scenario(arm, "plane", {"path.laps": 0.08, "driver.lockstep": True})
    shuffled = ["gripper", *reversed(Arm(task).joint_names)]
    truth = to_dict(changed(task, behaviour | {"plant.state_joints": shuffled}))
    save(tmp_path / "task.yaml", {key: truth[key] for key in ("robot", "surface", "path", "force")})
    told = save(tmp_path / "told.yaml", {"extends": ["task.yaml", profile]} | extra)

    with node_bench(tmp_path) as bench:
        plant = bench.start("plant_node", {"scenario": save(tmp_path / "truth.yaml", truth)})
        options = {"driver.lockstep": True, "autostart": True, "exit_when_done": True}
        controller = bench.start("controller_node", {"scenario": told} | options)
        bench.until(lambda: not (controller.running and plant.running))

    outcome, cycles = read_outcome(bench.trace), read_trace(bench.trace)
    assert outcome and outcome.completed and not outcome.fault, controller.output.read_text()
    rows, true_rows = cycles["row"], align(read_trace(tmp_path / "plant_node.trace"), cycles)
    assert np.abs(true_rows["force"][rows["phase"] == PHASES.index("slide")] - 20).max() < 2
    assert load_scenario(told).control.rate == truth["control"]["rate"]
    if profile == "franka":
        assert np.abs(np.diff(rows["torque"], axis=0)).max() < 1.0


@pytest.mark.parametrize("profile", POSITIONED)
def test_a_profile_for_positions_does_the_task_on_its_simulated_arm(profile, tmp_path):
    file = save(tmp_path / "s.yaml", {"extends": ["six_joint", profile]})
    scenario = load_scenario(file, {"path.laps": 0.2})
    run = run_offline(scenario)
    assert scenario.driver.takes_positions and run.completed
    assert 15 < run.truth["peak_force"].max() < 30


@pytest.mark.parametrize("profile", MANAGED)
def test_the_controllers_match_their_profile(profile, tmp_path):
    scenario = load_scenario(save(tmp_path / "s.yaml", {"extends": ["six_joint", profile]}))
    nodes = controller_parameters(profile)
    manager = nodes["controller_manager"]
    driver = scenario.driver
    ours, _, topic = driver.command_topic.partition("/")
    assert manager["update_rate"] == scenario.control.rate
    if driver.command_type == "array":
        assert manager[ours]["type"].endswith("/ForwardCommandController")
        assert (nodes[ours]["interface_name"], topic) == (driver.interface, "commands")
        assert driver.controller == ours
        assert manager[driver.holding_controller]["type"].endswith("JointTrajectoryController")
    else:
        assert manager[ours]["type"].endswith("/JointTrajectoryController")
        interfaces = ["position", "velocity"] if profile == "xarm" else ["position"]
        assert (nodes[ours]["command_interfaces"], topic) == (interfaces, "joint_trajectory")
    for name in filter(None, (driver.state_topic, driver.wrench_topic, driver.speed_topic)):
        assert "broadcaster" not in name or name.split("/")[0] in manager


def test_each_profile_is_documented_and_tested():
    shipped = {file.stem for file in (share_directory() / "config" / "drivers").glob("*.yaml")}
    guide = (share_directory() / "docs" / "drivers.md").read_text("utf-8")
    assert set(sections()) == shipped == {*DRIVERS, *POSITIONED}
    assert shipped <= set(re.findall(r"^\| `(\w+)` \|", guide, re.MULTILINE))


@pytest.mark.parametrize("profile", MANAGED)
def test_the_commands_spawn_what_the_driver_does_not_load(profile, tmp_path):
    driver = load_scenario(save(tmp_path / "s.yaml", {"extends": ["six_joint", profile]})).driver
    nodes = controller_parameters(profile)
    manager = nodes["controller_manager"]
    needed = set(manager) - {"update_rate"}
    assert {driver.controller, driver.holding_controller} - {None} <= needed
    assert set(spawned(profile)) == needed - LOADED_BY_DRIVER.get(profile, set())
    for name, options in spawned(profile).items():
        assert ("--inactive" in options) == (name == driver.controller)
        assert options[options.index("--param-file") + 1] == "$FILE"
        assert nodes[name]["type"] == manager[name]["type"], "The spawner reads the first."
        assert "broadcaster" in name or nodes[name]["joints"]


@pytest.mark.parametrize("profile", MANAGED)
def test_the_commands_name_the_shipped_file_of_their_profile(profile):
    text = script(profile)
    files = re.findall(rf"{re.escape(SHARE)}/(\S+)", text)
    assert all((share_directory() / file).is_file() for file in files)
    if spawned(profile):
        assert files == [f"config/controllers/{profile}.yaml"]
        shipped = f"FILE={SHARE}/{files[0]}\n"
        copied = f"cp {SHARE}/{files[0]} .\nFILE=$PWD/{profile}.yaml"
        before = text.partition("$FILE")[0]
        assert shipped in before or copied in before


@pytest.mark.parametrize("profile", [*DRIVERS, *POSITIONED])
def test_the_commands_launch_the_nodes_with_arguments_that_exist(profile):
    [[file, *arguments]] = commands(profile, "ros2 launch compliant_control")
    launch = ElementTree.parse(share_directory() / "launch" / file)
    declared = {argument.get("name") for argument in launch.findall("arg")}
    assert file == "arm.launch.xml"
    assert {"scenario"} <= {argument.partition(":=")[0] for argument in arguments} <= declared


def test_the_commands_set_all_of_frankas_thresholds_before_a_controller_is_active():
    [[service, _, request]] = commands("franka", "ros2 service call")
    lengths = {name: len(values) for name, values in yaml.safe_load(request).items()}
    assert lengths == {
        f"{bound}_{kind}_thresholds_{phase}": length
        for bound in ("lower", "upper")
        for kind, length in (("torque", 7), ("force", 6))
        for phase in ("acceleration", "nominal")
    }
    assert service in script("franka").partition("spawner")[0]


def test_a_profile_alone_is_no_scenario():
    with pytest.raises(ScenarioError, match="extends: franka"):
        load_scenario("franka")


def test_a_simulation_keeps_absolute_topics_in_its_namespace():
    """The plant never leaves it, so a first cycle shows that the controller has not."""

    class FirstCycle(Exception):
        pass

    def stop(*_):
        raise FirstCycle

    topics = {f"driver.{name}_topic": f"/arm/{name}" for name in ("state", "wrench", "command")}
    with pytest.raises(FirstCycle):
        run_nodes(load_scenario("default", topics), stop)
