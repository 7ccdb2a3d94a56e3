"""The way from the controller to the motors: a dead band, and a delay of whole cycles."""

import numpy as np

from compliant_control.kernels import Array, Indices, Matrix, Struct, assign, kernel, within
from compliant_control.plant.arm_classes import Hardware
from compliant_control.plant.servo import servo_lag
from compliant_control.scenario import Scenario

LARGEST_TORQUE = 1e12
"""N·m or N. A larger command would overflow the physics."""


class Drive(Struct):
    """The commands that are on their way to the motors."""

    command: Array  # The newest, in the order of `joint_names`.
    order: Indices
    line: Matrix  # A ring of commands in chain order, one longer than the delay.
    dead_band: float  # Of positions.
    newest: int = 0


def period_ns(scenario: Scenario) -> int:
    """The control period, in the whole nanoseconds that stamps count."""
    return round(1e9 / scenario.control.rate)


def adds_gravity(scenario: Scenario) -> bool:
    """Whether the driver truly does, whatever the controller is told."""
    truly = scenario.plant.adds_gravity
    return scenario.driver.adds_gravity if truly is None else truly


def make_drive(scenario: Scenario, order: Indices, holding: Array) -> Drive:
    """Until the first command gets through, it applies `holding`, in chain order."""
    delay = Hardware(scenario).value("delay")
    least = 1 if scenario.plant.delay is None else 0
    cycles = max(round((delay or 0.0) * scenario.control.rate), least)
    dead_band = 0.0
    if scenario.driver.takes_positions:
        cycles = servo_lag(scenario)[0]
        dead_band = scenario.plant.servo.dead_band
    line = np.tile(holding, (cycles + 1, 1))
    return Drive(command=np.zeros(len(order)), order=order, line=line, dead_band=dead_band)


@kernel
def takes_command(drive: Drive) -> bool:
    """Whether the command is all numbers, and none so large that the physics would overflow."""
    return within(drive.command, LARGEST_TORQUE)


@kernel
def pass_on(drive: Drive, due: Array) -> None:
    """Take in the command, and write the one that is due."""
    last = drive.line[drive.newest - 1]
    change = 0.0
    for i, j in enumerate(drive.order):
        change = max(change, abs(drive.command[i] - last[j]))
    for i, j in enumerate(drive.order):
        drive.line[drive.newest, j] = last[j] if change < drive.dead_band else drive.command[i]
    drive.newest = (drive.newest + 1) % len(drive.line)
    assign(due, drive.line[drive.newest])
