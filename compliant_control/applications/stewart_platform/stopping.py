"""How the legs come to rest, and when they must begin to."""

import math

import numpy as np

from compliant_control.applications.stewart_platform.laws import Law, Reference
from compliant_control.applications.stewart_platform.mechanism import STROKE
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array

DECAY = 0.06
"""Seconds in which a stopping leg's speed falls to 1/e."""
MARGIN = 0.03
"""The share of the stroke that stays unused at either end."""
CREEP = 0.002
"""m/s. A slower leg may use half the margin, so that a stopped platform can start again."""


def stopping(strokes: Array, rates: Array, elapsed: float) -> Reference:
    """The reference for legs that had these strokes and rates when they began to stop."""
    left = rates * math.exp(-elapsed / DECAY)
    return Reference(strokes + DECAY * (rates - left), left, -left / DECAY)


class StrokeGuard:
    """Tells when a leg must brake to stay off its end stop, with the force that is left for it."""

    def __init__(self, law: Law, latency: float) -> None:
        mechanism = law.dynamics.mechanism
        limit = mechanism.leg.torque_limit[STROKE]
        weight = abs(law.weight).max()
        if weight >= 0.9 * limit:
            raise ScenarioError(
                f"{mechanism.leg.source}: the weight takes {weight:.0f} N of a leg that has "
                f"{limit:.0f} N. Lower application.payload_mass, or raise limits.torque."
            )
        self._braking = (limit - weight) / np.linalg.eigvalsh(law.dynamics.leg_mass())[-1]
        self._middle = (mechanism.upper + mechanism.lower) / 2
        self._stroke = mechanism.upper - mechanism.lower
        self._ahead = DECAY + latency

    def running_out(self, strokes: Array, rates: Array) -> int:
        """The number of a leg that could only just stop in time, or 0."""
        ends = strokes - self._middle + rates * (self._ahead + abs(rates) / (2 * self._braking))
        margins = np.where(np.sign(ends) * rates > CREEP, MARGIN, MARGIN / 2)
        excess = abs(ends) - (0.5 - margins) * self._stroke
        return int(excess.argmax()) + 1 if excess.max() > 0 else 0
