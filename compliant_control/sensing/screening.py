"""Judges each joint's reading, before any feedback acts on it.

A position must agree with its velocity. Without velocities it must agree with the dynamics. Of two
that disagree, a position that has stopped or leapt is false. Otherwise the velocity is.

What a false position adds to the reading is kept as `slip`, so that the state stays continuous.
"""

import math
from typing import Any

import numpy as np

from compliant_control.kernels import Array, Indices, Struct, kernel
from compliant_control.sensing.resolution import COARSEST

SOUND, FALSE_VELOCITY, FALSE_POSITION, LEAPT, BARRED, FROZEN, MISSING, RETURNED = range(8)
"""Verdicts. From FALSE_POSITION to MISSING the position is of no use. RETURNED is a sound one that
need not follow on from the last."""
CLEAR, DOUBTFUL, GUILTY = range(3)
"""Of a velocity. Only a clear one is used."""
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
SHAKING = 0.5
"""rad/s more, while the arm is shaken."""
SIGMAS = 5.0
"""Of their noise, by which two velocities may differ."""
NOISIEST_VELOCITY = 0.05
"""rad/s RMS beyond which noise is a fault."""
NOISIEST_POSITION = 2.5e-4
"""rad RMS, likewise."""
NOISE_MEMORY = 200
"""Samples."""
DRIFT_MEMORY = 0.2
"""Seconds over which a slow disagreement adds up."""
STOPPING = 0.015
"""rad/s from which no joint stops dead within a millisecond."""
CREEPING = 0.01
"""rad/s above which a position must change,"""
OWED = 3e-4
"""once that adds up to so many rad, beyond the encoder's step."""
LIVELY = 0.3
"""The share of its samples at rest in which a noisy reading turns round."""
SILENT = 20
"""Samples for which such a reading never stands,"""
ASKED = 1e-3
"""while its joint is asked to move by so many rad."""
BLEED = 10.0
"""1/s, at which a small slip is given up."""
SMOOTH = 4
"""Samples in a row that make a reading smooth."""
GRACE = 5
"""Samples for which the model is not asked, once the state was wrong."""


class Sample(Struct):
    """One joint's reading, and what is expected of it."""

    position: float = 0.0  # Unwrapped. NaN if missing.
    velocity: float = 0.0  # NaN if the driver gives none.
    expected_position: float = 0.0
    expected_velocity: float = 0.0
    expected_acceleration: float = 0.0
    wanted_velocity: float = 0.0  # What the command asks for.
    step: float = 0.0  # Of the encoder; 0 if it has shown none.
    has_changed: bool = False  # Until it has, its step may be any.
    top_speed: float = 0.0
    dt: float = 0.0
    shaken: bool = False  # The force sensor shows a cause for sudden motion.
    jitter: float = 0.0  # By how far dt is off the period.


class Screen(Struct):
    """In chain order."""

    verdict: Indices
    doubt: Array  # Seconds of false readings, less half of those of sound ones since.
    slip: Array  # The reading, less the position that is believed.
    most_slip: Array
    last: Array  # Reading.
    last_rate: Array  # Δq/dt, or what it was before the reading froze.
    last_jerk: Array  # By how much it differed from the one before.
    last_velocity: Array  # As reported.
    last_miss: Array
    noise: Array  # The variance of the difference between the two velocities.
    drift: Array  # Its recent integral.
    owed: Array  # The velocity's recent integral, since the position last changed.
    asked: Array  # The wanted velocity's integral, likewise.
    unchanged: Indices  # Samples, likewise.
    last_change: Array  # The last one that was not zero.
    dither: Array  # The share of the samples at rest in which it turned round.
    suspect: Indices  # What is thought of the velocity, until the doubt has gone.
    smooth: Indices  # Samples in a row whose Δq/dt was near the last.
    samples: Indices  # Since the reading was last taken as it came.
    halted: bool = False  # The joints have all stopped dead together.
    repeated: bool = False  # The stamp and all positions are the last ones.
    blank: bool = False  # All positions are zero, as from a driver that has not read the arm yet.
    patience: float = math.inf  # Seconds after which a reading that contradicts the past is taken.


def make_screen(joints: int) -> Screen:
    """One that has seen nothing."""
    names = "doubt slip most_slip last last_rate last_jerk last_velocity last_miss noise drift owed"
    names += " asked last_change dither"
    arrays: dict[str, Any] = {name: np.zeros(joints) for name in names.split()}
    names = "verdict unchanged suspect smooth samples"
    counts: dict[str, Any] = {name: np.zeros(joints, np.int64) for name in names.split()}
    return Screen(**arrays, **counts)


@kernel
def is_usable(verdict: int) -> bool:
    """Whether the position's change is the joint's."""
    return verdict <= FALSE_VELOCITY


@kernel
def leaps(miss: float, top_speed: float, dt: float) -> bool:
    """Whether no joint can miss its prediction by so much."""
    return abs(miss) > LEAP + 2 * top_speed * dt


