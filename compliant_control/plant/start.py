"""Where the simulated arm stands at first: near the start of its path, posed as a person would."""

from collections.abc import Iterator

from compliant_control.cspace.branches import best_branch, move, waypoints_of
from compliant_control.cspace.collision import Collision
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Vec, cross, perpendicular
from compliant_control.model.arm import Arm
from compliant_control.plant.world import touch, true_surface
from compliant_control.scenario import Scenario
from compliant_control.task.path import make_path
from compliant_control.task.surface import Surface, make_surface, probe

HEIGHT, DISTANCE = 0.03, 0.1
"""Metres above and beside the start of the path."""
FULL_REACH, FULL_RADIUS = 0.7, 0.25
"""A shorter arm, or a tighter concave surface, starts nearer in proportion."""


def start_positions(scenario: Scenario, arm: Arm) -> Array:
    """`plant.start` in chain order, or else a pose from which the whole path can be followed."""
    if scenario.plant.start is not None:
        return arm.per_joint(scenario.plant.start, "plant.start")
    surface = make_surface(scenario)
    path = make_path(scenario, surface)
    waypoints = waypoints_of(path)
    poses = best_branch(arm, surface, waypoints)
    if len(poses) < len(waypoints):
        task = "follow the path" if poses else "reach the start of the path"
        raise _unreachable(scenario, task, waypoints[len(poses)][0])
    collision = Collision(scenario, arm, surface, path) if scenario.obstacles else None
    places = _places_beside(scenario, arm, surface, waypoints[0][0])
    blocked = None
    for q in (move(arm, poses[0], (position, waypoints[0][1])) for position in places):
        if q is not None and (collision is None or collision.clearance(q) > collision.margin):
            return q
        blocked = blocked if q is None else q
    if blocked is not None:
        return blocked
    raise _unreachable(scenario, "rise above the start of the path", waypoints[0][0])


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
