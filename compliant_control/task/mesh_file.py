"""The triangles of an STL, OBJ or PLY file, and the packed form in which a recording has them."""

import base64
import io
import re
import warnings
import zlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.kernels import Indices, Matrix
from compliant_control.scenario import Scenario, task
from compliant_control.scenario.text import decode
from compliant_control.task.mesh_repair import welded

MAX_TRIANGLES = 2_000_000
MAX_BYTES = 600_000_000
FORMATS = ("stl", "obj", "ply")
STL_HEADER = 84
STL_RECORD = 50
"""Bytes of a binary STL: before its triangles, and for each."""


def read_mesh(settings: task.Mesh) -> tuple[Matrix, Indices]:
    """Vertices in the file's units, and three indices a triangle. Raises ValueError with a fix."""
    if settings.file is None:
        return _unpack(str(settings.data))
    try:
        status = settings.file.stat()
        return _read(settings.file, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror}). Check its path and rights.") from None


def self_contained(scenario: Scenario) -> Scenario:
    """The scenario with its meshes in it, in place of their files' names."""
    plant = replace(scenario.plant, surface=with_mesh_inside(scenario.plant.surface))
    return replace(scenario, surface=with_mesh_inside(scenario.surface), plant=plant)


def with_mesh_inside(settings: Any) -> Any:
    """The settings of any surface, with no file's name."""
    if not isinstance(settings, task.Mesh) or settings.file is None:
        return settings
    vertices, faces = read_mesh(settings)
    parts = (vertices.astype("<f8").tobytes(), faces.astype("<u4").tobytes())
    data = " ".join(base64.b64encode(zlib.compress(part, 1)).decode() for part in parts)
    return replace(settings, file=None, data=data)


@lru_cache(maxsize=2)
def _unpack(data: str) -> tuple[Matrix, Indices]:
    try:
        points, indices = (
            zlib.decompressobj().decompress(base64.b64decode(part), 72 * MAX_TRIANGLES)
            for part in data.split()
        )
        vertices = np.frombuffer(points, "<f8").reshape(-1, 3)
        faces = np.frombuffer(indices, "<u4").reshape(-1, 3).astype(np.int64)
    except (ValueError, zlib.error):
        raise ValueError("is damaged. Name the mesh's file instead.") from None
    _check(vertices, faces)
    return vertices, faces


@lru_cache(maxsize=2)
def _read(path: Path, size: int, _changed_at: int) -> tuple[Matrix, Indices]:
    kind = path.suffix[1:].lower()
    if kind not in FORMATS:
        raise ValueError("is not named .stl, .obj or .ply. Export the part in one of these.")
    if size > MAX_BYTES:
        raise ValueError(f"is over {MAX_BYTES // 10**6} MB. Export it coarser, or in binary.")
    with path.open("rb") as file:
        is_text = _is_text(kind, file.read(65536), size)
    data = path.read_bytes()
    if is_text:
        data = decode(data).replace("\r", "\n").encode("ascii", "replace")
        _check_count(data.count(b"\nf " if kind == "obj" else b"endfacet"))
    vertices, faces = _parse(data, kind)
    _check(vertices, faces)
    return welded(vertices, faces)


def _is_text(kind: str, head: bytes, size: int) -> bool:
    """Whether it is an OBJ or a text STL. Refuses a header that promises too many triangles."""
    if kind == "ply":
        faces = re.search(rb"element\s+face\s+(\d{1,18})", head)
        _check_count(int(faces[1]) if faces else 0)
        return False
    if kind == "obj" or size < STL_HEADER or "\0" not in decode(head):
        return True
    count = int.from_bytes(head[STL_HEADER - 4 : STL_HEADER], "little")
    _check_count(count)
    if size != STL_HEADER + STL_RECORD * count:
        raise ValueError(
            f"should hold {count} triangles, and has the size of "
            f"{(size - STL_HEADER) / STL_RECORD:.1f}. It is cut short or damaged: export it again."
        )
    return False


def _parse(data: bytes, kind: str) -> tuple[Matrix, Indices]:
    try:
        import trimesh
    except ImportError:
        raise ValueError("needs trimesh: pip install trimesh") from None
    if kind == "obj":  # Textures would need Pillow, and name further files.
        data = re.sub(rb"(?m)^(vt|mtllib|usemtl)\b.*|/[-\d/]*", b"", data)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            mesh = trimesh.load(
                io.BytesIO(data), kind, force="mesh", process=False, skip_materials=True
            )
        vertices = np.array(mesh.vertices, float)
        faces = np.array(mesh.faces, np.int64)
        return vertices.reshape(len(vertices), 3), faces.reshape(len(faces), 3)
    except Exception as error:  # trimesh's readers raise whatever NumPy does.
        raise ValueError(
            f"is not a whole {kind.upper()} file ({error!s:.80}). Export it again."
        ) from None


def _check(vertices: Matrix, faces: Indices) -> None:
    _check_count(len(faces))
    if not len(faces):
        raise ValueError("holds no triangles. Export a mesh, not points or curves.")
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise ValueError("has a triangle whose vertex is missing. Export it again.")
    if not np.all(np.abs(vertices) < 1e12):
        raise ValueError("has a vertex that is infinite or no number. Export it again.")


def _check_count(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise ValueError(
            f"has {triangles} triangles, over the limit of {MAX_TRIANGLES}. Export it coarser, "
            "or only the side that the tool works on."
        )
