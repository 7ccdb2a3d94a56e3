"""What a running sander or polisher adds to the load on the tool.

An eccentric mass gives a force that turns in the pad's plane, and shakes along its axis too. A pad
that spins rubs mostly in circles, so friction hardly resists its travel. It becomes a torque about
the normal, and a pull to one side where the pad bears unevenly. The sensor reads all of these.
"""

import math

from compliant_control.kernels import ZERO, Matrix, Struct, Vec, kernel, load, rotate, tangent
from compliant_control.scenario.hardware import PoweredToolSettings
from compliant_control.scenario.tool import ToolSettings

MEAN_RADIUS = 2 / 3
"""Of a disc under even pressure, over its radius."""
RUN_UP = 0.3
"""Seconds from switching on to full speed, and from switching off to rest."""
PAD_RADIUS = 0.0625
"""Metres, of the pad that a ball stands for."""


class PoweredTool(Struct):
    """The settings of `plant.tool`, and the load that the tool makes at present."""

    present: bool
    vibration: float  # N
    axial: float
    frequency: float  # rad/s
    rim_speed: float
    pad_radius: float
    pull: float

    switch_time: float  # Of the last switch,
    goal: float  # the level that it asked for,
    first_level: float = 0.0  # and the level and the phase at that time.
    first_phase: float = 0.0
    level: float = 0.0  # The speed, over the full one.

    push: Vec = ZERO  # A hand's, which `force` includes.
    force: Vec = ZERO  # On the tool, in the root frame.
    moment: Vec = ZERO
    grip: float = 1.0  # The fraction of the friction that resists the tool's travel.


def make_powered_tool(settings: PoweredToolSettings, shape: ToolSettings) -> PoweredTool:
    """A tool that is not powered, unless it vibrates or spins."""
    radius = PAD_RADIUS if shape.type == "ball" else shape.radius
    return PoweredTool(
        present=settings.vibration > 0 or settings.rim_speed > 0,
        vibration=settings.vibration,
        axial=settings.axial,
        frequency=2 * math.pi * settings.frequency,
        rim_speed=settings.rim_speed,
        pad_radius=radius if settings.pad_radius is None else settings.pad_radius,
        pull=settings.pull,
        switch_time=settings.start_time,
        goal=float(not settings.switched),
    )


def switch(tool: PoweredTool, time: float, on: bool) -> None:
    """Have it run up or down from `time` on, from the speed and the phase that it has then."""
    tool.first_level, tool.first_phase = _level_and_phase(tool, time)
    tool.switch_time = time
    tool.goal = float(on)


@kernel
def _level_and_phase(tool: PoweredTool, time: float) -> tuple[float, float]:
    running = max(time - tool.switch_time, 0.0)
    change = min(running / RUN_UP, abs(tool.goal - tool.first_level))
    level = tool.first_level + math.copysign(change, tool.goal - tool.first_level)
    ramp = change * (tool.first_level + level) * RUN_UP / 2
    return level, tool.first_phase + tool.frequency * (
        tool.goal * (running - change * RUN_UP) + ramp
    )


@kernel
def run_tool(tool: PoweredTool, time: float, rotation: Matrix) -> None:
    """Set the tool's speed, and its load but for the friction of its spin."""
    level, phase = _level_and_phase(tool, time)
    shake = Vec(math.cos(phase), math.sin(phase), tool.axial * math.cos(phase))
    tool.level = level
    tool.force = tool.push + level * level * tool.vibration * rotate(rotation, shake)
    tool.moment = ZERO
    tool.grip = 1.0


@kernel
def circle(tool: PoweredTool, rotation: Matrix, normal: Vec, friction: float, speed: float) -> None:
    """Add the friction of a flat, spinning pad to a ball that travels at `speed`.

    `friction` is μ times the normal force.
    """
    rubbing_speed = tool.level * MEAN_RADIUS * tool.rim_speed
    slip = math.hypot(speed, rubbing_speed)
    tool.grip = speed / slip
    circling = friction * rubbing_speed / slip
    tool.force += tool.pull * circling * tangent(load(rotation.T[0], 0), normal)
    tool.moment = circling * MEAN_RADIUS * tool.pad_radius * normal
