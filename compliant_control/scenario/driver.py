"""Settings of the driver: what it takes, how late it is, and its topics."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import (
    Choice,
    Flag,
    Names,
    Real,
    Text,
    Topic,
)

LONGEST_TORQUE_DELAY = 0.1
"""Seconds."""


class Commands(NamedTuple):
    """What a kind of command is called."""

    name: str
    unit: str
    column: str
    """Its title in a file, before the joint's name."""
    topic: str
    """The default of `driver.command_topic`."""
    words: frozenset[str]
    """Those that mark a topic as meant for it."""

    @property
    def plural(self) -> str:
        """The name, for a whole command."""
        return f"{self.name}s"

    def titles(self, columns: Iterable[str]) -> list[str]:
        """The telemetry's columns as a file names them. In memory, any command is the `torque`."""
        parts = (column.partition(".") for column in columns)
        return [(self.column if kind == "torque" else kind) + dot + of for kind, dot, of in parts]


TORQUES = Commands("torque", "N·m", "torque", "effort_commands", frozenset({"effort", "torque"}))
POSITIONS = Commands(
    "position", "rad", "commanded_position", "position_commands", frozenset({"position"})
)


@dataclass(frozen=True, kw_only=True)
class DriverSettings:
    """What stands between the controller and the motors."""

    interface: str = setting(
        Choice("effort", "position"), "effort", "", "What the driver takes. See position.md."
    )
    adds_gravity: bool = setting(Flag(), False, "", "The driver adds gravity, so commands omit it.")
    delay: float | None = setting(
        Real(0, 0.3),
        None,
        "s",
        "From a measurement to its torque; default: one cycle. With positions, the whole lag from "
        "a command to the motion; default: 0.1.",
    )
    state_topic: str = setting(Topic(), "joint_states", "", "Where the joint states come from.")
    wrench_topic: str = setting(Topic(), "wrench", "", "Where the wrenches come from.")
    command_topic: str = setting(
        Topic(),
        TORQUES.topic,
        "",
        "Where the commands go. With positions, the default becomes position_commands.",
    )
    command_type: str = setting(
        Choice("array", "joint_state", "joint_trajectory"),
        "array",
        "",
        "Float64MultiArray, JointState or, for positions, JointTrajectory.",
    )
    command_joints: tuple[str, ...] | None = setting(
        Names(), None, "", "The order of the joints in a command. Default: that of robot.joints."
    )
    tool_topic: str = setting(
        Topic(), "tool_on", "", "A Bool that switches the tool on with the contact. See jobs.md."
    )
    speed_topic: str | None = setting(
        Topic(), None, "", "A Float64 with the pendant's speed slider, which then slows the path."
    )
    full_speed: float = setting(
        Real(1e-3, 1e6), 100.0, "", "What that reads at full speed: 100 for percent, 1 for a share."
    )
    lockstep: bool = setting(
        Flag(), False, "", "Simulation only: plant and controller wait for each other."
    )
    controller: str | None = setting(
        Text(), None, "", "The ros2_control controller that takes the commands. See nodes.md."
    )
    holding_controller: str | None = setting(
        Text(), None, "", "The one that holds the arm between jobs, and when we cannot."
    )
    manager: str = setting(Topic(), "controller_manager", "", "The node that switches the two.")

    @property
    def takes_positions(self) -> bool:
        """Whether the commands are joint positions, and not torques."""
        return self.interface == "position"

    @property
    def commands(self) -> Commands:
        """What the commands are called."""
        return POSITIONS if self.takes_positions else TORQUES

    def __post_init__(self) -> None:
        if self.command_topic in (TORQUES.topic, POSITIONS.topic):
            object.__setattr__(self, "command_topic", self.commands.topic)
        if self.command_type == "joint_trajectory" and not self.takes_positions:
            raise ValueError(
                "driver.command_type: joint_trajectory carries positions. Set driver.interface to "
                "position, or choose array or joint_state."
            )
        if not self.takes_positions and (self.delay or 0) > LONGEST_TORQUE_DELAY:
            raise ValueError(
                f"driver.delay is {self.delay:g} s, and torques bear {LONGEST_TORQUE_DELAY:g} s at "
                "most. Give it in seconds, or set driver.interface to position."
            )
        if (self.controller is None) != (self.holding_controller is None):
            raise ValueError(
                "driver.controller and driver.holding_controller are swapped for each other. Give "
                "both, or set both to null."
            )
        if self.controller is not None and self.controller == self.holding_controller:
            raise ValueError(
                f"driver.controller and driver.holding_controller are both {self.controller}. "
                "Name a controller that holds a position for the second."
            )
