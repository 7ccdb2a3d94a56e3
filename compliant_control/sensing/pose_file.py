"""Joint positions and wrenches from a CSV file."""

import math
from pathlib import Path

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.model.arm import Arm
from compliant_control.scenario.table import Column, Table, read_table
from compliant_control.sensing.wrench import LARGEST

ANGLE = {"rad": 1.0, "deg": math.pi / 180}
LENGTH = {"m": 1.0, "mm": 0.001}
FORCES = [
    Column(f"f{axis}", {"N": 1.0}, (f"force_{axis}", f"wrench.force.{axis}")) for axis in "xyz"
]
MOMENTS = [
    Column(
        f"m{axis}",
        {"N·m": 1.0, "N·mm": 0.001},
        tuple(name + axis for name in ("t", "moment_", "torque_", "wrench.torque.")),
        required=False,
    )
    for axis in "xyz"
]


def read_poses(path: Path, arm: Arm) -> tuple[Table, int]:
    """Rows of positions, in the order of `joint_names`, then the wrench; and how many had gaps."""
    joints = [
        Column(name, ANGLE if revolute else LENGTH, (f"{name}/position",))
        for name, revolute in zip(arm.joint_names, arm.revolute[arm.order], strict=True)
    ]
    table = read_table(path, [*joints, *FORCES, *MOMENTS])
    good = np.abs(table.values) < LARGEST
    needed = np.array(good.any(axis=0))
    needed[:-3] = True
    whole = good[:, needed].all(axis=1)
    if not whole.any():
        raise CompliantControlError(
            f"{path}: no row has a number for every joint and every axis. Fill in the blanks."
        )
    table = Table(np.where(good, table.values, np.nan)[whole], table.lines[whole])
    _check_range(path, arm, table)
    return table, int(np.sum(~whole))


def _check_range(path: Path, arm: Arm, table: Table) -> None:
    largest = np.maximum(np.maximum(-arm.lower, arm.upper), 2 * math.pi)[arm.order] + 0.1
    for row, joint in np.argwhere(np.abs(table.values[:, : arm.size]) > largest):
        name = arm.joint_names[joint]
        raise CompliantControlError(
            f"{path}:{table.lines[row]}: {name} is {table.values[row, joint]:g}, beyond its range. "
            f"Give radians and metres, or put the unit in the heading: {name} (deg)."
        )
