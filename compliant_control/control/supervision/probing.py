"""Keeps a position command at the arm, while the driver ignores it.

A driver that was paused goes to its newest command as it resumes. So an arm that has stopped short,
or is jogged, must take the command along. But a command that follows a false reading drags an arm
that does obey, into the part. So the command follows only an arm that has ignored it:

- All joints have stopped together, while the command moved on. Even if the readings have only
  frozen, they show a pose that the arm has just had.
- No joint answers a probe: a small step of each, in the direction that lifts the tool.

The command keeps that step from an arm that it has followed, and so sees when the driver resumes.
"""

import math

import numpy as np

from compliant_control.control import faults
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.position_signals import PositionEstimate, PositionMode, settling_time
from compliant_control.control.signals import zeros
from compliant_control.control.supervision.latch import ALL_WELL, Finding
from compliant_control.kernels import Array, Struct, assign, dot, kernel, load, low_pass, norm
from compliant_control.model.arm import Arm

OBEYS, PROBES, FOLLOWS = range(3)
"""The arm is taken to obey; a step is out, to see if it does; the command follows the arm."""
STEP = 0.001
"""rad or m, of each joint, besides four steps of the encoders."""
MOVING_STEP = 3.0
"""So many times that, for an arm that moves by itself."""
LIFTING = 2
"""Steps in a row that lift, so that taking one back does not put the tool on the part again."""
ANSWER = 0.4
"""The share of the step within which a joint has made it, or has stayed."""
LONGEST_FOLLOW = 1.5
"""Seconds after which an arm that still moves is probed again."""
LONGEST_ANSWER = 1.0
"""Seconds that an unclear answer is given to end. Late readings would else be probed for good."""
COASTING = 0.01
"""rad or m that an arm may go on after a halt. More may be its answer, which is not chased."""
FALSE_READING = 0.02
"""rad or m by which the reading of an arm that obeys is never off."""
BANDWIDTH = 30.0
"""1/s, at which the command closes in,"""
SHARE = 0.6
"""within this share of the joints' limits."""
SMOOTHING = 20.0
"""1/s, of the velocity of an arm that moves by itself."""
STANDING = 0.04
"""Seconds after which an arm stands."""
UNLOADED = 2.0
"""Newtons that a step must take off the tool, and a quarter of its force, to count as an answer."""
PRESSED = 10.0
"""Newtons by which the force may rise while the command follows."""
FADING = 3.0
"""1/s, at which the force's extremes are forgotten."""


class Probing(Struct):
    """What is being tried."""

    speed_limit: Array
    acceleration_limit: Array
    state: int = OBEYS
    seconds: float = 0.0  # In that state.
    began_at: Array  # The arm's place then,
    drift: Array  # and its velocity.
    halted: bool = False  # It is followed since it stopped short.
    moves: bool = False  # It did not stand.
    least_force: float = 0.0  # The extremes that the step or the following cannot have caused.
    most_force: float = 0.0  # An arm that was stopped hard rings between them.
    asked: float = 0.0  # Seconds since the command began to follow, or a probe was put out.
    frozen: int = 0  # A joint whose reading does not move,
    frozen_at: float = 0.0  # and that reading.
    step: Array  # That which is out,
    in_a_row: int = 0  # and its number, of those that have had no clear answer.
    velocity: Array  # The arm's, low-passed.
    pace: Array  # The velocity of the place of rest.
    goal: Array


def make_probing(arm: Arm) -> Probing:
    """For an arm that is taken to obey."""
    return Probing(
        speed_limit=SHARE * arm.speed_limit,
        acceleration_limit=SHARE * arm.acceleration_limit,
        **zeros(arm.size, "began_at", "drift", "step", "velocity", "pace", "goal"),
    )


