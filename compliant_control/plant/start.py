"""Where the simulated arm stands at first: near the start of its path, posed as a person would."""

from collections.abc import Iterator

from compliant_control.cspace.branches import best_branch, move, waypoints_of
from compliant_control.cspace.collision import Collision
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Vec, cross, perpendicular
from compliant_control.model.arm import Arm
from compliant_control.plant.world import touch, true_surface
from compliant_control.scenario import Scenario
from compliant_control.task.described import make_surface
from compliant_control.task.laying import make_path
from compliant_control.task.surface import Surface, probe

HEIGHT = 0.03
"""Metres above the surface at which the tool starts."""
DISTANCE = 0.1
"""Metres beside the start of the path, so that a run includes a move."""
FULL_REACH = 0.7
"""Metres. A shorter arm starts nearer in proportion."""
FULL_RADIUS = 0.25
"""Metres. So does an arm inside a concave surface that leaves the tool less room."""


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
    for q in (move(arm, poses[0], waypoints[0]._replace(position=position)) for position in places):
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
    least = arm.tool_radius + scale * HEIGHT / 3
    _, normal = probe(surface, start)
    along = perpendicular(normal)
    across = cross(normal, along)
    truth = true_surface(scenario)
    for distance in (scale * DISTANCE, scale * DISTANCE / 2, 0.0):
        for side in (-across, across, -along, along):
            beside = start + distance * side
            height, up = probe(surface, beside)
            position = beside + (arm.tool_radius + scale * HEIGHT - height) * up
            gap, outward = touch(truth, position)
            yield position if gap >= least else position + (least - gap) * outward


def _unreachable(scenario: Scenario, task: str, position: Vec) -> ScenarioError:
    return ScenarioError(
        f"{scenario.source}: the arm cannot {task}, at [{position.x:.3f}, {position.y:.3f}, "
        f"{position.z:.3f}], within its joint limits. Move the surface and the path into its "
        "reach (metres, in the URDF's root frame), or give robot.posture or plant.start."
    )
