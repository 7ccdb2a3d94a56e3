"""Every setting, declared once, and the loader that checks a file against the declarations."""

from compliant_control.scenario.loader import (
    changed,
    load_scenario,
    parse_assignments,
    scenario_from_dict,
)
from compliant_control.scenario.plain import flatten, to_dict
from compliant_control.scenario.settings import Scenario

__all__ = [
    "Scenario",
    "changed",
    "flatten",
    "load_scenario",
    "parse_assignments",
    "scenario_from_dict",
    "to_dict",
]
