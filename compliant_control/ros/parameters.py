"""A node's options and its scenario's settings as ROS parameters, under the same dotted names."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from compliant_control.errors import ScenarioError, suggest
from compliant_control.ros.options import NodeOptions
from compliant_control.scenario import Scenario, flatten, load_scenario
from compliant_control.scenario.declare import declaration, declarations
from compliant_control.scenario.reader import read_text

Options = TypeVar("Options", bound=NodeOptions)

OWNED_BY_ROS = ("qos_overrides.",)


def configure(node: Node, cls: type[Options], used: tuple[str, ...]) -> tuple[Options, Scenario]:
    """Read the start-up overrides, and declare the options and the settings that start with `used`.

    The node must have declared its overrides automatically: rclpy has no other way to list them.
    """
    given = _take_overrides(node, declarations(cls))
    options = _options(cls, {name: given.pop(name) for name in declarations(cls) if name in given})
    scenario = load_scenario(options.scenario, given)
    settings = {key: value for key, value in flatten(scenario).items() if key.startswith(used)}
    declared = [_parameter(options, *item) for item in flatten(options).items()]
    declared += [_parameter(scenario, *item) for item in settings.items()]
    node.declare_parameters("", declared, ignore_override=True)
    fixed = {name for name, _, _ in declared}
    node.add_on_set_parameters_callback(lambda changes: _refuse(changes, fixed))
    return options, scenario


def to_parameter(value: Any) -> Any:
    """A setting as ROS can hold it. None, mappings and nested lists become YAML text."""
    flat = isinstance(value, list) and {type(item) for item in value} in ({float}, {str})
    return value if flat or isinstance(value, (bool, int, float, str)) else json.dumps(value)


def from_parameter(name: str, value: Any) -> Any:
    """A parameter as the scenario's kinds read it."""
    if isinstance(value, str) and (value.lstrip().startswith(("[", "{")) or value in ("null", "~")):
        return read_text(value, f"parameter {name}", Path.cwd())
    return value


def _take_overrides(node: Node, options: Iterable[str]) -> dict[str, Any]:
    """Undeclare the overrides that are ours, and return them. A shared file may hold others."""
    ours, given = [*options, *declarations(Scenario)], {}
    for name, parameter in node.get_parameters_by_prefix("").items():
        if name in ours or ("." in name and not name.startswith(OWNED_BY_ROS)):
            given[name] = from_parameter(name, parameter.value)
            node.undeclare_parameter(name)
        elif get_close_matches(name, ours, cutoff=0.8):
            raise ScenarioError(f"There is no parameter {name}. {suggest(name, ours)}")
    return given


def _options(cls: type[Options], given: dict[str, Any]) -> Options:
    if not given.get("scenario"):
        raise ScenarioError(
            "The parameter scenario is missing. Add: --ros-args -p scenario:=task.yaml"
        )
    values = {}
    for name, value in given.items():
        try:
            if value not in (None, ""):
                values[name] = declaration(cls, name).kind.parse(value, Path.cwd())
        except ValueError as error:
            raise ScenarioError(f"The parameter {name} {error}") from None
    return cls(**values)


def _parameter(group: Any, key: str, value: Any) -> tuple[str, Any, ParameterDescriptor]:
    descriptor = ParameterDescriptor(dynamic_typing=True)
    if not key.endswith(".type"):
        setting = declaration(group, key)
        descriptor.description = setting.meaning + (f" [{setting.unit}]" if setting.unit else "")
        descriptor.additional_constraints = setting.kind.describe()
    return key, to_parameter(value), descriptor


def _refuse(changes: list[Any], fixed: set[str]) -> SetParametersResult:
    for name in (change.name for change in changes if change.name in fixed):
        reason = f"{name} is read at start-up. Restart the node with -p {name}:=VALUE."
        return SetParametersResult(successful=False, reason=reason)
    return SetParametersResult(successful=True)