@kernel
def accept(s: Screen, j: int, position: float, velocity: float) -> None:
    """Take a reading as it comes."""
    s.verdict[j] = SOUND
    s.doubt[j] = s.slip[j] = s.drift[j] = s.owed[j] = s.last_rate[j] = s.last_miss[j] = 0.0
    s.most_slip[j] = s.asked[j] = 0.0
    s.last[j] = position
    s.last_velocity[j] = velocity
    s.samples[j] = 0


@kernel
def judge(s: Screen, j: int, x: Sample) -> int:
    """The verdict on a joint's reading. `settle` must follow."""
    before = s.verdict[j]
    if math.isnan(x.position):
        return MISSING
    if s.blank and abs(x.expected_position) > LEAP:
        return LEAPT
    change = x.position - s.last[j]
    slip = x.position - x.expected_position
    s.owed[j] = 0.0 if change != 0 else s.owed[j] + (x.velocity - s.owed[j] / DRIFT_MEMORY) * x.dt
    overdue = s.doubt[j] > s.patience
    silent = _falls_silent(s, j, x, change)
    if change == 0 and (silent or s.repeated or _stands(s, j, x)):
        hearsay = math.isnan(x.velocity) or x.velocity == 0
        return RETURNED if overdue and hearsay and before == FROZEN else FROZEN
    jerk = abs(change / x.dt - s.last_rate[j])
    smooth = jerk < _gate(x, min(math.sqrt(s.noise[j]), NOISIEST_VELOCITY)) / 2 + x.step / x.dt
    s.smooth[j] = s.smooth[j] + 1 if smooth else 0
    if before == MISSING:
        return _resume(s, j, x, slip)
    if before == FROZEN:
        return _thaw(s, j, x, change)
    if before in (LEAPT, BARRED):
        return _readmit(s, j, change, slip)
    if leaps(change - x.expected_velocity * x.dt, x.top_speed, x.dt):
        return LEAPT
    if overdue and abs(s.slip[j]) > NEAR and s.smooth[j] >= SMOOTH:
        return RETURNED
    return _cross_check(s, j, x, change / x.dt)


@kernel
def settle(s: Screen, j: int, x: Sample, verdict: int, believed: float) -> float:
    """Note the verdict, and return the position. `believed` is that if the reading is of no use."""
    if verdict == RETURNED:
        mean_rate = (x.position - s.last[j]) / (s.doubt[j] + x.dt)
        rate = mean_rate if s.verdict[j] == FROZEN else x.expected_velocity
        accept(s, j, x.position, x.velocity)
        s.last_rate[j] = rate
        return x.position
    if verdict == MISSING:
        s.last[j] = believed + s.slip[j]
    else:
        if x.position != s.last[j] or verdict not in (FROZEN, FALSE_POSITION):
            rate = (x.position - s.last[j]) / x.dt
            s.last_jerk[j] = abs(rate - s.last_rate[j])
            s.last_rate[j] = rate
        s.last[j] = x.position
        if not is_usable(verdict):
            s.slip[j] = x.position - believed
            s.most_slip[j] = max(s.most_slip[j], abs(s.slip[j]))
        elif abs(s.slip[j]) <= NEAR:
            s.slip[j] *= max(1 - BLEED * x.dt, 0.0)
            if abs(x.position - x.expected_position) < abs(s.slip[j]):  # So noise does not add up.
                s.slip[j] = x.position - x.expected_position
    sound = verdict == SOUND and abs(s.slip[j]) <= NEAR
    s.doubt[j] = min(max(s.doubt[j] + (-x.dt / 2 if sound else x.dt), 0.0), 2 * QUARANTINE)
    stale = verdict == FROZEN and x.velocity == s.last_velocity[j] and s.doubt[j] > BRIDGE
    if verdict == FALSE_VELOCITY or stale:
        s.suspect[j] = max(s.suspect[j], DOUBTFUL)
    elif s.doubt[j] == 0 and s.samples[j] >= GRACE:
        s.suspect[j] = CLEAR
    s.verdict[j] = verdict
    s.last_velocity[j] = x.velocity
    s.samples[j] += 1
    return s.last[j] - s.slip[j]


@kernel
def _falls_silent(s: Screen, j: int, x: Sample, change: float) -> bool:
    """Whether a noisy reading has lost its noise. That shows a freeze that began at rest."""
    if change == 0:
        s.unchanged[j] += 1
        s.asked[j] += x.wanted_velocity * x.dt
        overdue = s.verdict[j] == FROZEN or abs(s.asked[j]) > ASKED + 1.5 * x.step
        return overdue and s.unchanged[j] > SILENT and s.dither[j] > LIVELY
    if abs(x.expected_velocity) < CREEPING and s.verdict[j] == SOUND:
        s.dither[j] *= max(1 - (s.unchanged[j] + 1) / NOISE_MEMORY, 0.0)
        s.dither[j] += (change * s.last_change[j] < 0) / NOISE_MEMORY
    s.last_change[j] = change
    s.unchanged[j] = 0
    s.asked[j] = 0.0
    return False


