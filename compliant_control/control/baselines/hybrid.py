"""Raibert and Craig's hybrid control: PI on force across the surface, PID on position along it.

    F = −f* + kₚ e + kᵢ ∫e − m kᵥ v          a = 2ω Δẋ + ω² (Δx + ωᵢ ∫Δx)

The selection matrix is n nᵀ, and turns with the surface. motion.py applies a.
"""

from compliant_control.control.baselines.state import Baseline, drag, integrate
from compliant_control.kernels import kernel


@kernel
def hybrid(r: Baseline) -> float:
    feedback = (r.force_gain - 1) * r.error + integrate(r, r.force_integral * r.error)
    return -r.target + feedback - drag(r)
