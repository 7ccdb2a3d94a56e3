"""Of the ways in which an arm can stand at the start of a path, the one a person would choose."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from compliant_control.kernels import Array, Matrix, as_vec, norm, unit
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import LEVER, Waypoint, finish, seeds, solve_at
from compliant_control.task.path import Path, waypoint_at
from compliant_control.task.surface import Surface, probe

SEEDS = 12
"""Guesses for the inverse kinematics that are tried first."""
MORE_SEEDS = 48
"""Guesses in all, if those fail."""
WAYPOINT_SPACING = 0.04
"""Metres between the waypoints at which a branch is tried."""
LARGEST_JUMP = 1.2
"""Radians between two waypoints. More is a change of branch."""
SAME_POSE = 0.1
"""rad or m in every joint, within which two solutions count as one."""


def waypoints_of(path: Path) -> list[Waypoint]:
    """Evenly spaced waypoints along as much of a lap as is run."""
    length = min(path.lap_length, path.length)
    count = int(np.clip(length / WAYPOINT_SPACING, 12, 40))
    return [waypoint_at(path, float(s)) for s in np.linspace(0, length, count)]


def best_branch(arm: Arm, surface: Surface, waypoints: list[Waypoint]) -> list[Array]:
    """The poses at the waypoints whose worst merit is the best.

    If no branch reaches them all, those of the one that gets furthest, which may be none.
    """
    best: list[Array] = []
    best_merit = -np.inf
    for batch in candidates(arm, waypoints[0]):
        rated = [(merit(arm, surface, q), q) for q in batch]
        for first_merit, first in sorted(rated, key=lambda pair: -pair[0]):
            if first_merit <= best_merit + 0.01:
                break
            poses = _follow(arm, first, waypoints)
            if len(poses) < len(waypoints):
                best = max(best, poses, key=len)
            elif (worst := min(merit(arm, surface, q) for q in poses[::2])) > best_merit:
                best = poses
                best_merit = worst
        if len(best) == len(waypoints):
            break
    return best


def _task_rows(arm: Arm, rotation: Matrix, jacobian: Matrix) -> Matrix:
    """The rows of J that the task fixes: the tool's position, and its axis if that is aligned."""
    if not arm.aligns_tool:
        return jacobian[:3]
    return np.vstack([jacobian[:3], LEVER * rotation[:, :2].T @ jacobian[3:]])


def candidates(arm: Arm, waypoint: Waypoint) -> Iterator[list[Array]]:
    """Poses at a waypoint, in batches. A later batch is only for when the earlier ones fail."""
    if arm.posture is not None:
        yield _solutions(arm, waypoint, [arm.posture])
    guesses = list(seeds(arm, arm.middle if arm.posture is None else arm.posture, MORE_SEEDS))
    yield _solutions(arm, waypoint, guesses[:SEEDS])
    yield _solutions(arm, waypoint, guesses[SEEDS:])


def distinct(poses: Iterable[Array]) -> list[Array]:
    """The poses, without those that repeat an earlier one."""
    found: list[Array] = []
    for q in poses:
        if all(np.abs(q - other).max() > SAME_POSE for other in found):
            found.append(q)
    return found


def _solutions(arm: Arm, waypoint: Waypoint, guesses: list[Array]) -> list[Array]:
    solved = (finish(solve_at(arm, waypoint, guess, iterations=40)) for guess in guesses)
    return distinct(_unwound(arm, q) for q in solved if q is not None)


def _unwound(arm: Arm, q: Array) -> Array:
    """The same pose, less any whole turns away from the posture or the middle of the ranges."""
    home = arm.middle if arm.posture is None else arm.posture
    unwound = q - 2 * np.pi * np.round((q - home) / (2 * np.pi))
    return np.where(arm.revolute & (arm.lower < unwound) & (unwound < arm.upper), unwound, q)


def _follow(arm: Arm, first: Array, waypoints: list[Waypoint]) -> list[Array]:
    """`first`, and the poses at as many waypoints as its branch reaches."""
    poses = [first]
    for here, there in pairwise(waypoints):
        q = _cross(arm, poses[-1], here, there)
        if q is None:
            break
        poses.append(q)
    return poses


def _cross(arm: Arm, q: Array, here: Waypoint, there: Waypoint) -> Array | None:
    """A long path's waypoints are so far apart that one move may look like a change of branch."""
    found = move(arm, q, there)
    if found is not None or norm(there[0] - here[0]) < 2 * WAYPOINT_SPACING:
        return found
    axis = here[1] + there[1]
    heading = unit(here.heading + there.heading, here.heading)
    middle = Waypoint(0.5 * (here[0] + there[0]), unit(axis, here.axis), heading)
    halfway = _cross(arm, q, here, middle)
    return None if halfway is None else _cross(arm, halfway, middle, there)


def move(arm: Arm, origin: Array, waypoint: Waypoint) -> Array | None:
    """The pose at a waypoint on the branch of `origin`. None if that branch does not reach it."""
    q = finish(solve_at(arm, waypoint, origin, iterations=25))
    return q if q is not None and np.abs(q - origin).max() < LARGEST_JUMP else None


def merit(arm: Arm, surface: Surface, q: Array) -> float:
    """High if the joints are clear of the workpiece, of singularities and of their limits."""
    pose, jacobian = arm.tool_pose_and_jacobian(q)
    reach = arm.reach
    _, normal = probe(surface, as_vec(pose.translation))
    offsets = (arm.joint_origins(q) - pose.translation) / reach
    clearance = np.minimum(offsets @ tuple(normal), 0.25).sum()
    elbow_up = -(offsets @ arm.model.gravity.linear).sum() / 9.81

    rows = _task_rows(arm, pose.rotation, jacobian)
    manipulability = min(np.linalg.svd(rows, compute_uv=False)[-1] / (0.1 * reach), 1.0)
    room = np.minimum(q - arm.lower, arm.upper - q) / np.minimum(arm.upper - arm.lower, 4.0)
    return float(4 * clearance + elbow_up + 2 * manipulability + min(6 * room.min(), 1.0))
