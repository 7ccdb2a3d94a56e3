"""Judges each joint's reading, before any feedback acts on it.

A position must agree with its velocity. Without velocities it must agree with the dynamics. Of two
that disagree, the one that has stopped or leapt is false. If neither has, the model decides.

What a false position adds to the reading is kept as `slip`, so that the state stays continuous.
"""

import math
from typing import Any

import numpy as np

from compliant_control.kernels import Array, Indices, Struct, kernel

SOUND, FALSE_VELOCITY, DISPUTED, FALSE_POSITION, LEAPT, LATE, FROZEN, MISSING, RETURNED = range(9)
"""Verdicts. From FALSE_POSITION to MISSING the position is of no use. RETURNED is a sound one that
need not follow on from the last."""
BRIDGE = 0.02
"""Seconds for which a slow driver may repeat a state."""
QUARANTINE = 0.5
"""Seconds for which the model is believed before a reading that leapt or surged."""
LEAP = 0.01
"""rad or m by which a joint may miss its prediction, beyond what its top speed explains."""
NEAR = 0.004
"""rad or m that a position may differ from the sum of its velocities: a gearbox bends that far."""
AGREEMENT = 0.04
"""rad/s or m/s by which two velocities may always differ."""
SPEED_SHARE = 0.25
"""They may also differ by this share of the speed,"""
LAG = 0.01
"""and by what the joint gains in this many seconds."""
SUDDEN = 80.0
"""rad/s² or m/s² that a blow may add to the acceleration."""
SIGMAS = 5.0
"""Of their noise, likewise."""
NOISIEST_VELOCITY = 0.05
"""rad/s RMS beyond which noise is a fault."""
NOISIEST_POSITION = 5e-4
"""rad RMS, likewise."""
NOISE_MEMORY = 200
"""Samples."""
DRIFT_MEMORY = 0.2
"""Seconds over which a slow disagreement adds up."""
STOPPING = 0.015
"""rad/s from which no joint stops dead within a millisecond."""
CREEPING = 0.01
"""rad/s above which a position must change, if its encoder and the noise allow."""
BLEED = 10.0
"""1/s, at which a small slip is given up."""
GRACE = 5
"""Samples for which the model is not asked, once the state was wrong."""


class Sample(Struct):
    """One joint's reading, and what is expected of it."""

    position: float = 0.0  # Unwrapped. NaN if missing.
    velocity: float = 0.0  # NaN if the driver gives none.
    expected_position: float = 0.0
    expected_velocity: float = 0.0
    expected_acceleration: float = 0.0
    step: float = 0.0  # Of the encoder; 0 if it has shown none.
    top_speed: float = 0.0
    dt: float = 0.0
    jitter: float = 0.0  # By how far dt is off the period.


class Screen(Struct):
    """In chain order."""

    verdict: Indices
    doubt: Array  # Seconds of false readings, less the seconds of sound ones since.
    slip: Array  # The reading, less the position that is believed.
    last: Array  # Reading.
    last_rate: Array  # Δq/dt, when the reading last changed.
    last_velocity: Array  # As reported.
    last_miss: Array
    noise: Array  # The variance of the difference between the two velocities.
    drift: Array  # Its recent integral.
    samples: Indices  # Since the reading was last taken as it came.
    halted: bool = False  # The joints have all stopped dead together.
    patience: float = math.inf  # Seconds after which a reading that contradicts the past is taken.


def make_screen(joints: int) -> Screen:
    """One that has seen nothing."""
    names = ("doubt", "slip", "last", "last_rate", "last_velocity", "last_miss", "noise", "drift")
    arrays: dict[str, Any] = {name: np.zeros(joints) for name in names}
    return Screen(verdict=np.zeros(joints, np.int64), samples=np.zeros(joints, np.int64), **arrays)


@kernel
def is_usable(verdict: int) -> bool:
    """Whether the position's change is the joint's."""
    return verdict <= DISPUTED


@kernel
def leaps(miss: float, top_speed: float, dt: float) -> bool:
    """Whether no joint can miss its prediction by so much."""
    return abs(miss) > LEAP + 2 * top_speed * dt


@kernel
def accept(s: Screen, j: int, position: float, velocity: float) -> None:
    """Take a reading as it comes."""
    s.verdict[j] = SOUND
    s.doubt[j] = s.slip[j] = s.drift[j] = s.last_rate[j] = s.last_miss[j] = 0.0
    s.last[j] = position
    s.last_velocity[j] = velocity
    s.samples[j] = 0


@kernel
def judge(s: Screen, j: int, x: Sample) -> int:
    """The verdict on a joint's reading. `settle` must follow."""
    before = s.verdict[j]
    if math.isnan(x.position):
        return MISSING
    change = x.position - s.last[j]
    slip = x.position - x.expected_position
    overdue = s.doubt[j] > s.patience
    if change == 0 and _stands(s, j, x):
        hearsay = math.isnan(x.velocity) or x.velocity == 0
        return RETURNED if overdue and hearsay and before == FROZEN else FROZEN
    if before == MISSING:
        brief = s.doubt[j] <= BRIDGE and leaps(slip - s.slip[j], x.top_speed, x.dt)
        return LEAPT if brief else RETURNED
    if before == FROZEN:
        return _thaw(s, j, x, change)
    leapt = leaps(change - x.expected_velocity * x.dt, x.top_speed, x.dt)
    if leapt and abs(slip) < abs(s.slip[j]) / 4:
        return RETURNED
    if overdue and (leapt or before in (LEAPT, LATE) or abs(s.slip[j]) > NEAR):
        return RETURNED
    if leapt:
        return LEAPT
    if before == LATE:
        return LATE if s.doubt[j] < QUARANTINE else RETURNED
    if before == LEAPT and (s.doubt[j] < QUARANTINE or change == 0):
        return LEAPT
    if math.isnan(x.velocity):
        return _against_dynamics(s, j, x, change / x.dt)
    return _against_velocity(s, j, x, change / x.dt)


