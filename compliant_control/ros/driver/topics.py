"""The names of a driver's topics."""

from typing import NamedTuple

from rclpy.node import Node

from compliant_control.errors import ScenarioError
from compliant_control.scenario.driver import POSITIONS, TORQUES, DriverSettings

TELLING = {"controller", "commands"}
"""A part of a topic's name that has one of these words says what the driver takes there."""


class Topics(NamedTuple):
    """Where the joint states and the wrench come from, and where the commands go."""

    state: str
    wrench: str
    command: str


def driver_topics(node: Node, driver: DriverSettings, *, simulated: bool = False) -> Topics:
    """A remapping of a topic's usual name wins over its setting.

    Raises ScenarioError if the commands would go to a topic that is meant for the other kind.
    """
    usual_names = _names(DriverSettings(interface=driver.interface))
    names = (
        usual if _is_remapped(node, usual) else confined(chosen, driver, simulated=simulated)
        for usual, chosen in zip(usual_names, _names(driver), strict=True)
    )
    topics = Topics(*names)
    _check_kind(node, driver, topics.command)
    return topics


def confined(name: str, driver: DriverSettings, *, simulated: bool = False) -> str:
    """No setting leads a simulation out of its namespace: there an absolute name is relative."""
    return name.lstrip("/") if simulated or driver.lockstep else name


def _names(driver: DriverSettings) -> Topics:
    return Topics(driver.state_topic, driver.wrench_topic, driver.command_topic)


def _is_remapped(node: Node, name: str) -> bool:
    return node.resolve_topic_name(name) != node.resolve_topic_name(name, only_expand=True)


def _check_kind(node: Node, driver: DriverSettings, topic: str) -> None:
    """An array does not say what its numbers are, so the driver would take them for its own."""
    ours = driver.commands
    other = TORQUES if driver.takes_positions else POSITIONS
    if _is_remapped(node, other.topic) and not _is_remapped(node, ours.topic):
        raise ScenarioError(
            f"{other.topic} is remapped, but driver.interface is {driver.interface}, so the "
            f"commands are {ours.plural}. Set driver.command_topic, or remap {ours.topic}."
        )
    full = node.resolve_topic_name(topic)
    parts = [set(part.split("_")) for part in full.lower().split("/")[-2:]]
    words = set().union(*(part for part in parts if part & TELLING))
    if words & other.words and not words & ours.words:
        raise ScenarioError(
            f"{full} is named for {other.plural}, but driver.interface is {driver.interface}. "
            f"Extend a profile for {ours.plural}, or set driver.command_topic to the topic of "
            f"the driver's {driver.interface} controller."
        )
