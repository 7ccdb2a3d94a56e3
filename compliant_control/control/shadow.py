"""Running beside an arm that does not follow this controller: a dry run, a replay, a stand-by.

Faults are then noted and not latched, and the observer needs to be told what the motors got.
"""

import math

import numpy as np

from compliant_control.control.faults import FAULTS
from compliant_control.kernels import Array, Struct, kernel


class Shadow(Struct):
    on: bool
    standing_by: bool = False  # Another has the arm, and this controller is ready to take it.
    informed: bool = False  # `applied` is known.
    applied: Array  # The command that the driver really has, in chain order.
    fault_times: Array  # When each fault would first have latched; NaN if never.
    fault_values: Array


def make_shadow(on: bool, joints: int) -> Shadow:
    return Shadow(
        on=on,
        applied=np.zeros(joints),
        fault_times=np.full(len(FAULTS), np.nan),
        fault_values=np.zeros(len(FAULTS)),
    )


@kernel
def is_open_loop(shadow: Shadow) -> bool:
    return shadow.on or shadow.standing_by


@kernel
def note_fault(shadow: Shadow, fault: int, value: float, time: float) -> None:
    if math.isnan(shadow.fault_times[fault]):
        shadow.fault_times[fault], shadow.fault_values[fault] = time, value
