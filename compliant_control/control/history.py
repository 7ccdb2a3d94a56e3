"""The second of telemetry that led to a fault."""

import csv
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.control.telemetry import Telemetry, column_names, row_dtype
from compliant_control.scenario.driver import TORQUES, Commands


def fault_cycles(telemetry: Telemetry) -> Any:
    """A copy of the rows up to the latched fault, oldest first; none if there is no fault."""
    size = len(telemetry.history)
    count = telemetry.count if telemetry.frozen else 0
    rows = telemetry.history[np.arange(max(count - size, 0), count) % size]
    return rows.view(row_dtype(len(telemetry.torque)))[:, 0]


def save_cycles(
    rows: Any,
    joint_names: Sequence[str],
    file: str | os.PathLike[str],
    commands: Commands = TORQUES,
) -> None:
    """Write telemetry rows to a new CSV file. Raises OSError, also if the file exists.

    `commands` is the scenario's `driver.commands`, which gives the command's columns their title.
    """
    with open(file, "x", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(commands.titles(column_names(joint_names)))
        for row in rows:
            time, phase, fault, *rest = np.frombuffer(row.tobytes()).tolist()
            writer.writerow([time, PHASES[int(phase)], FAULTS[int(fault)], *rest])
