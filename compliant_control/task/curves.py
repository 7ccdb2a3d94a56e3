"""The shapes of paths, as curves in space before they are laid on a surface."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from compliant_control.kernels import (
    Array,
    Matrix,
    Vec,
    as_vec,
    cross,
    norm,
    perpendicular,
    tangent,
)
from compliant_control.scenario import paths, task, through
from compliant_control.task.spline import spline

MAX_STROKES = 10_000
LONGEST_LEG = 0.02
"""Metres. A polyline's legs are cut to this, so that smoothing keeps them straight."""


@dataclass(frozen=True)
class Curve:
    """A curve in space, by the distance along it in metres."""

    points: Callable[[Array], Matrix]
    """The points at rising distances from 0 to `length`, one a row."""
    length: float
    closed: bool


def make_curve(settings: paths.PathSettings) -> Curve:
    """Raises ValueError, with the fix, if the settings describe no curve."""
    if isinstance(settings, paths.Line):
        return _straight(np.array([settings.start, settings.end]))
    if isinstance(settings, paths.Circle):
        return _circle(settings)
    if isinstance(settings, paths.Raster):
        return _straight(_raster_corners(settings))
    if isinstance(settings, through.Spline):
        points, knots = _with_distances(np.array(settings.waypoints), settings.closed)
        return Curve(spline(knots, points, settings.closed), knots[-1], settings.closed)
    if isinstance(settings, through.Polyline):
        return _polyline(settings)
    raise TypeError(f"No curve for a path of type {settings.type}.")


def first_point(settings: paths.PathSettings) -> Vec:
    """Where the path starts, before it is laid on a surface."""
    return as_vec(make_curve(settings).points(np.zeros(1))[0])


def direction(vector: task.Point) -> Vec:
    """A direction setting as a unit vector."""
    return as_vec(vector) / sum(part * part for part in vector) ** 0.5


def _circle(circle: paths.Circle) -> Curve:
    normal = direction(circle.normal)
    axes = circle.radius * np.array([perpendicular(normal), cross(normal, perpendicular(normal))])

    def points(distance: Array) -> Matrix:
        angle = distance / circle.radius
        return np.array(circle.center + np.column_stack([np.cos(angle), np.sin(angle)]) @ axes)

    return Curve(points, 2 * math.pi * circle.radius, closed=True)


def _raster_corners(raster: paths.Raster) -> Matrix:
    normal = direction(raster.normal)
    along = tangent(direction(raster.direction), normal)
    if norm(along) < 1e-6:
        raise ValueError("path.direction is parallel to path.normal. Let it lie in the rectangle.")
    strokes = math.ceil(raster.width / raster.spacing - 1e-9) + 1
    if strokes > MAX_STROKES:
        raise ValueError(f"path has over {MAX_STROKES} strokes. Raise path.spacing.")
    forward = np.resize([-0.5, 0.5, 0.5, -0.5], 2 * strokes) * raster.length
    sideways = np.repeat(np.linspace(-0.5, 0.5, strokes), 2) * raster.width
    axes = np.array([along, cross(normal, along)]) / norm(along)
    return np.array(raster.center + np.column_stack([forward, sideways]) @ axes)


def _straight(corners: Matrix) -> Curve:
    points, knots = _with_distances(corners, closed=False)
    return Curve(partial(_between, knots, points), knots[-1], closed=False)


def _polyline(settings: through.Polyline) -> Curve:
    """Splines from corner to corner, so that a densely sampled curve is followed smoothly."""
    points, knots = _with_distances(np.array(settings.waypoints), settings.closed)
    legs = np.diff(points, axis=0) / np.diff(knots)[:, None]
    sharp = np.sum(legs * np.roll(legs, 1, axis=0), axis=1) < math.cos(settings.corner)
    corners = np.union1d(knots[:-1][sharp], knots[[0, -1]])
    parts = np.ceil(np.minimum(np.diff(knots) / LONGEST_LEG, 100)).astype(int)
    cuts = [np.linspace(a, b, n, False) for (a, b), n in zip(pairwise(knots), parts, strict=True)]
    fine = np.concatenate([*cuts, knots[-1:]])
    loops = settings.closed and not sharp.any()

    def at(distance: Array) -> Matrix:
        found = _between(knots, points, distance)
        for a, b in pairwise(corners):
            own = fine[np.searchsorted(fine, a) : np.searchsorted(fine, b) + 1]
            part = slice(*np.searchsorted(distance, [a, b]))
            if np.searchsorted(knots, b) - np.searchsorted(knots, a) > 1:
                found[part] = spline(own, _between(knots, points, own), loops)(distance[part])
        return found

    return Curve(at, knots[-1], settings.closed)


def _with_distances(points: Matrix, closed: bool) -> tuple[Matrix, Array]:
    """The points, repeated ones once, and how far along each is."""
    if closed:
        points = np.vstack([points, points[0]])
    points = points[np.append(True, np.linalg.norm(np.diff(points, axis=0), axis=1) > 1e-7)]
    if len(points) < (4 if closed else 2):
        raise ValueError(f"path needs {3 if closed else 2} different points. Move them apart.")
    return points, np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))


def _between(knots: Array, points: Matrix, distance: Array) -> Matrix:
    return np.column_stack([np.interp(distance, knots, axis) for axis in points.T])
