"""The faces inside an assembly, where its bodies touch or overlap. No tool can meet them."""

from typing import Any

import numpy as np

from compliant_control.kernels import Array, Indices, Matrix, kernel, load, run
from compliant_control.task.facets import Facets, cast, make_facets
from compliant_control.task.mesh_repair import area_vectors, closed_pieces, welded

GAP = 0.0005
"""Metres. Two faces that are nearer to each other touch."""
SKIN = 2e-6
"""Metres over a face, within which others count as lying in it."""
FINEST = 0.001
"""Metres, to which the side of a partly buried triangle is halved."""
MOST_PIECES = 50_000
"""Partly buried triangles, beyond which no more are halved."""
SAMPLES = np.vstack([0.97 * np.eye(3) + 0.01, 0.495 - 0.485 * np.eye(3), [0.31, 0.33, 0.36]])
"""Barycentric: near each corner, near the middle of each side, and near the centre."""


def exposed(vertices: Matrix, faces: Indices) -> tuple[Matrix, Indices]:
    """An oriented mesh in metres, less what of its solids lies in or against another."""
    piece = closed_pieces(faces)
    solid = piece >= 0
    if len(np.unique(piece[solid])) < 2:
        return vertices, faces
    fronts = make_facets(vertices, faces[solid])
    backs = make_facets(vertices, faces[solid, ::-1])
    corners = vertices[faces[solid]]
    buried = _buried(fronts, backs, corners)
    if not buried.any():
        return vertices, faces
    kept = [vertices[faces[~solid]]]
    while len(corners):
        kept.append(corners[~buried.any(axis=1)])
        partly = buried.any(axis=1) & ~buried.all(axis=1)
        sides = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=2)
        halve = partly & (sides.max(axis=1) > FINEST) & (partly.sum() < MOST_PIECES)
        kept.append(corners[partly & ~halve & ~buried[:, -1]])
        corners = _halved(corners[halve], sides[halve].argmax(axis=1))
        buried = _buried(fronts, backs, corners)
    points = np.vstack(kept).reshape(-1, 3)
    return welded(points, np.arange(len(points)).reshape(-1, 3))


def _halved(corners: Matrix, longest: Indices) -> Matrix:
    order = (longest[:, None] + np.arange(3)) % 3
    start, end, apex = np.take_along_axis(corners, order[..., None], axis=1).swapaxes(0, 1)
    middle = (start + end) / 2
    return np.vstack([np.stack([start, middle, apex], 1), np.stack([middle, end, apex], 1)])


def _buried(fronts: Facets, backs: Facets, corners: Matrix) -> Any:
    """For each triangle and sample: whether a ray out of it meets a face at once, or one's back."""
    areas = area_vectors(corners)
    normals = areas / np.maximum(np.linalg.norm(areas, axis=1, keepdims=True), 1e-300)
    normals = np.repeat(normals, len(SAMPLES), axis=0)
    points = (SAMPLES @ corners).reshape(-1, 3)
    ahead = _lengths(fronts, points - SKIN * normals, normals)
    behind = _lengths(backs, points + SKIN * normals, normals)
    return ((ahead < GAP) | (behind < ahead - 4 * SKIN)).reshape(-1, len(SAMPLES))


def _lengths(facets: Facets, origins: Matrix, directions: Matrix) -> Array:
    lengths = np.empty(len(origins))
    run(_cast_each, facets, origins, directions, lengths)
    return lengths


@kernel
def _cast_each(facets: Facets, origins: Matrix, directions: Matrix, lengths: Array) -> None:
    for i in range(len(origins)):
        lengths[i] = cast(facets, load(origins[i], 0), load(directions[i], 0), 100.0)[0]
