"""Lowers the gains while the force rings.

Damping that arrives over a quarter of a swing late feeds the swing. That happens on a stiff surface
or a light wrist, when the driver is slower than `driver.delay` says. Lower gains stop it.
"""

from compliant_control.kernels import Struct, kernel
from compliant_control.kernels.linalg import share

SLOWEST = 80.0
"""rad/s below which a change of force is no ringing."""
LOUD = 0.05
"""The share of the force goal, and 0.5 N at least, above which its RMS counts."""
PATIENCE = 0.15
"""Seconds for which it must last: an impact dies away sooner."""
LEAST_GAIN = 0.35
FALL, RECOVERY = 6.0, 0.01
"""1/s"""


class Ringing(Struct):
    slow: float = 0.0
    ramp: float = 0.0
    power: float = 0.0  # N²
    lasted: float = 0.0
    gain: float = 1.0  # What all gains are multiplied by.


@kernel
def listen(r: Ringing, error: float, goal: float, dt: float) -> None:
    """Take the force error through a second-order high-pass, which a ramp does not get through."""
    part = share(SLOWEST, dt)
    r.slow += part * (error - r.slow)
    r.ramp += part * (error - r.slow - r.ramp)
    r.power += part / 2 * ((error - r.slow - r.ramp) ** 2 - r.power)
    loud = r.power > max(LOUD * goal, 0.5) ** 2
    r.lasted = r.lasted + dt if loud else 0.0
    if r.lasted > PATIENCE:
        r.gain += share(FALL, dt) * (LEAST_GAIN - r.gain)
    else:
        r.gain += share(RECOVERY, dt) * (1.0 - r.gain)
