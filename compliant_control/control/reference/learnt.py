"""Plays back what earlier passes have taught, and keeps a trace of this one to learn from.

The table holds the correction's slope along the path. So the correction has no step, whenever and
however the table is changed. The package `learning` fills it, between steps.
"""

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import APPROACH, RETRACT, SLIDE
from compliant_control.control.signals import enters
from compliant_control.kernels import Array, Matrix, Struct, clip, kernel, low_pass

DISTANCE, AHEAD, FEEDBACK, TARGET, FORCE = COLUMNS = range(5)
"""Of the trace: the arc length, the correction ahead of feedback and that by it, f* and f."""
ROWS = 1024
"""In the trace's ring."""
FADING = 20.0
"""1/s, at which a learnt force ends as the tool is unloaded."""


class Learnt(Struct):
    """Corrections are in newtons, or in metres under position commands. No slopes: it is off."""

    slopes: Array  # At equal steps over one period of the path.
    step: float = 1.0  # Metres.
    length: float = 0.0  # Of the path, with all its laps.
    most: float = 0.0  # The largest correction.
    distance: float = 0.0
    trace: Matrix
    every: int = 1  # Cycles, of which a row is the mean.
    cycles: int = 0  # Since the slide began,
    slid: int = 0  # and those of them that were in it.


def make_learnt() -> Learnt:
    """One that is off."""
    return Learnt(slopes=np.zeros(0), trace=np.zeros((ROWS, len(COLUMNS))))


@kernel
def play_back(t: Learnt, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
    """Move `reference.learnt` on, near the surface."""
    distance = reference.progress * t.length
    if enters(mode, APPROACH):
        reference.learnt = 0.0
    elif enters(mode, SLIDE):
        t.cycles = t.slid = 0
        t.distance = distance
    elif len(t.slopes) > 0 and mode.phase in (SLIDE, RETRACT):
        _trace(t, estimate, reference)
    if mode.phase == SLIDE and len(t.slopes) > 0:
        reference.learnt = clip(reference.learnt + _rise(t, distance), -t.most, t.most)
        t.distance = distance
        t.slid = t.cycles
    elif mode.phase == RETRACT and mode.lag == 0:
        reference.learnt *= 1 - low_pass(FADING, estimate.clock.dt)


@kernel
def _trace(t: Learnt, estimate: ArmEstimate, reference: Reference) -> None:
    """The reference is still the last cycle's."""
    row = t.trace[t.cycles // t.every % ROWS]
    if t.cycles % t.every == 0:
        row.fill(0.0)
    row[DISTANCE] += t.distance / t.every
    row[AHEAD] += (reference.learnt + estimate.contact.cancelling) / t.every
    row[FEEDBACK] += estimate.contact.correction / t.every
    row[TARGET] += reference.force / t.every
    row[FORCE] += estimate.contact.raw_force / t.every
    t.cycles += 1


@kernel
def _rise(t: Learnt, distance: float) -> float:
    """The integral of the slope from the last distance to this one. It is linear between nodes."""
    start = t.distance / t.step
    end = distance / t.step
    rise = 0.0
    for node in range(int(start), int(end) + 1):
        low = max(start - node, 0.0)
        high = min(end - node, 1.0)
        slope = t.slopes[node % len(t.slopes)]
        change = t.slopes[(node + 1) % len(t.slopes)] - slope
        rise += (high - low) * (slope + change * (low + high) / 2)
    return rise * t.step
