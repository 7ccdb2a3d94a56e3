"""The generalized damper: the force error commands a speed, which a PI velocity loop follows.

    F = −f* + m kᵥ (ε + kᵢ ∫ε)          ε = e/B − v

In steady motion f = f* + B v.
"""

from compliant_control.control.baselines.state import Baseline, drag, integrate
from compliant_control.kernels import kernel


@kernel
def damper(r: Baseline) -> float:
    pull = r.accommodation * r.error - drag(r)
    return -r.target + pull + integrate(r, r.velocity_integral * pull)
