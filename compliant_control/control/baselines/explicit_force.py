"""Explicit force control: PID on the force error, with feed-forward and active damping.

    F = −f* + kₚ e + kᵢ ∫e + k_d ė − m kᵥ v

At rest f = f*. The method says nothing of motion, so the shared position loop keeps the path.
"""

from compliant_control.control.baselines.state import Baseline, drag, pid
from compliant_control.kernels import kernel


@kernel
def explicit_force(r: Baseline) -> float:
    return -r.target + pid(r, r.error) - drag(r)
