"""Takes the vibration of a powered tool out of the wrench, without being told its frequency.

A notch follows the strongest tone in the force, by a frequency-locked loop. It is switched in once
that tone is strong and lasts. A low-pass at half its frequency then takes out the harmonics.

A contact that rings is a tone too, and must not be hidden. But it lies along the normal, where a
tool shakes mostly in the plane of its pad. So in contact only such a tone switches the notch in.
"""

import math

import numpy as np

from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    Vec,
    clip,
    dot,
    kernel,
    load,
    low_pass,
    store,
)

LOWEST = 2 * math.pi * 40
"""rad/s. A slower force may be the task's."""
HIGHEST = 0.45
"""Over the rate."""
FIRST_GUESS = 2 * math.pi * 110
"""rad/s, between the speeds of orbital sanders."""
WIDTH = 1.0
"""Of the notch, over its frequency."""
JOINT_WIDTH = 0.4
"""That of the notch on the joints' velocities, where lag costs more."""
LOCKING = 40.0
"""1/s, at which the frequency is followed."""
STRONG = 1.0
"""Newtons RMS above which a tone counts. It stops counting at half of that."""
PURE = 0.6
"""The fraction of all quick changes of the force that the tone must make up."""
ACROSS = 0.3
"""The most of its power that may lie along the normal."""
AVERAGING = 60.0
"""1/s, of the powers and of switching in."""
PATIENCE = 0.06
"""Seconds for which it must last: an impact dies away sooner."""
QUIET = 0.5
"""Seconds without it, after which the notch is switched out."""


class Vibration(Struct):
    """The state of the adaptive notch, and of the detector that switches it in."""

    watches: bool = False
    normal: Vec = ZERO  # Of the contact, in the tool frame; zero in free space.
    present: bool = False
    frequency: float = FIRST_GUESS  # rad/s
    warp: float = 0.0  # tan(frequency · period / 2)
    mix: float = 0.0  # The weight of the notch's output in the result.
    doubt: float = 0.0  # Seconds for which the evidence has been against `present`.
    power: float = 0.0  # N², of the force above LOWEST.
    tone_power: float = 0.0
    normal_power: float = 0.0
    primed: bool = False
    slow: Array  # The force below LOWEST.
    tracker: Matrix  # The states of a notch, for each axis of the force above LOWEST.
    notches: Matrix  # The same for each axis of the wrench.
    smooth: Array
    tone: Array
    joint_notches: Matrix
    in_joints: Array  # The part of each joint's velocity that is the vibration.


def make_vibration(joints: int) -> Vibration:
    """A filter that lets everything through, until `watches` is set."""
    return Vibration(
        slow=np.zeros(3),
        tracker=np.zeros((3, 2)),
        notches=np.zeros((6, 2)),
        smooth=np.zeros(6),
        tone=np.zeros(3),
        joint_notches=np.zeros((joints, 2)),
        in_joints=np.zeros(joints),
    )


@kernel
def split(state: Array, value: float, warp: float, width: float) -> tuple[float, float]:
    """A step of a state-variable filter: the band that a notch takes out, and what lies below."""
    band = (state[0] + warp * (value - state[1])) / (1 + warp * (warp + width))
    low = state[1] + warp * band
    state[0] = 2 * band - state[0]
    state[1] = 2 * low - state[1]
    return width * band, low


@kernel
def quieten(v: Vibration, wrench: Array, period: float) -> None:
    """Take in a wrench in the tool frame, and take the vibration out of it in place."""
    if not v.primed:
        v.primed = True
        store(v.slow, 0, load(wrench, 0))
    _track(v, wrench, period)
    _decide(v, period)
    if not v.present and v.mix < 1e-3:
        v.mix = 0.0
        for i in range(6):
            v.notches[i, 0] = 0.0
            v.notches[i, 1] = v.smooth[i] = wrench[i]
        return
    v.mix += low_pass(4 * AVERAGING, period) * (v.present - v.mix)
    alpha = low_pass(v.frequency / 2, period)
    for i in range(6):
        band, _ = split(v.notches[i], wrench[i], v.warp, WIDTH)
        v.smooth[i] += alpha * (wrench[i] - band - v.smooth[i])
        wrench[i] += v.mix * (v.smooth[i] - wrench[i])


@kernel
def find_joint_vibration(v: Vibration, velocities: Array) -> None:
    """Take in the joints' velocities, after `quieten`, and set `in_joints`."""
    for i in range(len(velocities)):
        if v.mix > 0:
            v.in_joints[i] = (
                v.mix * split(v.joint_notches[i], velocities[i], v.warp, JOINT_WIDTH)[0]
            )
        else:
            v.in_joints[i] = v.joint_notches[i, 0] = 0.0
            v.joint_notches[i, 1] = velocities[i]


@kernel
def _track(v: Vibration, wrench: Array, period: float) -> None:
    """What the notch lets through is in phase with its low-pass if the tone lies below it."""
    highest = 2 * math.pi * HIGHEST / period
    v.frequency = clip(v.frequency, min(LOWEST, highest), highest)
    v.warp = math.tan(v.frequency * period / 2)
    alpha = low_pass(LOWEST, period)
    power = too_high = 0.0
    for i in range(3):
        quick = wrench[i] - v.slow[i]
        v.slow[i] += alpha * quick
        v.tone[i], low = split(v.tracker[i], quick, v.warp, WIDTH)
        too_high += (quick - v.tone[i]) * low
        power += quick * quick
    tone = load(v.tone, 0)
    alpha = low_pass(AVERAGING, period)
    v.power += alpha * (power - v.power)
    v.tone_power += alpha * (dot(tone, tone) - v.tone_power)
    v.normal_power += alpha * (dot(tone, v.normal) ** 2 - v.normal_power)
    if v.power > STRONG**2 / 4:
        v.frequency *= 1 - min(LOCKING * period, 0.2) * clip(too_high / v.power, -1.0, 1.0)


@kernel
def _decide(v: Vibration, period: float) -> None:
    if v.present:
        changed = v.tone_power < STRONG**2 / 4
    else:
        changed = v.tone_power > max(STRONG**2, PURE * v.power, v.normal_power / ACROSS)
    v.doubt = v.doubt + period if changed else 0.0
    if v.doubt > (QUIET if v.present else PATIENCE):
        v.present = not v.present
        v.doubt = 0.0
