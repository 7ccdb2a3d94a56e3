"""Lowers the gains while the force rings.

Damping that arrives over a quarter of a swing late feeds the swing. That happens on a stiff surface
or a light wrist, when the driver is slower than `driver.delay` says. Lower gains stop it.
"""

from compliant_control.kernels import Struct, kernel
from compliant_control.kernels.linalg import share

SLOWEST = 100.0
"""rad/s below which a change of force is no ringing."""
LOUD = 0.03
"""The share of the force goal, and 0.3 N at least, above which its RMS counts."""
PATIENCE = 0.06
"""Seconds for which it must last: an impact dies away sooner."""
LEAST_GAIN = 0.35
FALL, RECOVERY = 6.0, 0.01
"""1/s"""


class Ringing(Struct):
    slow_force: float = 0.0
    power: float = 0.0  # N²
    lasted: float = 0.0
    gain: float = 1.0  # What all gains are multiplied by.


@kernel
def listen(r: Ringing, force: float, goal: float, in_contact: bool, dt: float) -> None:
    r.slow_force += share(SLOWEST, dt) * (force - r.slow_force)
    r.power += share(SLOWEST / 2, dt) * ((force - r.slow_force) ** 2 - r.power)
    loud = in_contact and r.power > max(LOUD * goal, 0.3) ** 2
    r.lasted = r.lasted + dt if loud else 0.0
    if r.lasted > PATIENCE:
        r.gain += share(FALL, dt) * (LEAST_GAIN - r.gain)
    else:
        r.gain += share(RECOVERY, dt) * (1.0 - r.gain)
