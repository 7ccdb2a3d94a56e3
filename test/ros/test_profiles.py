"""Each profile over DDS, against a plant that is set up from the driver's facts and not from it."""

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


def save(file, data):
    file.write_text(yaml.safe_dump(data))
    return str(file)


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


@pytest.mark.parametrize("profile", [*sorted(set(DRIVERS) - {"isaac_sim"}), *POSITIONED])
def test_the_controllers_match_their_profile(profile, tmp_path):
    scenario = load_scenario(save(tmp_path / "s.yaml", {"extends": ["six_joint", profile]}))
    file = share_directory() / "config" / "controllers" / f"{profile}.yaml"
    nodes = {
        name.removeprefix("/**/"): node["ros__parameters"]
        for name, node in yaml.safe_load(file.read_text()).items()
    }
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
        assert (nodes[ours]["command_interfaces"], topic) == (["position"], "joint_trajectory")
    for name in filter(None, (driver.state_topic, driver.wrench_topic, driver.speed_topic)):
        assert "broadcaster" not in name or name.split("/")[0] in manager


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
