"""The gains of the other control laws. The defaults are what benchmarks/tune_rivals.py finds."""

from dataclasses import dataclass
from typing import Any

from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import Real

OWN_LAW = "hamiltonian"
RIVALS = ("spring", "damper", "impedance", "explicit_force", "hybrid", "unified")
LAWS = (OWN_LAW, *RIVALS)


def _motion(default: float) -> Any:
    return setting(Real(1, 1000), default, "1/s", "ω, of the position loop along the surface.")


def _damping(default: float) -> Any:
    return setting(Real(0, 5000), default, "1/s", "kᵥ: damping across it, over the arm's mass.")


def _stiffness(default: float) -> Any:
    return setting(Real(0, 1e5), default, "N/m", "K, of the spring across the surface.")


def _force(default: float) -> Any:
    return setting(Real(0.01, 100), default, "", "1 + kₚ, of the force error. 1 feeds none back.")


def _integral(default: float) -> Any:
    return setting(Real(0, 2000), default, "1/s", "kᵢ, of the force error's integral.")


def _derivative(default: float) -> Any:
    return setting(Real(0, 1), default, "s", "k_d, of the force error's rate.")


@dataclass(frozen=True, kw_only=True)
class Spring:
    """The generalized spring."""

    motion_bandwidth: float = _motion(106.0)
    damping: float = _damping(133.0)
    stiffness: float = _stiffness(0.1)
    force_gain: float = _force(1.56)
    force_integral: float = _integral(94.9)


@dataclass(frozen=True, kw_only=True)
class Damper:
    """The generalized damper."""

    motion_bandwidth: float = _motion(99.9)
    damping: float = _damping(144.0)
    accommodation: float = setting(Real(1e-3, 100), 0.636, "", "m kᵥ / B, for a damper B.")
    velocity_integral: float = setting(Real(0, 2000), 84.8, "1/s", "kᵢ, of the velocity loop.")


@dataclass(frozen=True, kw_only=True)
class Impedance:
    """Impedance control."""

    motion_bandwidth: float = _motion(105.0)
    damping: float = _damping(146.0)
    stiffness: float = _stiffness(10.8)
    force_gain: float = _force(1.79)


@dataclass(frozen=True, kw_only=True)
class ExplicitForce:
    """Explicit force control."""

    motion_bandwidth: float = _motion(100.0)
    damping: float = _damping(73.2)
    force_gain: float = _force(1.36)
    force_integral: float = _integral(60.2)
    force_derivative: float = _derivative(0.000809)


@dataclass(frozen=True, kw_only=True)
class Hybrid:
    """Raibert and Craig's hybrid position/force control."""

    motion_bandwidth: float = _motion(50.9)
    damping: float = _damping(102.0)
    force_gain: float = _force(1.46)
    force_integral: float = _integral(71.0)
    motion_integral: float = setting(Real(0, 1000), 9.83, "1/s", "ωᵢ, of the position loop.")


@dataclass(frozen=True, kw_only=True)
class Unified:
    """Unified force-impedance control, with an energy tank."""

    motion_bandwidth: float = _motion(100.0)
    damping: float = _damping(173.0)
    stiffness: float = _stiffness(4950.0)
    force_gain: float = _force(1.64)
    force_integral: float = _integral(159.0)
    force_derivative: float = _derivative(0.000103)
    tank_energy: float = setting(Real(0, 1e4), 10.0, "J", "What the tank holds at touchdown.")
