"""Settings of what the arm must not touch, and of how far it must keep from it."""

from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any, ClassVar

from compliant_control.errors import suggest
from compliant_control.scenario.declare import REQUIRED, declaration, declarations, setting
from compliant_control.scenario.kinds import POINT, Choice, Direction, Kind, ListOf, Real
from compliant_control.scenario.task import LENGTH, UP, Point

MOST_OBSTACLES = 200
"""Each cycle measures the arm against every one."""


@dataclass(frozen=True, kw_only=True)
class Obstacle:
    """A solid that stands still in the root frame."""

    type: ClassVar[str]
    center: Point = setting(POINT, REQUIRED, "m", "The centre, in the root frame.")


@dataclass(frozen=True, kw_only=True)
class Box(Obstacle):
    """A box about its centre."""

    type = "box"
    size: Point = setting(ListOf(LENGTH, "[x, y, z]", 3, 3), REQUIRED, "m", "Its three sides.")
    rpy: Point = setting(POINT, (0.0, 0.0, 0.0), "rad", "Its axes: roll, pitch, yaw.")


@dataclass(frozen=True, kw_only=True)
class Sphere(Obstacle):
    """A solid ball."""

    type = "sphere"
    radius: float = setting(LENGTH, REQUIRED, "m", "The radius.")


@dataclass(frozen=True, kw_only=True)
class Cylinder(Obstacle):
    """A cylinder with flat ends, about its centre."""

    type = "cylinder"
    radius: float = setting(LENGTH, REQUIRED, "m", "The radius.")
    length: float = setting(LENGTH, REQUIRED, "m", "From end to end.")
    axis: Point = setting(Direction(), UP, "", "The direction of the axis.")


SHAPES: dict[str, type[Obstacle]] = {shape.type: shape for shape in (Box, Sphere, Cylinder)}


class Obstacles(Kind):
    """Shapes by name. An empty one is left out, so that a file can drop one that it inherits."""

    def parse(self, value: Any, folder: Path) -> dict[str, Obstacle]:
        if not isinstance(value, dict):
            raise self.wrong(value, "Give each a name: {post: {type: sphere, …}}.")
        if len(value) > MOST_OBSTACLES:
            raise ValueError(f"has over {MOST_OBSTACLES} shapes. Put a box around small ones.")
        given = {str(name): keys for name, keys in value.items() if keys is not None}
        return {name: _obstacle(name, keys, folder) for name, keys in given.items()}

    def describe(self) -> str:
        return "{name: {type: box, sphere or cylinder, …}, …}"


def _obstacle(name: str, keys: Any, folder: Path) -> Obstacle:
    if not isinstance(keys, dict) or keys.get("type") is None:
        raise ValueError(f"has {name} without a type. Write {name}: {{type: box, …}}.")
    key = "type"
    values = {}
    try:
        shape = SHAPES[Choice(*SHAPES).parse(keys[key], folder)]
        for key, value in keys.items():
            if key not in ("type", *declarations(shape)):
                raise ValueError(f"is unknown. {suggest(key, declarations(shape))}")
            if key != "type" and value is not None:
                values[key] = declaration(shape, key).kind.parse(value, folder)
        for key in (field.name for field in fields(shape) if field.default is MISSING):
            if key not in values:
                raise ValueError(f"is missing. Give {declaration(shape, key).kind.describe()}.")
    except ValueError as error:
        raise ValueError(f"has {name}, whose {key} {error}") from None
    return shape(**values)


@dataclass(frozen=True, kw_only=True)
class MarginSettings:
    """The arm keeps the sum of the three distances from obstacles, the workpiece and itself."""

    sensor: float = setting(Real(0, 1), 0.002, "m", "How well the arm and the cell are measured.")
    thermal: float = setting(Real(0, 1), 0.001, "m", "How far they drift as they warm up.")
    latency: float | None = setting(
        Real(0, 1), None, "m", "Travel during the loop's delay. Default: that at limits.speed."
    )
    friction: float = setting(
        Real(0, 2), 0.3, "", "The friction of tool on surface that the check allows torque for."
    )
