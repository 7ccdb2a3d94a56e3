"""Learns each joint's Coulomb friction F as the arm moves, for the output to feed forward.

The observer alone answers a reversal late, since friction then steps by 2F. So a Kalman filter for
each joint explains what the observer sees, while that joint moves one way, as

    −(all that the model misses) = b + F sign(v) + m (M v̇ + h)

where b wanders and m is the error of the masses.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix, Struct, clip, kernel, low_pass
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import Dynamics
from compliant_control.scenario import Scenario

MOVING = 0.002
"""rad/s above which a joint surely slides."""
STEADY = 4.0
"""Time constants of the observer for which a joint must slide, before its r counts."""
MOST = 0.1
"""The largest F, over the torque limit."""
MOST_KICK = 15.0
"""rad/s²: the most that a wrong F may accelerate a light joint."""
NOISE = 1e-8
"""Torque limits squared, as are the next three: the variance of one second's mean of r."""
WANDER = 2e-6
"""By which the variance of b grows in a second."""
PRIOR = (0.1**2, 0.02**2, 0.2**2)
"""The variances of b, F and m at first."""
KNOWN = 0.002**2
"""The variance below which a joint's own F is used. Until then it borrows from the others."""
TOLD = 0.0002**2
"""The variance of an F that the scenario gives."""
UNKNOWN_STICTION = 0.12
"""The share of its rated torque that a joint may hold at rest, until its F is known."""
LEAST_STICTION = 0.03
"""The same from then on, besides twice its F."""
USUAL = (0.02, 0.005)
"""F over the rated torque, until it is known: behind a gearbox, and on a rigid arm."""
SURELY_SLIDING = 0.1
"""Seconds in one direction, after which r has forgotten the last stop."""
MISLEARNT = 0.2
"""The share by which a known F may be off."""
STUCK = 2.5
"""What r may be off by at rest, over F: the breakaway torque, and the F that is fed forward."""
BORROW = 0.85
"""The share that it takes of their least friction, each over its torque limit."""


class JointFriction(Struct):
    """The filters of all joints."""

    limit: Array  # The torque limit, which is the unit of all torques in the filter.
    rated: Array  # The torque that the joint is built for.
    estimate: Matrix  # A row for each joint: b, F, m.
    covariance: Matrix  # A row for each joint: 3 × 3.
    # Filtered as r is: v, M v̇ + h, and the supplied friction.
    velocity: Array
    load: Array
    seen: Array
    sliding: Array  # Seconds in one direction, with its sign.
    level: Array  # The F in use, N·m, which follows the estimate smoothly.
    learnt: Array  # Its change in this cycle.
    size: Array  # What it may be now: `level`, if that is known and the joint slides.
    doubt: Array  # By how much r may be off, for what is not known of the friction now.
    stiction: Array  # The most that the joint may hold at rest, beyond that.
    rough: bool = False  # F is only a first measure, which no monitor may rely on.


def make_joint_friction(scenario: Scenario, arm: Arm) -> JointFriction:
    """Filters that set out from `robot.joint_friction`, or know of no friction yet."""
    n = arm.size
    rated = arm.rated_torque
    friction = JointFriction(
        limit=arm.torque_limit,
        estimate=np.zeros((n, 3)),
        covariance=np.tile(np.diag(PRIOR).ravel(), (n, 1)),
        velocity=np.zeros(n),
        load=np.zeros(n),
        seen=np.zeros(n),
        sliding=np.zeros(n),
        level=np.zeros(n),
        learnt=np.zeros(n),
        rated=rated,
        size=np.zeros(n),
        doubt=np.zeros(n),
        stiction=UNKNOWN_STICTION * rated,
    )
    if (told := scenario.robot.joint_friction) is not None:
        assume_friction(friction, arm.per_joint(told, "robot.joint_friction"), TOLD)
    return friction


