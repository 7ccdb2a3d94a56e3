"""How the tool stands to the surface, and how stiff the surface has turned out to be."""

from compliant_control.kernels import ZERO, Struct, Vec, clip, kernel, low_pass

STIFFEST = 1e6
"""N/m. What a surface is taken for until it shows otherwise."""
SOFTEST = 100.0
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

    # The fit of height to time and force, as weighted means and sums of products about them.
    fitted: bool = False
    weight: float = 0.0
    age: float = 0.0
    mean: Vec = ZERO  # Of time, force and height.
    with_time: Vec = ZERO
    with_force: Vec = ZERO


@kernel
def mark(contact: Contact) -> None:
    contact.mark_height, contact.mark_force, contact.mark_age = contact.height, contact.force, 0.0


@kernel
def touch_down(contact: Contact) -> None:
    """Begin to learn the compliance of a new contact."""
    mark(contact)
    contact.fitted = False
    contact.weight = contact.age = 0.0
    contact.with_time = contact.with_force = ZERO


@kernel
def _fit_compliance(contact: Contact, swing: float, dt: float) -> None:
    """Fit height = h₀ + u t − f / k, which a surface that moves steadily does not mislead."""
    kept = 1 - low_pass(FORGETTING, dt)
    contact.age += dt
    contact.weight = kept * contact.weight + 1
    news = Vec(contact.age, contact.force, contact.height) - contact.mean
    contact.mean += news / contact.weight
    part = 1 - 1 / contact.weight
    contact.with_time = kept * contact.with_time + part * news.x * news
    contact.with_force = kept * contact.with_force + part * news.y * news
    ramp = contact.with_time.y / max(contact.with_time.x, 1e-12)
    bent = contact.with_force - ramp * contact.with_time
    if bent.y > contact.weight * (BENT * swing) ** 2:
        contact.fitted = True
        contact.compliance = clip(-bent.z / bent.y, 1 / STIFFEST, 1 / SOFTEST)


@kernel
def feel_compliance(contact: Contact, swing: float, sliding: bool, dt: float) -> None:
    """Each time the force has changed by `swing`, take the slope of height over force.

    Taking a surface for softer than it is raises a gain. So while the tool slides, and the shape
    of the surface mixes into the samples, a stiffer one counts for more than a softer one.
    While it presses, a fit takes over as soon as it can tell the surface's motion from its give.
    """
    if not sliding:
        _fit_compliance(contact, swing, dt)
    contact.mark_age += dt
    change = contact.force - contact.mark_force
    if abs(change) > swing:
        sample = clip((contact.mark_height - contact.height) / change, 1 / STIFFEST, 1 / SOFTEST)
        known = contact.compliance
        if sliding and (known < YIELDING or contact.mark_age < SUDDEN):
            contact.compliance = clip(sample, 0.6 * known, 1.2 * known)
        elif not (sliding or contact.fitted):
            contact.compliance = sample
        mark(contact)
    elif sliding and contact.mark_age > STALE:
        mark(contact)
