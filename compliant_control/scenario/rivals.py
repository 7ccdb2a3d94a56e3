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

    motion_bandwidth: float = _motion(60.0)
    damping: float = _damping(150.0)
    stiffness: float = _stiffness(30.0)
    force_gain: float = _force(1.0)
    force_integral: float = _integral(30.0)


@dataclass(frozen=True, kw_only=True)
class Damper:
    """The generalized damper."""

    motion_bandwidth: float = _motion(60.0)
    damping: float = _damping(150.0)
    accommodation: float = setting(Real(1e-3, 100), 0.5, "", "m kᵥ / B, for a damper B.")
    velocity_integral: float = setting(Real(0, 2000), 10.0, "1/s", "kᵢ, of the velocity loop.")


@dataclass(frozen=True, kw_only=True)
class Impedance:
    """Impedance control."""

    motion_bandwidth: float = _motion(60.0)
    damping: float = _damping(150.0)
    stiffness: float = _stiffness(30.0)
    force_gain: float = _force(1.5)


@dataclass(frozen=True, kw_only=True)
class ExplicitForce:
    """Explicit force control."""

    motion_bandwidth: float = _motion(60.0)
    damping: float = _damping(150.0)
    force_gain: float = _force(1.0)
    force_integral: float = _integral(30.0)
    force_derivative: float = _derivative(0.003)


@dataclass(frozen=True, kw_only=True)
class Hybrid:
    """Raibert and Craig's hybrid position/force control."""

    motion_bandwidth: float = _motion(60.0)
    damping: float = _damping(150.0)
    force_gain: float = _force(1.0)
    force_integral: float = _integral(30.0)
    motion_integral: float = setting(Real(0, 1000), 10.0, "1/s", "ωᵢ, of the position loop.")


@dataclass(frozen=True, kw_only=True)
class Unified:
    """Unified force-impedance control, with an energy tank."""

    motion_bandwidth: float = _motion(60.0)
    damping: float = _damping(150.0)
    stiffness: float = _stiffness(30.0)
    force_gain: float = _force(1.0)
    force_integral: float = _integral(30.0)
    force_derivative: float = _derivative(0.003)
    tank_energy: float = setting(Real(0, 1e4), 10.0, "J", "What the tank holds at touchdown.")
