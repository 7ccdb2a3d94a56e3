"""Planes through configuration space, in which two joints move and the others stand."""

from dataclasses import dataclass

import numpy as np

from compliant_control.cspace.collision import Collision
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm

CELLS = 17
"""Grid lines along each axis. Each crossing costs a query of the distances."""
AROUND = 0.2
"""The fraction of a joint's range, up to 1.5 π, that is shown on each side of the path."""
WITHIN = 0.025
"""Metres of clearance up to which it is measured."""


@dataclass(frozen=True)
class Slice:
    """The clearance on a grid over two joints, whose positions are `x` and `y`."""

    joints: tuple[int, int]
    x: Array
    y: Array
    clearance: Matrix
    """A row for each y. Negative where the arm is within a margin."""


def cut(collision: Collision, arm: Arm, poses: Matrix, at: Array, joints: tuple[int, int]) -> Slice:
    """The slice through the pose `at`, around all the poses."""
    around = AROUND * np.minimum(arm.upper - arm.lower, np.pi * 1.5)
    low = np.maximum(poses.min(axis=0) - around, arm.lower)
    high = np.minimum(poses.max(axis=0) + around, arm.upper)
    x, y = (np.union1d(np.linspace(low[i], high[i], CELLS), at[i]) for i in joints)
    grid = np.tile(at, (len(y), len(x), 1))
    grid[..., joints[0]], grid[..., joints[1]] = np.meshgrid(x, y)
    clearance = collision.along(grid.reshape(-1, arm.size), WITHIN).min(axis=1, initial=WITHIN)
    return Slice(joints, x, y, clearance.reshape(len(y), len(x)))
