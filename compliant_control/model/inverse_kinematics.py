"""Joint positions that put the tool somewhere.

The solvers are generators that yield after each iteration, so that a control loop can spread one
solution over many cycles. `finish` runs one to its end.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
import pinocchio as pin

from compliant_control.kernels import (
    ZERO,
    Array,
    Vec,
    as_vec,
    cross,
    dot,
    norm,
    perpendicular,
    unit,
)
from compliant_control.model.arm import Arm

Result = TypeVar("Result")
Work = Generator[None, None, Result]

JOINT_MARGIN = 0.05
"""The share of its range, up to that of 1 rad, by which a joint stays off each limit."""
TOLERANCE = 1e-5
"""Metres of error at which a solution is done: far below what an arm can repeat."""
LEVER = 0.3
"""Metres of position error that weigh as much as a radian of axis error."""


class Waypoint(NamedTuple):
    """Where the tool's origin is, and where its +z and its +x point. A zero heading is free."""

    position: Vec
    axis: Vec
    heading: Vec = ZERO


def finish(work: Work[Result]) -> Result:
    """Run a solver to its end, and return what it found."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value


def usable_range(arm: Arm) -> tuple[Array, Array]:
    """The joint limits, less the margin that a solution keeps from them."""
    margin = JOINT_MARGIN * np.minimum(arm.upper - arm.lower, 1.0)
    return arm.lower + margin, arm.upper - margin


def solve(
    arm: Arm,
    position: Vec,
    axis: Vec | None,
    seed: Array,
    iterations: int = 60,
    heading: Vec = ZERO,
) -> Work[Array | None]:
    """Damped least squares from `seed`, within the joint limits. None if it does not get there.

    `axis` is where the tool's +z must point. It is ignored if the arm has too few joints.
    `heading` is where its +x must point, unless that is zero.
    """
    lower, upper = usable_range(arm)
    q = np.clip(seed, lower, upper)
    for _ in range(iterations):
        pose, jacobian = arm.tool_pose_and_jacobian(q)
        error = np.array(position - as_vec(pose.translation))
        rows = jacobian[:3]
        if axis is not None and arm.aligns_tool:
            z = as_vec(pose.rotation[:, 2])
            turn = np.arctan2(norm(cross(z, axis)), dot(z, axis))
            about = unit(cross(z, axis), perpendicular(z))
            across = LEVER * np.array([about, cross(z, about)])
            error = np.append(error, [LEVER * turn, 0])
            rows = np.vstack([rows, across @ jacobian[3:]])
            if heading != ZERO:
                x = as_vec(pose.rotation[:, 0])
                wanted = as_vec(pin.exp3(-turn * np.array(about)) @ tuple(heading))
                roll = np.arctan2(dot(cross(x, wanted), z), dot(x, wanted))
                error = np.append(error, LEVER * roll)
                rows = np.vstack([rows, LEVER * np.array(z) @ jacobian[3:]])
        size = float(error @ error)
        if size < TOLERANCE**2:
            return q
        pull = rows.T @ error
        rows = rows * ~(((q <= lower) & (pull < 0)) | ((q >= upper) & (pull > 0)))
        step = rows.T @ np.linalg.solve(
            rows @ rows.T + (0.1 * size + 1e-7) * np.eye(len(rows)), error
        )
        q = np.clip(q + step * (0.4 / max(0.4, np.abs(step).max())), lower, upper)
        yield
    return None


def solve_at(arm: Arm, goal: Waypoint, seed: Array, iterations: int = 60) -> Work[Array | None]:
    """`solve`, for a waypoint."""
    return solve(arm, goal.position, goal.axis, seed, iterations, goal.heading)


def seeds(arm: Arm, first: Array, count: int) -> Iterator[Array]:
    """`first`, and then the same few poses every time, scattered ever wider around it."""
    random = np.random.default_rng(0)
    half_range = np.minimum((arm.upper - arm.lower) / 2, np.pi)
    yield first
    for i in range(1, count):
        yield first + min(1.0, i / 6) * half_range * random.uniform(-1, 1, arm.size)
