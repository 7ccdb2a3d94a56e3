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
from compliant_control.kernels import ZERO, Struct, Vec, clip, kernel, low_pass

STIFFEST = 3e6
"""N/m, of a large industrial arm on steel."""
STIFFENING = 2.0
"""The most by which one secant may lower c, as a bounce would."""
FORGETTING = 2.0
"""1/s, of the fit."""
BENT = 0.25
"""The share of a swing by which the force must depart from a ramp, for the fit to count."""
EXPLAINED = 0.8
"""The share of that departure's variance which the height must explain."""


class FirstTouch(Struct):
    """The secant's first point, and the fit."""

    mark_height: float = 0.0
    mark_force: float = 0.0
    way: float = 1.0  # 1 while the force is to rise, and −1 while it is to fall.
    arrived: bool = False  # The force has been near its goal.
    fitted: bool = False
    weight: float = 0.0
    mean: Vec = ZERO  # Of time, force and height, weighted.
    with_time: Vec = ZERO  # Sums of products about that mean.
    with_force: Vec = ZERO
    with_height: Vec = ZERO


@kernel
def touch_down(t: FirstTouch, contact: Contact) -> None:
    """Begin anew."""
    _mark(t, 1.0, contact)
    _restart_fit(t)
    t.arrived = False
    contact.age = 0.0


@kernel
def _restart_fit(t: FirstTouch) -> None:
    t.fitted = False
    t.weight = 0.0
    t.with_time = t.with_force = t.with_height = ZERO


@kernel
def learn_compliance(t: FirstTouch, contact: Contact, goal: float, dt: float) -> None:
    """Take in a cycle of pressing toward the force `goal`."""
    swing = max(0.15 * goal, 0.5)
    _fit(t, contact, swing, dt)
    if t.way * (contact.force - goal) > swing:
        _mark(t, -t.way, contact)
    answer = t.way * (contact.force - t.mark_force)
    travel = t.way * (t.mark_height - contact.height)
    least = travel / (2 * swing)
    if answer > swing or abs(contact.force - goal) < swing:
        if answer > swing and not (t.fitted or t.arrived):
            stiffest = max(contact.compliance / STIFFENING, 1 / STIFFEST)
            contact.compliance = clip(travel / answer, stiffest, 1 / SOFTEST)
        t.arrived = t.arrived or contact.force > goal - swing
        _mark(t, t.way, contact)
    elif least > contact.compliance:
        contact.compliance = min(least, 1 / SOFTEST)
        if t.fitted:
            _restart_fit(t)


@kernel
def _mark(t: FirstTouch, way: float, contact: Contact) -> None:
    t.way = way
    t.mark_height = contact.height
    t.mark_force = contact.force


@kernel
def _fit(t: FirstTouch, contact: Contact, swing: float, dt: float) -> None:
    kept = 1 - low_pass(FORGETTING, dt)
    contact.age += dt
    t.weight = kept * t.weight + 1
    news = Vec(contact.age, contact.force, contact.height) - t.mean
    t.mean += news / t.weight
    part = 1 - 1 / t.weight
    t.with_time = kept * t.with_time + part * news.x * news
    t.with_force = kept * t.with_force + part * news.y * news
    t.with_height = kept * t.with_height + part * news.z * news
    trend = t.with_time / max(t.with_time.x, 1e-12)
    force = t.with_force - t.with_time.y * trend
    height = t.with_height - t.with_time.z * trend
    together = force.z < 0 and force.z**2 > EXPLAINED * force.y * height.z
    if together and force.y > t.weight * (BENT * swing) ** 2:
        t.fitted = True
        contact.compliance = clip(-height.z / force.z, 1 / STIFFEST, 1 / SOFTEST)
