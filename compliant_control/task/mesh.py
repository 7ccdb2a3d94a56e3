"""A mesh in the root frame, with its exact facets."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import pinocchio as pin

from compliant_control.errors import ScenarioError
from compliant_control.kernels import COMPILED, ZERO, Vec, as_vec, dot
from compliant_control.scenario import task
from compliant_control.task.burial import exposed
from compliant_control.task.facets import BACK, THIN, make_facets, nearest, thickness
from compliant_control.task.mesh_file import read_mesh
from compliant_control.task.mesh_repair import oriented, rim_edges

SMALLEST = 0.002
LARGEST = 10.0
"""Metres: a mesh whose longest side is outside these is surely in another unit."""


class Workpiece:
    """Raises ScenarioError, with the cause, for a mesh that cannot be used."""

    def __init__(self, settings: task.Mesh, start: Vec) -> None:
        """`start` is the path's first point, at which `facing` applies."""
        self._settings = settings
        with self.named():
            if not COMPILED:
                raise ValueError("needs compiled kernels: pip install numba")
            vertices, faces, unit = read_mesh(settings)
            _check_size(unit, float(np.ptp(vertices, axis=0).max()) * unit)
        turn = pin.rpy.rpyToMatrix(*settings.rpy)
        vertices = unit * vertices @ turn.T + settings.position
        is_solid = not rim_edges(faces).any()
        self.vertices, self.faces = exposed(vertices, oriented(vertices, faces))
        self.facets = make_facets(self.vertices, self.faces)
        if settings.facing and self._is_inside_out(start, Vec(*settings.facing), is_solid):
            self.faces = self.faces[:, ::-1]
            self.facets = make_facets(self.vertices, self.faces)
        self.fingerprint = hashlib.sha256(self.vertices.tobytes() + self.faces.tobytes()).digest()
        """It tells this mesh, where it is, from all others."""

    @property
    def center(self) -> Vec:
        """The middle of the bounding box."""
        return as_vec(self.facets.boxes[1].reshape(2, 3).mean(axis=0))

    def _is_inside_out(self, start: Vec, facing: Vec, is_solid: bool) -> bool:
        """A thin wall has another side, to which the path is moved. A solid has no inside."""
        point, normal, _ = nearest(self.facets, start, ZERO)
        if dot(normal, facing) >= 0 or thickness(self.facets, point, normal, THIN) < THIN:
            return False
        if is_solid and dot(normal, facing) < BACK:
            listed = np.round(point, 3).tolist()
            with self.named():
                raise ValueError(
                    f"is a solid, and the path starts nearest a face at {listed} that "
                    "looks away from surface.facing. Move the path to the face that the tool "
                    "should work on. To work inside a bore, give a mesh of its wall."
                )
        return not is_solid

    @contextmanager
    def named(self) -> Iterator[None]:
        """Turns a ValueError about the mesh into a ScenarioError that names its file."""
        try:
            yield
        except ValueError as error:
            raise ScenarioError(f"{self._settings.file or 'The packed mesh'}: {error}") from None


def workpiece(settings: task.Mesh, start: Vec) -> Workpiece:
    """The same object for the same mesh, as a run asks for it several times."""
    try:
        status = settings.file.stat() if settings.file else None
    except OSError:
        status = None  # Reading it will say why.
    return _workpiece(
        settings,
        start if settings.facing else ZERO,
        status and (status.st_size, status.st_mtime_ns),
    )


@lru_cache(maxsize=2)
def _workpiece(settings: task.Mesh, start: Vec, _version: object) -> Workpiece:
    return Workpiece(settings, start)


def _check_size(unit: float, size: float) -> None:
    if size > LARGEST and unit == 1:
        raise ValueError(
            f"is {size:.4g} m long. Is it in millimetres? Then give it scale: 0.001 (or 0.0254 "
            "for inches)."
        )
    if not SMALLEST <= size <= LARGEST:
        raise ValueError(
            f"is {size:.3g} m long at scale {unit:g}, and may be {SMALLEST:g} to "
            f"{LARGEST:g} m. Set scale to the metres in one of its units: 0.001 for millimetres."
        )
