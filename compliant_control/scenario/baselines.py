"""The gains of the other control laws, and their defaults for each kind of arm."""

from dataclasses import asdict, dataclass
from typing import Any

from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import Real

OWN_LAW = "hamiltonian"
BASELINES = ("spring", "damper", "impedance", "explicit_force", "hybrid", "unified")
LAWS = (OWN_LAW, *BASELINES)
"""Under torque commands."""
POSITION_LAWS = (OWN_LAW, "admittance", "velocity_pi")
"""Under position commands."""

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
"""What benchmarks/tune_baselines.py finds."""
GEARED_GAINS = {
    "spring": {"damping": 18.1, "stiffness": 2.59, "force_gain": 0.816, "force_integral": 4.47},
    "damper": {"damping": 17.6, "accommodation": 0.0118, "velocity_integral": 1.04},
    "impedance": {"damping": 17.9, "stiffness": 0.1, "force_gain": 1.01},
    "explicit_force": {
        "damping": 15.4,
        "force_gain": 0.783,
        "force_integral": 4.95,
        "force_derivative": 0.000186,
    },
    "hybrid": {"damping": 17.4, "force_gain": 0.797, "force_integral": 4.76},
    "unified": {
        "damping": 16.7,
        "stiffness": 7.35,
        "force_gain": 0.807,
        "force_integral": 4.43,
        "force_derivative": 4e-05,
    },
}
"""The same on geared arms, where the servo takes the place of the position loop."""


def gains_of(law: str, settings: Any, geared: bool) -> dict[str, Any]:
    """A law's gains for that kind of arm: those of its `settings`, or else the defaults."""
    given = {name: value for name, value in asdict(settings).items() if value is not None}
    return {**(GEARED_GAINS if geared else RIGID_GAINS)[law], **given}


def _force() -> Any:
    return setting(Real(0.01, 100), None, "", "1 + kₚ, of the force error. 1 feeds none back.")


def _integral() -> Any:
    return setting(Real(0, 2000), None, "1/s", "kᵢ, of the force error's integral.")


def _derivative() -> Any:
    return setting(Real(0, 1), None, "s", "k_d, of the force error's rate.")


@dataclass(frozen=True, kw_only=True)
class _Damped:
    """What every baseline has: a position loop along the surface, and damping across it."""

    motion_bandwidth: float | None = setting(
        Real(1, 1000), None, "1/s", "ω, of the position loop on a rigid arm."
    )
    damping: float | None = setting(
        Real(0, 5000), None, "1/s", "kᵥ: damping across it, over the arm's mass."
    )


@dataclass(frozen=True, kw_only=True)
class _ForceLoop(_Damped):
    """The same, with PI feedback of the force."""

    force_gain: float | None = _force()
    force_integral: float | None = _integral()


@dataclass(frozen=True, kw_only=True)
class Damper(_Damped):
    """The generalized damper. The defaults are in comparison.md."""

    accommodation: float | None = setting(Real(1e-3, 100), None, "", "m kᵥ / B, for a damper B.")
    velocity_integral: float | None = setting(
        Real(0, 2000), None, "1/s", "kᵢ, of the velocity loop."
    )


@dataclass(frozen=True, kw_only=True)
class Impedance(_Damped):
    """Impedance control. The defaults are in comparison.md."""

    stiffness: float | None = setting(
        Real(0, 1e5), None, "N/m", "K, of the spring across the surface."
    )
    force_gain: float | None = _force()


@dataclass(frozen=True, kw_only=True)
class Spring(Impedance):
    """The generalized spring. The defaults are in comparison.md."""

    force_integral: float | None = _integral()


@dataclass(frozen=True, kw_only=True)
class ExplicitForce(_ForceLoop):
    """Explicit force control. The defaults are in comparison.md."""

    force_derivative: float | None = _derivative()


@dataclass(frozen=True, kw_only=True)
class Hybrid(_ForceLoop):
    """Raibert and Craig's hybrid position/force control. The defaults are in comparison.md."""

    motion_integral: float | None = setting(
        Real(0, 1000), None, "1/s", "ωᵢ, of that position loop."
    )


@dataclass(frozen=True, kw_only=True)
class Unified(Spring):
    """Unified force-impedance control, with an energy tank. The defaults are in comparison.md."""

    force_derivative: float | None = _derivative()
    tank_energy: float = setting(Real(0, 1e4), 10.0, "J", "What the tank holds at touchdown.")


@dataclass(frozen=True, kw_only=True)
class Admittance:
    """ros2_control's admittance law, for position commands. The defaults are in comparison.md."""

    mass: float | None = setting(Real(1e-3, 1e5), None, "kg", "M, across the surface.")
    damping: float | None = setting(
        Real(0.1, 1e7), None, "N·s/m", "D, which ros2_control derives as 2ζ √(M K)."
    )
    stiffness: float | None = setting(Real(0, 1e6), None, "N/m", "K, about the touchdown.")


@dataclass(frozen=True, kw_only=True)
class VelocityPi:
    """A PI loop from force to velocity, for position commands. See comparison.md."""

    force_gain: float | None = setting(Real(1e-7, 10), None, "m/(N·s)", "kₚ, of the force error.")
    force_integral: float | None = setting(Real(0, 10), None, "m/(N·s²)", "kᵢ, of its integral.")
