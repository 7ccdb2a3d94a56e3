"""Catches a wrong weight in the first moments, before the servo's slow r̄ would.

The mean of all that the model has missed so far is its error d, on a rigid arm. Behind a spring the
rotors swing against the links, and that mean swings about d by many times its size. To feed it back
would shake the arm. But d lies within the range of each window's means. So the estimate moves
only as far as to that range, and never past d. The momentum that the arm gained is paid back too.
"""

import numpy as np

from compliant_control.kernels import Array, Struct, assign, clip, kernel

NOISY = 0.004
"""Seconds before which the mean is mostly the velocities' noise."""
WINDOW = 0.018
"""Seconds: over half a period of a light rotor on its spring."""
PAYBACK = 0.025
"""Seconds, the time constant of that."""
DURATION = 0.15
"""Seconds after which r̄ is as quick as the mean."""


class Weighing(Struct):
    """The sums since the weighing began."""

    elapsed: float = 0.0
    window: float = -NOISY  # Seconds into the present one.
    impulse: Array  # ∫ d
    estimate: Array  # Of d.
    paid: Array  # ∫ r̄
    lowest: Array  # Of the means in this window.
    highest: Array


def make_weighing(joints: int) -> Weighing:
    """A weighing that begins with the first cycle."""
    return Weighing(
        impulse=np.zeros(joints),
        estimate=np.zeros(joints),
        paid=np.zeros(joints),
        lowest=np.full(joints, np.inf),
        highest=np.full(joints, -np.inf),
    )


@kernel
def is_weighing(w: Weighing) -> bool:
    """Whether it has begun and not ended."""
    return 0 < w.elapsed < DURATION


@kernel
def weigh_again(w: Weighing, known: Array) -> None:
    """Begin anew from what is `known` of d, unless a weighing is under way."""
    if not is_weighing(w):
        w.elapsed = 0.0
        w.impulse.fill(0.0)
        w.paid.fill(0.0)
        assign(w.estimate, known)
        _open_window(w, -NOISY)


@kernel
def weigh(w: Weighing, missed: Array, rejected: Array, dt: float) -> None:
    """Take in a cycle's d, and set r̄ in `rejected`."""
    if w.elapsed >= DURATION:
        return
    w.elapsed += dt
    w.window += dt
    for i in range(len(missed)):
        w.impulse[i] += missed[i] * dt
        if w.window > 0:
            w.lowest[i] = min(w.lowest[i], w.impulse[i] / w.elapsed)
            w.highest[i] = max(w.highest[i], w.impulse[i] / w.elapsed)
    if w.window >= WINDOW:
        for i in range(len(missed)):
            w.estimate[i] = clip(w.estimate[i], w.lowest[i], w.highest[i])
        _open_window(w, 0.0)
    for i in range(len(missed)):
        w.paid[i] += rejected[i] * dt
        owed = (w.estimate[i] * w.elapsed - w.paid[i]) * is_weighing(w)
        rejected[i] = w.estimate[i] + owed / max(PAYBACK, 2 * dt)


@kernel
def _open_window(w: Weighing, start: float) -> None:
    w.window = start
    w.lowest.fill(np.inf)
    w.highest.fill(-np.inf)
