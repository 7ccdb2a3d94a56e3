"""Feedback in joint space, for an arm that is not known to be rigid.

    τ = D (Δv + κ Δv̄) + K Δq − r̄          K = ωₖ D

Δq and Δv are the errors from the reference, Δv̄ is Δv low-passed, and r̄ the observer's r low-passed.

Above an arm's first mode a torque moves only the rotors. So D follows the rotor inertia B and the
loop's delay T, and not the mass matrix M: D = 0.24 B / T. With encoders after the gearbox, only the
joints' own damping keeps that mode stable. It grows with the size of the arm, which caps D too.
κ adds damping below the mode, where the whole arm moves.

A rotor that the scenario does not give is guessed from the joint's torque limit. Until the arm has
shown gearboxes, D is also held below what M alone can take: a simulated wrist may have no rotor.
"""

import numpy as np

from compliant_control.control.gains import Gains, default_gains, geared_latency
from compliant_control.control.weighing import Weighing, is_weighing, make_weighing
from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    assign,
    inner,
    invert,
    kernel,
    low_pass,
    times,
)
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import Dynamics
from compliant_control.scenario import Scenario

ROTOR_DAMPING = 0.24
"""D over B / T."""
MOST_DAMPING = 12.0
"""1/s: D over the largest inertia that any joint's links have."""
CAUTIOUS_DAMPING = 0.5
"""D over M / T, at most, until the arm has shown gearboxes."""
STIFFNESS = 21.0
"""ωₖ, 1/s."""
SLOW_DAMPING = 2.1
"""κ"""
SLOW_BANDWIDTH = 20.0
"""1/s, of Δv̄."""
REJECTION = 7.5
"""1/s, of r̄."""
OBSERVER = 30.0
"""1/s, of r. The monitors and the friction's estimate need it quick, whatever the gains are."""
ROTOR_GUESS = 0.004
"""s²: the rotor inertia of the strongest joint over its torque limit."""
ROTOR_EXPONENT = 0.7
"""A weaker joint's rotor is smaller by the ratio of the torque limits, to this power."""
USUAL_LATENCY = 0.01
"""The T up to which the bandwidths hold as they are. Beyond it they fall in proportion."""
POSES = 16
"""Over which the links' inertia is averaged."""


class Servo(Struct):
    rotor: Array  # B, as told or guessed.
    guessed: bool  # For some joint.
    nominal: Array  # D on an arm with gearboxes, at full gain.
    latency: float  # T
    pace: float  # What the delay leaves of every bandwidth.
    defaults: Gains  # The scenario's gains scale the servo by their ratio to these.

    damping: Matrix  # D
    softness: Matrix  # D⁻¹
    stiffness: Array  # ωₖ for each joint.
    slow_error: Array  # Δv̄
    disturbance: Array  # r̄
    weighing: Weighing
    floors: Array


def make_servo(scenario: Scenario, arm: Arm) -> Servo:
    """The servo, with its gains derived from the arm and the delay."""
    strongest = arm.torque_limit[arm.revolute].max(initial=1.0)
    relative = np.where(arm.revolute, arm.torque_limit / strongest, 1.0)
    guess = ROTOR_GUESS * arm.torque_limit * relative ** (ROTOR_EXPONENT - 1)
    rotor = np.where(arm.rotor_inertia > 0, arm.rotor_inertia, guess)
    latency = geared_latency(scenario)
    by_rotor = ROTOR_DAMPING * rotor / latency
    by_size = MOST_DAMPING * _largest_inertia(arm)
    return Servo(
        rotor=rotor,
        guessed=not arm.rotor_inertia.all(),
        nominal=1 / np.hypot(1 / by_rotor, 1 / by_size),
        latency=latency,
        pace=min(USUAL_LATENCY / latency, 1.0),
        defaults=default_gains(scenario),
        damping=np.zeros((arm.size, arm.size)),
        softness=np.zeros((arm.size, arm.size)),
        stiffness=np.zeros(arm.size),
        slow_error=np.zeros(arm.size),
        disturbance=np.zeros(arm.size),
        weighing=make_weighing(arm.size),
        floors=np.full(arm.size, 1e-12),
    )


