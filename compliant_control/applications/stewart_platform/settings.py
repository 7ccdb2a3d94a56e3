"""Settings of a six-legged platform that keeps its top still on a moving base."""

from dataclasses import dataclass

from compliant_control.scenario.application import ApplicationSettings
from compliant_control.scenario.declare import section, setting
from compliant_control.scenario.kinds import POINT, Choice, Real
from compliant_control.scenario.task import Point


@dataclass(frozen=True, kw_only=True)
class PlatformTruth:
    """The simulated platform, where it differs from what the controller is told."""

    payload_scale: float = setting(Real(0, 10), 1.0, "", "The true payload over payload_mass.")


@dataclass(frozen=True, kw_only=True)
class StewartPlatform(ApplicationSettings):
    """Six legs, each a `robot`, keep a top still on a moving base. See stewart_platform.md."""

    type = "stewart_platform"
    watches = "base"

    duration: float = setting(Real(2, 1e6), 12.0, "s", "How long the top is kept still.")
    law: str = setting(
        Choice("inverse_dynamics", "inverse_kinematics"),
        "inverse_dynamics",
        "",
        "How the legs' forces are found. The second is the baseline.",
    )
    peak_sensitivity: float = setting(
        Real(1.2, 3), 1.5, "", "Either law is tuned up to this. More is stiffer and less robust."
    )
    base_radius: float = setting(Real(0.01, 100), 0.9, "m", "Of the circle of the legs' feet.")
    top_radius: float = setting(Real(0.01, 100), 0.6, "m", "Of the circle of their balls.")
    base_gap: float = setting(Real(0, 2), 0.25, "rad", "Between two neighbouring feet.")
    top_gap: float = setting(Real(0, 2), 0.25, "rad", "Between two neighbouring balls.")
    top_mass: float = setting(Real(0.01, 1e6), 40.0, "kg", "Of the top, a disc.")
    payload_mass: float = setting(Real(0, 1e6), 200.0, "kg", "Of the payload, a cube on the top.")
    payload_size: float = setting(Real(0.001, 100), 0.5, "m", "The cube's edge.")
    payload_center: Point = setting(POINT, (0.0, 0.0, 0.28), "m", "Its centre, in the top's frame.")
    leg_damping: float = setting(Real(0, 1e5), 100.0, "N·s/m", "Viscous friction of a stroke.")
    plant: PlatformTruth = section(PlatformTruth)
