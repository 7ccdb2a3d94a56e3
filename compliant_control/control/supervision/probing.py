"""Keeps a position command at the arm, while the driver ignores it.

A driver that was paused goes to its newest command as it resumes. So an arm that has stopped short,
or is jogged, takes the command along. But a command that follows a false reading drags an arm that
does obey, without end. So before it follows an arm that stands, it makes a small step. An arm that
answers obeys, and its reading is off. And it follows a moving arm only so far, and then waits to
see that the arm moves on by itself.
"""

import numpy as np

from compliant_control.control import faults
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.position_signals import PositionEstimate, PositionMode, settling_time
from compliant_control.control.supervision.latch import ALL_WELL, Finding
from compliant_control.kernels import Array, Struct, assign, kernel, low_pass, norm

OBEYS, PROBES, FOLLOWS = range(3)
"""The arm is taken to obey; a step is out, to see if it does; the command follows the arm."""
STEP = 0.001
"""rad or m, of the joint that steps furthest, besides four steps of the encoders."""
MOVED = 5.0
"""Such steps by which an arm must move by itself, to be followed at once."""
LONGEST_FOLLOW = 0.1
"""rad or m after which the command waits."""
FALSE_READING = 0.02
"""rad or m by which the reading of an arm that obeys is never off."""
BANDWIDTH = 60.0
"""1/s, at which the command follows."""
STANDING = 0.04
"""Seconds after which an arm stands."""
UNLOADED = 2.0
"""Newtons that a step must take off the tool, and a third of its force, to count as an answer."""


class Probing(Struct):
    """What is being tried."""

    state: int = OBEYS
    seconds: float = 0.0  # In that state.
    began_at: Array  # The arm's place then,
    force: float = 0.0  # and the force on its tool.
    step: Array


def make_probing(joints: int) -> Probing:
    """For an arm that is taken to obey."""
    return Probing(began_at=np.zeros(joints), step=np.zeros(joints))


@kernel
def keep_command_near(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> Finding:
    """Write the mode's `yields`, `resting_place`, `ignored`, `obeyed` and `blind`."""
    p.seconds += estimate.clock.dt
    was_ignored = mode.ignored
    found = ALL_WELL
    if mode.phase not in (HOLD, FAULT) or mode.standing_by:
        p.state = OBEYS
        mode.ignored = mode.blind = False
    elif mode.blind or not estimate.known or estimate.lost > 0:
        pass
    elif p.state == OBEYS:
        _watch(p, estimate, mode)
    elif p.state == FOLLOWS:
        _follow(p, estimate, mode)
    else:
        found = _await_answer(p, estimate, mode)
    mode.yields = p.state != OBEYS
    mode.news = mode.news or mode.ignored != was_ignored
    return found


@kernel
def is_near(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> bool:
    """Whether the command is where the arm is, so that a task may set out from it."""
    if p.state == PROBES:
        return mode.ignored
    return mode.blind or (p.state == OBEYS and _gap(estimate) <= _step_size(estimate))


@kernel
def _largest(values: Array) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, abs(value))
    return largest


@kernel
def _gap(estimate: PositionEstimate) -> float:
    return _largest(estimate.place - estimate.dynamics.steady_q)


@kernel
def _step_size(estimate: PositionEstimate) -> float:
    return STEP + 4 * estimate.resolution


@kernel
def _begin(p: Probing, state: int, estimate: PositionEstimate, mode: PositionMode) -> None:
    p.state = state
    p.seconds = 0.0
    p.force = norm(estimate.wrench.force)
    assign(p.began_at, estimate.place)
    assign(mode.resting_place, estimate.dynamics.steady_q)


@kernel
def _probe(p: Probing, way: Array, estimate: PositionEstimate, mode: PositionMode) -> None:
    _begin(p, PROBES, estimate, mode)
    scale = _step_size(estimate) / max(_largest(way), 1e-9)
    for i in range(len(way)):
        p.step[i] = scale * way[i]
        mode.resting_place[i] += p.step[i]


@kernel
def _watch(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> None:
    gap = _gap(estimate)
    lifts = mode.elapsed < mode.duration
    if estimate.answer.stuck_joint >= 0 and not (mode.shadow and not estimate.informed):
        mode.ignored = True
        _begin(p, FOLLOWS, estimate, mode)
    elif lifts or estimate.stood < settling_time(mode) or gap <= _step_size(estimate):
        return
    elif estimate.answer.standing > STANDING:
        _probe(p, estimate.place - estimate.dynamics.steady_q, estimate, mode)
    elif gap > MOVED * _step_size(estimate) and not estimate.jumped:
        _begin(p, FOLLOWS, estimate, mode)


@kernel
def _follow(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> None:
    part = low_pass(BANDWIDTH, estimate.clock.dt)
    for i, place in enumerate(estimate.place):
        mode.resting_place[i] += part * (place - mode.resting_place[i])
    there = _gap(estimate) < _step_size(estimate) / 4
    if _largest(estimate.place - p.began_at) > LONGEST_FOLLOW:
        p.state = OBEYS
    elif there and min(estimate.answer.standing, p.seconds) > settling_time(mode):
        p.state = OBEYS
        if mode.ignored:  # The step lifts the tool, and stays out until the driver resumes.
            _probe(p, estimate.lift, estimate, mode)


@kernel
def _await_answer(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> Finding:
    size = _step_size(estimate)
    moved = estimate.place - p.began_at
    waited = p.seconds > settling_time(mode) + STANDING
    stands = estimate.answer.standing > STANDING
    if stands and _largest(moved - p.step) < 0.6 * size:
        p.state = OBEYS
        mode.obeyed = True
        mode.ignored = False
        if _gap(estimate) > FALSE_READING:
            return faults.POSITION_JUMP, 0.0
    elif _largest(moved) > (size if stands else MOVED * size) or (waited and not mode.ignored):
        _begin(p, FOLLOWS, estimate, mode)
    elif not waited and p.force - norm(estimate.wrench.force) > max(UNLOADED, p.force / 3):
        if estimate.answer.standing > p.seconds > settling_time(mode):
            p.state = OBEYS
            mode.blind = mode.obeyed = True
            mode.ignored = False
            return faults.FROZEN_JOINTS, 1.0
    return ALL_WELL
