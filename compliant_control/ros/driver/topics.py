"""The names of a driver's three topics."""

from typing import NamedTuple

from rclpy.node import Node

from compliant_control.scenario.driver import DriverSettings


class Topics(NamedTuple):
    """Where the joint states and the wrench come from, and where the commands go."""

    state: str
    wrench: str
    command: str


def driver_topics(node: Node, driver: DriverSettings, *, simulated: bool = False) -> Topics:
    """A remapping of a topic's usual name wins over its setting.

    No setting leads a simulation out of its namespace: there an absolute name is taken as relative.
    """
    names = []
    for usual, chosen in zip(_names(DriverSettings()), _names(driver), strict=True):
        if node.resolve_topic_name(usual) != node.resolve_topic_name(usual, only_expand=True):
            names.append(usual)
        else:
            names.append(chosen.lstrip("/") if simulated or driver.lockstep else chosen)
    return Topics(*names)


def _names(driver: DriverSettings) -> Topics:
    return Topics(driver.state_topic, driver.wrench_topic, driver.command_topic)
