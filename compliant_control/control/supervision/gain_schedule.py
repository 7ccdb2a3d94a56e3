"""The gains D and K of the servo (laws/servo.py), for an arm that is not known to be rigid.

Above an arm's first mode a torque moves only the rotors. So D follows the rotor inertia B and the
loop's delay T, and not the mass matrix M: D = 0.24 B / T. With encoders after the gearbox, only the
joints' own damping keeps that mode stable. It grows with the size of the arm, which caps D too.

A rotor that the scenario does not give is guessed from the joint's torque limit. Until the arm has
shown gearboxes, D is also held below what M alone can take: a simulated wrist may have no rotor.
"""

import numpy as np

from compliant_control.control.gains import Gains, ServoGains, default_gains, geared_latency
from compliant_control.kernels import Array, Matrix, Struct, invert, kernel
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
ROTOR_GUESS = 0.004
"""s²: the rotor inertia of the strongest joint over its torque limit."""
ROTOR_EXPONENT = 0.7
"""A weaker joint's rotor is smaller by the ratio of the torque limits, to this power."""
USUAL_LATENCY = 0.01
"""The T up to which the bandwidths hold as they are. Beyond it they fall in proportion."""
POSES = 16
"""Over which the links' inertia is averaged."""


class Schedule(Struct):
    """What the gains are worked out from."""

    guessed: bool  # The rotor of some joint.
    nominal: Array  # D on an arm with gearboxes, at full gain.
    softness: Matrix  # D⁻¹
    floors: Array


def make_schedule(scenario: Scenario, arm: Arm) -> tuple[Schedule, ServoGains]:
    """The schedule that follows from the arm and the delay, and the gains that it fills in."""
    strongest = arm.torque_limit[arm.revolute].max(initial=1.0)
    relative = np.where(arm.revolute, arm.torque_limit / strongest, 1.0)
    guess = ROTOR_GUESS * arm.torque_limit * relative ** (ROTOR_EXPONENT - 1)
    rotor = np.where(arm.rotor_inertia > 0, arm.rotor_inertia, guess)
    latency = geared_latency(scenario)
    by_rotor = ROTOR_DAMPING * rotor / latency
    by_size = MOST_DAMPING * _largest_inertia(arm)
    return Schedule(
        guessed=not arm.rotor_inertia.all(),
        nominal=scenario.control.servo_gain / np.hypot(1 / by_rotor, 1 / by_size),
        softness=np.zeros((arm.size, arm.size)),
        floors=np.full(arm.size, 1e-12),
    ), ServoGains(
        rotor=rotor,
        latency=latency,
        pace=min(USUAL_LATENCY / latency, 1.0),
        defaults=default_gains(scenario),
        damping=np.zeros((arm.size, arm.size)),
        stiffness=np.zeros(arm.size),
    )


def _largest_inertia(arm: Arm) -> Array:
    """For each joint, the largest mean inertia of the links on any joint of its kind."""
    span = np.minimum(arm.upper - arm.lower, 2 * np.pi) / 2
    poses = arm.middle + span * np.random.default_rng(0).uniform(-1, 1, (POSES, arm.size))
    links = np.mean([np.diag(arm.mass_matrix(q)) for q in poses], axis=0) - arm.rotor_inertia
    largest = [links[arm.revolute == kind].max() for kind in arm.revolute]
    return np.maximum(largest, 1e-9)


@kernel
def schedule(
    s: Schedule, d: Dynamics, gains: Gains, backoff: float, geared: bool, servo: ServoGains
) -> None:
    """Set D and K for this cycle. `backoff` is the share of the gains that is left.

    `geared` says that the rotors can be counted on.
    """
    n = len(d.q)
    rate = STIFFNESS * servo.pace * gains.motion / servo.defaults.motion
    if geared:
        servo.damping.fill(0.0)
        for i in range(n):
            servo.damping[i, i] = backoff * s.nominal[i]
            servo.stiffness[i] = rate
        return
    for i in range(n):
        for j in range(n):
            s.softness[i, j] = servo.latency / CAUTIOUS_DAMPING * d.inverse_mass[i, j] / backoff
        s.softness[i, i] += 1 / (backoff * s.nominal[i])
    invert(s.softness, s.floors, servo.damping)
    for i in range(n):
        # A heavy rotor behind a small D must still be well damped.
        left = servo.damping[i, i] / (backoff * s.nominal[i])
        servo.stiffness[i] = rate * left * (1 + 3 * left) / 4
