"""The compliance c of arm, tool and part together, from the force's rise under position commands.

h is the commanded height, as late as the arm is. There are two estimates:

1. The fit h = h₀ + u t − c f, once h and f have both left a ramp, and together. A part that moves
   steadily does not mislead it. A bounce does not count, as h takes no part in that.
2. Before that, the secant −Δh / Δf over the last swing of the force's first rise.

And while the force is off its goal and does not answer, c is at least what explains this. That
raises the gain until it does answer, however soft the part is, and mends a wrong estimate.
"""

from compliant_control.control.arm_signals import Contact
from compliant_control.control.estimation.compliance import SOFTEST
from compliant_control.control.estimation.rise_fit import (
    RiseFit,
    is_bent,
    off_ramp,
    restart,
    take_in,
)
from compliant_control.kernels import Struct, clip, kernel

STIFFEST = 3e6
"""N/m, of a large industrial arm on steel."""
STIFFENING = 2.0
"""The most by which one secant may lower c, as a bounce would."""
FORGETTING = 2.0
"""1/s, of the fit."""
EXPLAINED = 0.8
"""The share of the force's departure from a ramp, by variance, which the height must explain."""


class FirstTouch(Struct):
    """The secant's first point, and the fit."""

    mark_height: float = 0.0
    mark_force: float = 0.0
    way: float = 1.0  # 1 while the force is to rise, and −1 while it is to fall.
    arrived: bool = False  # The force has been near its goal.
    rise: RiseFit


@kernel
def touch_down(t: FirstTouch, contact: Contact) -> None:
    """Begin anew."""
    _mark(t, 1.0, contact)
    restart(t.rise)
    t.arrived = False
    contact.age = 0.0


@kernel
def learn_compliance(t: FirstTouch, contact: Contact, goal: float, dt: float) -> None:
    """Take in a cycle of pressing toward the force `goal`."""
    swing = max(0.15 * goal, 0.5)
    _fit(t.rise, contact, swing, dt)
    if t.way * (contact.force - goal) > swing:
        _mark(t, -t.way, contact)
    answer = t.way * (contact.force - t.mark_force)
    travel = t.way * (t.mark_height - contact.height)
    least = travel / (2 * swing)
    if answer > swing or abs(contact.force - goal) < swing:
        if answer > swing and not (t.rise.fitted or t.arrived):
            stiffest = max(contact.compliance / STIFFENING, 1 / STIFFEST)
            contact.compliance = clip(travel / answer, stiffest, 1 / SOFTEST)
        t.arrived = t.arrived or contact.force > goal - swing
        _mark(t, t.way, contact)
    elif least > contact.compliance:
        contact.compliance = min(least, 1 / SOFTEST)
        if t.rise.fitted:
            restart(t.rise)


@kernel
def _mark(t: FirstTouch, way: float, contact: Contact) -> None:
    t.way = way
    t.mark_height = contact.height
    t.mark_force = contact.force


@kernel
def _fit(rise: RiseFit, contact: Contact, swing: float, dt: float) -> None:
    take_in(rise, contact, FORGETTING, dt)
    force = off_ramp(rise, rise.with_force)
    height = off_ramp(rise, rise.with_height)
    together = force.z < 0 and force.z**2 > EXPLAINED * force.y * height.z
    if together and is_bent(rise, swing):
        rise.fitted = True
        contact.compliance = clip(-height.z / force.z, 1 / STIFFEST, 1 / SOFTEST)
