"""The force f* to press with. It keeps to a profile with no lag, and blends into any step."""

import math

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import APPROACH, PRESS, RETRACT
from compliant_control.control.signals import enters
from compliant_control.kernels import Array, Struct, clip, kernel

BANDWIDTH = 20.0
"""1/s, at which f* closes on a new goal."""
FIRST_PRESS = 0.4
"""The share of the goal from which f* rises at the touchdown, at least."""
NOISY = 5.0
"""Standard deviations of the force's noise, below which it is no contact."""


class ForceTarget(Struct):
    """The profile, as forces at shares of the path."""

    fractions: Array
    forces: Array
    noisy: float = NOISY  # NOISY, over the share of the noise which `Wrench.noise` tells.
    changed: bool = False  # The profile is new.
    lag: float = 0.0  # f* less the goal, which dies away.
    lag_rate: float = 0.0


@kernel
def move_force(t: ForceTarget, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
    """Move f* on, and with it the force that counts as contact."""
    goal = 0.0 if mode.phase == RETRACT else _profile_at(t, reference.progress)
    if enters(mode, APPROACH):
        _blend(t, goal, goal, reference)
        t.lag_rate = 0.0
    elif enters(mode, PRESS):
        start = max(estimate.contact.force, FIRST_PRESS * reference.force_goal)
        _blend(t, reference.force_goal, start, reference)
    elif enters(mode, RETRACT):
        _blend(t, goal, 0.0 if mode.previous == APPROACH else reference.force, reference)
    if t.changed:
        _blend(t, goal, reference.force, reference)
        t.changed = False
    dt = estimate.clock.dt
    decay = math.exp(-BANDWIDTH * dt)
    pull = (t.lag_rate + BANDWIDTH * t.lag) * dt
    t.lag = (t.lag + pull) * decay
    t.lag_rate = (t.lag_rate - BANDWIDTH * pull) * decay
    reference.force_rate = (goal - reference.force_goal) / dt + t.lag_rate
    reference.force_goal = goal
    reference.force_before = reference.force
    reference.force = goal + t.lag
    # An estimated force needs more than a measured one, as the joints' friction blurs it.
    wrench = estimate.wrench
    light = max(0.1 * goal, 0.6, t.noisy * wrench.noise) if wrench.present else math.inf
    reference.touch_force = min(light, 0.5 * goal)


@kernel
def _blend(t: ForceTarget, goal: float, start: float, reference: Reference) -> None:
    reference.force_goal = goal
    reference.force = start
    t.lag = start - goal


@kernel
def _profile_at(t: ForceTarget, fraction: float) -> float:
    low = 0
    high = len(t.fractions) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if t.fractions[middle] <= fraction else (low, middle)
    part = (fraction - t.fractions[low]) / (t.fractions[high] - t.fractions[low])
    return t.forces[low] + clip(part, 0.0, 1.0) * (t.forces[high] - t.forces[low])
