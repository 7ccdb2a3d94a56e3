"""Turns the force error into the speed at which the tool should cross the surface.

    v_ref = clip(c (f − f*) + u − ḟ*/k, −v_in, v_out)          u̇ = kᵢ c (f − f*)

With c = Aₙ/kᵥ the measured force cancels out of the normal dynamics: the arm simply leans on the
surface with f*, which is stable however stiff that is. On a soft surface of stiffness k this would
be slow, so c rises to ω_f/k. u learns the speed at which the true surface rises under the tool.
The clip makes one law of approach, touchdown, sliding and re-contact.

Friction that folds a light wrist leaves a sliding tool a mobility Aₛ below Aₙ. The part of c beyond
Aₛ/kᵥ is then feedback of a force that is T seconds old, and takes k T (c − Aₛ/kᵥ) of the damping
away. So c is held to Aₛ/kᵥ + 1/(2kT), which leaves half.
"""

import math

from compliant_control.control.contact import STIFFEST, Contact
from compliant_control.kernels import Array, Struct, clip, kernel

TARGET_BANDWIDTH = 20.0
"""1/s, at which the target closes on a new goal."""
FORCE_BANDWIDTH = 0.2
"""ω_f over kᵥ."""
INTEGRAL = 0.12
"""kᵢ over kᵥ."""
LEAST_GAIN, MOST_GAIN = 0.2, 30.0
"""c over Aₙ/kᵥ."""
SLOWEST, USUAL, FASTEST = 0.002, 0.01, 0.03
"""m/s: the bounds of the touchdown speed, and the speed in free flight."""
SLOWING = 1.5
"""1/s: speed over height while the tool closes in."""
RETREAT = 0.1


class ForceLoop(Struct):
    fractions: Array  # The force profile.
    forces: Array
    approach_speed: float  # As set, or 0 to derive it.
    delay: float  # T: seconds by which the measured force is old when its torque acts.
    goal: float = 0.0  # Where the profile stands, N.
    lag: float = 0.0  # f* − goal, which dies away.
    lag_rate: float = 0.0
    target: float = 0.0  # f*
    target_rate: float = 0.0
    surface_speed: float = 0.0  # u


@kernel
def profile_at(loop: ForceLoop, fraction: float) -> float:
    low, high = 0, len(loop.fractions) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if loop.fractions[middle] <= fraction else (low, middle)
    part = (fraction - loop.fractions[low]) / (loop.fractions[high] - loop.fractions[low])
    return loop.forces[low] + clip(part, 0.0, 1.0) * (loop.forces[high] - loop.forces[low])


@kernel
def blend_to(loop: ForceLoop, goal: float, start: float) -> None:
    """Take a new goal, which the target approaches smoothly from `start`."""
    loop.goal, loop.target, loop.lag = goal, start, start - goal


@kernel
def follow(loop: ForceLoop, goal: float, dt: float) -> None:
    """Move the target on. It keeps to a goal that changes smoothly, with no lag."""
    w = TARGET_BANDWIDTH
    decay, pull = math.exp(-w * dt), (loop.lag_rate + w * loop.lag) * dt
    loop.lag, loop.lag_rate = (loop.lag + pull) * decay, (loop.lag_rate - w * pull) * decay
    loop.target_rate = (goal - loop.goal) / dt + loop.lag_rate
    loop.goal, loop.target = goal, goal + loop.lag


@kernel
def touchdown_speed(loop: ForceLoop, contact: Contact) -> float:
    """An impact at speed v peaks at v √(k m), which this keeps under the goal."""
    if loop.approach_speed > 0:
        return loop.approach_speed
    return clip(0.7 * loop.goal * math.sqrt(contact.mobility / STIFFEST), SLOWEST, USUAL)


@kernel
def closing_speed(loop: ForceLoop, contact: Contact) -> float:
    """The speed toward the surface in free flight, which falls as the tool comes near."""
    return max(touchdown_speed(loop, contact), min(SLOWING * contact.gap, FASTEST))


@kernel
def inward_speed(loop: ForceLoop, contact: Contact) -> float:
    """v_in: the fastest that the tool may sink into the surface, or seek it again."""
    return max(touchdown_speed(loop, contact), min(3 * loop.goal * contact.compliance, FASTEST))


@kernel
def force_gain(loop: ForceLoop, contact: Contact, k_v: float) -> float:
    """c"""
    lean, brisk = contact.mobility / k_v, FORCE_BANDWIDTH * k_v * contact.compliance
    damped = contact.sliding_mobility / k_v + contact.compliance / (2 * loop.delay)
    return clip(max(min(lean, damped), brisk), LEAST_GAIN * lean, MOST_GAIN * lean)


@kernel
def crossing_speed(
    loop: ForceLoop, contact: Contact, f: float, raw: float, k_v: float, learn: bool, dt: float
) -> float:
    """v_ref in contact, positive away from the surface. `f` is the force that the law cancels.

    u integrates the unfiltered force `raw`: on a curved path a filtered wrench lags the normal,
    and reads a part of the friction as pressing force.
    """
    c, error = force_gain(loop, contact, k_v), f - loop.target
    wanted = c * error + loop.surface_speed - loop.target_rate * contact.compliance
    speed = clip(wanted, min(loop.surface_speed, 0.0) - inward_speed(loop, contact), RETREAT)
    if learn and speed == wanted:
        loop.surface_speed += INTEGRAL * k_v * c * (raw - loop.target) * dt
        loop.surface_speed = clip(loop.surface_speed, -RETREAT, RETREAT)
    return speed
