"""How the tool stands to the surface, and how stiff the surface has turned out to be."""

from compliant_control.kernels import Struct, kernel
from compliant_control.kernels.linalg import clip
from compliant_control.kernels.vec import ZERO, Vec

STIFFEST = 1e6
"""N/m. What a surface is taken for until it shows otherwise."""
SOFTEST = 100.0
STALE = 0.5
"""Seconds after which the shape of the surface, not its give, explains a change of height."""


class Contact(Struct):
    gap: float = 0.0  # m from the tool's tip out to the described surface; negative inside.
    height: float = 0.0  # m that the tool has risen along n, from anywhere.
    normal: Vec = ZERO  # n, outward, as felt.
    mobility: float = 0.0  # Aₙ, 1/kg.
    sliding_mobility: float = 0.0  # Aₛ: the same, to f and the friction that comes with it.
    force: float = 0.0  # f, N: measured, or estimated where there is no sensor.
    force_rate: float = 0.0
    hidden: Vec = ZERO  # The force on the tool that the joints feel and the sensor does not.

    compliance: float = 1 / STIFFEST  # m/N
    mark_height: float = 0.0  # Where the last sample of the compliance ended.
    mark_force: float = 0.0
    mark_age: float = 0.0


@kernel
def mark(contact: Contact) -> None:
    contact.mark_height, contact.mark_force, contact.mark_age = contact.height, contact.force, 0.0


@kernel
def feel_compliance(contact: Contact, swing: float, sliding: bool, dt: float) -> None:
    """Each time the force has changed by `swing`, take the slope of height over force.

    Taking a surface for softer than it is raises a gain. So while the tool slides, and the shape
    of the surface mixes into the samples, a stiffer one counts for more than a softer one.
    """
    contact.mark_age += dt
    change = contact.force - contact.mark_force
    if abs(change) > swing:
        sample = clip((contact.mark_height - contact.height) / change, 1 / STIFFEST, 1 / SOFTEST)
        known = contact.compliance
        contact.compliance = clip(sample, 0.6 * known, 1.2 * known) if sliding else sample
        mark(contact)
    elif sliding and contact.mark_age > STALE:
        mark(contact)
