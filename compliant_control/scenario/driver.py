"""Settings of the driver: what it takes, how late it is, and its topics."""

from dataclasses import dataclass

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
    command_topic: str = setting(Topic(), "effort_commands", "", "Where the torques go.")
    command_type: str = setting(
        Choice("array", "joint_state", "joint_trajectory"),
        "array",
        "",
        "Float64MultiArray, JointState or JointTrajectory.",
    )
    command_joints: tuple[str, ...] | None = setting(
        Names(), None, "", "The order of the torques in a command. Default: that of robot.joints."
    )
    lockstep: bool = setting(
        Flag(), False, "", "Simulation only: plant and controller wait for each other."
    )
    controller: str | None = setting(
        Text(), None, "", "The ros2_control controller that takes the torques. See nodes.md."
    )
    holding_controller: str | None = setting(
        Text(), None, "", "The one that holds the arm between jobs, and when we cannot."
    )
    manager: str = setting(Topic(), "controller_manager", "", "The node that switches the two.")

    @property
    def takes_positions(self) -> bool:
        """Whether the commands are joint positions, and not torques."""
        return self.interface == "position"

    def __post_init__(self) -> None:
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
