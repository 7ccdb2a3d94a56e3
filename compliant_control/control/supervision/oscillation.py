"""The oscillation detector, which lowers the gains until the arm is calm.

Damping that arrives over a quarter of a swing late feeds the swing. That happens on a stiff surface
or a light wrist, when the driver is slower than `driver.delay` says, and on joints that are softer
than their rotors suggest. Lower gains stop it.

Each joint's feedback and the force error are high-passed. A run of swings, each beyond a threshold,
is an oscillation: an impact or a corner has only a few. On a rigid arm the force is so quiet that
a much smaller ringing counts too.
"""

import numpy as np

from compliant_control.kernels import Array, Struct, kernel, low_pass

SLOWEST = 10.0
"""rad/s below which a change is no swing."""
JOINT_SWING = 0.025
"""The share of a joint's torque limit beyond which its damping torque swings."""
WEAKEST = 0.4
"""A weaker joint counts as having this share of the highest torque limit."""
FORCE_SWING = 0.5
"""The share of the force goal beyond which the force swings."""
LEAST_FORCE_SWING = 5.0
"""Newtons. A smaller swing may be stiction."""
SWINGS = 5
"""Half periods in a row that make an oscillation."""
SUSPECT = 3
"""Half periods in a row, after which a fault is put down to one."""
VIOLENT = 4.0
"""Times the threshold. With a swing that large, those few make an oscillation."""
LONGEST_SWING = 0.25
"""Seconds after which a run of swings has ended."""
STEP = 0.6
"""What the gains are multiplied by, for each run."""
LEAST_GAIN = 0.2
"""Below which the arm would no longer follow its path."""
NOTED_BACKOFF = 0.1
"""The share by which the gains must be down, for reports and diagnostics to say so."""
RECOVERY = 0.01
"""1/s, at which the gains come back."""
ENDURANCE = 1.0
"""Seconds for which an oscillation may go on at the least gain."""

SLOWEST_RINGING = 80.0
"""rad/s below which a change of force is no ringing."""
RINGING = 0.05
"""The share of the force goal, and 0.5 N at least, above which its RMS counts."""
PATIENCE = 0.15
"""Seconds for which it must last: an impact dies away sooner."""
LONGEST_RINGING = 4.0
"""Seconds after which the rigid law is given up. Sliding often ends what stiction kept up."""
RINGING_GAIN = 0.35
"""What ringing takes the gains down to, and the least for the rigid law."""
FALL = 6.0
"""1/s, at which it does."""


class Oscillation(Struct):
    """The arrays have a channel for each joint, and a last one for the force."""

    thresholds: Array
    slow: Array
    swings: Array  # In the present run, with the sign of the last.
    since: Array  # Seconds since the last swing.

    gain: float = 1.0  # What all gains are multiplied by.
    runs: int = 0  # That have lowered the gains.
    frequency: float = 0.0  # Hz, of the last of them.
    calm: float = 1e9  # Seconds since swings were last suspect.
    endured: float = 0.0  # Seconds of oscillation at the least gain.

    slow_error: float = 0.0
    error_ramp: float = 0.0
    power: float = 0.0  # N², of the ringing.
    rung: float = 0.0  # Seconds for which it has been loud.


def make_oscillation(torque_limit: Array) -> Oscillation:
    """A detector that has seen nothing yet."""
    channels = len(torque_limit) + 1
    strength = np.maximum(torque_limit, WEAKEST * torque_limit.max())
    return Oscillation(
        thresholds=np.append(JOINT_SWING * strength, LEAST_FORCE_SWING),
        slow=np.zeros(channels),
        swings=np.zeros(channels),
        since=np.zeros(channels),
    )


@kernel
def is_oscillating(o: Oscillation) -> bool:
    """Whether the arm swings now, or has just done so."""
    return o.calm < LONGEST_SWING


@kernel
def count_swings(
    o: Oscillation, signals: Array, goal: float, least: float, drained: bool, dt: float
) -> bool:
    """Take in each joint's damping torque and the force error. True if the gains were lowered.

    They go no lower than `least`. A swing that has `drained` the envelope's tank is violent.
    """
    o.thresholds[-1] = max(FORCE_SWING * goal, LEAST_FORCE_SWING)
    o.calm += dt
    part = low_pass(SLOWEST, dt)
    found = False
    for i in range(len(signals)):
        o.slow[i] += part * (signals[i] - o.slow[i])
        quick = signals[i] - o.slow[i]
        o.since[i] += dt
        if o.since[i] > LONGEST_SWING:
            o.swings[i] = 0.0
        if abs(quick) > o.thresholds[i] and quick * o.swings[i] <= 0:
            run = abs(o.swings[i]) + 1
            o.swings[i] = run if quick > 0 else -run
            if run >= SUSPECT:
                o.calm = 0.0
                o.frequency = 0.5 / o.since[i]
            o.since[i] = 0.0
        run = abs(o.swings[i])
        violent = run >= SUSPECT and (drained or abs(quick) > VIOLENT * o.thresholds[i])
        found = found or violent or run >= SWINGS
    spent = o.gain < least / STEP**0.5 and is_oscillating(o)
    o.endured = o.endured + dt if spent else 0.0
    if found:
        o.gain = max(STEP * o.gain, least)
        o.runs += 1
        o.swings.fill(0.0)
    elif o.rung <= PATIENCE:
        o.gain += low_pass(RECOVERY, dt) * (1.0 - o.gain)
    return found


@kernel
def detect_ringing(o: Oscillation, error: float, goal: float, dt: float) -> None:
    """Take the force error through a second-order high-pass, which a ramp does not get through."""
    part = low_pass(SLOWEST_RINGING, dt)
    o.slow_error += part * (error - o.slow_error)
    o.error_ramp += part * (error - o.slow_error - o.error_ramp)
    o.power += part / 2 * ((error - o.slow_error - o.error_ramp) ** 2 - o.power)
    o.rung = o.rung + dt if o.power > max(RINGING * goal, 0.5) ** 2 else 0.0
    if o.rung > PATIENCE and o.gain > RINGING_GAIN:
        o.gain += low_pass(FALL, dt) * (RINGING_GAIN - o.gain)
        o.runs += o.rung <= PATIENCE + dt
