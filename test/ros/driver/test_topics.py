import pytest
import rclpy
from support.nodes import node_bench

from compliant_control import load_scenario
from compliant_control.errors import ScenarioError
from compliant_control.ros.driver.link import DriverLink
from compliant_control.ros.driver.topics import driver_topics
from compliant_control.scenario.driver import DriverSettings

SETTINGS = {"state_topic": "/arm/states", "wrench_topic": "ft/wrench", "command_topic": "/arm/in"}


def test_a_remapping_wins_over_a_setting_and_a_simulation_stays_in_its_namespace(tmp_path):
    scenario = load_scenario("default", {"driver": SETTINGS})
    with node_bench(tmp_path) as bench:
        words = ["--ros-args", "-r", "__ns:=/own", "-r", "effort_commands:=/remapped"]
        node = rclpy.create_node("link", context=bench.node.context, cli_args=words)
        link = DriverLink(node, scenario, ["a", "b", "c"])
        simulated = driver_topics(bench.node, scenario.driver, simulated=True)
        node.destroy_node()
    topics = link.states.topic, link.wrenches.topic, link.commands.topic
    assert topics == ("/arm/states", "/own/ft/wrench", "/remapped")
    assert simulated == ("arm/states", "ft/wrench", "arm/in")


def test_commands_never_go_to_a_topic_that_is_meant_for_the_other_kind(tmp_path):
    with node_bench(tmp_path) as bench:

        def topic(*remapping, **settings):
            words = ["--ros-args", *remapping]
            node = rclpy.create_node("link", context=bench.node.context, cli_args=words)
            try:
                return driver_topics(node, DriverSettings(**settings)).command
            finally:
                node.destroy_node()

        assert topic(interface="position") == "position_commands"
        assert topic(command_topic="/position_lab/in") == "/position_lab/in"
        with pytest.raises(ScenarioError, match="is named for positions"):
            topic(command_topic="forward_position_controller/commands")
        with pytest.raises(ScenarioError, match="is named for torques"):
            topic(interface="position", command_topic="forward_effort_controller/commands")
        with pytest.raises(ScenarioError, match="remap position_commands"):
            topic("-r", "effort_commands:=/arm/in", interface="position")


@pytest.mark.parametrize("name", ["joint states", "a//b", "a/", "/", "1st", "é"])
def test_a_bad_topic_name_is_refused_at_load(name):
    with pytest.raises(ScenarioError, match="must be a topic name"):
        load_scenario("default", {"driver.state_topic": name})