@kernel
def settle(s: Screen, j: int, x: Sample, verdict: int, believed: float) -> float:
    """Note the verdict, and return the position. `believed` is that if the reading is of no use."""
    if verdict == RETURNED:
        accept(s, j, x.position, x.velocity)
        return x.position
    if verdict == MISSING:
        s.last[j] = believed + s.slip[j]
    else:
        if x.position != s.last[j] and verdict != LEAPT:
            s.last_rate[j] = (x.position - s.last[j]) / x.dt
        elif verdict != FROZEN:
            s.last_rate[j] = 0.0
        s.last[j] = x.position
        if not is_usable(verdict):
            s.slip[j] = x.position - believed
        elif abs(s.slip[j]) <= NEAR:
            s.slip[j] *= max(1 - BLEED * x.dt, 0.0)
    sound = verdict == SOUND and abs(s.slip[j]) <= NEAR
    s.doubt[j] = min(max(s.doubt[j] + (-x.dt if sound else x.dt), 0.0), 2 * QUARANTINE)
    s.verdict[j] = verdict
    s.last_velocity[j] = x.velocity
    s.samples[j] += 1
    return s.last[j] - s.slip[j]


@kernel
def _stands(s: Screen, j: int, x: Sample) -> bool:
    """Whether a position that has not changed is frozen."""
    if math.isnan(x.velocity):
        fastest = 3 * x.step / x.dt + STOPPING * max(x.dt / 0.001, 1.0)
        return s.verdict[j] == FROZEN or s.halted or abs(s.last_rate[j]) > fastest
    if x.velocity == s.last_velocity[j]:
        return s.verdict[j] == FROZEN or abs(x.velocity) > 1e-6
    if s.verdict[j] == FROZEN and s.doubt[j] > BRIDGE:
        return True
    rough = SIGMAS * math.sqrt(s.noise[j]) + 1.5 * x.step / x.dt
    smooth = abs(x.velocity - s.last_velocity[j]) < AGREEMENT / 2 + rough
    return smooth and s.verdict[j] != FALSE_VELOCITY and abs(x.velocity) > CREEPING + rough


@kernel
def _thaw(s: Screen, j: int, x: Sample, change: float) -> int:
    """A live reading makes up for the time that it stood. One that goes on from there is late."""
    resumes = abs(change) < 3 * (abs(s.last_rate[j]) + AGREEMENT) * x.dt + 2 * x.step
    if resumes and BRIDGE < s.doubt[j] < QUARANTINE:
        return LATE
    slip = x.position - x.expected_position
    return LEAPT if leaps(slip, x.top_speed, s.doubt[j] + x.dt) else RETURNED


@kernel
def _against_velocity(s: Screen, j: int, x: Sample, rate: float) -> int:
    miss = rate - x.velocity
    speed = abs(x.expected_velocity)
    sigma = _learn_noise(s, j, miss, NOISIEST_POSITION / x.dt)
    s.drift[j] += miss * x.dt - min(x.dt / DRIFT_MEMORY, 1.0) * s.drift[j]
    most_drift = NEAR + 1.5 * x.step + (SPEED_SHARE * DRIFT_MEMORY + x.jitter) * speed
    drifts = abs(s.drift[j]) > most_drift + SIGMAS * sigma * x.dt
    gate = _gate(x, min(sigma, NOISIEST_VELOCITY))
    if not drifts and abs(miss) <= gate:
        return SOUND
    if abs(rate - x.expected_velocity) > abs(x.velocity - x.expected_velocity):
        if not drifts and abs(miss) <= _gate(x, sigma):
            return SOUND
        if s.verdict[j] == FALSE_POSITION or abs(rate - s.last_rate[j]) > gate / 2:
            return FALSE_POSITION
    elif s.verdict[j] == FALSE_VELOCITY or abs(x.velocity - s.last_velocity[j]) > gate / 2:
        return FALSE_VELOCITY
    return DISPUTED if s.doubt[j] < QUARANTINE else FALSE_VELOCITY


@kernel
def _against_dynamics(s: Screen, j: int, x: Sample, rate: float) -> int:
    """A collision may stop a joint at once, but nothing speeds it up so."""
    miss = rate - x.expected_velocity
    gate = _gate(x, _learn_noise(s, j, miss, NOISIEST_VELOCITY)) + SUDDEN * x.dt
    slows = abs(rate) <= abs(x.expected_velocity)
    unsure = s.samples[j] < GRACE or s.doubt[j] >= QUARANTINE
    return SOUND if abs(miss) <= gate or slows or unsure else FALSE_POSITION


@kernel
def _gate(x: Sample, sigma: float) -> float:
    """The most by which two sound velocities differ."""
    moving = (SPEED_SHARE + x.jitter / x.dt) * abs(x.expected_velocity)
    rough = SIGMAS * sigma + 1.5 * x.step / x.dt
    return AGREEMENT + moving + LAG * abs(x.expected_acceleration) + rough


@kernel
def _learn_noise(s: Screen, j: int, miss: float, most: float) -> float:
    """The noise's RMS before this sample. A steady miss adds nothing to it, and one leap little."""
    sigma = math.sqrt(s.noise[j])
    square = min((miss - s.last_miss[j]) ** 2 / 2, (AGREEMENT + SIGMAS * sigma) ** 2)
    memory = min(s.samples[j] + GRACE, NOISE_MEMORY) if s.noise[j] < square else NOISE_MEMORY
    s.noise[j] = min(s.noise[j] + (square - s.noise[j]) / memory, most**2)
    s.last_miss[j] = miss
    return sigma
