"""Where the simulated arm stands at first: near the start of its path, posed as a person would."""

from collections.abc import Iterator

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array
from compliant_control.kernels.vec import Vec, as_vec, cross, perpendicular
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import LEVER, finish, seeds, solve
from compliant_control.plant.world import touch, true_surface
from compliant_control.scenario import Scenario
from compliant_control.task.path import make_path, sample
from compliant_control.task.surface import Surface, make_surface, probe

Waypoint = tuple[Vec, Vec]
"""Where the tool's origin is, and where its axis points."""

HEIGHT, DISTANCE = 0.03, 0.1
"""Metres above and beside the start of the path."""
FULL_REACH, FULL_RADIUS = 0.7, 0.25
"""A shorter arm, or a tighter concave surface, starts nearer in proportion."""
SEEDS, MORE_SEEDS = 12, 48
WAYPOINT_SPACING = 0.04
LARGEST_JUMP = 1.2
"""Radians between two waypoints. More is a change of branch."""


def start_positions(scenario: Scenario, arm: Arm) -> Array:
    """`plant.start` in chain order, or else a pose from which the whole path can be followed."""
    if scenario.plant.start is not None:
        return arm.per_joint(scenario.plant.start, "plant.start")
    surface = make_surface(scenario)
    waypoints = _waypoints(scenario, surface)
    on_path = _best_branch(scenario, arm, surface, waypoints)
    for position in _places_beside(scenario, arm, surface, waypoints[0][0]):
        q = _move(arm, on_path, (position, waypoints[0][1]))
        if q is not None:
            return q
    raise _unreachable(scenario, "rise above the start of the path", waypoints[0][0])


def _waypoints(scenario: Scenario, surface: Surface) -> list[Waypoint]:
    path = make_path(scenario, surface)
    length = min(path.lap_length, path.length)
    count = int(np.clip(length / WAYPOINT_SPACING, 12, 40))
    return [sample(path, float(s)) for s in np.linspace(0, length, count)]


def _best_branch(
    scenario: Scenario, arm: Arm, surface: Surface, waypoints: list[Waypoint]
) -> Array:
    """The pose at the first waypoint whose worst merit along the path is the best."""
    best, best_merit, furthest = None, -np.inf, 0
    for candidates in _candidates(arm, waypoints[0]):
        rated = [(_merit(arm, surface, q), q) for q in candidates]
        for first_merit, first in sorted(rated, key=lambda pair: -pair[0]):
            if first_merit <= best_merit + 0.01:
                break
            poses = _follow(arm, first, waypoints[1:])
            furthest = max(furthest, len(poses))
            if len(poses) == len(waypoints):
                merit = min(_merit(arm, surface, q) for q in poses[::2])
                if merit > best_merit:
                    best, best_merit = first, merit
        if best is not None:
            return best
    task = "follow the path" if furthest else "reach the start of the path"
    raise _unreachable(scenario, task, waypoints[furthest][0])


def _candidates(arm: Arm, waypoint: Waypoint) -> Iterator[list[Array]]:
    """Poses at a waypoint, in batches. A later batch is only for when the earlier ones fail."""
    if arm.posture is not None:
        yield _solutions(arm, waypoint, [arm.posture])
    guesses = list(seeds(arm, arm.middle if arm.posture is None else arm.posture, MORE_SEEDS))
    yield _solutions(arm, waypoint, guesses[:SEEDS])
    yield _solutions(arm, waypoint, guesses[SEEDS:])


def _solutions(arm: Arm, waypoint: Waypoint, guesses: list[Array]) -> list[Array]:
    found: list[Array] = []
    for guess in guesses:
        q = finish(solve(arm, *waypoint, guess, iterations=40))
        if q is not None:
            q = _unwound(arm, q)
            if all(np.abs(q - other).max() > 0.1 for other in found):
                found.append(q)
    return found


def _unwound(arm: Arm, q: Array) -> Array:
    """The same pose, less any whole turns away from the posture or the middle of the ranges."""
    home = arm.middle if arm.posture is None else arm.posture
    unwound = q - 2 * np.pi * np.round((q - home) / (2 * np.pi))
    return np.where(arm.revolute & (arm.lower < unwound) & (unwound < arm.upper), unwound, q)


def _follow(arm: Arm, first: Array, waypoints: list[Waypoint]) -> list[Array]:
    """`first`, and the poses at as many waypoints as its branch reaches."""
    poses = [first]
    for waypoint in waypoints:
        q = _move(arm, poses[-1], waypoint)
        if q is None:
            break
        poses.append(q)
    return poses


def _move(arm: Arm, origin: Array, waypoint: Waypoint) -> Array | None:
    q = finish(solve(arm, *waypoint, origin, iterations=25))
    return q if q is not None and np.abs(q - origin).max() < LARGEST_JUMP else None


def _merit(arm: Arm, surface: Surface, q: Array) -> float:
    """High if the joints are clear of the workpiece, of singularities and of their limits."""
    pose, jacobian = arm.tool_pose_and_jacobian(q)
    reach, tool = arm.reach, pose.translation
    _, normal = probe(surface, as_vec(tool))
    offsets = (arm.joint_origins(q) - tool) / reach
    clearance = np.minimum(offsets @ tuple(normal), 0.25).sum()
    elbow_up = -(offsets @ arm.model.gravity.linear).sum() / 9.81

    rows = jacobian[:3]
    if arm.aligns_tool:
        rows = np.vstack([rows, LEVER * pose.rotation[:, :2].T @ jacobian[3:]])
    agility = min(np.linalg.svd(rows, compute_uv=False)[-1] / (0.1 * reach), 1.0)
    room = np.minimum(q - arm.lower, arm.upper - q) / np.minimum(arm.upper - arm.lower, 4.0)
    return float(4 * clearance + elbow_up + 2 * agility + min(6 * room.min(), 1.0))


def _places_beside(scenario: Scenario, arm: Arm, surface: Surface, start: Vec) -> Iterator[Vec]:
    """Positions above the surface on each side of `start`, and then ever nearer to it."""
    scale = min(1.0, arm.reach / FULL_REACH)
    if surface.side < 0:
        scale = min(scale, (surface.radius - arm.tool_radius) / FULL_RADIUS)
    _, normal = probe(surface, start)
    along = perpendicular(normal)
    across, truth = cross(normal, along), true_surface(scenario)
    for distance in (scale * DISTANCE, scale * DISTANCE / 2, 0.0):
        for side in (-across, across, -along, along):
            position = _above(surface, start + distance * side, arm.tool_radius + scale * HEIGHT)
            least = arm.tool_radius + scale * HEIGHT / 3
            gap, outward = touch(truth, position)
            yield position if gap >= least else position + (least - gap) * outward


def _above(surface: Surface, position: Vec, height: float) -> Vec:
    distance, normal = probe(surface, position)
    return position + (height - distance) * normal


def _unreachable(scenario: Scenario, task: str, position: Vec) -> ScenarioError:
    return ScenarioError(
        f"{scenario.source}: the arm cannot {task}, at [{position.x:.3f}, {position.y:.3f}, "
        f"{position.z:.3f}], within its joint limits. Move the surface and the path into its "
        "reach (metres, in the URDF's root frame), or give robot.posture or plant.start."
    )
