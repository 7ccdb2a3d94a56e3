"""The last second of telemetry, which stands still once a fault has latched."""

import csv
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.control.telemetry import column_names
from compliant_control.kernels import Array, Matrix, Struct, assign, kernel


class History(Struct):
    rows: Matrix  # A ring.
    count: int = 0
    frozen: bool = False


@kernel
def remember(history: History, row: Array, faulted: bool) -> None:
    """Keep a row, up to and including the first one of a fault."""
    if history.frozen and not faulted:
        history.count = 0
    if not (history.frozen and faulted):
        assign(history.rows[history.count % len(history.rows)], row)
        history.count += 1
    history.frozen = faulted


def recall(history: History) -> Matrix:
    """A copy of the rows, oldest first."""
    size = len(history.rows)
    return history.rows[np.arange(max(history.count - size, 0), history.count) % size]


def save_cycles(rows: Any, joint_names: Sequence[str], file: str | os.PathLike[str]) -> None:
    """Write telemetry rows to a new CSV file. Raises OSError, also if the file exists."""
    with open(file, "x", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(column_names(joint_names))
        for row in rows:
            time, phase, fault, *rest = np.frombuffer(row.tobytes()).tolist()
            writer.writerow([time, PHASES[int(phase)], FAULTS[int(fault)], *rest])
