"""The way from the controller to the motors: a delay of whole cycles."""

import numpy as np

from compliant_control.kernels import Array, Indices, Matrix, Struct, kernel
from compliant_control.kernels.linalg import assign
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario


class Drive(Struct):
    command: Array  # The newest torque, in the order of `joint_names`.
    order: Indices
    line: Matrix  # A ring of torques in chain order, one longer than the delay.
    newest: int = 0


def make_drive(scenario: Scenario, arm: Arm, holding_torque: Array) -> Drive:
    """A drive that applies `holding_torque` until the first command gets through."""
    delay = scenario.plant.delay
    cycles = 1 if delay is None else round(delay * scenario.control.rate)
    line = np.tile(holding_torque, (cycles + 1, 1))
    return Drive(command=np.zeros(arm.size), order=arm.order, line=line)


@kernel
def pass_on(drive: Drive, torque: Array) -> None:
    """Take in the command, and write the one that is due into `torque`."""
    for i in range(len(torque)):
        drive.line[drive.newest, drive.order[i]] = drive.command[i]
    drive.newest = (drive.newest + 1) % len(drive.line)
    assign(torque, drive.line[drive.newest])
