"""Orientations of the tool, as the directions of its +z and +x."""

from collections.abc import Sequence

import numpy as np

from compliant_control.scenario.task import Point
from compliant_control.scenario.toolpath.source import Array, as_tuples

Points = tuple[Point, ...]


def axes_and_headings(orientations: Array) -> tuple[Array, Array]:
    """The +z and the +x for rows of roll, pitch and yaw, or of qx, qy, qz and qw."""
    from scipy.spatial.transform import Rotation  # Slow to import, and few scenarios need it.

    if orientations.shape[1] == 3:
        rotations = Rotation.from_euler("xyz", orientations)
    else:
        rotations = Rotation.from_quat(orientations)
    matrices = rotations.as_matrix().round(12)
    return matrices[:, :, 2], matrices[:, :, 0]


def split_poses(poses: Sequence[Sequence[float]]) -> tuple[Points, Points, Points]:
    """The waypoints, axes and headings of typed poses."""
    if len({len(pose) for pose in poses}) > 1:
        raise ValueError("path.poses mixes angles and quaternions. Give all poses in one form.")
    rows = np.array(poses, float)
    axes, headings = axes_and_headings(rows[:, 3:])
    return as_tuples(rows[:, :3]), as_tuples(axes), as_tuples(headings)
