"""The gains and the memory of a baseline law, and the terms that the laws share."""

import numpy as np

from compliant_control.kernels import Array, Struct, clip, kernel
from compliant_control.scenario import Scenario
from compliant_control.scenario.baselines import BASELINES, gains_of

SPRING, DAMPER, IMPEDANCE, EXPLICIT_FORCE, HYBRID, UNIFIED = range(len(BASELINES))


class Baseline(Struct):
    law: int
    # As in scenario/baselines.py. A gain that the law lacks has no effect.
    motion_bandwidth: float = 0.0
    damping: float
    stiffness: float = 0.0
    force_gain: float = 1.0
    force_integral: float = 0.0
    force_derivative: float = 0.0
    motion_integral: float = 0.0
    accommodation: float = 0.0
    velocity_integral: float = 0.0
    tank_energy: float = 0.0

    # This cycle.
    force: float = 0.0  # f, N
    target: float = 0.0  # f*, N
    error: float = 0.0  # e, N
    error_rate: float = 0.0
    height: float = 0.0  # δ, m
    speed: float = 0.0  # v, m/s
    mass: float = 0.0  # m, kg
    touching: bool = False
    dt: float = 0.0
    most_integral: float = 0.0  # N
    saturated: bool = False  # A joint is at its torque limit, so integrals stand still.

    # Since touchdown.
    engaged: bool = False
    touch_gap: float = 0.0
    integral: float = 0.0  # N
    motion_sum: Array  # The position loop's integral, as an acceleration in task space.
    tank: float = 0.0  # J


def make_baseline(scenario: Scenario, geared: bool) -> Baseline:
    """The scenario's law, with its gains for that kind of arm."""
    law = scenario.control.law
    gains = gains_of(law, getattr(scenario.control, law), geared)
    return Baseline(law=BASELINES.index(law), motion_sum=np.zeros(5), **gains)


@kernel
def integrate(r: Baseline, rate: float) -> float:
    """The law's one integral across the surface, which does not wind up."""
    if not r.saturated:
        r.integral = clip(r.integral + rate * r.dt, -r.most_integral, r.most_integral)
    return r.integral


@kernel
def pid(r: Baseline, error: float) -> float:
    """kₚ ε + kᵢ ∫ε + k_d ė, for a force error ε."""
    proportional = (r.force_gain - 1) * error
    return proportional + integrate(r, r.force_integral * error) + r.force_derivative * r.error_rate


@kernel
def drag(r: Baseline) -> float:
    """m kᵥ v."""
    return r.mass * r.damping * r.speed