@kernel
def keep_command_near(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> Finding:
    """Write the mode's `yields`, `resting_place`, `ignored`, `obeyed` and `blind`."""
    dt = estimate.clock.dt
    p.seconds += dt
    was_ignored = mode.ignored
    found = ALL_WELL
    for i, v in enumerate(estimate.v):
        p.velocity[i] += low_pass(SMOOTHING, dt) * (v - p.velocity[i])
    _note_force(p, estimate, mode)
    if mode.phase not in (HOLD, FAULT) or mode.standing_by:
        p.state = OBEYS
        mode.ignored = mode.blind = False
    elif not estimate.known or estimate.lost > 0:
        pass
    elif mode.blind:
        mode.blind = abs(estimate.q[p.frozen] - p.frozen_at) < MOVING_STEP * _step_size(estimate)
    elif p.state == OBEYS:
        _watch(p, estimate, mode)
    elif p.state == FOLLOWS:
        _follow(p, estimate, mode)
    else:
        found = _await_answer(p, estimate, mode)
    mode.yields = p.state != OBEYS
    if mode.yields:
        _close_in(p, mode.resting_place, dt)
    mode.news = mode.news or mode.ignored != was_ignored
    return found


@kernel
def is_near(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> bool:
    """Whether the command is where the arm is, so that a task may set out from it."""
    if p.state == PROBES:
        return mode.ignored and not p.moves
    return mode.blind or (p.state == OBEYS and _gap(estimate) <= _step_size(estimate))


@kernel
def _note_force(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> None:
    dt = estimate.clock.dt
    force = norm(estimate.wrench.force)
    part = low_pass(FADING, dt)
    p.asked = 0.0 if p.state == OBEYS else p.asked + dt
    if p.asked < mode.lag:
        p.most_force = max(p.most_force + part * (force - p.most_force), force)
    if min(p.asked, estimate.answer.standing) < mode.lag:
        p.least_force = min(p.least_force + part * (force - p.least_force), force)


@kernel
def _gap(estimate: PositionEstimate) -> float:
    return np.abs(estimate.place - estimate.dynamics.steady_q).max()


@kernel
def _step_size(estimate: PositionEstimate) -> float:
    return STEP + 4 * estimate.resolution


@kernel
def _begin(p: Probing, state: int, estimate: PositionEstimate, mode: PositionMode) -> None:
    if p.state == OBEYS:
        assign(mode.resting_place, estimate.dynamics.steady_q)
        assign(p.goal, mode.resting_place)
        assign(p.pace, estimate.calm_v)
    if p.state != FOLLOWS:
        p.asked = 0.0
    p.state = state
    p.seconds = 0.0
    p.moves = estimate.answer.standing < STANDING
    assign(p.began_at, estimate.place)
    for i, v in enumerate(p.velocity):
        p.drift[i] = v * p.moves


@kernel
def _aim_step(p: Probing, size: float, estimate: PositionEstimate) -> None:
    for i, column in enumerate(estimate.dynamics.jacobian.T):
        p.step[i] = math.copysign(size, dot(load(column, 0), estimate.contact.normal))


@kernel
def _probe(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> None:
    """Of several in a row, the first ones lift. Then each takes the last one back."""
    again = p.state == PROBES and not mode.ignored
    p.in_a_row = p.in_a_row + 1 if again else 1
    _begin(p, PROBES, estimate, mode)
    lifted = p.in_a_row > LIFTING and _lifts(p, estimate)
    if not lifted:
        _aim_step(p, _step_size(estimate) * (MOVING_STEP if p.moves else 1.0), estimate)
    for i in range(len(p.step)):
        p.step[i] *= -1.0 if lifted else 1.0
        p.goal[i] += p.step[i]


@kernel
def _lifts(p: Probing, estimate: PositionEstimate) -> bool:
    rise = 0.0
    for i, column in enumerate(estimate.dynamics.jacobian.T):
        rise += p.step[i] * dot(load(column, 0), estimate.contact.normal)
    return rise > 0


@kernel
def _start_following(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> None:
    mode.ignored = True
    p.halted = p.state == OBEYS
    _begin(p, FOLLOWS, estimate, mode)
    _aim_step(p, _step_size(estimate), estimate)
    assign(p.goal, estimate.place + p.step)


@kernel
def _watch(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> None:
    rests = mode.elapsed > mode.duration and estimate.stood > settling_time(mode)
    stands = estimate.answer.standing > STANDING
    if estimate.halted and (estimate.informed or not mode.shadow):
        _start_following(p, estimate, mode)
    elif rests and _gap(estimate) > _step_size(estimate) * (1.0 if stands else MOVING_STEP):
        _probe(p, estimate, mode)


@kernel
def _follow(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> None:
    there = np.abs(p.goal - mode.resting_place).max() < _step_size(estimate) / 4
    presses = norm(estimate.wrench.force) > p.most_force + PRESSED
    goes_on = p.halted and np.abs(estimate.place - p.began_at).max() > COASTING
    if presses or goes_on or (p.seconds > LONGEST_FOLLOW and p.moves):
        mode.ignored = False
        if not goes_on:
            assign(p.goal, mode.resting_place)
        _probe(p, estimate, mode)
    elif there and estimate.answer.standing > STANDING:
        _begin(p, PROBES, estimate, mode)
    else:
        p.moves = estimate.answer.standing < STANDING
        for i, place in enumerate(estimate.place):
            p.goal[i] = place + p.step[i]


@kernel
def _await_answer(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> Finding:
    if p.seconds < settling_time(mode) + 4 / BANDWIDTH:
        return ALL_WELL
    answered = 0
    stayed = 0
    for i, step in enumerate(p.step):
        moved = estimate.place[i] - p.began_at[i] - p.drift[i] * p.seconds
        answered += abs(moved - step) < ANSWER * abs(step)
        if abs(moved) < ANSWER * abs(step):
            stayed += 1
            p.frozen = i
    count = len(p.step)
    stands = estimate.answer.standing > STANDING and not p.moves
    fell = p.least_force - norm(estimate.wrench.force) > max(UNLOADED, p.least_force / 4)
    newly = p.seconds < 2 * settling_time(mode) + 4 / BANDWIDTH
    if stands and answered == count:
        _obeyed(p, False, mode)
        if _gap(estimate) > FALSE_READING:
            return faults.POSITION_JUMP, 0.0
    elif stands and newly and (answered + stayed == count > stayed or (stayed == count and fell)):
        _obeyed(p, True, mode)
        p.frozen_at = estimate.q[p.frozen]
        return faults.FROZEN_JOINTS, p.frozen + 1.0
    elif not mode.ignored and stayed < count:
        over = estimate.answer.standing > STANDING or p.seconds > LONGEST_ANSWER
        if over or _is_jogged(p, estimate, mode):
            _probe(p, estimate, mode)
    elif not mode.ignored or (stayed < count and _is_jogged(p, estimate, mode)):
        _start_following(p, estimate, mode)
    return ALL_WELL


@kernel
def _is_jogged(p: Probing, estimate: PositionEstimate, mode: PositionMode) -> bool:
    """Whether the arm has made a motion that is no answer to the step."""
    far = np.abs(estimate.place - p.began_at).max() > MOVING_STEP * abs(p.step[0])
    return far or estimate.answer.standing > settling_time(mode)


@kernel
def _obeyed(p: Probing, blind: bool, mode: PositionMode) -> None:
    p.state = OBEYS
    mode.obeyed = True
    mode.ignored = False
    mode.blind = blind


@kernel
def _close_in(p: Probing, place: Array, dt: float) -> None:
    """Move a place toward the goal. All joints share each limit, so that it goes straight."""
    most = BANDWIDTH
    for i, goal in enumerate(p.goal):
        gap = max(abs(goal - place[i]), 1e-9)
        most = min(most, min(p.speed_limit[i], math.sqrt(p.acceleration_limit[i] * gap)) / gap)
    part = low_pass(4 * BANDWIDTH, dt)
    for i, goal in enumerate(p.goal):
        change = max(abs(most * (goal - place[i]) - p.pace[i]), 1e-9)
        part = min(part, p.acceleration_limit[i] * dt / change)
    for i, goal in enumerate(p.goal):
        p.pace[i] += part * (most * (goal - place[i]) - p.pace[i])
        place[i] += p.pace[i] * dt
