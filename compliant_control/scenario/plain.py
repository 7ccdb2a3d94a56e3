"""Turns a Scenario, or any part of one, back into plain data."""

from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from compliant_control.scenario.declare import Section, declarations


def to_dict(group: Any) -> dict[str, Any]:
    """Every setting as nested plain data. Those left to be derived are None."""
    data = {"type": group.type} if hasattr(group, "type") else {}
    for name, declared in declarations(group).items():
        value = getattr(group, name)
        nested = isinstance(declared, Section) and value is not None
        data[name] = to_dict(value) if nested else plain_data(value)
    return data


def flatten(group: Any, prefix: str = "") -> dict[str, Any]:
    """Every setting by its dotted key."""
    flat = {f"{prefix}type": group.type} if hasattr(group, "type") else {}
    for name, declared in declarations(group).items():
        value = getattr(group, name)
        if not isinstance(declared, Section):
            flat[prefix + name] = plain_data(value)
        elif value is not None:
            flat.update(flatten(value, f"{prefix}{name}."))
    return flat


def plain_data(value: Any) -> Any:
    """Any setting or section as `to_dict` has it."""
    if isinstance(value, tuple):
        return [plain_data(item) for item in value]
    if isinstance(value, dict):
        return {name: plain_data(item) for name, item in value.items()}
    if is_dataclass(value):
        return to_dict(value)
    return str(value) if isinstance(value, Path) else value
