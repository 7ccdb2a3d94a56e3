"""A six-legged platform that keeps its top still on a moving base."""

from collections.abc import Sequence

from compliant_control.applications.stewart_platform.controller import Controller
from compliant_control.applications.stewart_platform.mechanism import JOINT_NAMES, Mechanism
from compliant_control.applications.stewart_platform.plant import Plant
from compliant_control.scenario import Scenario

__all__ = ["Controller", "Mechanism", "Plant", "joint_names"]


def joint_names(scenario: Scenario) -> Sequence[str]:
    return JOINT_NAMES
