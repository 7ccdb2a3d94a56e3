"""Sums for the fit h = h₀ + u t − c f, of a height to time and force, while the force rises.

The term in t keeps a surface that moves steadily from misleading the compliance c.
"""

from compliant_control.control.arm_signals import Contact
from compliant_control.kernels import ZERO, Struct, Vec, kernel, low_pass

BENT = 0.25
"""The share of a swing by which the force must depart from a ramp, for the fit to count."""


class RiseFit(Struct):
    """Each vector has time, force and height."""

    fitted: bool = False  # It has given a compliance.
    weight: float = 0.0
    mean: Vec = ZERO
    with_time: Vec = ZERO  # Sums of products about that mean.
    with_force: Vec = ZERO
    with_height: Vec = ZERO


@kernel
def restart(fit: RiseFit) -> None:
    """Forget all."""
    fit.fitted = False
    fit.weight = 0.0
    fit.with_time = fit.with_force = fit.with_height = ZERO


@kernel
def take_in(fit: RiseFit, contact: Contact, forgetting: float, dt: float) -> None:
    """Add a cycle of the contact, which ages by it."""
    kept = 1 - low_pass(forgetting, dt)
    contact.age += dt
    fit.weight = kept * fit.weight + 1
    news = Vec(contact.age, contact.force, contact.height) - fit.mean
    fit.mean += news / fit.weight
    part = 1 - 1 / fit.weight
    fit.with_time = kept * fit.with_time + part * news.x * news
    fit.with_force = kept * fit.with_force + part * news.y * news
    fit.with_height = kept * fit.with_height + part * news.z * news


@kernel
def off_ramp(fit: RiseFit, sums: Vec) -> Vec:
    """What is left of such sums, without the part that time explains."""
    return sums - sums.x / max(fit.with_time.x, 1e-12) * fit.with_time


@kernel
def is_bent(fit: RiseFit, swing: float) -> bool:
    """Whether the force has left a ramp."""
    return off_ramp(fit, fit.with_force).y > fit.weight * (BENT * swing) ** 2
