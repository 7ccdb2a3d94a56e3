"""An arm bounces a ball on a paddle, to a chosen height."""

from collections.abc import Sequence

from compliant_control.applications.juggling.controller import Controller
from compliant_control.applications.juggling.plant import Plant
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

__all__ = ["Controller", "Plant", "joint_names"]


def joint_names(scenario: Scenario) -> Sequence[str]:
    return Arm(scenario).joint_names
