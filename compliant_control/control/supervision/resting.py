"""Sees that an arm at rest holds nothing but its weight.

An arm that stands away from its reference is held by something else: its driver, friction or the
part. What the command has stored would throw it, once that lets go. So the command is withdrawn to
the weight, unless the arm answers by moving, which shows that it obeys and needs the torque.
"""

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference, has_settled
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.signals import JointCommand
from compliant_control.control.task_space import force_at_tool
from compliant_control.kernels import (
    Array,
    Struct,
    assign,
    dot,
    kernel,
    largest_ratio,
    load,
    low_pass,
    norm,
    times,
    within,
)

STANDING = 0.1
"""Seconds for which the arm must have stood."""
OFF = 0.001
"""Metres by which the tool must be off its reference; or any joint, by three times as many rad."""
QUICKENING = 150.0
"""1/s², at which the rate of the withdrawal grows. It starts gently, as the arm may answer."""
WITHDRAWN = 0.3
"""Seconds after which nothing is left."""
MOVED = 0.004
"""rad or m that an arm must move, before it is tried again,"""
TRIES = 2
"""once it has answered so often. The first answer may be its driver's last settling."""
STILL = 3e-4
"""rad or m of motion that are no answer."""
PRESSING = 2.0
"""Newtons above which the tool presses."""
LIFTS = 3
"""How often a tool that still presses is lifted again, after a fault."""


class Resting(Struct):
    """The withdrawal that is under way."""

    began_at: Array  # Where the arm was.
    answers: int = 0  # Withdrawals that it has answered at about that place.
    seconds: float = 0.0  # For which this one has lasted; 0 if none has begun.
    strained: bool = False  # It began with more torque than friction holds.
    lifts: int = 0


def make_resting(joints: int) -> Resting:
    """None has been tried."""
    return Resting(began_at=np.zeros(joints))


@kernel
def withdraw(
    r: Resting, estimate: ArmEstimate, reference: Reference, command: JointCommand, mode: ArmMode
) -> None:
    """Write the mode's `withdrawal`, `restores` and `ignored`."""
    standing = estimate.answer.standing > STANDING
    if mode.entered or mode.phase not in (HOLD, FAULT):
        r.seconds = 0.0
        r.answers = 0
    elif r.seconds > 0 and (standing or within(estimate.q - r.began_at, STILL)):
        r.seconds += estimate.clock.dt
    elif r.seconds > 0:
        r.answers += 1
        mode.restores = r.seconds < WITHDRAWN
        r.seconds = 0.0
    elif standing and has_settled(mode) and _is_due(r, estimate, reference):
        assign(r.began_at, estimate.q)
        r.seconds = estimate.clock.dt
        r.strained = largest_ratio(_surplus(estimate, command), estimate.answer.stiction) > 1
    if r.seconds > 0:
        mode.withdrawal = low_pass(QUICKENING * min(r.seconds, WITHDRAWN), estimate.clock.dt)
    ignored = r.strained and r.seconds >= WITHDRAWN and not mode.shadow
    mode.news = mode.news or ignored != mode.ignored
    mode.ignored = ignored


@kernel
def lifts_again(r: Resting, estimate: ArmEstimate, command: JointCommand, mode: ArmMode) -> bool:
    """Whether a fault's response has left the tool pressing, by the sensor and the joints alike."""
    if mode.phase != FAULT:
        r.lifts = 0
    if mode.phase != FAULT or mode.elapsed < mode.duration + STANDING or r.lifts >= LIFTS:
        return False
    sensed = estimate.wrench.force
    if norm(sensed) < PRESSING or estimate.answer.standing < STANDING / 2:
        return False
    pushed = force_at_tool(estimate.space, _surplus(estimate, command))
    presses = -dot(pushed, sensed) > dot(sensed, sensed) / 4
    r.lifts += presses
    return presses


@kernel
def _surplus(estimate: ArmEstimate, command: JointCommand) -> Array:
    """What the command holds besides the weight."""
    return command.total - estimate.gravity + estimate.trusted_disturbance


@kernel
def _is_due(r: Resting, estimate: ArmEstimate, reference: Reference) -> bool:
    d = estimate.dynamics
    error = reference.q - d.steady_q
    off = norm(load(times(d.jacobian, error), 0)) > OFF or not within(error, 3 * OFF)
    if not within(estimate.q - r.began_at, MOVED):
        r.answers = 0
    return off and r.answers < TRIES
