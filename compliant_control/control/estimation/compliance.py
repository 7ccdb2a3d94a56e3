"""How stiff the surface has turned out to be."""

from compliant_control.control.arm_signals import STIFFEST, Contact
from compliant_control.kernels import ZERO, Struct, Vec, clip, kernel, low_pass

SOFTEST = 100.0
"""N/m. A softer sample is motion of the surface, and not its give."""
STALE = 0.5
"""Seconds after which the shape of the surface, not its give, explains a change of height."""
YIELDING = 1 / 6000
"""m/N. A softer surface may move by itself, as tissue does that breathes."""
SUDDEN = 0.03
"""Seconds within which the force must swing on such a surface, for its give to be the cause."""
FORGETTING = 3.0
"""1/s, of the fit while the force first rises."""
BENT = 0.25
"""The share of a swing by which the force must depart from a ramp, for that fit to count."""


class ComplianceFit(Struct):
    """Where the last sample ended, and the fit of height to time and force."""

    mark_height: float = 0.0
    mark_force: float = 0.0
    mark_age: float = 0.0
    fitted: bool = False
    weight: float = 0.0
    mean: Vec = ZERO  # Of time, force and height, weighted.
    with_time: Vec = ZERO  # Sums of products about that mean.
    with_force: Vec = ZERO


@kernel
def _mark(fit: ComplianceFit, contact: Contact) -> None:
    fit.mark_height = contact.height
    fit.mark_force = contact.force
    fit.mark_age = 0.0


@kernel
def touch_down(fit: ComplianceFit, contact: Contact) -> None:
    """Begin to learn the compliance of a new contact."""
    _mark(fit, contact)
    fit.fitted = False
    fit.weight = contact.age = 0.0
    fit.with_time = fit.with_force = ZERO


@kernel
def _fit_compliance(fit: ComplianceFit, contact: Contact, swing: float, dt: float) -> None:
    """Fit height = h₀ + u t − f / k, which a surface that moves steadily does not mislead."""
    kept = 1 - low_pass(FORGETTING, dt)
    contact.age += dt
    fit.weight = kept * fit.weight + 1
    news = Vec(contact.age, contact.force, contact.height) - fit.mean
    fit.mean += news / fit.weight
    part = 1 - 1 / fit.weight
    fit.with_time = kept * fit.with_time + part * news.x * news
    fit.with_force = kept * fit.with_force + part * news.y * news
    ramp = fit.with_time.y / max(fit.with_time.x, 1e-12)
    bent = fit.with_force - ramp * fit.with_time
    if bent.y > fit.weight * (BENT * swing) ** 2:
        fit.fitted = True
        contact.compliance = clip(-bent.z / bent.y, 1 / STIFFEST, 1 / SOFTEST)


@kernel
def estimate_compliance(
    fit: ComplianceFit, contact: Contact, swing: float, sliding: bool, dt: float
) -> None:
    """Each time the force has changed by `swing`, take the slope of height over force.

    Taking a surface for softer than it is raises a gain. So while the tool slides, and the shape
    of the surface mixes into the samples, a stiffer one counts for more than a softer one.
    While it presses, a fit takes over as soon as it can tell the surface's motion from its give.
    """
    if not sliding:
        _fit_compliance(fit, contact, swing, dt)
    fit.mark_age += dt
    change = contact.force - fit.mark_force
    if abs(change) > swing:
        sample = clip((fit.mark_height - contact.height) / change, 1 / STIFFEST, 1 / SOFTEST)
        known = contact.compliance
        if sliding and (known < YIELDING or fit.mark_age < SUDDEN):
            contact.compliance = clip(sample, 0.6 * known, 1.2 * known)
        elif not (sliding or fit.fitted):
            contact.compliance = sample
        _mark(fit, contact)
    elif sliding and fit.mark_age > STALE:
        _mark(fit, contact)
