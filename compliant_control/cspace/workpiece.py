"""The workpiece as triangles: all of a mesh, or the part of a formula's surface around the job."""

from collections.abc import Sequence

import numpy as np

from compliant_control.cspace.walk import NO_PATH
from compliant_control.kernels import ZERO, Indices, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.facets import Facets, make_facets
from compliant_control.task.outline import margin_around, path_points, rectangle, surface_mesh
from compliant_control.task.path import Path, altered
from compliant_control.task.strokes import drafts_of
from compliant_control.task.surface import MESH, PLANE, SPHERE, Surface

MOUNT = 0.15
"""The radius, over the arm's reach, of the room that its base and shoulder take."""
CELLS = 20
"""Along each side of a formula's patch, for a plane or a ball,"""
FINE_CELLS = 64
"""and where a disc or a cylinder is fitted to a curved one."""
WIDEST_TOOL = 0.04
"""Metres from its origin, beyond which a tool needs a wider patch than is drawn."""


def workpiece_facets(
    scenario: Scenario, arm: Arm, surface: Surface, paths: Sequence[Path] = ()
) -> Facets:
    """Around the scenario's strokes, and any further paths.

    Without a size, a formula's surface counts only near them, and not where the arm's mount is.
    """
    if surface.kind == MESH:
        return surface.facets
    if surface.half_length != ZERO:
        return make_facets(*rectangle(surface))
    fine = surface.kind != PLANE and scenario.tool_shape.type != "ball"
    vertices, triangles = outline(scenario, surface, paths, FINE_CELLS if fine else CELLS)
    off = np.linalg.norm(vertices[:, None] - _mount(arm), axis=2).min(axis=1) > MOUNT * arm.reach
    kept = off[triangles].all(axis=1)
    return make_facets(vertices, triangles[kept] if kept.any() else triangles)


def outline(
    scenario: Scenario, surface: Surface, paths: Sequence[Path], cells: int
) -> tuple[Matrix, Indices]:
    """`surface_mesh`, around the strokes as they are before any is cut."""
    if surface.kind == MESH or surface.half_length != ZERO:
        return surface_mesh(surface, [], cells)
    from scipy.spatial import cKDTree

    curves = [draft.curve for draft in drafts_of(scenario)]
    lines = [curve.points(np.linspace(0, curve.length, 200)) for curve in curves]
    points = np.vstack([*lines, *(path_points(path, None) for path in paths)])
    tool = scenario.tool_shape
    if (size := max(tool.radius, getattr(tool, "length", 0.0) / 2)) > WIDEST_TOOL:
        points = np.vstack([points + size * way for way in (*np.eye(3), *-np.eye(3))])
    line = altered(NO_PATH, rows=np.vstack([points[0], points, points[-1]]))
    vertices, triangles = surface_mesh(surface, [line], cells)
    if surface.kind != PLANE:
        return vertices, triangles
    corners = vertices[triangles]
    centers = corners.mean(axis=1)
    reach = margin_around(points) + np.linalg.norm(corners - centers[:, None], axis=2).max()
    normal = np.array(surface.axis)
    points = points - np.outer((points - np.array(surface.center)) @ normal, normal)
    return vertices, triangles[cKDTree(points).query(centers)[0] < reach]


def is_whole_ball(arm: Arm, surface: Surface) -> bool:
    """Whether it is a ball that stands off the arm, and so counts whole."""
    if surface.kind != SPHERE or surface.side < 0:
        return False
    apart = np.linalg.norm(_mount(arm) - np.array(surface.center), axis=1).min()
    return bool(apart > surface.radius + MOUNT * arm.reach)


def _mount(arm: Arm) -> Matrix:
    foot, shoulder = arm.joint_origins(arm.middle)[:2]
    return np.vstack([np.linspace(0 * foot, foot, 8), np.linspace(foot, shoulder, 8)])
