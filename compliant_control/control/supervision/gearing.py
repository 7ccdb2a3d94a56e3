"""Finds out whether the arm is as rigid as its model, on the first move to the start.

Three short tones are added to the torque of the heaviest joints. For each tone and joint,

    ρ = (M v̇ + h − JᵀW) / τ

is taken by a windowed Fourier sum. On a rigid arm ρ is the same for all of them, but for the phase
of the delay; a wrong mass only scales it. A spring between rotor and link gives it a resonance.
"""

import math

import numpy as np

from compliant_control.control.gains import GEARED, GEARINGS, RIGID, UNKNOWN, latency
from compliant_control.kernels import Array, Indices, Matrix, Struct, kernel, low_pass
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import Dynamics
from compliant_control.scenario import Scenario

TONES = ((15.0, 3), (30.0, 4), (50.0, 6))
"""Hz, and periods. They span the first modes of geared arms."""
HIGHEST_TONE = 0.2
"""Over control.rate. At a low rate all tones fall in proportion."""
WITNESSES = 2
"""The joints that are shaken."""
TORQUE_SHARE = 0.04
"""Of the torque limit: the most that a tone adds."""
RATE_SHARE = 0.6
"""Of the limit on the torque's rate, likewise."""
SHAKE = 0.05
"""rad/s or m/s: the most that a tone may move a joint. It fades where a resonance does more."""
FLAT = 1.3
"""The ratio within which all |ρ| of a rigid arm lie."""
MASS_ERROR = 1.7
"""The factor by which they may all be off."""
LATE = 0.002
"""Seconds by which a rigid arm may answer later than the scenario says."""
LEADING = 0.6
"""rad by which friction may make ρ lead."""
RISE = 1.3
"""A ρ that lags is not held back by friction. If it still grows by this ratio, a mode is near."""
FALL = 3.0
"""The ratio by which a lag cannot make it shrink, and only a mode can."""
LAGGING = 0.2
"""rad by which ρ must lag, for that."""
BEND = 0.8
"""rad by which only a mode makes the lag of ρ outgrow that of a plain delay."""
ANSWERED = 0.2
"""The least |ρ| at which a joint counts as having moved."""
SLOW = 40.0
"""rad/s below which a joint's motion is the move's, and not the tone's."""


class Gearing(Struct):
    """The test, and its verdict."""

    kind: int
    pending: bool  # The test is still to be done, or under way.
    tested: bool = False
    frequencies: Array  # rad/s
    durations: Array
    most_delay: float
    most_torque: Array
    most_rate: Array

    tone: int = -1  # The one that sounds; negative before the first.
    elapsed: float = 0.0
    witnesses: Indices
    amplitudes: Array  # Of each witness, in this tone.
    sums: Matrix  # For each tone and witness: τ, then M v̇ + h − JᵀW, each as cosine and sine.
    slow_v: Array  # Of each witness.
    torque: Array  # What is added now.


def make_gearing(scenario: Scenario, arm: Arm, most_change: Array) -> Gearing:
    """`most_change` is what the torque may change by in a cycle."""
    rate = scenario.control.rate
    hertz, periods = np.array(TONES).T
    hertz = hertz * min(HIGHEST_TONE * rate / hertz[-1], 1.0)
    kind = GEARINGS.index(scenario.robot.gearing)
    return Gearing(
        kind=kind,
        pending=kind == UNKNOWN,
        frequencies=2 * np.pi * hertz,
        durations=periods / hertz,
        most_delay=latency(scenario) + LATE,
        most_torque=TORQUE_SHARE * arm.torque_limit,
        most_rate=RATE_SHARE * most_change * rate,
        witnesses=np.zeros(WITNESSES, np.int64),
        amplitudes=np.zeros(WITNESSES),
        sums=np.zeros((len(TONES) * WITNESSES, 4)),
        slow_v=np.zeros(WITNESSES),
        torque=np.zeros(arm.size),
    )


@kernel
def abandon(g: Gearing) -> None:
    """Stop the tones. A test that was not finished begins anew."""
    g.tone = -1
    g.torque.fill(0.0)


