"""The gains of the other control laws, and their defaults for each kind of arm."""

from dataclasses import asdict, dataclass
from typing import Any

from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import Real

OWN_LAW = "hamiltonian"
RIVALS = ("spring", "damper", "impedance", "explicit_force", "hybrid", "unified")
LAWS = (OWN_LAW, *RIVALS)

RIGID_GAINS = {
    "spring": {
        "motion_bandwidth": 113,
        "damping": 91.1,
        "stiffness": 0.115,
        "force_gain": 1.29,
        "force_integral": 42.8,
    },
    "damper": {
        "motion_bandwidth": 91.8,
        "damping": 145,
        "accommodation": 0.422,
        "velocity_integral": 79.1,
    },
    "impedance": {"motion_bandwidth": 93.6, "damping": 64.8, "stiffness": 0.1, "force_gain": 1.31},
    "explicit_force": {
        "motion_bandwidth": 94,
        "damping": 82.9,
        "force_gain": 1.27,
        "force_integral": 25.4,
        "force_derivative": 0.0002,
    },
    "hybrid": {
        "motion_bandwidth": 96.1,
        "damping": 100,
        "force_gain": 1.35,
        "force_integral": 36,
        "motion_integral": 15.7,
    },
    "unified": {
        "motion_bandwidth": 93.3,
        "damping": 92.9,
        "stiffness": 4270,
        "force_gain": 1.28,
        "force_integral": 40.1,
        "force_derivative": 0.000334,
    },
}
"""What benchmarks/tune_rivals.py finds."""
GEARED_GAINS = {
    "spring": {"damping": 1, "stiffness": 0.1, "force_gain": 0.7, "force_integral": 4},
    "damper": {"damping": 1, "accommodation": 0.01, "velocity_integral": 10},
    "impedance": {"damping": 1, "stiffness": 10.8, "force_gain": 0.7},
    "explicit_force": {
        "damping": 1,
        "force_gain": 0.7,
        "force_integral": 4,
        "force_derivative": 0.0008,
    },
    "hybrid": {"damping": 1, "force_gain": 0.7, "force_integral": 4},
    "unified": {
        "damping": 1,
        "stiffness": 30,
        "force_gain": 0.7,
        "force_integral": 4,
        "force_derivative": 0.0001,
    },
}
"""The same on geared arms, where the servo takes the place of the position loop."""


def gains_of(law: str, settings: Any, geared: bool) -> dict[str, Any]:
    """A law's gains for that kind of arm: those of its `settings`, or else the defaults."""
    given = {name: value for name, value in asdict(settings).items() if value is not None}
    return {**(GEARED_GAINS if geared else RIGID_GAINS)[law], **given}


def _motion() -> Any:
    return setting(Real(1, 1000), None, "1/s", "ω, of the position loop on a rigid arm.")


def _damping() -> Any:
    return setting(Real(0, 5000), None, "1/s", "kᵥ: damping across it, over the arm's mass.")


def _stiffness() -> Any:
    return setting(Real(0, 1e5), None, "N/m", "K, of the spring across the surface.")


def _force() -> Any:
    return setting(Real(0.01, 100), None, "", "1 + kₚ, of the force error. 1 feeds none back.")


def _integral() -> Any:
    return setting(Real(0, 2000), None, "1/s", "kᵢ, of the force error's integral.")


def _derivative() -> Any:
    return setting(Real(0, 1), None, "s", "k_d, of the force error's rate.")


@dataclass(frozen=True, kw_only=True)
class Spring:
    """The generalized spring. The defaults are in comparison.md."""

    motion_bandwidth: float | None = _motion()
    damping: float | None = _damping()
    stiffness: float | None = _stiffness()
    force_gain: float | None = _force()
    force_integral: float | None = _integral()


@dataclass(frozen=True, kw_only=True)
class Damper:
    """The generalized damper. The defaults are in comparison.md."""

    motion_bandwidth: float | None = _motion()
    damping: float | None = _damping()
    accommodation: float | None = setting(Real(1e-3, 100), None, "", "m kᵥ / B, for a damper B.")
    velocity_integral: float | None = setting(
        Real(0, 2000), None, "1/s", "kᵢ, of the velocity loop."
    )


@dataclass(frozen=True, kw_only=True)
class Impedance:
    """Impedance control. The defaults are in comparison.md."""

    motion_bandwidth: float | None = _motion()
    damping: float | None = _damping()
    stiffness: float | None = _stiffness()
    force_gain: float | None = _force()


@dataclass(frozen=True, kw_only=True)
class ExplicitForce:
    """Explicit force control. The defaults are in comparison.md."""

    motion_bandwidth: float | None = _motion()
    damping: float | None = _damping()
    force_gain: float | None = _force()
    force_integral: float | None = _integral()
    force_derivative: float | None = _derivative()


@dataclass(frozen=True, kw_only=True)
class Hybrid:
    """Raibert and Craig's hybrid position/force control. The defaults are in comparison.md."""

    motion_bandwidth: float | None = _motion()
    damping: float | None = _damping()
    force_gain: float | None = _force()
    force_integral: float | None = _integral()
    motion_integral: float | None = setting(
        Real(0, 1000), None, "1/s", "ωᵢ, of that position loop."
    )


@dataclass(frozen=True, kw_only=True)
class Unified:
    """Unified force-impedance control, with an energy tank. The defaults are in comparison.md."""

    motion_bandwidth: float | None = _motion()
    damping: float | None = _damping()
    stiffness: float | None = _stiffness()
    force_gain: float | None = _force()
    force_integral: float | None = _integral()
    force_derivative: float | None = _derivative()
    tank_energy: float = setting(Real(0, 1e4), 10.0, "J", "What the tank holds at touchdown.")
