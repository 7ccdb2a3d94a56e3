"""The shape of the tool, as the controller needs it: where it meets a surface."""

from typing import Protocol

from compliant_control.kernels import Matrix, Struct, Vec, kernel
from compliant_control.scenario import Scenario


class Tool(Protocol):
    """`rotation` has the tool's axes as columns, and `normal` points out of the surface."""

    def extent(self, rotation: Matrix, normal: Vec) -> float:
        """Metres from the surface to the tool's origin, when the two just touch."""

    def contact_point(self, rotation: Matrix, normal: Vec) -> Vec:
        """Where they touch then, from the tool's origin."""


class Ball(Struct):
    """A `Tool` that is a ball about its origin, or with no radius a point."""

    radius: float

    @kernel
    def extent(self, rotation: Matrix, normal: Vec) -> float:
        return self.radius

    @kernel
    def contact_point(self, rotation: Matrix, normal: Vec) -> Vec:
        return -self.radius * normal


def make_tool(scenario: Scenario) -> Tool:
    """The scenario's tool."""
    return Ball(radius=scenario.robot.tool_radius)
