"""Measures the compliance c of a part that may move by itself, under position commands.

Tissue that rises into the tool at the touchdown passes for several times as stiff as it is, and the
force loop is then too slow to follow it. So the height is dithered for a second, far faster than
anyone breathes. With H and F the height's and the force's parts at that frequency,

    c = |H| / (|F| + twice its noise)

That errs to the stiff side, where the loop is stable.
"""

import math

from compliant_control.control.arm_signals import Contact
from compliant_control.control.estimation.compliance import SOFTEST
from compliant_control.kernels import ZERO, Struct, Vec, kernel

FREQUENCY = 2 * math.pi * 3.0
"""rad/s: well under any arm's first mode."""
DURATION = 1.0
"""Seconds of a round."""
SWING = 0.12
"""The share of the goal by which the force is to swing."""
ROUNDS = 3
"""At most. One follows another whenever that has found the part over twice as soft."""
RIGID = 1 / 30_000
"""m/N. A stiffer part is left alone."""


class Dither(Struct):
    """Each vector has the height and the force, less their values at the round's start."""

    wanted: bool = False  # For this stroke.
    rounds: int = 0  # That are left.
    elapsed: float = 0.0
    start: Vec = ZERO
    sine: Vec = ZERO
    cosine: Vec = ZERO
    last_force: float = 0.0
    noise: float = 0.0  # The variance of the force's two sums together.


@kernel
def rearm(d: Dither) -> None:
    """For a new touchdown."""
    d.rounds = ROUNDS if d.wanted else 0
    d.elapsed = 0.0


@kernel
def dither(d: Dither, contact: Contact, goal: float, dt: float) -> None:
    """Take in a cycle of pressing near the force `goal`, and write the rate of the next."""
    if d.rounds == 0 or contact.compliance < RIGID:
        return
    now = Vec(contact.height, contact.raw_force, 0.0)
    if d.elapsed == 0:
        d.start = now
        d.sine = d.cosine = ZERO
        d.last_force = contact.raw_force
        d.noise = 0.0
    d.elapsed += dt
    angle = FREQUENCY * d.elapsed
    window = math.sin(math.pi * d.elapsed / DURATION) ** 2
    d.sine += window * math.sin(angle) * (now - d.start)
    d.cosine += window * math.cos(angle) * (now - d.start)
    d.noise += (window * (contact.raw_force - d.last_force)) ** 2 / 2
    d.last_force = contact.raw_force
    contact.dithers = True
    contact.dither = SWING * goal * contact.compliance * FREQUENCY * window * math.cos(angle)
    if d.elapsed >= DURATION:
        answer = math.hypot(d.sine.y, d.cosine.y) + 2 * math.sqrt(d.noise / 2)
        found = min(math.hypot(d.sine.x, d.cosine.x) / (answer + 1e-9), 1 / SOFTEST)
        d.rounds = d.rounds - 1 if found > 2 * contact.compliance else 0
        d.elapsed = 0.0
        contact.compliance = max(found, contact.compliance)
