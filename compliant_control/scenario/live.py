"""Changes to the settings that are live, quick enough for a running loop."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from compliant_control.errors import Refused, suggest
from compliant_control.scenario.declare import declaration
from compliant_control.scenario.job import Step
from compliant_control.scenario.plain import flatten
from compliant_control.scenario.settings import Scenario

_NOWHERE = Path()


def with_live(scenario: Scenario, settings: Mapping[str, Any]) -> Scenario:
    """The scenario with live settings changed. None restores a default that is derived."""
    sections: dict[str, dict[str, Any]] = {}
    for key, value in settings.items():
        section, _, name = key.partition(".")
        sections.setdefault(section, {})[name] = _parse(scenario, key, value)
    if "force" in sections:
        sections["force"]["profile"] = None
    try:
        groups = {name: replace(getattr(scenario, name), **new) for name, new in sections.items()}
        if scenario.job:
            groups["job"] = tuple(_with(step, sections) for step in scenario.job)
        return replace(scenario, **groups)
    except ValueError as error:
        raise Refused(str(error)) from None


def _with(step: Step, sections: dict[str, dict[str, Any]]) -> Step:
    path = replace(step.path, **sections.get("path", {}))
    return replace(step, path=path, force=replace(step.force, **sections.get("force", {})))


def _parse(scenario: Scenario, key: str, value: Any) -> Any:
    if not _is_live(scenario, key):
        live = [name for name in flatten(scenario) if _is_live(scenario, name)]
        raise Refused(f"{key} cannot change while the controller runs. {suggest(key, live)}")
    if value is None and key.startswith("control."):
        return None
    try:
        return declaration(scenario, key).kind.parse(value, _NOWHERE)
    except ValueError as error:
        raise Refused(f"{key} {error}") from None


def _is_live(scenario: Scenario, key: str) -> bool:
    try:
        return declaration(scenario, key).live
    except (AttributeError, KeyError, TypeError):
        return False
