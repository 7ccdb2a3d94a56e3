"""Any surface as triangles in the root frame: a mesh's own, or a patch of a formula."""

from collections.abc import Callable

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Indices, Matrix, Vec, as_vec
from compliant_control.scenario import task
from compliant_control.task.coverage.region import Region, axes_about
from compliant_control.task.mesh import workpiece
from compliant_control.task.mesh_repair import area_vectors
from compliant_control.task.outline import rectangle
from compliant_control.task.surface import shape

FAR = 100.0
"""Metres from a mesh's origin to the point from which its front is told."""
STEPS = 160
"""Of each parameter of a formula."""
ZOOMS = (40, 40, 40, 40)
"""The steps in each round that narrows the parameters' range to the region."""

Formula = Callable[[Matrix, Matrix], Matrix]
"""The points at two columns of parameters, each from -1 to 1. ∂a × ∂b points outward."""


def far_start(mesh: task.Mesh) -> Vec:
    """The `start` with which to ask for the `workpiece` of a mesh in the root frame."""
    return as_vec(np.array(mesh.position) + FAR * np.array(mesh.facing or task.UP))


def triangles(
    surface: task.SurfaceSettings, region: Region | None, facing: Matrix
) -> tuple[Matrix, Indices]:
    """Vertices and faces. Of a formula only the front is given, so that a hollow one is open."""
    if isinstance(surface, task.Mesh):
        piece = workpiece(surface, far_start(surface))
        return piece.vertices, piece.faces
    if isinstance(surface, task.Plane) and surface.size:
        return rectangle(shape(surface))
    formula = _formula(surface, region, facing)
    is_hollow = getattr(surface, "concave", False)
    window = np.array([[-1.0, -1.0], [1.0, 1.0]])
    for steps in (*ZOOMS, STEPS) if region else (STEPS,):
        a, b = np.linspace(window[0], window[1], steps + 1).T
        grid = np.stack(np.meshgrid(a, b, indexing="ij"), axis=-1).reshape(-1, 2)
        vertices = formula(grid[:, :1], grid[:, 1:])
        faces = _lattice(steps)[:, :: -1 if is_hollow else 1]
        front = faces[area_vectors(vertices[faces]) @ facing > 0]
        used = grid[_under(region, vertices, front).ravel()] if region else grid
        if len(used):
            spare = 0.1 * np.ptp(used, axis=0)
            window = np.clip([used.min(axis=0) - spare, used.max(axis=0) + spare], -1, 1)
    return vertices, front


def _lattice(steps: int) -> Indices:
    index = np.arange((steps + 1) ** 2).reshape(steps + 1, -1)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    return quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _under(region: Region, vertices: Matrix, faces: Indices) -> Indices:
    across = axes_about(region.facing)[:2].T
    seen = (vertices @ across)[faces]
    corners = region.corners @ across
    meets = (seen.max(axis=1) >= corners.min(axis=0)) & (seen.min(axis=1) <= corners.max(axis=0))
    return faces[meets.all(axis=1)]


def _formula(surface: task.SurfaceSettings, region: Region | None, facing: Matrix) -> Formula:
    if isinstance(surface, task.Sphere):
        x, y, z = axes_about(-facing if surface.concave else facing)
        return _revolved(surface, 0.0, surface.radius, np.array([z, x, y]), np.pi / 2)
    if isinstance(surface, task.Torus):
        axes = axes_about(np.array(surface.axis), facing)
        return _revolved(surface, surface.radius, surface.tube_radius, axes, np.pi)
    if region is None:
        raise ScenarioError(
            f"A surface of type {surface.type} has no ends, so path.region is needed. Give two "
            "opposite corners of a box, or three or more of an outline. A plane may have a size."
        )
    middle = region.corners.mean(axis=0)
    size = float(np.linalg.norm(np.ptp(region.corners, axis=0)))
    if isinstance(surface, task.Cylinder):
        x, y, z = axes_about(np.array(surface.axis), -facing if surface.concave else facing)
        reach = 6 * (size + surface.radius + np.linalg.norm(middle - surface.center))
        return lambda a, b: (
            surface.radius * (np.cos(np.pi * a) * x + np.sin(np.pi * a) * y)
            + (reach * b * z + surface.center)
        )
    if isinstance(surface, task.Unknown):
        x, y, z = axes_about(-np.array(surface.approach))
        height = 0.0
    else:
        assert isinstance(surface, task.Plane)
        x, y, z = axes_about(np.array(surface.normal))
        height = (middle - surface.point) @ z
    return lambda a, b: middle - height * z + 6 * (size + abs(height)) * (a * x + b * y)


def _revolved(surface: task.Round, ring: float, tube: float, axes: Matrix, arc: float) -> Formula:
    x, y, z = axes

    def points(a: Matrix, b: Matrix) -> Matrix:
        outward = np.cos(np.pi * a) * x + np.sin(np.pi * a) * y
        across = (ring + tube * np.cos(arc * b)) * outward
        return across + tube * np.sin(arc * b) * z + surface.center

    return points
