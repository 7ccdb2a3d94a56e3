"""One arm or two carry a load and squeeze it: the dissertation's systems I and III."""

from collections.abc import Sequence

from compliant_control.applications.shared_load.controller import Controller
from compliant_control.applications.shared_load.grasp import names_of, settings_of
from compliant_control.applications.shared_load.plant import Plant
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

__all__ = ["Controller", "Plant", "joint_names"]


def joint_names(scenario: Scenario) -> Sequence[str]:
    return names_of(Arm(scenario), settings_of(scenario).arms)
