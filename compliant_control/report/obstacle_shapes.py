"""The look of the obstacles."""

import trimesh

from compliant_control.cspace.solids import obstacle_solid
from compliant_control.report.arm_shapes import CREASE, SIDES
from compliant_control.report.scene import Shape, shape_of
from compliant_control.scenario import Scenario, obstacles

RED = (204, 64, 51)


def obstacle_shapes(scenario: Scenario) -> list[Shape]:
    """A translucent shape for each of the scenario's obstacles, in the root frame."""
    shapes = []
    for name, obstacle in (scenario.obstacles or {}).items():
        if isinstance(obstacle, obstacles.Box):
            mesh = trimesh.creation.box(obstacle.size)
        elif isinstance(obstacle, obstacles.Cylinder):
            mesh = trimesh.creation.cylinder(obstacle.radius, obstacle.length, SIDES)
        else:
            assert isinstance(obstacle, obstacles.Sphere)
            mesh = trimesh.creation.icosphere(3, obstacle.radius)
        mesh.apply_transform(obstacle_solid(name, obstacle).placement)
        mesh = trimesh.graph.smooth_shade(mesh, CREASE, facet_minarea=None)
        shapes.append(shape_of(mesh, RED, opacity=0.6))
    return shapes
