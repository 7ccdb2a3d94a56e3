"""Settings of the tool's shape."""

from dataclasses import dataclass
from typing import ClassVar

from compliant_control.scenario.declare import REQUIRED, setting
from compliant_control.scenario.kinds import Choice, Flag, Real

SIZE = Real(1e-4, 1)


@dataclass(frozen=True, kw_only=True)
class ToolSettings:
    """What touches the part. Default: a ball of `robot.tool_radius`. See tools.md."""

    type: ClassVar[str]
    radius: float = setting(Real(0, 1), REQUIRED, "m", "The radius.")
    starts: str = setting(
        Choice("contact", "approach"), "contact", "", "From when it is switched on. See jobs.md."
    )

    @property
    def standoff(self) -> float:
        """Metres along the normal from the part to the tool's origin. A disc's is on its face."""
        return 0.0 if self.type == "disc" else self.radius

    def __post_init__(self) -> None:
        if self.type != "ball" and self.radius < SIZE.low:
            raise ValueError(f"tool.radius of a {self.type} must be {SIZE.low:g} m at least.")


@dataclass(frozen=True, kw_only=True)
class Ball(ToolSettings):
    """A ball about the tool frame's origin."""

    type = "ball"


@dataclass(frozen=True, kw_only=True)
class Disc(ToolSettings):
    """A pad whose face is at the tool frame's origin, with +z out of it."""

    type = "disc"
    thickness: float = setting(SIZE, 0.015, "m", "Of the pad, behind its face.")
    give: float = setting(
        Real(0, 0.1), 0.004, "m", "How far the pad may have to yield, to lie in a hollow."
    )
    aligns: bool = setting(Flag(), True, "", "It turns flat by the moments that it feels.")


@dataclass(frozen=True, kw_only=True)
class Cylinder(ToolSettings):
    """A cutter about +z that works with its side. The tool frame's origin is its middle."""

    type = "cylinder"
    length: float = setting(SIZE, REQUIRED, "m", "From end to end.")