def _largest_inertia(arm: Arm) -> Array:
    """For each joint, the largest mean inertia of the links on any joint of its kind."""
    span = np.minimum(arm.upper - arm.lower, 2 * np.pi) / 2
    poses = arm.middle + span * np.random.default_rng(0).uniform(-1, 1, (POSES, arm.size))
    links = np.mean([np.diag(arm.mass_matrix(q)) for q in poses], axis=0) - arm.rotor_inertia
    largest = [links[arm.revolute == kind].max() for kind in arm.revolute]
    return np.maximum(largest, 1e-9)


@kernel
def schedule(servo: Servo, d: Dynamics, gains: Gains, backoff: float, geared: bool) -> None:
    """Set D and K for this cycle. `backoff` is the share of the gains that is left.

    `geared` says that the rotors can be counted on.
    """
    n = len(d.q)
    rate = STIFFNESS * servo.pace * gains.motion / servo.defaults.motion
    if geared:
        for i in range(n):
            for j in range(n):
                servo.damping[i, j] = 0.0
            servo.damping[i, i] = backoff * servo.nominal[i]
            servo.stiffness[i] = rate
        return
    for i in range(n):
        for j in range(n):
            servo.softness[i, j] = servo.latency / CAUTIOUS_DAMPING * d.inverse_mass[i, j] / backoff
        servo.softness[i, i] += 1 / (backoff * servo.nominal[i])
    invert(servo.softness, servo.floors, servo.damping)
    for i in range(n):
        # A heavy rotor behind a small D must still be well damped.
        left = servo.damping[i, i] / (backoff * servo.nominal[i])
        servo.stiffness[i] = rate * left * (1 + 3 * left) / 4


@kernel
def reject(servo: Servo, r: Array, moving: Array, gains: Gains, dt: float) -> None:
    """Let r̄ follow r, by the share that each joint is `moving`.

    The r of a joint that sticks is only what its friction happens to hold. Following it would make
    the joint hunt, and leave it with a wrong torque as it sets off.
    """
    if is_weighing(servo.weighing):
        return
    part = low_pass(REJECTION * servo.pace * gains.observer / servo.defaults.observer, dt)
    for i in range(len(r)):
        servo.disturbance[i] += part * moving[i] * (r[i] - servo.disturbance[i])


@kernel
def stand_in(servo: Servo, r: Array, dt: float) -> None:
    """Keep r̄ ready while the rigid law has the arm. If that oscillates, r itself is no use."""
    for i in range(len(r)):
        servo.disturbance[i] += low_pass(REJECTION, dt) * (r[i] - servo.disturbance[i])
        servo.slow_error[i] = 0.0


@kernel
def restart(servo: Servo, r: Array) -> None:
    """Begin anew from the disturbance r, with no error behind."""
    assign(servo.disturbance, r)
    for i in range(len(r)):
        servo.slow_error[i] = 0.0


@kernel
def damper_torque(servo: Servo, velocity_error: Array, dt: float) -> Array:
    """D (Δv + κ Δv̄)."""
    part = low_pass(SLOW_BANDWIDTH * servo.pace, dt)
    shaped = np.empty(len(velocity_error))
    for i in range(len(shaped)):
        servo.slow_error[i] += part * (velocity_error[i] - servo.slow_error[i])
        shaped[i] = velocity_error[i] + SLOW_DAMPING * servo.slow_error[i]
    return times(servo.damping, shaped)


@kernel
def spring_torque(servo: Servo, position_error: Array) -> Array:
    """K Δq."""
    return times(servo.damping, servo.stiffness * position_error)


@kernel
def damping_along(servo: Servo, motion: Array) -> float:
    """The force that resists a steady unit speed, where the joints then move by `motion`."""
    return (1 + SLOW_DAMPING) * inner(motion, times(servo.damping, motion))
