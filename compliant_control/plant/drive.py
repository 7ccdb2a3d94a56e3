"""The way from the controller to the motors: a delay of whole cycles."""

import numpy as np

from compliant_control.kernels import Array, Indices, Matrix, Struct, assign, kernel, within
from compliant_control.plant.arm_classes import Hardware
from compliant_control.scenario import Scenario

LARGEST_TORQUE = 1e12
"""N·m or N. A larger command would overflow the physics."""


class Drive(Struct):
    """The commands that are on their way to the motors."""

    command: Array  # The newest torque, in the order of `joint_names`.
    order: Indices
    line: Matrix  # A ring of torques in chain order, one longer than the delay.
    newest: int = 0


def period_ns(scenario: Scenario) -> int:
    """The control period, in the whole nanoseconds that stamps count."""
    return round(1e9 / scenario.control.rate)


def adds_gravity(scenario: Scenario) -> bool:
    """Whether the driver truly does, whatever the controller is told."""
    truly = scenario.plant.adds_gravity
    return scenario.driver.adds_gravity if truly is None else truly


def make_drive(scenario: Scenario, order: Indices, holding_torque: Array) -> Drive:
    """Until the first command gets through, it applies `holding_torque`, in chain order."""
    delay = Hardware(scenario).value("delay")
    least = 1 if scenario.plant.delay is None else 0
    cycles = max(round((delay or 0.0) * scenario.control.rate), least)
    line = np.tile(holding_torque, (cycles + 1, 1))
    return Drive(command=np.zeros(len(order)), order=order, line=line)


@kernel
def takes_command(drive: Drive) -> bool:
    """Whether the command is all numbers, and none so large that the physics would overflow."""
    return within(drive.command, LARGEST_TORQUE)


@kernel
def pass_on(drive: Drive, torque: Array) -> None:
    """Take in the command, and write the one that is due into `torque`."""
    for i in range(len(torque)):
        drive.line[drive.newest, drive.order[i]] = drive.command[i]
    drive.newest = (drive.newest + 1) % len(drive.line)
    assign(torque, drive.line[drive.newest])
