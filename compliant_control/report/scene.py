"""What a 3D view shows, as plain data. It knows neither arms nor browsers.

Positions are in metres in the root frame, with z up.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from compliant_control.kernels import Array, Indices, Matrix

Colour = tuple[int, int, int]


class Shape(NamedTuple):
    """A triangle mesh in one colour."""

    vertices: Matrix
    triangles: Indices
    colour: Colour
    body: str = ""
    """The moving body in whose frame the vertices are. None is named for what stands still."""
    opacity: float = 1.0


def shape_of(mesh: Any, colour: Colour, body: str = "", opacity: float = 1.0) -> Shape:
    """The shape of a trimesh."""
    return Shape(np.array(mesh.vertices), np.array(mesh.faces), colour, body, opacity)


class Arrow(NamedTuple):
    """A force, drawn from `start` to `start + vector`."""

    start: Array
    vector: Array


@dataclass(frozen=True)
class Scene:
    """What keeps its shape throughout."""

    shapes: list[Shape]
    paths: list[Matrix]
    """Lines through points."""
    center: Array
    size: float
    """The camera looks at `center`, and takes in this many metres."""
    notes: tuple[str, ...] = ()
    floor: float = 0.0
    """The height of the grid. A base that sways needs it lower, or is cut by it."""


@dataclass(frozen=True)
class Frame:
    """One moment."""

    poses: dict[str, Matrix]
    """A 4 × 4 transform for each body. One that is left out stays where it was."""
    arrows: list[Arrow] = field(default_factory=list)
    trail: Matrix | None = None
    """A line through points, which a row of NaN breaks."""
    readouts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Film:
    """Moments that can be played and sought."""

    times: Array
    """In seconds from 0, never falling."""
    frame: Callable[[int], Frame]
    """The moment at an index of `times`."""
    trace_name: str
    trace: Array
    """A value for each of `times`, to plot beside the scene."""
    caption: str = ""
