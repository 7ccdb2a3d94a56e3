"""The shape of the tool, as the controller needs it: where it meets a surface."""

import math
from typing import Protocol

from compliant_control.kernels import ZERO, Struct, Vec, dot, kernel, norm, tangent
from compliant_control.scenario import Scenario

KINDS = ("ball", "disc", "cylinder")
BALL, DISC, CYLINDER = range(len(KINDS))
FLAT = 0.035
"""The sine of the angle within which a disc's contact moves from its rim to its middle."""


class Tool(Protocol):
    """A shape that is round about `axis`, the tool's +z. `normal` points out of the surface."""

    def extent(self, axis: Vec, normal: Vec) -> float:
        """Metres from a flat surface to the tool's origin, when the two just touch."""

    def contact_point(self, axis: Vec, normal: Vec) -> Vec:
        """Where they touch then, from the tool's origin."""

    def feeler(self, axis: Vec, normal: Vec) -> Vec:
        """From the origin along the surface, to above the contact. The normal is taken there."""


class RoundTool(Struct):
    """A `Tool` of any of KINDS. They share one struct, and so one compiled cycle.

    A cylinder is taken to touch in the plane of its origin, so a wall's draft does not move the
    contact to one end.
    """

    kind: int = BALL
    radius: float
    length: float = 0.0  # Of a cylinder, or a disc's thickness.

    @kernel
    def extent(self, axis: Vec, normal: Vec) -> float:
        if self.kind == BALL:
            return self.radius
        return self.radius * math.sqrt(max(1 - dot(axis, normal) ** 2, 0.0))

    @kernel
    def contact_point(self, axis: Vec, normal: Vec) -> Vec:
        if self.kind == BALL:
            return -self.radius * normal
        across = tangent(normal, axis)
        return -self.radius / max(norm(across), FLAT) * across

    @kernel
    def feeler(self, axis: Vec, normal: Vec) -> Vec:
        return tangent(self.contact_point(axis, normal), normal) if self.kind == DISC else ZERO


def make_tool(scenario: Scenario) -> RoundTool:
    """The scenario's tool."""
    shape = scenario.tool_shape
    length = getattr(shape, "length", getattr(shape, "thickness", 0.0))
    return RoundTool(kind=KINDS.index(shape.type), radius=shape.radius, length=length)


def radius_key(scenario: Scenario) -> str:
    """The setting that holds the tool's radius, for messages."""
    return "tool.radius" if scenario.tool else "robot.tool_radius"
