"""JointTrajectory as bytes, and which of them joint_trajectory_controller takes."""

import math
import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from compliant_control.messages.cdr import (
    BLANK,
    SECOND_NS,
    Cursor,
    Form,
    make_header,
    make_message,
    serialize,
)

JOINT_TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
AT_REST = float(np.finfo(np.float32).eps)
"""The highest velocity that the last point may have."""


class Point(NamedTuple):
    """The numbers are in the order of the trajectory's names."""

    positions: tuple[float, ...]
    velocities: tuple[float, ...]
    accelerations: tuple[float, ...]
    efforts: tuple[float, ...]
    from_start_ns: int


class Trajectory(NamedTuple):
    """A stamp of zero means that it starts as it arrives."""

    stamp_ns: int
    names: list[str]
    points: list[Point]


def point_form(names: Sequence[str]) -> Form:
    """One point of positions alone, due at once: its stamp and `time_from_start` are zero.

    joint_trajectory_controller passes such a point on as it is. Toward a later one it interpolates
    from the measured state, anew for each message, so a stream of those would hold the arm back.
    It refuses a last point that has a velocity, and a stamp that is past.
    """
    at_once = make_message("builtin_interfaces/msg/Duration", 0, 0)
    arrays = (np.full(size, BLANK) for size in (len(names), 0, 0, 0))
    point = make_message(f"{JOINT_TRAJECTORY}Point", *arrays, at_once)
    return Form(serialize(make_message(JOINT_TRAJECTORY, make_header(""), list(names), [point])))


def decode_trajectory(data: bytes) -> Trajectory:
    """Raises ValueError if it is malformed."""
    stamp_ns = _nanoseconds(Cursor(data))
    cursor = Cursor(data)
    names = cursor.joint_names()
    points = [_point(cursor) for _ in range(cursor.length())]
    return Trajectory(stamp_ns, names, points)


def is_streamed(trajectory: Trajectory) -> bool:
    """Whether it is one point that is due at once, as `point_form` makes them."""
    return trajectory.stamp_ns == 0 and [point.from_start_ns for point in trajectory.points] == [0]


def refusal(trajectory: Trajectory, joint_names: Sequence[str]) -> str | None:
    """What to send in its place, if a controller of these joints' positions would not follow it."""
    _, names, points = trajectory
    if sorted(names) != sorted(joint_names):
        return f"Name exactly the joints {', '.join(joint_names)}."
    if not points or not all(_is_whole(point, len(names)) for point in points):
        return "Send points that have a finite position for each joint, and no efforts."
    if any(abs(velocity) > AT_REST for velocity in points[-1].velocities):
        return "Give the last point no velocity."
    if any(a.from_start_ns >= b.from_start_ns for a, b in pairwise(points)):
        return "Make time_from_start rise from point to point."
    return None


def _is_whole(point: Point, size: int) -> bool:
    sized = len(point.positions) == size and not point.efforts
    rates = {len(point.velocities), len(point.accelerations)}
    return sized and rates <= {0, size} and math.isfinite(sum(point.positions))


def _point(cursor: Cursor) -> Point:
    return Point(
        cursor.numbers(), cursor.numbers(), cursor.numbers(), cursor.numbers(), _nanoseconds(cursor)
    )


def _nanoseconds(cursor: Cursor) -> int:
    seconds, nanoseconds = struct.unpack_from(f"{cursor.order}iI", cursor.data, cursor.skip(8, 4))
    return int(seconds * SECOND_NS + nanoseconds)
