"""The moves of an identification: strokes at a steady speed, to and fro along a line."""

import math
from dataclasses import dataclass

import numpy as np

from compliant_control.cspace.direct import SPEED_SHARE, TORQUE_SHARE
from compliant_control.errors import Refused
from compliant_control.identification.room import Line
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

RAMP = 0.25
"""Seconds in which a stroke gets up to speed, and in which it stops."""
CALM = (1.5, 3.0, 1.0, 2.0, 1.2)
"""Seconds that the line takes at each speed. These strokes show friction and ripple."""
SHAKEN = 1.6
"""Seconds that it takes while the arm is shaken,"""
SHAKING = 19.0
"""which goes on for so many seconds at most."""
SLOWEST = 2.0
"""Seconds. A line that the limits would make slower than this is shortened."""


@dataclass(frozen=True, eq=False)
class Stroke:
    """From one pose to another, with half a cosine of speed at each end."""

    start: Array
    end: Array
    crossing: float
    """Seconds that it would take at full speed. It takes `RAMP` more."""
    shaken: bool = False

    @property
    def duration(self) -> float:
        """Seconds."""
        return self.crossing + RAMP

    @property
    def speed(self) -> Array:
        """Each joint's, between the ramps."""
        return np.array(np.abs(self.end - self.start) / self.crossing)

    def at(self, time: float) -> tuple[float, float, float]:
        """The share of the way that is done, and its first two derivatives."""
        rising = _ramp(time)
        falling = _ramp(time - self.crossing)
        s, v, a = ((up - down) / self.crossing for up, down in zip(rising, falling, strict=True))
        return s, v, a


def _ramp(time: float) -> tuple[float, float, float]:
    if time <= 0:
        return 0.0, 0.0, 0.0
    if time >= RAMP:
        return time - RAMP / 2, 1.0, 0.0
    w = math.pi / RAMP
    sine = math.sin(w * time)
    return (time - sine / w) / 2, (1 - math.cos(w * time)) / 2, w * sine / 2


def plan_strokes(scenario: Scenario, arm: Arm, home: Array, lines: list[Line]) -> list[Stroke]:
    """All of them, from `home` and back to it."""
    main, other = (_within_limits(scenario, arm, home, line) for line in lines)
    least = _least_crossing(scenario, arm, main)
    shaken = max(SHAKEN, least)
    goals = [(main.start, max(least, 1.6), False)]
    for crossing in CALM[: len(CALM) if least < 1.3 else -1]:
        goals += [(end, max(crossing, least), False) for end in (main.end, main.start)]
    for _ in range(int(SHAKING / (shaken + RAMP) / 2)):
        goals += [(end, shaken, True) for end in (main.end, main.start)]
    goals.append((home, max(least / 2, 0.8), False))
    if scenario.sensor.present:
        across = max(_least_crossing(scenario, arm, other), 1.2)
        goals += [(other.start, across / 2, False), (other.end, across, False)]
        goals.append((home, across / 2, False))
    starts = [home, *(goal[0] for goal in goals[:-1])]
    return [Stroke(start, *goal) for start, goal in zip(starts, goals, strict=True)]


def fit_into(strokes: list[Stroke], seconds: float) -> list[Stroke]:
    """Without as many shaken strokes as take too long, to and fro at a time."""
    kept = list(strokes)
    while sum(stroke.duration for stroke in kept) > seconds:
        shaken = [index for index, stroke in enumerate(kept) if stroke.shaken]
        if len(shaken) <= 2:
            raise Refused(
                "The speed limits make an identification take too long. Raise control.move_speed "
                "or limits.joint_speed."
            )
        del kept[shaken[0] : shaken[0] + 2]
    return kept


def _within_limits(scenario: Scenario, arm: Arm, home: Array, line: Line) -> Line:
    share = min(SLOWEST / _least_crossing(scenario, arm, line), 1.0)
    return Line(home + share * (line.start - home), home + share * (line.end - home))


def _least_crossing(scenario: Scenario, arm: Arm, line: Line) -> float:
    """By the limits on the tool's and the joints' speed, and on what speeds them up."""
    span = line.end - line.start
    middle = (line.start + line.end) / 2
    sweep = np.linalg.norm(arm.tool_pose_and_jacobian(middle)[1][:3] @ span)
    speed = min(scenario.control.move_speed, scenario.limits.speed / 2)
    if scenario.driver.takes_positions:
        most = arm.per_joint(scenario.limits.joint_acceleration, "limits.joint_acceleration")
        effort = np.abs(span) / (most / 2)
    else:
        effort = np.abs(arm.mass_matrix(middle) @ span) / (TORQUE_SHARE * arm.torque_limit)
    turn = np.abs(span) / (SPEED_SHARE * arm.speed_limit)
    return float(max(sweep / speed, turn.max(), effort.max() * math.pi / 2 / RAMP, 1e-3))
