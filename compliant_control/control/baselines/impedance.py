"""Impedance control: the tool acts as a mass, a spring and a damper, preloaded with f*.

    F = −f* + (ρ − 1) e − ρ K δ − m kᵥ v          ρ = 1 + kₚ

Force feedback shapes the mass, so that (m/ρ) (v̇ + kᵥ v) + K δ = e.
"""

from compliant_control.control.baselines.state import Baseline, drag
from compliant_control.kernels import kernel


@kernel
def impedance(r: Baseline) -> float:
    shaping = (r.force_gain - 1) * r.error
    return -r.target + shaping - r.force_gain * r.stiffness * r.height - drag(r)
