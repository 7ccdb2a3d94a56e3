"""Where the springs of a flat face meet the true surface: a disc's, or the end of a cylinder.

On a mesh each node looks along the tool's axis. So the face bridges a hole and overhangs an edge,
and no wall can catch it.
"""

import math

from compliant_control.kernels import Matrix, Vec, dot, kernel, load
from compliant_control.plant.patch import Patch, lay
from compliant_control.plant.relief import Relief, raised, reach_of
from compliant_control.task.facets import cast
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import DISC

LEAST_BACKING = 0.005
"""Metres behind its deepest node, from which a face looks for the mesh."""
PAD_FACING = 0.35
END_FACING = math.sqrt(0.5)
"""The cosine of the steepest facet that carries a pad, and a cylinder's end."""


@kernel
def lay_face(
    patch: Patch,
    surface: Surface,
    relief: Relief,
    time: float,
    position: Vec,
    rotation: Matrix,
    most_depth: float,
) -> None:
    """Lay a spring at each node that has surface before it. None is deeper in a mesh than given."""
    is_pad = patch.shape.kind == DISC
    first = load(rotation.T[0], 0)
    second = load(rotation.T[1], 0)
    axis = load(rotation.T[2], 0)
    middle = (0.0 if is_pad else patch.shape.length / 2) * axis
    backing = max(LEAST_BACKING, patch.shape.length if is_pad else 0.0)
    back = min(backing + patch.deepest + reach_of(relief), most_depth)
    reach = back + reach_of(relief) + max(patch.shape.radius, LEAST_BACKING)
    patch.deepest = 0.0
    for i in range(len(patch.nodes)):
        lever = middle + patch.nodes[i, 0] * first + patch.nodes[i, 1] * second
        x = position + lever
        if surface.kind == MESH:
            run, normal = cast(surface.facets, x - back * axis, axis, reach)
            facing = -dot(normal, axis)
            if facing < (PAD_FACING if is_pad else END_FACING):
                continue
            distance = (run - back) * facing
        else:
            distance, normal = probe(surface, x)
        distance, normal = raised(relief, time, x, distance, normal)
        lay(patch, lever, normal, -distance, patch.nodes[i, 2])
        patch.deepest = max(patch.deepest, -distance)
