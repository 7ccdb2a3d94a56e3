"""Polygons of any shape as triangles."""

from collections import defaultdict
from typing import Any

import numpy as np

from compliant_control.errors import BadMesh
from compliant_control.kernels import Indices, Matrix


def triangulated(vertices: Matrix, polygons: Any) -> Indices:
    """`polygons` are rows of indices, of any lengths. Raises BadMesh if one has no vertex."""
    groups = defaultdict(list)
    for polygon in polygons:
        groups[len(polygon)].append(polygon)
    faces = [np.zeros((0, 3), np.int64)]
    for size, group in groups.items():
        rings = np.array(group, np.int64)
        if rings.min() < 0 or rings.max() >= len(vertices):
            raise BadMesh("has a face whose vertex is missing. Export it again.")
        faces += [rings] if size == 3 else _split(np.asarray(vertices, float), rings)
    return np.vstack(faces)


def _split(vertices: Matrix, rings: Indices) -> list[Indices]:
    """A fan about the first corner, unless some of its triangles would lie outside the polygon."""
    fan = [[0, i, i + 1] for i in range(1, rings.shape[1] - 1)]
    spokes = vertices[rings[:, 1:]] - vertices[rings[:, :1]]
    areas = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = areas.sum(axis=1)
    folds = (np.einsum("nki,ni->nk", areas, normals) < 0).any(axis=1)
    clipped = map(_ear_clipped, rings[folds], vertices[rings[folds]], normals[folds])
    return [rings[~folds][:, fan].reshape(-1, 3), *clipped]


def _ear_clipped(ring: Indices, corners: Matrix, normal: Matrix) -> Indices:
    from mapbox_earcut import triangulate_float64

    flat = np.ascontiguousarray(np.delete(corners, np.abs(normal).argmax(), axis=1))
    picks = triangulate_float64(flat, np.array([len(ring)], np.uint32)).reshape(-1, 3)
    first, second, third = corners[picks].swapaxes(0, 1)
    backward = np.cross(second - first, third - first) @ normal < 0
    return ring[np.where(backward[:, None], picks[:, ::-1], picks)]
