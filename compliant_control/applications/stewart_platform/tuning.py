"""One rule tunes both laws, so that neither is favoured.

Of all PID gains that keep the peak of the sensitivity |1 / (1 + C G)| within a bound in every
mode G = e^(−sT) / (m s² + d s), take those that yield least to a swell: the least mean square of
|s G / (1 + C G)| from 0.1 to 1 Hz.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

GRID = 24
"""Values tried of the derivative gain and of the corner frequency."""
SWELL = 2j * np.pi * np.geomspace(0.1, 1.0, 5)
"""s = jω, in 1/s, at the frequencies of a swell."""


class Pid(NamedTuple):
    """kₚ, kᵢ and k_d."""

    proportional: float
    integral: float
    derivative: float


def tune(masses: Sequence[float], damping: float, latency: float, peak: float) -> Pid:
    """The gains for modes of these masses, under a delay of `latency` seconds."""
    lightest = min(masses)
    heaviest = max(masses)
    s = 1j * np.geomspace(0.002, 4, 100) / latency
    slowest = 0.02 * lightest / heaviest
    kd, corner, lag = np.meshgrid(
        np.geomspace(0.1, 0.8, GRID) * lightest / latency,
        np.geomspace(slowest, 0.4, GRID) / latency,
        np.geomspace(0.1, 1.5, GRID // 2),
    )
    gains = np.column_stack([k.ravel() for k in (kd * corner, kd * corner**2 * lag, kd)])
    for mass in {lightest, heaviest}:
        mode = np.exp(-s * latency) / (mass * s**2 + damping * s)
        loop = gains @ np.array([mode, mode / s, mode * s])
        # Routh's test. The delay cannot undo it unseen: the loop would pass close to −1 first.
        stable = gains[:, 0] * (gains[:, 2] + damping) > mass * gains[:, 1]
        gains = gains[stable & (abs(1 + loop).min(axis=1) * peak >= 1)]
    feedback = gains @ np.array([SWELL**0, 1 / SWELL, SWELL])
    yields = [SWELL / (mass * SWELL**2 + damping * SWELL + feedback) for mass in masses]
    return Pid(*gains[np.sum(np.abs(yields) ** 2, axis=(0, 2)).argmin()].tolist())
