"""The simulated arm on its surface."""

from compliant_control.model.arm import Arm
from compliant_control.plant.plant import Plant
from compliant_control.scenario import Scenario

__all__ = ["Plant", "joint_names"]


def joint_names(scenario: Scenario) -> tuple[str, ...]:
    """Those of the arm."""
    return Arm(scenario).joint_names
