"""The generalized spring, as active stiffness control with force feedback.

    F = −f* − K δ + kₚ ε + kᵢ ∫ε − m kᵥ v          ε = e − K δ

ε is how far the force is from that of the spring. At rest f = f* + K δ.
"""

from compliant_control.control.baselines.state import Baseline, drag, pid
from compliant_control.kernels import kernel


@kernel
def spring(r: Baseline) -> float:
    stretch = r.stiffness * r.height
    return -r.target - stretch + pid(r, r.error - stretch) - drag(r)
