"""Learns the force sensor's drift along the surface, from how the drag changes with the heading.

Friction opposes the tool whichever way it goes. A bias b does not turn with it:

    −F·t = |F| sin γ − b·t

Taken for friction, b tilts the estimated normal whenever |F| changes, and the tilt changes |F| in
turn. A geared arm bounces once b is a tenth of the force. So b follows the part of the drag that
goes with the heading t. On a straight line there is none, and b stands.
"""

from compliant_control.kernels import ZERO, Struct, Vec, kernel, low_pass

FRESH = 5.0
"""Seconds of sliding in which the means settle. The sensor has hardly drifted since its tare."""
MEAN_BANDWIDTH = 0.2
"""1/s, of those means."""
BANDWIDTH = 0.5
"""1/s, at which b is learnt along the heading."""


class SideBias(Struct):
    """Vectors are in the tool's axes, as the sensor turns with it."""

    force: Vec = ZERO  # b
    mean_heading: Vec = ZERO
    mean_drag: float = 0.0
    slid: float = 0.0  # Seconds.


@kernel
def forget_bias(b: SideBias) -> None:
    """Begin anew, for a new contact."""
    b.force = ZERO
    b.slid = 0.0


@kernel
def learn_bias(b: SideBias, drag: float, force: float, heading: Vec, dt: float) -> None:
    """`drag` is sin γ as it seems once b is taken off, and `force` is the pressing one."""
    b.slid += dt
    part = max(low_pass(MEAN_BANDWIDTH, dt), dt / b.slid)
    b.mean_drag += part * (drag - b.mean_drag)
    b.mean_heading += part * (heading - b.mean_heading)
    if b.slid > FRESH:
        b.force -= BANDWIDTH * dt * force * (drag - b.mean_drag) * (heading - b.mean_heading)
