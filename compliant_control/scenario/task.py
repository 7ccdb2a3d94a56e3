"""Settings of the task: the part, its surface in the part's frame, and the force."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from compliant_control.scenario.declare import REQUIRED, setting
from compliant_control.scenario.kinds import (
    POINT,
    Direction,
    File,
    Flag,
    ListOf,
    Profile,
    Real,
    Text,
)

Point = tuple[float, float, float]

LENGTH = Real(1e-4, 1e3)
UP = (0.0, 0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class PartSettings:
    """The frame in which the surface and the paths are given."""

    position: Point = setting(POINT, (0.0, 0.0, 0.0), "m", "Its origin.")
    rpy: Point = setting(POINT, (0.0, 0.0, 0.0), "rad", "Its axes: roll, pitch, yaw.")
    frame: str | None = setting(
        Text(), None, "", "The frame in which those two are given. Default: the URDF's root."
    )


@dataclass(frozen=True, kw_only=True)
class SurfaceSettings:
    """The workpiece, as the controller is told it."""

    type: ClassVar[str]


@dataclass(frozen=True, kw_only=True)
class Plane(SurfaceSettings):
    """A plane, or with a size a rectangle."""

    type = "plane"
    point: Point = setting(POINT, REQUIRED, "m", "A point of the plane; with a size, its centre.")
    normal: Point = setting(Direction(), UP, "", "Points out of the material.")
    size: tuple[float, float] | None = setting(
        ListOf(LENGTH, "[length, width]", 2, 2), None, "m", "Its extent. Default: it has no ends."
    )
    direction: Point = setting(Direction(), (1.0, 0.0, 0.0), "", "That of its length.")

    def __post_init__(self) -> None:
        product = sum(a * b for a, b in zip(self.normal, self.direction, strict=True))
        cosine = product / math.hypot(*self.normal) / math.hypot(*self.direction)
        if self.size and abs(cosine) > 0.99:
            raise ValueError("surface.direction lies along the normal. Give one in the plane.")


@dataclass(frozen=True, kw_only=True)
class Round(SurfaceSettings):
    """What the surfaces with a centre and a radius share."""

    center: Point = setting(
        POINT, REQUIRED, "m", "The centre; for a cylinder, a point of the axis."
    )
    radius: float = setting(LENGTH, REQUIRED, "m", "The radius; for a torus, that of its ring.")
    concave: bool = setting(Flag(), False, "", "The tool works on the inside.")


@dataclass(frozen=True, kw_only=True)
class Sphere(Round):
    """A ball, or a bowl if it is concave."""

    type = "sphere"


@dataclass(frozen=True, kw_only=True)
class Cylinder(Round):
    """A cylinder without ends."""

    type = "cylinder"
    axis: Point = setting(Direction(), REQUIRED, "", "The direction of the axis.")


@dataclass(frozen=True, kw_only=True)
class Torus(Round):
    """A tube bent into a ring."""

    type = "torus"
    tube_radius: float = setting(LENGTH, REQUIRED, "m", "The radius of the tube.")
    axis: Point = setting(Direction(), UP, "", "The axis of the ring.")

    def __post_init__(self) -> None:
        if self.tube_radius >= self.radius:
            raise ValueError("surface.tube_radius must be less than surface.radius. Swap them?")


@dataclass(frozen=True, kw_only=True)
class Mesh(SurfaceSettings):
    """A triangle mesh, from a file or packed in a recording."""

    type = "mesh"
    file: Path | None = setting(File(), None, "", "A mesh or a STEP file. See surfaces.md.")
    scale: float | None = setting(
        Real(1e-9, 1e3),
        None,
        "m",
        "The file's unit: 0.001 for millimetres. Default: the one that it states, or else 1.",
    )
    position: Point = setting(POINT, (0.0, 0.0, 0.0), "m", "Where the file's origin lies.")
    rpy: Point = setting(POINT, (0.0, 0.0, 0.0), "rad", "The file's axes: roll, pitch, yaw.")
    facing: Point | None = setting(
        Direction(),
        None,
        "",
        "Roughly out of the material, where the path starts. Default: out of a solid, or up.",
    )
    data: str | None = setting(Text(), None, "", "In a recording, the mesh in place of its file.")

    def __post_init__(self) -> None:
        if self.file is None and self.data is None:
            raise ValueError("surface.file is missing. Give a mesh or a STEP file.")


@dataclass(frozen=True, kw_only=True)
class Unknown(SurfaceSettings):
    """A surface that is not described: the tool finds it, and estimates its normal."""

    type = "unknown"
    approach: Point = setting(
        Direction(), (0.0, 0.0, -1.0), "", "The direction in which the tool looks for it."
    )
    range: float = setting(
        Real(0.001, 1), 0.03, "m", "It lies within this of the path's first point, that way."
    )


@dataclass(frozen=True, kw_only=True)
class Waves(SurfaceSettings):
    """A wavy plane, for the simulated truth only."""

    type = "waves"
    point: Point = setting(POINT, REQUIRED, "m", "A point at mean height, where it is steepest.")
    normal: Point = setting(Direction(), UP, "", "Of the mean plane, out of the material.")
    wavelength: float = setting(Real(0.005, 100), 0.2, "m", "Along both axes of that plane.")
    slope: float = setting(Real(0, 1), math.radians(30), "rad", "The steepest slope.")


KNOWN_SURFACES = (Plane, Sphere, Cylinder, Torus, Mesh)


@dataclass(frozen=True, kw_only=True)
class ForceSettings:
    """How hard to press. Give a target or a profile."""

    target: float | None = setting(
        Real(0.01, 1e4), None, "N", "The force along the surface normal.", live=True
    )
    profile: tuple[tuple[float, float], ...] | None = setting(
        Profile(), None, "N", "The force along all laps, linear between rows. Overrides the target."
    )
    tolerance: float | None = setting(
        Real(0.001, 1e4), None, "N", "The largest error that passes. See acceptance.md."
    )

    def __post_init__(self) -> None:
        if self.target is None and self.profile is None:
            raise ValueError("force.target is missing. Give the force in N, or a force.profile.")

    @property
    def rows(self) -> tuple[tuple[float, float], ...]:
        """The profile, which for a constant target is flat."""
        return self.profile or ((0.0, self.target or 0.0), (1.0, self.target or 0.0))

    @property
    def peak(self) -> float:
        """The highest force that is asked for, in N."""
        return max(force for _, force in self.rows)
