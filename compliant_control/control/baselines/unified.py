"""Unified force-impedance control with an energy tank (Schindlbeck and Haddadin, 2015).

    F = −K δ − m kᵥ v + α σ F_f          F_f = −f* + kₚ e + kᵢ ∫e + k_d ė
    Ṫ = m kᵥ v² − α σ F_f v

The tank T gains what the damper takes, and pays for the work of the force loop. α is 0 for work
that it cannot pay, which keeps the law passive across the surface. σ fades the force loop out as
a tool that has lost contact moves on past the surface.
"""

import math

from compliant_control.control.baselines.state import Baseline, drag, pid
from compliant_control.kernels import clip, kernel

FADE = 0.02
"""Metres without contact over which σ falls from 1 to 0."""


@kernel
def unified(r: Baseline) -> float:
    past = 0.0 if r.touching else clip(-r.height / FADE, 0.0, 1.0)
    push = (1 + math.cos(math.pi * past)) / 2 * (pid(r, r.error) - r.target)
    if push * r.speed * r.dt > r.tank:
        push = 0.0
    r.tank = min(r.tank + (drag(r) - push) * r.speed * r.dt, r.tank_energy)
    return push - r.stiffness * r.height - drag(r)
