"""The top's and the base's poses in the world, as a row's `extra` holds them.

Each is a position, then a rotation vector.
"""

from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Array

TOP = slice(0, 6)
BASE = slice(6, 12)


def write_poses(row: Any, base: Any, top_in_base: Any) -> None:
    """Write both poses to the row's `extra`, and the top's place to its `position`."""
    top = base * top_in_base
    row["position"] = top.translation
    parts = (top.translation, pin.log3(top.rotation), base.translation, pin.log3(base.rotation))
    np.concatenate(parts, out=row["extra"][: BASE.stop])


def read_pose(numbers: Array) -> Any:
    """The pinocchio SE3 of a position and a rotation vector."""
    return pin.SE3(pin.exp3(np.array(numbers[3:])), np.array(numbers[:3]))
