"""An application's part of a report: a module here, named after its `type`.

It has `figures(run)`, `headline(run, summary)`, `sections(timeline)` and `Scene(scenario)`.
"""

from importlib import import_module
from typing import Any

from compliant_control.scenario import Scenario


def reporter(scenario: Scenario | None) -> Any | None:
    if scenario is None or scenario.application is None:
        return None
    return import_module(f"{__name__}.{scenario.application.type}")
