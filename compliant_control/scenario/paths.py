"""Settings of a path: its shape, and how the tool stands on it. All are in the part's frame."""

from dataclasses import dataclass
from typing import Any, ClassVar

from compliant_control.scenario.declare import REQUIRED, declarations, setting
from compliant_control.scenario.kinds import POINT, Direction, Heading, ListOf, Real
from compliant_control.scenario.task import LENGTH, UP, Point

ANGLE = Real(-1.2, 1.2)
REGION = ListOf(POINT, "two opposite corners of a box, or three or more of an outline", 2)
MOST_PROBES = 50


@dataclass(frozen=True, kw_only=True)
class PathSettings:
    """The path of the contact point. Each point moves to the nearest point of the surface."""

    type: ClassVar[str]
    speed: float = setting(Real(1e-4, 5), 0.05, "m/s", "Speed along the surface.", live=True)
    acceleration: float | None = setting(
        Real(0.01, 100),
        None,
        "m/s²",
        "Bound at starts, stops and corners. Default: 2, more for a quick circle, 0.4 if steered.",
    )
    laps: float = setting(
        Real(0.01, 1e6), 1.0, "", "Times along the path. An open path goes back and forth."
    )
    tilt: float = setting(ANGLE, 0.0, "rad", "Angle of the tool's +z axis from the inward normal.")
    tilt_toward: Point = setting(
        Direction(), (1.0, 0.0, 0.0), "", "The direction in which a tilted tool points."
    )
    lead: float = setting(
        ANGLE, 0.0, "rad", "The tool leans ahead by this, so that a disc runs on its front rim."
    )
    side: float = setting(ANGLE, 0.0, "rad", "It leans by this to the left of its travel.")
    axis: Point | None = setting(
        Direction(),
        None,
        "",
        "A fixed direction for the tool's +z. Default: into the surface; for a cylinder, down.",
    )
    heading: str | Point = setting(
        Heading(), "free", "", "Where the tool's +x points. See tools.md."
    )

    def __post_init__(self) -> None:
        if self.axis is not None and (self.tilt or self.lead or self.side):
            raise ValueError(
                "path.axis fixes the tool's axis, so path.tilt, lead and side must be 0. Remove "
                "them, or set path.axis to null."
            )


def shared_settings(path: PathSettings) -> dict[str, Any]:
    """Those that a path of any type has."""
    return {key: getattr(path, key) for key in declarations(PathSettings)}


@dataclass(frozen=True, kw_only=True)
class Line(PathSettings):
    """A straight line between two points."""

    type = "line"
    start: Point = setting(POINT, REQUIRED, "m", "The first point.")
    end: Point = setting(POINT, REQUIRED, "m", "The last point.")


@dataclass(frozen=True, kw_only=True)
class Circle(PathSettings):
    """A circle; one lap is one turn."""

    type = "circle"
    center: Point = setting(POINT, REQUIRED, "m", "The centre.")
    radius: float = setting(LENGTH, REQUIRED, "m", "The radius.")
    normal: Point = setting(
        Direction(), UP, "", "It runs anticlockwise about this, from its +x side (or its +y side)."
    )


@dataclass(frozen=True, kw_only=True)
class Raster(PathSettings):
    """Parallel strokes, back and forth, that cover a rectangle."""

    type = "raster"
    center: Point = setting(POINT, REQUIRED, "m", "The centre of the rectangle.")
    length: float = setting(LENGTH, REQUIRED, "m", "The length of a stroke.")
    width: float = setting(LENGTH, REQUIRED, "m", "From the first stroke to the last.")
    spacing: float = setting(LENGTH, REQUIRED, "m", "The most that strokes lie apart.")
    direction: Point = setting(Direction(), (1.0, 0.0, 0.0), "", "Along the first stroke.")
    normal: Point = setting(Direction(), UP, "", "The normal of the rectangle.")


@dataclass(frozen=True, kw_only=True)
class Spot(PathSettings):
    """The tool presses in one place."""

    type = "point"
    point: Point = setting(POINT, REQUIRED, "m", "Where.")
    duration: float = setting(Real(0.01, 1e5), REQUIRED, "s", "For how long, at full force.")


@dataclass(frozen=True, kw_only=True)
class Planned(PathSettings):
    """What the paths share that are planned from the surface. See coverage.md."""

    region: tuple[Point, ...] | None = setting(
        REGION,
        None,
        "m",
        "Keep to this box, or to this outline as it is seen along facing. Default: everywhere.",
    )
    facing: Point | None = setting(
        Direction(),
        None,
        "",
        "From the part to the tool. Default: surface.facing, a plane's normal, or the part's +z.",
    )
    steepest: float = setting(
        Real(0.01, 1.4), 1.05, "rad", "Leave out what faces further away from that."
    )
    margin: float | None = setting(
        Real(0, 1), None, "m", "From the path to the edges. The default depends on the tool."
    )
    sharp: float = setting(Real(0.05, 3), 0.5, "rad", "A larger fold of the mesh is an edge.")


@dataclass(frozen=True, kw_only=True)
class Cover(Planned):
    """Strokes that cover the surface."""

    type = "cover"
    spacing: float = setting(LENGTH, REQUIRED, "m", "The most between strokes, along the surface.")
    direction: Point | None = setting(
        Direction(), None, "", "Along the strokes. Default: the way in which the region is longest."
    )


@dataclass(frozen=True, kw_only=True)
class Edge(Planned):
    """Along the boundary of a mesh, or its sharp edges."""

    type = "edge"
    near: Point | None = setting(
        POINT, None, "m", "Follow only the edge that is nearest to this. Default: all of them."
    )


@dataclass(frozen=True, kw_only=True)
class TouchOff(PathSettings):
    """The tool probes the part at a few points, and the job goes on where the part really is."""

    type = "touch_off"
    points: tuple[Point, ...] | None = setting(
        ListOf(POINT, f"1 to {MOST_PROBES} [x, y, z]", 1, MOST_PROBES),
        None,
        "m",
        "Where to probe. Default: the points that fix the pose best. See touch_off.md.",
    )
    count: int | None = setting(
        Real(1, MOST_PROBES, whole=True),
        None,
        "",
        "How many to choose. Default: three more than the directions that can be fixed.",
    )
    region: tuple[Point, ...] | None = setting(
        REGION, None, "m", "Choose within this. Default: all of a mesh, or around the other steps."
    )
    range: float = setting(
        Real(0.001, 0.1), 0.02, "m", "The farthest that a point may be from where it is described."
    )
    residual: float = setting(
        Real(1e-5, 0.1), 0.001, "m", "A point that misses the fitted part by more stops the job."
    )


@dataclass(frozen=True, kw_only=True)
class Steer(PathSettings):
    """The tool presses, and moves as twists tell it to. See steering.md."""

    type = "steer"
    point: Point = setting(POINT, REQUIRED, "m", "Where it touches down.")
    region: tuple[Point, ...] = setting(
        REGION, REQUIRED, "m", "It stays within this box or convex outline, as seen along facing."
    )
    facing: Point | None = setting(
        Direction(), None, "", "From the part to the tool. Default: as for a cover."
    )
    turn: float = setting(Real(0, 7), 1.57, "rad", "How far it may turn about its axis, each way.")
    turn_speed: float = setting(Real(0.01, 2), 0.5, "rad/s", "How fast it may do so.")
    timeout: float = setting(Real(0.02, 5), 0.25, "s", "After so long without a twist, it stops.")
    lift_after: float = setting(
        Real(0.1, 1e5), 10.0, "s", "After so long without one, it lifts, and the step is done."
    )
