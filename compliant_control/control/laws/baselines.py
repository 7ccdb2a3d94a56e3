"""The six laws that ours is compared with, in the symbols of `Pressing`.

spring            F = −f* − K δ + kₚ ε + kᵢ ∫ε − m kᵥ v          ε = e − K δ
    The generalized spring, as active stiffness control with force feedback. At rest f = f* + K δ.
damper            F = −f* + m kᵥ (ε + kᵢ ∫ε)                     ε = e/B − v
    The force error commands a speed, which a PI loop follows. In steady motion f = f* + B v.
impedance         F = −f* + (ρ − 1) e − ρ K δ − m kᵥ v           ρ = 1 + kₚ
    Force feedback shapes the mass, so that (m/ρ) (v̇ + kᵥ v) + K δ = e.
explicit_force    F = −f* + kₚ e + kᵢ ∫e + k_d ė − m kᵥ v
    At rest f = f*. The method says nothing of motion, so the shared position loop keeps the path.
hybrid            F = −f* + kₚ e + kᵢ ∫e − m kᵥ v
    Raibert and Craig's: PI on force across the surface, and PID on position along it. The
    selection matrix is n nᵀ, and turns with the surface.
unified           F = −K δ − m kᵥ v + α σ F_f                    F_f = −f* + kₚ e + kᵢ ∫e + k_d ė
    Schindlbeck and Haddadin's (2015), with an energy tank, Ṫ = m kᵥ v² − α σ F_f v. α is 0 for work
    that the tank cannot pay, which keeps the law passive across the surface. σ fades the force loop
    out as a tool that has lost contact moves on past the surface.

They are one struct, as `compare` runs them all and each type of law is compiled apart.
"""

import math

from compliant_control.control.laws.force_law import Pressing, integrate
from compliant_control.kernels import Struct, clip, kernel
from compliant_control.scenario import Scenario
from compliant_control.scenario.baselines import BASELINES, gains_of

DAMPER, IMPEDANCE, UNIFIED = map(BASELINES.index, ("damper", "impedance", "unified"))
FADE = 0.02
"""Metres without contact over which σ falls from 1 to 0."""


class BaselineGains(Struct):
    """As in scenario/baselines.py. A gain that the law lacks has no effect."""

    motion_bandwidth: float = 0.0
    motion_integral: float = 0.0
    damping: float
    stiffness: float = 0.0
    force_gain: float = 1.0
    force_integral: float = 0.0
    force_derivative: float = 0.0
    accommodation: float = 0.0
    velocity_integral: float = 0.0
    tank_energy: float = 0.0


class Baseline(Struct):
    """A `ForceLaw`, with a set of gains for each kind of arm."""

    law: int
    on_rigid: BaselineGains
    on_geared: BaselineGains
    tank: float = 0.0  # T, in joules.

    @kernel
    def push(self, p: Pressing) -> float:
        k = self.on_rigid if p.rigid else self.on_geared
        drag = p.mass * k.damping * p.speed
        if self.law == DAMPER:
            pull = k.accommodation * p.error - drag
            return -p.target + pull + integrate(p, k.velocity_integral * pull)
        if self.law == IMPEDANCE:
            shaping = (k.force_gain - 1) * p.error
            return -p.target + shaping - k.force_gain * k.stiffness * p.height - drag
        stretch = k.stiffness * p.height
        if self.law == UNIFIED:
            return _passive_push(self, k, p, drag) - stretch - drag
        return -p.target - stretch + _pid(k, p, p.error - stretch) - drag  # The other three.


def make_baseline(scenario: Scenario) -> Baseline:
    """The scenario's law."""
    law = scenario.control.law
    settings = getattr(scenario.control, law)
    return Baseline(
        law=BASELINES.index(law),
        on_rigid=BaselineGains(**gains_of(law, settings, False)),
        on_geared=BaselineGains(**gains_of(law, settings, True)),
    )


@kernel
def _pid(k: BaselineGains, p: Pressing, error: float) -> float:
    """kₚ ε + kᵢ ∫ε + k_d ė."""
    proportional = (k.force_gain - 1) * error
    return proportional + integrate(p, k.force_integral * error) + k.force_derivative * p.error_rate


@kernel
def _passive_push(law: Baseline, k: BaselineGains, p: Pressing, drag: float) -> float:
    """α σ F_f."""
    if p.began:
        law.tank = k.tank_energy
    past = 0.0 if p.touching else clip(-p.height / FADE, 0.0, 1.0)
    push = (1 + math.cos(math.pi * past)) / 2 * (_pid(k, p, p.error) - p.target)
    if push * p.speed * p.dt > law.tank:
        push = 0.0
    law.tank = min(law.tank + (drag - push) * p.speed * p.dt, k.tank_energy)
    return push
