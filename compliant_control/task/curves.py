"""The shapes of paths, as curves in space before they are laid on a surface."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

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
MARKS = ("axes", "headings", "normals", "speeds", "forces")
"""The settings that may have a value for each waypoint."""
LONGEST_LEG = 0.02
"""Metres. A polyline's legs are cut to this, so that smoothing keeps them straight."""


@dataclass(frozen=True)
class Curve:
    """A curve in space, by the distance along it in metres."""

    points: Callable[[Array], Matrix]
    """The points at rising distances from 0 to `length`, one a row."""
    length: float
    closed: bool
    marks: dict[str, Array] = field(default_factory=dict)
    """What is given for each waypoint, by the name of its setting; and their `distances`."""


def make_curve(settings: paths.PathSettings) -> Curve:
    """Raises ValueError, with the fix, if the settings describe no curve."""
    if isinstance(settings, paths.Line):
        return straight(np.array([settings.start, settings.end]))
    if isinstance(settings, paths.Circle):
        return _circle(settings)
    if isinstance(settings, paths.Raster):
        return straight(_raster_corners(settings))
    if isinstance(settings, paths.Spot):
        return Curve(partial(_between, np.zeros(1), np.array([settings.point])), 0.0, closed=False)
    if isinstance(settings, through.Waypoints):
        return curves_through(settings)[0]
    raise TypeError(f"No curve for a path of type {settings.type}.")


def curves_through(settings: through.Waypoints) -> list[Curve]:
    """One for each stroke, with what is given for its waypoints."""
    points = np.array(settings.waypoints)
    given = {name: np.array(marks) for name in MARKS if len(marks := getattr(settings, name))}
    curves = []
    for rows in np.split(np.arange(len(points)), [lift - 1 for lift in settings.lifts]):
        rows = np.append(rows, rows[0]) if settings.closed else rows
        rows = rows[_moves(points[rows])]
        knots = _distances(points[rows], settings.closed)
        if isinstance(settings, through.Polyline):
            at = _polyline(points[rows], knots, settings.corner, settings.closed)
        else:
            at = spline(knots, points[rows], settings.closed)
        marks = {"distances": knots} | {name: values[rows] for name, values in given.items()}
        curves.append(Curve(at, knots[-1], settings.closed, marks))
    return curves


def dense_curve(points: Matrix, normals: Matrix, closed: bool) -> Curve:
    """Through points that lie close together on the surface, whose `sides` are those normals."""
    rows = np.arange(len(points) + closed) % len(points)
    rows = rows[_moves(points[rows])]
    knots = _distances(points[rows], closed)
    marks = {"distances": knots, "sides": normals[rows]}
    return Curve(spline(knots, points[rows], closed), knots[-1], closed, marks)


def marked(curve: Curve, name: str, distance: Array) -> Matrix:
    """Vectors that are given for the waypoints, at distances between them."""
    return _between(curve.marks["distances"], curve.marks[name], distance)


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


def straight(corners: Matrix) -> Curve:
    """From corner to corner."""
    points = corners[_moves(corners)]
    knots = _distances(points, closed=False)
    return Curve(partial(_between, knots, points), knots[-1], closed=False)


def _polyline(
    points: Matrix, knots: Array, corner: float, closed: bool
) -> Callable[[Array], Matrix]:
    """Splines from corner to corner, so that a densely sampled curve is followed smoothly."""
    legs = np.diff(points, axis=0) / np.diff(knots)[:, None]
    sharp = np.sum(legs * np.roll(legs, 1, axis=0), axis=1) < math.cos(corner)
    corners = np.union1d(knots[:-1][sharp], knots[[0, -1]])
    parts = np.ceil(np.minimum(np.diff(knots) / LONGEST_LEG, 100)).astype(int)
    cuts = [np.linspace(a, b, n, False) for (a, b), n in zip(pairwise(knots), parts, strict=True)]
    fine = np.concatenate([*cuts, knots[-1:]])
    loops = closed and not sharp.any()

    def at(distance: Array) -> Matrix:
        found = _between(knots, points, distance)
        for a, b in pairwise(corners):
            own = fine[np.searchsorted(fine, a) : np.searchsorted(fine, b) + 1]
            part = slice(*np.searchsorted(distance, [a, b]))
            if np.searchsorted(knots, b) - np.searchsorted(knots, a) > 1:
                found[part] = spline(own, _between(knots, points, own), loops)(distance[part])
        return found

    return at


def _moves(points: Matrix) -> Any:
    """For each point, whether it differs from the one before."""
    return np.append(True, np.linalg.norm(np.diff(points, axis=0), axis=1) > 1e-7)


def _distances(points: Matrix, closed: bool) -> Array:
    """How far along each point is."""
    if len(points) < (4 if closed else 2):
        raise ValueError(f"path needs {3 if closed else 2} different points. Move them apart.")
    return np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))


def _between(knots: Array, points: Matrix, distance: Array) -> Matrix:
    return np.column_stack([np.interp(distance, knots, axis) for axis in points.T])
