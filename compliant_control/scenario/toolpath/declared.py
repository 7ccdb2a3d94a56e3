"""What the settings of a tool path may hold. Loading a scenario needs this, and no NumPy."""

import math
from pathlib import Path
from typing import Any

from compliant_control.scenario.kinds import Kind, ListOf, Real

FARTHEST = 10.0
"""Metres from the part's frame. Beyond it, the numbers are surely in another unit."""
SPEED = Real(1e-4, 5)
FORCE = Real(0.1, 1e4)
IGNORABLE = ("feed", "force", "normals", "axes", "headings")
UNIT_ERROR = 0.02
"""By which a vector of length 1 may be off, if it is written with two decimals."""
LARGEST_ANGLE = 6.3
"""In radians. A larger angle is surely in degrees."""


class Pose(Kind):
    """A position, with roll, pitch and yaw as in a URDF, or with a quaternion as in ROS."""

    what = "[x, y, z, roll, pitch, yaw] or [x, y, z, qx, qy, qz, qw]"

    def parse(self, value: Any, folder: Path) -> tuple[float, ...]:
        pose = ListOf(Real(-1e4, 1e4), self.what, 6, 7).parse(value, folder)
        if len(pose) == 7 and abs(math.hypot(*pose[3:]) - 1) >= UNIT_ERROR:
            raise self.wrong(value, "Give a quaternion of length 1.")
        if max(map(abs, pose[3:])) > LARGEST_ANGLE:
            raise self.wrong(value, "Give the angles in radians.")
        return pose
