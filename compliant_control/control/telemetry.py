"""What a step took in, thought and gave out, as one row of numbers in SI units."""

from collections.abc import Sequence
from typing import Any

import numpy as np

SCALARS = (
    *("time", "phase", "fault", "force_target", "force", "speed", "progress"),
    *("friction", "stiffness"),
)
TIME, PHASE, FAULT, FORCE_TARGET, FORCE, SPEED, PROGRESS, FRICTION, STIFFNESS = range(len(SCALARS))
VECTORS = ("position_target", "position", "normal")
POSITION_TARGET, POSITION, NORMAL = range(len(SCALARS), len(SCALARS) + 3 * len(VECTORS), 3)
PER_JOINT = ("positions", "velocities", "torque", "force_torque", "motion_torque", "disturbance")
MOTION = (
    *("x", "y", "z", "qx", "qy", "qz", "qw"),
    *("vx", "vy", "vz", "wx", "wy", "wz", "ax", "ay", "az"),
)
"""Of a base or a ball: its pose, then in its own axes its twist and its specific force."""
EXTRAS = 12
ADAPTATION = ("soft", "backoff", "vibration")


def row_dtype(joints: int) -> np.dtype[Any]:
    """Names the numbers of a row.

    `time`, `wrench`, `positions` and `velocities` are as given to `step`, and `torque` as returned.
    `phase` and `fault` index PHASES and FAULTS. `force` is measured, along `normal`. Positions are
    of the tool frame's origin, in the root frame. `speed` and `progress` (0 to 1) are those of the
    reference on the path. `force_torque` and `motion_torque` are the law's two terms, before any
    limit and with gravity. `disturbance` is the observer's r. `normal`, `friction` and `stiffness`
    are the surface's, as felt. Joints are in `joint_names` order. `motion` is as given to
    `note_motion`, and `extra` is an application's own. On a moving base it holds the base's
    estimated position, then its rotation matrix by rows, and positions are in the world's frame.
    `soft` is 1 under the law for geared arms, `backoff` the share by which an oscillation has
    lowered the gains, and `vibration` a powered tool's frequency in Hz, or 0.
    """
    return np.dtype(
        [(name, float) for name in SCALARS]
        + [(name, float, (3,)) for name in VECTORS]
        + [("wrench", float, (6,))]
        + [(name, float, (joints,)) for name in PER_JOINT]
        + [("motion", float, (len(MOTION),)), ("extra", float, (EXTRAS,))]
        + [(name, float) for name in ADAPTATION]
    )


def column_names(joint_names: Sequence[str]) -> list[str]:
    """A title for each number of a row, such as `position.x` or `torque.elbow`."""
    return [
        *SCALARS,
        *(f"{name}.{axis}" for name in VECTORS for axis in "xyz"),
        *(f"wrench.{kind}{axis}" for kind in "fm" for axis in "xyz"),
        *(f"{name}.{joint}" for name in PER_JOINT for joint in joint_names),
        *(f"motion.{name}" for name in MOTION),
        *(f"extra.{index}" for index in range(EXTRAS)),
        *ADAPTATION,
    ]
