"""How stiff the surface has turned out to be."""

from compliant_control.control.arm_signals import STIFFEST, Contact
from compliant_control.control.estimation.rise_fit import (
    RiseFit,
    is_bent,
    off_ramp,
    restart,
    take_in,
)
from compliant_control.kernels import Struct, clip, kernel, low_pass

SOFTEST = 100.0
"""N/m. A softer sample is motion of the surface, and not its give."""
STALE = 0.5
"""Seconds after which the shape of the surface, not its give, explains a change of height."""
YIELDING = 1 / 6000
"""m/N. A softer surface may move by itself, as tissue does that breathes."""
SUDDEN = 0.03
"""Seconds within which the force must swing on such a surface, for its give to be the cause."""
QUIET = 14.0
"""Standard deviations of the noise that a swing must be, or else the signals are low-passed."""
NOISE_BANDWIDTH = 380.0
"""1/s, up to which that noise is taken to reach."""
FORGETTING = 3.0
"""1/s, of the fit while the force first rises."""


class ComplianceFit(Struct):
    """Where the last sample ended, and the fit of height to time and force."""

    mark_height: float = 0.0
    mark_force: float = 0.0
    mark_age: float = 0.0
    rise: RiseFit
    calm: Contact  # Its height and force, through one low-pass against the sensor's noise.


def make_compliance_fit() -> ComplianceFit:
    """One that knows nothing."""
    return ComplianceFit(rise=RiseFit(), calm=Contact())


@kernel
def _mark(fit: ComplianceFit, contact: Contact) -> None:
    fit.mark_height = contact.height
    fit.mark_force = contact.force
    fit.mark_age = 0.0


@kernel
def touch_down(fit: ComplianceFit, contact: Contact) -> None:
    """Begin to learn the compliance of a new contact."""
    fit.calm.height = contact.height
    fit.calm.force = contact.force
    _mark(fit, contact)
    restart(fit.rise)
    contact.age = fit.calm.age = 0.0


@kernel
def _fit_compliance(rise: RiseFit, contact: Contact, swing: float, dt: float) -> None:
    take_in(rise, contact, FORGETTING, dt)
    if is_bent(rise, swing):
        bent = off_ramp(rise, rise.with_force)
        rise.fitted = True
        contact.compliance = clip(-bent.z / bent.y, 1 / STIFFEST, 1 / SOFTEST)


@kernel
def estimate_compliance(
    fit: ComplianceFit,
    contact: Contact,
    swing: float,
    noise: float,
    sliding: bool,
    still: bool,
    dt: float,
) -> None:
    """Take in a cycle of contact. Noise in the force would pass for a stiff surface."""
    calm = fit.calm
    kept = (swing / max(QUIET * noise, 1e-9)) ** 2  # The share of the noise's variance.
    part = low_pass(NOISE_BANDWIDTH * kept / (1 - kept), dt) if kept < 1 else 1.0
    calm.height += part * (contact.height - calm.height)
    calm.force += part * (contact.force - calm.force)
    calm.compliance = contact.compliance
    _take_slope(fit, calm, swing, sliding, still, dt)
    contact.compliance = calm.compliance
    contact.age = calm.age


@kernel
def _take_slope(
    fit: ComplianceFit, contact: Contact, swing: float, sliding: bool, still: bool, dt: float
) -> None:
    """Each time the force has changed by `swing`, take the slope of height over force.

    Taking a surface for softer than it is raises a gain. So while the tool slides, and the shape
    of the surface mixes into the samples, a stiffer one counts for more than a softer one.
    While it presses, a fit takes over as soon as it can tell the surface's motion from its give.
    Where it stays `still`, the shape plays no part, and a softer sample is soon believed. A surface
    that rose into the tool at the touchdown has passed for a rigid one until then.
    """
    if not sliding:
        _fit_compliance(fit.rise, contact, swing, dt)
    fit.mark_age += dt
    change = contact.force - fit.mark_force
    if abs(change) > swing:
        sample = clip((fit.mark_height - contact.height) / change, 1 / STIFFEST, 1 / SOFTEST)
        known = contact.compliance
        if sliding and (fit.mark_age < SUDDEN or (known < YIELDING and not still)):
            contact.compliance = clip(sample, 0.6 * known, (2.0 if still else 1.2) * known)
        elif not (sliding or fit.rise.fitted):
            contact.compliance = sample
        _mark(fit, contact)
    elif sliding and fit.mark_age > STALE:
        _mark(fit, contact)
