"""Settings of the paths through given points, which may come from a file."""

from dataclasses import dataclass, replace
from pathlib import Path

from compliant_control.scenario.declare import declarations, setting
from compliant_control.scenario.kinds import POINT, Direction, File, Flag, ListOf, Real, Text
from compliant_control.scenario.paths import PathSettings
from compliant_control.scenario.task import Point
from compliant_control.scenario.waypoints import read_waypoints

DIRECTIONS = ListOf(Direction(), "a direction for each point", 0)


@dataclass(frozen=True, kw_only=True)
class Waypoints(PathSettings):
    """What the paths through given points share."""

    waypoints: tuple[Point, ...] = setting(
        ListOf(POINT, "two or more [x, y, z]", 2), (), "m", "The points to pass through."
    )
    file: Path | None = setting(File(), None, "", "A CSV file of x, y, z. Overrides waypoints.")
    closed: bool = setting(Flag(), False, "", "Run on from the last point to the first.")
    axes: tuple[Point, ...] = setting(DIRECTIONS, (), "", "The tool's +z at each point.")
    headings: tuple[Point, ...] = setting(DIRECTIONS, (), "", "Its +x at each point.")
    normals: tuple[Point, ...] = setting(
        DIRECTIONS, (), "", "The outward normal at each point, for the tool to stand against."
    )
    speeds: tuple[float, ...] = setting(
        ListOf(Real(1e-4, 5), "a speed for each point", 0), (), "m/s", "On the way to each point."
    )
    forces: tuple[float, ...] = setting(
        ListOf(Real(0.1, 1e4), "a force for each point", 0), (), "N", "At each point."
    )
    lifts: tuple[int, ...] = setting(
        ListOf(Real(2, whole=True), "numbers of points, counted from 1", 0),
        (),
        "",
        "The points at which a new stroke begins. The tool lifts on its way to them.",
    )
    unused: tuple[str, ...] = setting(
        ListOf(Text(), "a list of sentences", 0), (), "", "Written for you: what of the file is."
    )

    def __post_init__(self) -> None:
        """The file is read once, here, so that the points go wherever the scenario goes."""
        super().__post_init__()
        if self.file is not None:
            object.__setattr__(self, "waypoints", read_waypoints(self.file))
            object.__setattr__(self, "file", None)
        if not self.waypoints:
            raise ValueError("path.waypoints is missing. Give two or more [x, y, z], or path.file.")


@dataclass(frozen=True, kw_only=True)
class Spline(Waypoints):
    """A smooth curve through the points."""

    type = "spline"


@dataclass(frozen=True, kw_only=True)
class Polyline(Waypoints):
    """A path through the points that keeps their sharp corners."""

    @classmethod
    def in_place_of(cls, path: PathSettings, waypoints: tuple[Point, ...]) -> "Polyline":
        """One pass along the points, with the speed and the other settings of any path."""
        shared = {key: getattr(path, key) for key in declarations(PathSettings)}
        return replace(cls(**shared, waypoints=waypoints), laps=1.0)

    type = "polyline"
    corner: float = setting(
        Real(0, 1), 0.35, "rad", "A sharper turn is kept as a corner. Gentler ones are smoothed."
    )
