"""What a running sander or polisher adds to the load on the tool.

An eccentric mass gives a force that turns in the pad's plane, and shakes along its axis too. A pad
that spins rubs mostly in circles, so friction hardly resists its travel. It becomes a torque about
the normal, and a pull to one side where the pad bears unevenly. The sensor reads all of these.
"""

import math

from compliant_control.kernels import ZERO, Matrix, Struct, Vec, kernel, load, rotate, tangent
from compliant_control.scenario.hardware import PoweredToolSettings

MEAN_RADIUS = 2 / 3
"""Of a disc under even pressure, over its radius."""
RUN_UP = 0.3
"""Seconds from switching on to full speed."""


class PoweredTool(Struct):
    """The settings of `plant.tool`, and the load that the tool makes at present."""

    present: bool
    vibration: float  # N
    axial: float
    frequency: float  # rad/s
    rim_speed: float
    pad_radius: float
    pull: float
    start_time: float

    push: Vec = ZERO  # A hand's, which `force` includes.
    force: Vec = ZERO  # On the tool, in the root frame.
    moment: Vec = ZERO
    grip: float = 1.0  # The fraction of the friction that resists the tool's travel.


def make_powered_tool(settings: PoweredToolSettings) -> PoweredTool:
    """A tool that is not powered, unless it vibrates or spins."""
    return PoweredTool(
        present=settings.vibration > 0 or settings.rim_speed > 0,
        vibration=settings.vibration,
        axial=settings.axial,
        frequency=2 * math.pi * settings.frequency,
        rim_speed=settings.rim_speed,
        pad_radius=settings.pad_radius,
        pull=settings.pull,
        start_time=settings.start_time,
    )


@kernel
def run_tool(
    tool: PoweredTool, time: float, rotation: Matrix, normal: Vec, friction: float, speed: float
) -> None:
    """Set the tool's load. `friction` is μ times the normal force, and `speed` that of travel."""
    running = max(time - tool.start_time, 0.0)
    level = min(running / RUN_UP, 1.0)
    phase = tool.frequency * (running - level * RUN_UP + level * level * RUN_UP / 2)
    shake = Vec(math.cos(phase), math.sin(phase), tool.axial * math.cos(phase))
    tool.force = tool.push + level * level * tool.vibration * rotate(rotation, shake)
    rubbing_speed = level * MEAN_RADIUS * tool.rim_speed
    if rubbing_speed > 0:
        slip = math.hypot(speed, rubbing_speed)
        tool.grip = speed / slip
        circling = friction * rubbing_speed / slip
        tool.force += tool.pull * circling * tangent(load(rotation.T[0], 0), normal)
        tool.moment = circling * MEAN_RADIUS * tool.pad_radius * normal
