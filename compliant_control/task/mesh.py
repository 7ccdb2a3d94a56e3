"""A mesh in the root frame: its exact facets, and the smooth field that the law sees."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import pinocchio as pin

from compliant_control.errors import ScenarioError
from compliant_control.kernels import (
    COMPILED,
    ZERO,
    Indices,
    Matrix,
    Vec,
    as_vec,
    dot,
    kernel,
    load,
    run,
    store,
)
from compliant_control.scenario import paths, task
from compliant_control.task.curves import make_curve
from compliant_control.task.facets import Facets, make_facets, nearest
from compliant_control.task.field import Field
from compliant_control.task.field_cache import fitted
from compliant_control.task.mesh_file import read_mesh
from compliant_control.task.mesh_repair import oriented

SMALLEST = 0.002
LARGEST = 10.0
"""Metres: a mesh whose longest side is outside these is surely in another unit."""
FARTHEST = 0.25
"""Metres from the mesh, beyond which a path is surely misplaced."""
PATH_STEP = 0.001
"""Metres between the path's points that the field is fitted around: finer than its grid."""
MOST_POINTS = 100_000
OVERHANG = 0.25
"""The part of the ball's radius by which the path may run past an open edge."""
LEAST_OVERHANG = 1e-4
"""Metres by which it may do so with any tool, for the sake of cracks between patches."""


class Workpiece:
    """Raises ScenarioError, with the cause, for a mesh that cannot be used."""

    def __init__(self, settings: task.Mesh, start: Vec) -> None:
        """`start` is the path's first point, at which `facing` applies."""
        self._settings = settings
        with self._named():
            if not COMPILED:
                raise ValueError("needs compiled kernels: pip install numba")
            vertices, faces = read_mesh(settings)
            _check_size(settings, float(np.ptp(vertices, axis=0).max()) * settings.scale)
        turn = pin.rpy.rpyToMatrix(*settings.rpy)
        self.vertices: Matrix = settings.scale * vertices @ turn.T + settings.position
        self.faces: Indices = oriented(self.vertices, faces)
        self.facets = make_facets(self.vertices, self.faces)
        if settings.facing and dot(nearest(self.facets, start, ZERO)[1], Vec(*settings.facing)) < 0:
            self.faces = self.faces[:, ::-1]
            self.facets = make_facets(self.vertices, self.faces)
        self._fitted: dict[tuple[bytes, float], Field] = {}

    @property
    def center(self) -> Vec:
        """The middle of the bounding box."""
        return as_vec(self.facets.boxes[1].reshape(2, 3).mean(axis=0))

    def field(self, path: paths.PathSettings, tool_radius: float) -> Field:
        """The smooth signed distance, finest along this path. The last one is remembered."""
        curve = make_curve(path)
        count = int(np.clip(curve.length / PATH_STEP, 100, MOST_POINTS))
        points = np.array(curve.points(np.linspace(0, curve.length, count)), order="C")
        key = points.tobytes(), tool_radius
        if key not in self._fitted:
            with self._named():
                laid = self._lay(points, tool_radius)
            mesh = self.vertices.tobytes() + self.faces.tobytes()
            self._fitted = {key: fitted(self.facets, mesh, *laid, tool_radius)}
        return self._fitted[key]

    def _lay(self, points: Matrix, tool_radius: float) -> tuple[Matrix, Matrix]:
        """The nearest points and their normals, if the mesh is under all of the path."""
        found, normals, past_rim = np.zeros((3, *points.shape))
        run(_drop, self.facets, points, found, normals, past_rim)
        gaps, overhangs = (np.linalg.norm(v, axis=1) for v in (points - found, past_rim))
        if gaps.max() > FARTHEST:
            low, high = self.facets.boxes[1].reshape(2, 3).round(3).tolist()
            raise ValueError(
                f"spans {low} to {high}, {gaps.max():.3g} m from the path at "
                f"{points[gaps.argmax()].round(3).tolist()}. Check its position and scale, and "
                "that the path is in metres in the root frame."
            )
        if overhangs.max() > max(OVERHANG * tool_radius, LEAST_OVERHANG):
            raise ValueError(
                f"has a hole or ends under the path, at "
                f"{points[overhangs.argmax()].round(3).tolist()}. Close the hole or move the path."
            )
        return found, normals

    @contextmanager
    def _named(self) -> Iterator[None]:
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
    return _workpiece(settings, start, status and (status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=2)
def _workpiece(settings: task.Mesh, start: Vec, _version: object) -> Workpiece:
    return Workpiece(settings, start)


def _check_size(settings: task.Mesh, size: float) -> None:
    if size > LARGEST and settings.scale == 1:
        raise ValueError(
            f"is {size:.4g} m long. Is it in millimetres? Then give it scale: 0.001 (or 0.0254 "
            "for inches)."
        )
    if not SMALLEST <= size <= LARGEST:
        raise ValueError(
            f"is {size:.3g} m long at scale {settings.scale:g}, and may be {SMALLEST:g} to "
            f"{LARGEST:g} m. Set scale to the metres in one of its units: 0.001 for millimetres."
        )


@kernel
def _drop(facets: Facets, points: Matrix, found: Matrix, normals: Matrix, past_rim: Matrix) -> None:
    for i in range(len(points)):
        x = load(points[i], 0)
        point, normal, on_rim = nearest(facets, x, ZERO)
        store(found[i], 0, point)
        store(normals[i], 0, normal)
        if on_rim:  # A mere crack has the next patch right beside it.
            beside = x - dot(x - point, normal) * normal
            store(past_rim[i], 0, beside - nearest(facets, beside, ZERO)[0])
