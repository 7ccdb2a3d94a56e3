"""The triangles of a part's file, and the packed form in which a recording has them."""

import base64
import warnings
import zlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.errors import BadMesh, not_installed
from compliant_control.scenario import Scenario, task
from compliant_control.task.mesh_formats import (
    CAD,
    MAX_TRIANGLES,
    READERS,
    Triangles,
    check_count,
)
from compliant_control.task.mesh_repair import welded

MAX_BYTES = 600_000_000


def read_mesh(settings: task.Mesh) -> Triangles:
    """Its unit is `scale`, if that is given. Raises ValueError with a fix."""
    file = settings.file
    if file and settings.scale and _kind(file) in CAD:
        raise ValueError("states its own unit, as all CAD files do. Remove surface.scale.")
    try:
        if file is None:
            mesh = _unpack(str(settings.data))
        else:
            mesh = _read(file, file.stat().st_size, file.stat().st_mtime_ns)
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror}). Check its path and rights.") from None
    except ModuleNotFoundError as error:
        raise ValueError(f"cannot be read. {not_installed(error.name)}") from None
    return mesh._replace(unit=settings.scale or mesh.unit)


def self_contained(scenario: Scenario) -> Scenario:
    """The scenario with its meshes in it, in place of their files' names."""
    plant = replace(scenario.plant, surface=with_mesh_inside(scenario.plant.surface))
    return replace(scenario, surface=with_mesh_inside(scenario.surface), plant=plant)


def with_mesh_inside(settings: Any) -> Any:
    """The settings of any surface, with no file's name."""
    if not isinstance(settings, task.Mesh) or settings.file is None:
        return settings
    vertices, faces, unit = read_mesh(settings)
    parts = (vertices.astype("<f8").tobytes(), faces.astype("<u4").tobytes())
    data = " ".join(base64.b64encode(zlib.compress(part, 1)).decode() for part in parts)
    return replace(settings, file=None, data=data, scale=unit)


@lru_cache(maxsize=2)
def _unpack(data: str) -> Triangles:
    try:
        points, indices = (
            zlib.decompressobj().decompress(base64.b64decode(part), 72 * MAX_TRIANGLES)
            for part in data.split()
        )
        vertices = np.frombuffer(points, "<f8").reshape(-1, 3)
        faces = np.frombuffer(indices, "<u4").reshape(-1, 3).astype(np.int64)
    except (ValueError, zlib.error):
        raise ValueError("is damaged. Name the mesh's file instead.") from None
    return _checked(Triangles(vertices, faces))


def _kind(path: Path) -> str:
    return path.suffix[1:].lower()


@lru_cache(maxsize=2)
def _read(path: Path, size: int, _changed_at: int) -> Triangles:
    kind = _kind(path)
    if kind not in READERS:
        raise ValueError(f"is not named .{', .'.join(READERS)}. Export the part in one of these.")
    if size > MAX_BYTES:
        raise ValueError(f"is over {MAX_BYTES // 10**6} MB. Export it coarser, or in binary.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            mesh = READERS[kind](path)
    except (BadMesh, ModuleNotFoundError, PermissionError):
        raise
    except Exception as error:  # The libraries raise whatever NumPy or their XML parser does.
        raise ValueError(
            f"is not a whole {kind.upper()} file ({error!s:.80}). Export it again, as triangles."
        ) from None
    vertices, faces, unit = _checked(mesh)
    return Triangles(*welded(vertices, faces), float(unit))


def _checked(mesh: Triangles) -> Triangles:
    vertices = np.asarray(mesh.vertices, float)
    faces = np.asarray(mesh.faces, np.int64)
    check_count(len(faces))
    if not len(faces):
        raise ValueError("holds no triangles. Export a mesh, not points or curves.")
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise ValueError("has a triangle whose vertex is missing. Export it again.")
    if not np.all(np.abs(vertices) < 1e12):
        raise ValueError("has a vertex that is infinite or no number. Export it again.")
    return Triangles(vertices, faces, mesh.unit)