@kernel
def shake(g: Gearing, d: Dynamics, sent: Array, answer: Array, dt: float) -> None:
    """Take in a cycle, and set the torque of the next.

    `sent` is the last torque and `answer` is M v̇ + h − JᵀW since then, both less their slow parts.
    """
    if g.tone < 0:
        _choose_witnesses(g, d)
        _begin(g, d, 0)
    g.elapsed += dt
    if g.elapsed >= g.durations[g.tone]:
        resonant = _resonates(g)
        if resonant or g.tone == len(g.durations) - 1:
            g.kind = GEARED if resonant else RIGID if _is_flat(g, dt) else UNKNOWN
            g.pending = False
            g.tested = True
            abandon(g)
            return
        _begin(g, d, g.tone + 1)
    window = math.sin(math.pi * g.elapsed / g.durations[g.tone])
    cos = window * math.cos(g.frequencies[g.tone] * g.elapsed)
    sin = window * math.sin(g.frequencies[g.tone] * g.elapsed)
    for k, joint in enumerate(g.witnesses):
        sums = g.sums[g.tone * WITNESSES + k]
        sums[0] += window * cos * sent[joint]
        sums[1] += window * sin * sent[joint]
        sums[2] += window * cos * answer[joint]
        sums[3] += window * sin * answer[joint]
        g.slow_v[k] += low_pass(SLOW, dt) * (d.v[joint] - g.slow_v[k])
        if abs(d.v[joint] - g.slow_v[k]) > 1.5 * SHAKE:
            g.amplitudes[k] *= 1 - low_pass(g.frequencies[g.tone] / 2, dt)
        g.torque[joint] = g.amplitudes[k] * sin


@kernel
def _choose_witnesses(g: Gearing, d: Dynamics) -> None:
    """The heaviest joints. They carry the first mode, and take enough torque to outdo friction."""
    lightness = np.empty(len(d.q))
    for i in range(len(lightness)):
        lightness[i] = d.inverse_mass[i, i]
    for k in range(WITNESSES):
        best = 0
        for i in range(len(lightness)):
            best = i if lightness[i] < lightness[best] else best
        g.witnesses[k] = best
        lightness[best] = math.inf


@kernel
def _begin(g: Gearing, d: Dynamics, tone: int) -> None:
    g.tone = tone
    g.elapsed = 0.0
    frequency = g.frequencies[tone]
    for k, joint in enumerate(g.witnesses):
        gentle = min(SHAKE * frequency / d.inverse_mass[joint, joint], g.most_torque[joint])
        g.amplitudes[k] = min(gentle, g.most_rate[joint] / frequency)
        g.slow_v[k] = d.v[joint]
        g.sums[tone * WITNESSES + k].fill(0.0)


@kernel
def response(g: Gearing, tone: int, witness: int) -> tuple[float, float]:
    """|ρ|, and the angle by which it lags."""
    sums = g.sums[tone * WITNESSES + witness]
    in_phase = sums[2] * sums[0] + sums[3] * sums[1]
    behind = sums[3] * sums[0] - sums[2] * sums[1]
    size = math.hypot(sums[2], sums[3]) / (math.hypot(sums[0], sums[1]) + 1e-12)
    return size, math.atan2(behind, in_phase)


@kernel
def _resonates(g: Gearing) -> bool:
    """Whether the tones so far show a spring. Friction, lag or a wrong mass does not."""
    for k in range(WITNESSES):
        size, late = response(g, g.tone, k)
        for tone in range(g.tone):
            lower, lag = response(g, tone, k)
            amplified = max(size, lower) > max(MASS_ERROR, RISE * min(size, lower))
            rises = lag > LAGGING and lower > ANSWERED and size > RISE * lower
            falls = lag > LAGGING and lower > 2 * ANSWERED and size < lower / FALL
            bend = late - lag * g.frequencies[g.tone] / g.frequencies[tone]
            bends = (
                lag > LAGGING
                and min(size, lower) > 2 * ANSWERED
                and math.cos(bend) < math.cos(BEND)
            )
            if amplified or rises or falls or bends:
                return True
    return False


@kernel
def _is_flat(g: Gearing, dt: float) -> bool:
    """Whether every ρ is that of the model, and no later than the rigid law can bear."""
    least = math.inf
    most = 0.0
    for k in range(WITNESSES):
        for tone, frequency in enumerate(g.frequencies):
            size, lag = response(g, tone, k)
            least = min(least, size)
            most = max(most, size)
            if not -LEADING < lag < frequency * (g.most_delay - dt / 2):
                return False
    return 1 / MASS_ERROR < least <= most < min(MASS_ERROR, FLAT * least)