@kernel
def _stands(s: Screen, j: int, x: Sample) -> bool:
    """Whether a position that has not changed is frozen."""
    if math.isnan(x.velocity):
        fastest = 3 * (x.step / x.dt + s.last_jerk[j]) + STOPPING * max(x.dt / 0.001, 1.0)
        goes_on = x.expected_velocity * s.last_rate[j] > 0 or s.doubt[j] > BRIDGE
        dead = s.halted or (abs(s.last_rate[j]) > fastest and goes_on)
        return dead and s.verdict[j] in (SOUND, FROZEN)
    if x.velocity == s.last_velocity[j]:
        return s.verdict[j] == FROZEN or abs(x.velocity) > 1e-6
    if s.verdict[j] == FROZEN and s.doubt[j] > BRIDGE:
        return True
    step = x.step if x.has_changed else COARSEST
    if s.suspect[j] or not (abs(x.velocity) > CREEPING and abs(s.owed[j]) > OWED + 1.5 * step):
        return s.verdict[j] == FROZEN and s.suspect[j] == DOUBTFUL
    # A joint that stood already may as well be at rest, with a velocity that is false.
    s.suspect[j] = CLEAR if s.verdict[j] in (FALSE_POSITION, FROZEN) else DOUBTFUL
    return True


@kernel
def _resume(s: Screen, j: int, x: Sample, slip: float) -> int:
    """After a short gap a reading must still follow on. After a long one, the arm is anywhere."""
    if s.doubt[j] > BRIDGE:
        return RETURNED
    if abs(x.velocity - x.expected_velocity) > _gate(x, NOISIEST_VELOCITY) + SUDDEN * s.doubt[j]:
        s.suspect[j] = GUILTY
    return LEAPT if leaps(slip - s.slip[j], x.top_speed, x.dt) else RETURNED


@kernel
def _readmit(s: Screen, j: int, change: float, slip: float) -> int:
    """A reading that was false counts again once it is smooth, and has come back or waited."""
    before = s.verdict[j]
    if before == LEAPT and abs(slip) < NEAR / 4 and s.doubt[j] < BRIDGE:
        return FALSE_POSITION
    if s.smooth[j] < SMOOTH:
        return before
    back = before == LEAPT and abs(slip) < max(NEAR, s.most_slip[j] / 4)
    if back or s.doubt[j] > s.patience or (before == BARRED and s.doubt[j] >= QUARANTINE):
        return RETURNED
    return before if s.doubt[j] < QUARANTINE or change == 0 else FALSE_POSITION


@kernel
def _thaw(s: Screen, j: int, x: Sample, change: float) -> int:
    """A live reading makes up for the time that it stood. One that goes on from there is late."""
    resumes = abs(change) < 3 * (abs(s.last_rate[j]) + AGREEMENT) * x.dt + 2 * x.step
    if resumes and change != 0 and BRIDGE < s.doubt[j] < QUARANTINE:
        return BARRED
    slip = x.position - x.expected_position
    return LEAPT if leaps(slip, x.top_speed, s.doubt[j] + x.dt) else RETURNED


@kernel
def _cross_check(s: Screen, j: int, x: Sample, rate: float) -> int:
    """A reading that goes on being false, with nothing to check it by, is barred for a while."""
    if math.isnan(x.velocity):
        verdict = SOUND
        sigma = _learn_noise(s, j, rate - x.expected_velocity, NOISIEST_VELOCITY)
    else:
        verdict = _against_velocity(s, j, x, rate)
        sigma = min(math.sqrt(s.noise[j]), NOISIEST_VELOCITY)
        if verdict != FALSE_VELOCITY and not s.suspect[j]:
            return verdict
    if _surges(s, j, x, rate, sigma):
        return BARRED if s.doubt[j] > BRIDGE / 2 else FALSE_POSITION
    if verdict == FALSE_VELOCITY and s.suspect[j] != GUILTY and s.doubt[j] > 2 * BRIDGE:
        s.suspect[j] = GUILTY
        return BARRED  # The position may as well be late.
    return verdict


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
    if abs(rate - x.expected_velocity) > abs(x.velocity - x.expected_velocity) and not s.suspect[j]:
        if not drifts and abs(miss) <= _gate(x, sigma):
            return SOUND
        if s.verdict[j] == FALSE_POSITION or s.smooth[j] < SMOOTH:
            return FALSE_POSITION
    elif abs(x.velocity - s.last_velocity[j]) > gate:
        s.suspect[j] = GUILTY
    return FALSE_VELOCITY


@kernel
def _surges(s: Screen, j: int, x: Sample, rate: float, sigma: float) -> bool:
    """A collision may stop a joint at once, but nothing speeds it up so."""
    if s.samples[j] < GRACE or abs(rate) <= abs(x.expected_velocity):
        return False
    return abs(rate - x.expected_velocity) > _gate(x, sigma) + SUDDEN * x.dt


@kernel
def _gate(x: Sample, sigma: float) -> float:
    """The most by which two sound velocities differ."""
    moving = (SPEED_SHARE + x.jitter / x.dt) * abs(x.expected_velocity)
    rough = SIGMAS * sigma + 1.5 * x.step / x.dt + SHAKING * x.shaken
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
