"""How near a ball comes to a wall or a step beside its path on a mesh.

Each function takes rows of a path, and gives a verdict on each.
"""

from typing import Any

import numpy as np

from compliant_control.cspace.skin import Convex, Skin, upright
from compliant_control.kernels import Matrix
from compliant_control.task.dropping import drop
from compliant_control.task.facets import Facets
from compliant_control.task.field_fit import CELL_PER_RADIUS, FINE_CELL
from compliant_control.task.orientation import normalized
from compliant_control.task.path import AXIS, NORMAL

SQUARELY = 0.95
"""The least cosine between the normal of a planned path, and that at which a ball touches."""
SIDE_ROOM = 0.002
"""Metres that it keeps from a wall, as it strays from its path."""
FELT = 1e-4
"""Metres by which a second face must reach into the room of `is_crowded`."""


def is_askew(facets: Facets, rows: Matrix) -> Any:
    """Whether it would touch far from the path's normal."""
    touches = normalized(rows[:, :3] - drop(facets, rows[:, :3])[0])
    return np.sum(touches * rows[:, NORMAL:AXIS], axis=1) < SQUARELY


def grazes(facets: Facets, rows: Matrix, radius: float) -> Any:
    """Whether a wall is within SIDE_ROOM of its equator."""
    equator = Skin(facets, [Convex(radius + SIDE_ROOM, -radius / 8, radius / 8)])
    touched = equator.distances(upright(rows[:, :3], rows[:, NORMAL:AXIS]), 0.0)[:, 0] < 0
    return touched & (radius > SIDE_ROOM)


def is_crowded(facets: Facets, rows: Matrix, radius: float) -> Any:
    """Whether a second face is so near that the smooth field, which the controller reads, bends.

    That is so if a ball that is larger by a cell of the field would not fit on the same spot.
    """
    room = max(FINE_CELL, CELL_PER_RADIUS * radius)
    rays = rows[:, :3] - drop(facets, rows[:, :3])[0]
    centers = rows[:, :3] + room * normalized(rays)
    gaps = np.linalg.norm(centers - drop(facets, centers)[0], axis=1)
    return gaps < np.linalg.norm(rays, axis=1) + room - FELT
