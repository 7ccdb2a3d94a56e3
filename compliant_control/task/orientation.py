"""How the tool stands along a stroke: the directions of its +z and, unless that is free, its +x."""

import math
from typing import Any

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.scenario.paths import PathSettings
from compliant_control.task.curves import marked
from compliant_control.task.frame import PartFrame
from compliant_control.task.strokes import Draft

BLUR = 0.008
"""Metres of path over which a direction is averaged, so that the wrist never flicks."""
DOWN = (0.0, 0.0, -1.0)
PARALLEL = 0.05
"""The sine of an angle within which two directions count as one."""


def normalized(vectors: Any) -> Matrix:
    """Each row at length 1. One of length 0 stays."""
    return np.array(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def across(vectors: Any, axes: Matrix) -> Matrix:
    """Each row, less its part along that row's axis."""
    return np.array(vectors - np.sum(vectors * axes, axis=1, keepdims=True) * axes)


def is_leaning(settings: PathSettings) -> bool:
    """Whether the settings turn the tool's axis away from the normal, or fix it."""
    given = settings.axis is not None or len(getattr(settings, "axes", ())) > 0
    return given or any((settings.tilt, settings.lead, settings.side))


def cutter_axis(frame: PartFrame, draft: Draft) -> Array:
    """The mean direction of a cylinder's +z."""
    if draft.settings.axis is None and "axes" in draft.curve.marks:
        return normalized(normalized(draft.curve.marks["axes"]).mean(axis=0)[None])[0]
    return normalized(frame.directions([draft.settings.axis or DOWN]))[0]


class Orientation:
    """For the rows of one stroke, which are `step` metres apart, at `distances` along its curve."""

    def __init__(self, frame: PartFrame, draft: Draft, distances: Array, step: float) -> None:
        self._frame = frame
        self._settings = draft.settings
        self._curve = draft.curve
        self._distances = distances
        self._width = BLUR / step

    def axes(self, points: Matrix, normals: Matrix, cutter: bool, rough: bool) -> Matrix:
        """The tool's +z. The normals of a `rough` surface are averaged first."""
        settings = self._settings
        marks = self._curve.marks
        if settings.axis is not None or (cutter and "axes" not in marks):
            fixed = normalized(self._frame.directions([settings.axis or DOWN]))
            axes = np.repeat(fixed, len(points), axis=0)
        elif "axes" in marks:
            axes = self._steadied(self._given("axes"))
        elif "normals" in marks:
            axes = self._steadied(-self._given("normals"))
        else:
            axes = self._steadied(-normals) if rough else -normals
        if settings.tilt:
            toward = across(normalized(self._frame.directions([settings.tilt_toward])), axes)
            lean = normalized(np.where(_is_short(toward, 1e-9), _any_across(axes), toward))
            axes = math.cos(settings.tilt) * axes + math.sin(settings.tilt) * lean
        if settings.lead or settings.side:
            ahead = self._turned_smoothly(self._travel(points, axes), axes)
            left = np.cross(ahead, axes)
            axes = normalized(
                axes - math.tan(settings.lead) * ahead - math.tan(settings.side) * left
            )
        return axes

    def headings(self, points: Matrix, axes: Matrix) -> Matrix | None:
        """The tool's +x, or None if it is free. Raises ValueError if it cannot point so."""
        heading = self._settings.heading
        if heading == "path":
            return self._turned_smoothly(self._travel(points, axes), axes)
        if heading != "free":
            wanted = across(normalized(self._frame.directions([heading])), axes)
        elif "headings" in self._curve.marks:
            wanted = across(self._given("headings"), axes)
        else:
            return None
        if (along := _is_short(wanted, PARALLEL)[:, 0]).any():
            raise ValueError(
                f"path.heading lies along the tool's axis at {points[along][0].round(3).tolist()}. "
                "Give a direction across it."
            )
        return normalized(wanted) if heading != "free" else self._turned_smoothly(wanted, axes)

    def _given(self, name: str) -> Matrix:
        """Between two whole poses the tool turns about one axis, at an even rate."""
        marks = self._curve.marks
        if name == "normals" or not {"axes", "headings"} <= set(marks):
            return normalized(marked(self._curve, name, self._distances))
        from scipy.spatial.transform import Rotation, Slerp

        z = normalized(marks["axes"])
        x = normalized(across(marks["headings"], z))
        poses = Rotation.from_matrix(np.stack([x, np.cross(z, x), z], axis=2))
        within = np.clip(self._distances, 0.0, marks["distances"][-1])
        turned = Slerp(marks["distances"], poses)(within).as_matrix()
        return np.array(turned[:, :, 2 if name == "axes" else 0])

    def _travel(self, points: Matrix, axes: Matrix) -> Matrix:
        """Where there is none across the axis, as on a point, the part's +x stands in."""
        moves = np.gradient(points, axis=0)
        if self._curve.closed:
            moves[0] = moves[-1] = (points[1] - points[-2]) / 2
        travel = across(normalized(moves), axes)
        for instead in (across(self._frame.directions([[1, 0, 0]]), axes), _any_across(axes)):
            travel = np.where(_is_short(travel, PARALLEL), instead, travel)
        return travel

    def _turned_smoothly(self, directions: Matrix, axes: Matrix) -> Matrix:
        """Their angle about the axis is averaged, so that even a reversal is a smooth turn."""
        x = normalized(directions)
        sines = np.sum(np.cross(x[:-1], x[1:]) * axes[1:], axis=1)
        angle = np.append(0, np.cumsum(np.arctan2(sines, np.sum(x[:-1] * x[1:], axis=1))))
        winding = np.linspace(0, angle[-1], len(angle))
        change = (self._blurred(angle - winding) + winding - angle)[:, None]
        return np.array(np.cos(change) * x + np.sin(change) * np.cross(axes, x))

    def _steadied(self, directions: Matrix) -> Matrix:
        return normalized(self._blurred(directions))

    def _blurred(self, values: Matrix) -> Matrix:
        """An open stroke is mirrored through its ends, so that they stay as they are."""
        from scipy.ndimage import gaussian_filter1d

        if self._curve.closed:
            blurred = gaussian_filter1d(values[:-1], self._width, axis=0, mode="wrap")
            return np.resize(blurred, values.shape)
        width = min(self._width, len(values) / 4)
        pad = math.ceil(4 * width)
        padding = [(pad, pad), (0, 0)][: values.ndim]
        mirrored = np.pad(values, padding, mode="reflect", reflect_type="odd")
        return np.array(gaussian_filter1d(mirrored, width, axis=0)[pad:-pad])


def _is_short(vectors: Matrix, length: float) -> Any:
    return np.linalg.norm(vectors, axis=1, keepdims=True) < length


def _any_across(axes: Matrix) -> Matrix:
    """Along the root's x where that is possible, else along its y."""
    return across(np.where(np.abs(axes[:, :1]) < 0.9, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]), axes)
