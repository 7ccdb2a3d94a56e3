"""Makes triangles as exporters leave them into a surface with one outside.

trimesh finds the vertices and triangles that repeat. Its `merge_vertices` is not used, as it takes
decimal places where a drawing needs cells of any size. Nor is `fix_normals`: it takes 2 s on
20000 triangles where `oriented` takes 0.02, and has no rule for an open sheet.
"""

from typing import Any

import numpy as np

from compliant_control.kernels import Indices, Matrix

WELD = 1e-6
"""Vertices this close, as a share of the mesh's size, are one."""
NEARLY_CLOSED = 0.25
"""A mesh is a solid with holes if its normals, weighted by area, cancel to less than this."""
UPRIGHT = 0.3
"""A sheet whose mean normal has a smaller vertical part is a wall."""
R3 = (0.8191725133961645, 0.6710436067037893, 0.5497004779019703)
"""The steps of a low-discrepancy sequence in three dimensions."""


def welded(vertices: Matrix, faces: Indices, share: float = WELD) -> tuple[Matrix, Indices]:
    """Near vertices merged, and the triangles that repeat or have no area left out."""
    from trimesh.grouping import unique_rows

    used, faces = np.unique(faces, return_inverse=True)
    vertices = vertices[used]
    cell = share * (np.ptp(vertices, axis=0).max() or 1.0)
    cells = np.rint((vertices - vertices.min(axis=0)) / cell).astype(np.int64)
    first, merged = unique_rows(cells[:, ::-1])  # Sorted by x, then y, then z.
    vertices = vertices[first]
    faces = merged[faces.reshape(-1, 3)]
    faces = faces[np.linalg.norm(area_vectors(vertices[faces]), axis=1) > 1e-3 * cell**2]
    if not len(faces):
        raise ValueError("holds no triangle with an area. Export a mesh, not points or curves.")
    return vertices, faces[np.sort(unique_rows(np.sort(faces, axis=1))[0])]


def area_vectors(corners: Matrix) -> Matrix:
    """Each triangle's normal, as long as its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def oriented(vertices: Matrix, faces: Indices) -> Indices:
    """Wound so that solids face outward, and sheets up or, if upright, toward the origin."""
    faces, piece = _consistent(faces)
    corners = vertices[faces]
    areas = area_vectors(corners)
    centers = corners.mean(axis=1)
    is_open = _is_open(faces, piece)
    # Where bodies touch, a piece lacks the wall that they share. So its own centre counts most.
    counts = np.maximum(np.bincount(piece), 1)
    middles = np.column_stack([np.bincount(piece, part) / counts for part in centers.T])[piece]
    origins = 0.999 * middles + 0.001 * centers.mean(axis=0)
    volumes = np.bincount(piece, np.sum(areas * (centers - origins), axis=1))
    backward = volumes[piece] < 0
    if is_open.any():  # Together, as they may be patches of one surface with cracks between.
        backward[is_open] = _faces_away(areas[is_open], centers[is_open])
    return np.where(backward[:, None], faces[:, ::-1], faces)


def closed_pieces(faces: Indices) -> Indices:
    """For each triangle, the number of its connected piece, or −1 if that has an open edge."""
    piece = _consistent(faces)[1]
    return np.where(_is_open(faces, piece), -1, piece)


def _is_open(faces: Indices, piece: Indices) -> Any:
    return (np.bincount(piece, rim_edges(faces).any(axis=1)) > 0)[piece]


def rim_edges(faces: Indices) -> Indices:
    """For each triangle, 1 where its edge from corner i to the next has no neighbour."""
    _, edge, uses = np.unique(_edge_names(faces), return_inverse=True, return_counts=True)
    return np.array(uses[edge] == 1, np.int64).reshape(-1, 3)


def _edge_names(faces: Indices) -> Indices:
    ends = np.roll(faces, -1, axis=1)
    return np.ravel(np.minimum(faces, ends) << 32 | np.maximum(faces, ends))


def _consistent(faces: Indices) -> tuple[Indices, Indices]:
    """Each connected piece wound as most of it was, and the piece of each triangle.

    Triangle i has two sides, i and n + i. Joined across edges, they fall into a front and a back.
    """
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    n = len(faces)
    names = _edge_names(faces)
    order = np.argsort(names, kind="stable")
    _, starts, uses = np.unique(names[order], return_index=True, return_counts=True)
    one = order[starts[uses == 2]]
    other = order[starts[uses == 2] + 1]
    clash = faces.ravel()[one] == faces.ravel()[other]
    sides = np.append(one // 3, one // 3 + n)
    joined = np.append(other // 3 + n * clash, other // 3 + n * ~clash)
    graph = coo_matrix((np.ones(len(sides), bool), (sides, joined)), shape=(2 * n, 2 * n))
    front, back = connected_components(graph, directed=False)[1].reshape(2, n)
    votes = np.bincount(front, minlength=2 * n)
    outvoted = (votes[front] < votes[back]) | ((votes[front] == votes[back]) & (front > back))
    return np.where(outvoted[:, None], faces[:, ::-1], faces), np.minimum(front, back)


def _faces_away(areas: Matrix, centers: Matrix) -> bool:
    sizes = np.linalg.norm(areas, axis=1)
    total = areas.sum(axis=0)
    center = sizes @ centers / sizes.sum()
    if np.linalg.norm(total) < NEARLY_CLOSED * sizes.sum():
        return bool(np.sum(areas * (centers - center)) < 0)
    is_wall = abs(total[2]) < UPRIGHT * np.linalg.norm(total)
    return bool(total @ center > 0 if is_wall else total[2] < 0)


def even_samples(vertices: Matrix, faces: Indices, count: int) -> tuple[Matrix, Matrix, float]:
    """Points with their normals, and the whole area. Any first few are evenly spread too."""
    first = vertices[faces[:, 0]]
    sides = vertices[faces[:, 1:]] - first[:, None]
    normals = np.cross(sides[:, 0], sides[:, 1])
    areas = np.linalg.norm(normals, axis=1) / 2
    spread = (np.arange(count)[:, None] * R3 + 0.5) % 1
    owner = np.searchsorted(np.cumsum(areas), spread[:, 0] * areas.sum())
    weights = np.where(
        spread[:, 1:].sum(axis=1, keepdims=True) > 1, 1 - spread[:, 1:], spread[:, 1:]
    )
    points = first[owner] + np.einsum("ni,nij->nj", weights, sides[owner])
    return points, normals[owner] / (2 * areas[owner, None]), float(areas.sum())