def assume_friction(f: JointFriction, torques: Array, variance: float = KNOWN / 2) -> None:
    """Use these for F from now on, where nothing better is known, and go on learning from them."""
    for i in np.flatnonzero(f.covariance[:, 4] > KNOWN):
        f.estimate[i, 1] = torques[i] / f.limit[i]
        f.covariance[i] = np.diag([PRIOR[0], variance, PRIOR[2]]).ravel()


@kernel
def learn_friction(
    f: JointFriction, d: Dynamics, load: Array, supplied: Array, r: Array, k_o: float, dt: float
) -> None:
    """Take in a cycle. `load` is M v̇ + h, and `supplied` the friction that was fed forward.

    An observer bandwidth `k_o` of zero learns nothing.
    """
    part = low_pass(k_o, dt)
    v = d.v
    for i in range(len(v)):
        f.velocity[i] += part * (v[i] - f.velocity[i])
        f.load[i] += part * (load[i] - f.load[i])
        f.seen[i] += part * (supplied[i] - f.seen[i])
        way = 1.0 if f.velocity[i] > 0 else -1.0
        steady = way * f.velocity[i] > MOVING and way * v[i] > 0 and way * f.sliding[i] >= 0
        f.sliding[i] = f.sliding[i] + way * dt if steady else 0.0
        f.covariance[i, 0] += WANDER * dt
        if abs(f.sliding[i]) * k_o > STEADY:
            regressor = (1.0, way, f.load[i] / f.limit[i])
            missed = (f.seen[i] - r[i]) / f.limit[i]
            _correct(f.estimate[i], f.covariance[i], regressor, missed, NOISE / dt)
    _choose_levels(f, d, part / 4)


@kernel
def estimate_doubt(f: JointFriction, rigid: bool) -> None:
    """A joint that sticks may hold any torque up to its friction, either way."""
    for i, level in enumerate(f.level):
        known = f.covariance[i, 4] < KNOWN
        usual = max(level, USUAL[int(rigid)] * f.rated[i])
        sliding = abs(f.sliding[i]) > SURELY_SLIDING
        f.size[i] = level if known and sliding else usual
        if known:
            f.doubt[i] = level * (MISLEARNT if sliding else STUCK)
        else:
            f.doubt[i] = usual * (1.0 if sliding else STUCK)
        if sliding:  # It may slip against the way that its friction is fed forward.
            f.doubt[i] += max(level - np.sign(f.sliding[i]) * f.seen[i], 0.0)


@kernel
def _choose_levels(f: JointFriction, d: Dynamics, part: float) -> None:
    """Friction shows only at a reversal. Until its first, a joint borrows from the other joints."""
    least = math.inf
    for i in range(len(f.level)):
        if f.covariance[i, 4] < KNOWN:
            least = min(least, f.estimate[i, 1])
    borrowed = BORROW * least if least < math.inf else 0.0
    for i in range(len(f.level)):
        friction = f.estimate[i, 1] if f.covariance[i, 4] < KNOWN else borrowed
        most = min(MOST * f.limit[i], MOST_KICK / d.inverse_mass[i, i])
        f.learnt[i] = part * (clip(friction * f.limit[i], 0.0, most) - f.level[i])
        f.level[i] += f.learnt[i]
        if f.covariance[i, 4] < KNOWN and not f.rough:
            f.stiction[i] = LEAST_STICTION * f.rated[i] + 2 * max(friction, 0.0) * f.limit[i]


@kernel
def _correct(x: Array, p: Array, h: tuple[float, float, float], y: float, noise: float) -> None:
    """The Kalman update of a state x with covariance p, by a measurement y = h · x."""
    ph = (
        p[0] * h[0] + p[1] * h[1] + p[2] * h[2],
        p[3] * h[0] + p[4] * h[1] + p[5] * h[2],
        p[6] * h[0] + p[7] * h[1] + p[8] * h[2],
    )
    spread = h[0] * ph[0] + h[1] * ph[1] + h[2] * ph[2] + noise
    surprise = y - (h[0] * x[0] + h[1] * x[1] + h[2] * x[2])
    for i in range(3):
        x[i] += ph[i] * surprise / spread
        for j in range(3):
            p[3 * i + j] -= ph[i] * ph[j] / spread
