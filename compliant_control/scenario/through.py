"""Settings of the paths through given points, which may come from a file."""

from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import (
    POINT,
    Choice,
    Direction,
    File,
    Flag,
    ListOf,
    Real,
    Text,
)
from compliant_control.scenario.paths import PathSettings, shared_settings
from compliant_control.scenario.task import Point
from compliant_control.scenario.toolpath.columns import ColumnChoice, Columns
from compliant_control.scenario.toolpath.declared import FARTHEST, FORCE, IGNORABLE, SPEED, Pose

PER_POINT = ("axes", "headings", "normals", "speeds", "forces")
DIRECTIONS = ListOf(Direction(), "a direction for each point", 0)


@dataclass(frozen=True, kw_only=True)
class Waypoints(PathSettings):
    """What the paths through given points share."""

    waypoints: tuple[Point, ...] = setting(
        ListOf(POINT, "two or more [x, y, z]", 2), (), "m", "The points to pass through."
    )
    poses: tuple[tuple[float, ...], ...] = setting(
        ListOf(Pose(), "a pose for each point", 0),
        (),
        "m, rad",
        "[x, y, z, roll, pitch, yaw] or [x, y, z, qx, qy, qz, qw] of the tool at each point. "
        "Overrides waypoints, axes and headings.",
    )
    file: Path | None = setting(
        File(), None, "", "A CSV, G-code or APT file. Overrides all lists of points. See cam.md."
    )
    columns: ColumnChoice | None = setting(
        Columns(),
        None,
        "",
        "Which columns of a CSV file are x, y and z, and perhaps more. Default: by the header.",
    )
    scale: float | None = setting(
        Real(1e-9, 1e3),
        None,
        "m",
        "The unit of length of a file that states none. Default: 1 for CSV, else 0.001.",
    )
    ignore: tuple[str, ...] = setting(
        ListOf(Choice(*IGNORABLE), f"a list from {', '.join(IGNORABLE)}", 0),
        (),
        "",
        "What to leave out of the file on purpose.",
    )
    trim: bool = setting(
        Flag(), True, "", "Leave out the plunges, retracts and links of G-code and APT."
    )
    closed: bool = setting(Flag(), False, "", "Run on from the last point to the first.")
    axes: tuple[Point, ...] = setting(DIRECTIONS, (), "", "The tool's +z at each point.")
    headings: tuple[Point, ...] = setting(DIRECTIONS, (), "", "Its +x at each point.")
    normals: tuple[Point, ...] = setting(
        DIRECTIONS, (), "", "The outward normal at each point, for the tool to stand against."
    )
    speeds: tuple[float, ...] = setting(
        ListOf(SPEED, "a speed for each point", 0), (), "m/s", "On the way to each point."
    )
    forces: tuple[float, ...] = setting(
        ListOf(FORCE, "a force for each point", 0), (), "N", "At each point."
    )
    lifts: tuple[int, ...] = setting(
        ListOf(Real(2, whole=True), "numbers of points, counted from 1", 0),
        (),
        "",
        "The points at which a new stroke begins. The tool lifts on its way to them.",
    )
    unused: tuple[str, ...] = setting(
        ListOf(Text(), "a list of sentences", 0),
        (),
        "",
        "Filled in when the file is read: what in it was not used, and what had to be assumed. "
        "Each sentence is shown as a warning.",
    )

    def __post_init__(self) -> None:
        """The file is read once, here, so that the points go wherever the scenario goes."""
        super().__post_init__()
        if self.file is not None:
            from compliant_control.scenario.toolpath.reader import read_toolpath
            from compliant_control.scenario.toolpath.source import Source

            read = read_toolpath(
                Source(self.file, self.columns, self.scale, self.ignore, self.trim)
            )
            self._fill(file=None, poses=(), **{f.name: getattr(read, f.name) for f in fields(read)})
        elif self.poses:
            from compliant_control.scenario.toolpath.poses import split_poses

            waypoints, axes, headings = split_poses(self.poses)
            self._fill(poses=(), waypoints=waypoints, axes=axes, headings=headings, unused=())
        self._check_counts()
        if isinstance(self.waypoints, tuple):  # Packed ones were checked before they were packed.
            self._check_scale()
            self._check_strokes()

    def _fill(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _check_counts(self) -> None:
        count = len(self.waypoints)
        if count < 2:
            raise ValueError(
                "path.waypoints is missing. Give two or more [x, y, z], or as many path.poses, or "
                "path.file."
            )
        for name in PER_POINT:
            if (given := len(getattr(self, name))) not in (0, count):
                raise ValueError(
                    f"path.{name} has {given} items, and the path {count} points. Give one for "
                    f"each point, or set path.{name} to []."
                )

    def _check_scale(self) -> None:
        if self.scale is not None and max(map(abs, self.waypoints[0])) > FARTHEST:
            raise ValueError("path.scale is the unit of path.file. Type the points in metres.")

    def _check_strokes(self) -> None:
        if not self.lifts:
            return
        points = self.waypoints
        if self.lifts[-1] > len(points) or any(a >= b for a, b in pairwise(self.lifts)):
            raise ValueError(
                f"path.lifts must rise, and stay within the {len(points)} points. Give the number "
                "of the first point of each stroke after the first."
            )
        for first, end in pairwise((1, *self.lifts, len(points) + 1)):
            if all(points[at] == points[first - 1] for at in range(first, end - 1)):
                raise ValueError(
                    f"path.lifts leaves the stroke from point {first} without length. Give each "
                    "stroke two points that differ."
                )


@dataclass(frozen=True, kw_only=True)
class Spline(Waypoints):
    """A smooth curve through the points."""

    type = "spline"


@dataclass(frozen=True, kw_only=True)
class Polyline(Waypoints):
    """A path through the points that keeps their sharp corners."""

    @classmethod
    def in_place_of(
        cls, path: PathSettings, waypoints: tuple[Point, ...], **directions: Any
    ) -> "Polyline":
        """One pass along the points, with the speed and the other settings of any path.

        Given `axes` or `headings` take the place of what those say of the orientation.
        """
        shared: dict[str, Any] = shared_settings(path) | {"laps": 1.0}
        if len(directions.get("axes", ())):
            shared |= {"axis": None, "tilt": 0.0, "lead": 0.0, "side": 0.0}
        if len(directions.get("headings", ())):
            shared["heading"] = "free"
        return cls(**shared, waypoints=waypoints, **directions)

    type = "polyline"
    corner: float = setting(
        Real(0, 1), 0.35, "rad", "A sharper turn is kept as a corner. Gentler ones are smoothed."
    )
