"""The workpiece and the path as triangles and points, for whatever draws them."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from compliant_control.kernels import (
    ZERO,
    Array,
    Indices,
    Matrix,
    Vec,
    as_vec,
    cross,
    perpendicular,
    tangent,
    unit,
)
from compliant_control.task.mesh_repair import welded
from compliant_control.task.path import AXIS, NORMAL, Path
from compliant_control.task.surface import CYLINDER, MESH, PLANE, SPHERE, WAVES, Surface
from compliant_control.task.tool import Tool

MARGINS = (0.06, 0.15)
"""Metres, the least and the most."""


def path_rows(path: Path, most: int) -> Matrix:
    """Evenly spaced rows of one lap."""
    rows = path.rows[1:-1]
    return np.array(rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(int)])


def path_points(path: Path, tool: Tool | None, most: int = 2000) -> Matrix:
    """Where the tool touches, along one lap, in the root frame. With no tool, its origin."""
    rows = path_rows(path, most)
    if tool is None:
        return rows[:, :3]
    return contact_points(tool, rows[:, :3], rows[:, AXIS : AXIS + 3], rows[:, NORMAL:AXIS])


def contact_points(tool: Tool, origins: Matrix, axes: Matrix, normals: Matrix) -> Matrix:
    """Where the tool touches in each of some poses."""
    poses = zip(axes.tolist(), normals.tolist(), strict=True)
    levers = [tool.contact_point(Vec(*axis), Vec(*normal)) for axis, normal in poses]
    return np.array(origins + np.reshape(levers, (-1, 3)))


def surface_mesh(
    surface: Surface, paths: Sequence[Path], cells: int = 48
) -> tuple[Matrix, Indices]:
    """Vertices and triangles of the surface around the paths. Triangles face the tool's side."""
    if surface.kind == MESH:
        return _decimated(surface.facets.rows[:, :9].reshape(-1, 3), cells)
    if surface.half_length != ZERO:
        return rectangle(surface)
    offsets = np.vstack([path_points(path, None) for path in paths]) - np.array(surface.center)
    margin = margin_around(offsets)
    mean = as_vec(offsets.mean(axis=0))
    z = unit(mean, surface.axis) if surface.kind == SPHERE else surface.axis
    x = perpendicular(z)
    if surface.kind not in (PLANE, SPHERE, WAVES):
        x = unit(tangent(mean, z), x)
    axes = np.array([x, cross(z, x), z])
    patch = np.stack(_patch(surface, offsets @ axes.T, margin, cells), axis=-1).reshape(-1, 3)
    corner = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = np.add(corner, [0, cells + 1, cells + 2, 0, cells + 2, 1]).reshape(-1, 3)
    return patch @ axes + np.array(surface.center), triangles[:, :: int(surface.side)]


def margin_around(points: Matrix) -> float:
    """Metres by which a surface with no stated ends is taken to reach beyond a job's points."""
    return float(np.clip(0.5 * np.ptp(points, axis=0).max(), *MARGINS))


def rectangle(plane: Surface) -> tuple[Matrix, Indices]:
    """The two triangles of a plane that has a size."""
    signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    corners = signs @ np.array([plane.half_length, plane.half_width]) + np.array(plane.center)
    return corners, np.array([[0, 1, 2], [0, 2, 3]])


def _decimated(corners: Matrix, cells: int) -> tuple[Matrix, Indices]:
    """The whole mesh, its vertices merged ever more widely until few enough triangles are left."""
    drawn = whole = welded(corners, np.arange(len(corners)).reshape(-1, 3))
    share = 0.25 / cells
    with suppress(ValueError):  # A slender part can merge into a line.
        while len(drawn[1]) > 8 * cells**2:
            drawn = welded(*whole, share)
            share *= 1.4
    return drawn


def _patch(
    surface: Surface, points: Matrix, margin: float, cells: int
) -> tuple[Array, Array, Array]:
    """A grid over the points, in axes whose z is the surface's own."""
    x, y, z = points.T
    r = surface.radius
    if surface.kind in (PLANE, WAVES):
        u, v = _grid(cells, _span(x, margin), _span(y, margin))
        k = surface.wavenumber
        return u, v, surface.amplitude * (np.sin(k * u) + np.sin(k * v))
    if surface.kind == SPHERE:
        widest = min(np.arctan2(np.hypot(x, y), z).max() + margin / r, np.pi)
        u, v = _grid(cells, (0.0, widest), (-np.pi, np.pi))
        return r * np.sin(u) * np.cos(v), r * np.sin(u) * np.sin(v), r * np.cos(u)
    around = _span(np.arctan2(y, x), margin / (surface.ring_radius or r), np.pi)
    if surface.kind == CYLINDER:
        u, v = _grid(cells, around, _span(z, margin))
        return r * np.cos(u), r * np.sin(u), v
    tube = np.unwrap(np.arctan2(z, np.hypot(x, y) - surface.ring_radius))
    u, v = _grid(cells, around, _span(tube, margin / r, np.pi))
    out = surface.ring_radius + r * np.cos(v)
    return out * np.cos(u), out * np.sin(u), r * np.sin(v)


def _span(values: Array, margin: float, most: float = np.inf) -> tuple[float, float]:
    middle = (values.min() + values.max()) / 2
    half = min(np.ptp(values) / 2 + margin, most)
    return middle - half, middle + half


def _grid(cells: int, first: tuple[float, float], second: tuple[float, float]) -> list[Array]:
    lines = (np.linspace(*span, cells + 1) for span in (first, second))
    return list(np.meshgrid(*lines, indexing="ij"))
