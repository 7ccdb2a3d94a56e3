"""The shape of the tool, as the controller needs it: where it meets a surface."""

from typing import Protocol

from compliant_control.kernels import Struct, Vec, kernel
from compliant_control.scenario import Scenario


class Tool(Protocol):
    """A shape that is round about `axis`, the tool's +z. `normal` points out of the surface."""

    def extent(self, axis: Vec, normal: Vec) -> float:
        """Metres from the surface to the tool's origin, when the two just touch."""

    def contact_point(self, axis: Vec, normal: Vec) -> Vec:
        """Where they touch then, from the tool's origin."""


class Ball(Struct):
    """A `Tool` that is a ball about its origin, or with no radius a point."""

    radius: float

    @kernel
    def extent(self, axis: Vec, normal: Vec) -> float:
        return self.radius

    @kernel
    def contact_point(self, axis: Vec, normal: Vec) -> Vec:
        return -self.radius * normal


def make_tool(scenario: Scenario) -> Tool:
    """The scenario's tool."""
    return Ball(radius=scenario.robot.tool_radius)
