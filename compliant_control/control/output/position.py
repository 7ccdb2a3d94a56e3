"""The one way out for every position: finite check, envelope, and limits on its derivatives.

A demand that keeps the limits passes unchanged and without lag. Any other is followed as closely as
the limits allow, by a cascade from position to jerk that is fed the demand's own differences.

The envelope needs no cause: the command goes no further from the arm than its lag explains.
"""

import math

import numpy as np

from compliant_control.control.phases import FAULT, RETRACT
from compliant_control.control.position_signals import (
    PositionCommand,
    PositionDemand,
    PositionEstimate,
    PositionMode,
)
from compliant_control.control.signals import is_open_loop, zeros
from compliant_control.kernels import Array, Struct, clip, kernel, within
from compliant_control.model.arm import Arm

LEASH = 0.06
"""rad or m by which the command may lead the arm,"""
LEASH_LAGS = 3.0
"""besides its travel in so many lags."""
MOST_GAIN = 0.5
"""The bandwidth of the velocity's correction, times the period."""
SEPARATION = 5.0
"""That bandwidth over the one of the position's."""
SATURATED = 0.01
"""rad or m behind the demand, at which a joint counts as held back by its limits."""


class Position(Struct):
    """An `Output` for a driver that takes positions. All is in chain order."""

    lower: Array
    upper: Array
    speed_limit: Array
    acceleration_limit: Array
    jerk_limit: Array
    a: Array  # The second difference of the command.
    wanted_q: Array  # The last demand, and its rate.
    wanted_v: Array

    @kernel
    def send(
        self,
        mode: PositionMode,
        estimate: PositionEstimate,
        demand: PositionDemand,
        command: PositionCommand,
    ) -> None:
        if not estimate.known:
            return
        dt = estimate.command_period
        finite = within(demand.positions, 1e9)
        # A fault's lift is bounded as it is, and one joint that is held back would turn it.
        watches = estimate.lost == 0 and not (is_open_loop(mode) or mode.phase == FAULT)
        command.saturated_joint = -1
        command.behind = 0.0
        for i, q in enumerate(command.q):
            if mode.standing_by or not command.started:
                told = mode.standing_by and estimate.informed
                _adopt(self, i, estimate.applied[i] if told else estimate.place[i], command)
                continue
            wanted = demand.positions[i] if finite else self.wanted_q[i]
            wanted = clip(wanted, min(self.lower[i], q), max(self.upper[i], q))
            if watches:
                leash = LEASH + LEASH_LAGS * mode.lag * abs(command.v[i])
                place = estimate.place[i]
                wanted = clip(wanted, min(place - leash, q), max(place + leash, q))
            _follow(self, i, wanted, dt, command)
            behind = abs(wanted - command.q[i])
            command.behind = max(command.behind, behind)
            if behind > SATURATED and not (mode.yields or mode.phase == RETRACT):
                command.saturated_joint = i
        command.started = True
        for i, j in enumerate(estimate.order):
            command.sent[i] = command.q[j]

    def fall_back(self, estimate: PositionEstimate, command: PositionCommand) -> None:
        """Come to rest within the limits."""
        dt = estimate.clock.period
        for i in range(len(command.q) * command.started):
            self.wanted_v[i] = 0.0
            self.wanted_q[i] = command.q[i]
            _follow(self, i, command.q[i], dt, command)
        command.sent[:] = command.q[estimate.order]


def make_position(arm: Arm) -> Position:
    """For the limits of that arm."""
    return Position(
        lower=arm.lower,
        upper=arm.upper,
        speed_limit=np.array(arm.speed_limit),
        acceleration_limit=arm.acceleration_limit,
        jerk_limit=arm.jerk_limit,
        **zeros(arm.size, "a", "wanted_q", "wanted_v"),
    )


@kernel
def _adopt(out: Position, i: int, position: float, command: PositionCommand) -> None:
    command.q[i] = out.wanted_q[i] = position
    command.v[i] = out.a[i] = out.wanted_v[i] = 0.0


@kernel
def _closing(gap: float, bandwidth: float, most_change: float) -> float:
    """The rate at which to close a gap, if that rate may itself change only so fast."""
    return math.copysign(min(bandwidth * abs(gap), math.sqrt(most_change * abs(gap))), gap)


@kernel
def _follow(out: Position, i: int, wanted: float, dt: float, command: PositionCommand) -> None:
    """Move one joint's command on by a cycle."""
    most_a = out.acceleration_limit[i]
    most_j = out.jerk_limit[i]
    q = command.q[i]
    v = command.v[i]
    w_v = min(most_j / most_a, MOST_GAIN / dt)
    w_q = w_v / SEPARATION
    # The demand's new velocity and acceleration, and what the command lacks of its old ones.
    wanted_v = clip((wanted - out.wanted_q[i]) / dt, -out.speed_limit[i], out.speed_limit[i])
    wanted_a = clip((wanted_v - out.wanted_v[i]) / dt, -most_a, most_a)
    behind = _closing(out.wanted_q[i] - q, w_q, most_a / 2)
    a = wanted_a + _closing(out.wanted_v[i] + behind - v, w_v, most_j)
    out.wanted_q[i] = wanted
    out.wanted_v[i] = wanted_v

    fastest = min(_closing(max(out.upper[i] - q, 0.0), w_q, most_a / 2), out.speed_limit[i])
    slowest = max(_closing(min(out.lower[i] - q, 0.0), w_q, most_a / 2), -out.speed_limit[i])
    a = clip(a, _closing(slowest - v, w_v, most_j), _closing(fastest - v, w_v, most_j))
    a = clip(clip(a, -most_a, most_a), out.a[i] - most_j * dt, out.a[i] + most_j * dt)
    out.a[i] = a
    command.v[i] = v + a * dt
    command.q[i] = clip(q + command.v[i] * dt, min(out.lower[i], q), max(out.upper[i], q))
