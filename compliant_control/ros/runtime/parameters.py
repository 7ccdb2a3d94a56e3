"""A node's options and its scenario's settings as ROS parameters, under the same dotted names."""

import json
from array import array
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from compliant_control.errors import CompliantControlError, Refused, ScenarioError, suggest
from compliant_control.ros.runtime.options import NodeOptions
from compliant_control.scenario import Scenario, flatten, load_scenario
from compliant_control.scenario.declare import declaration, declarations
from compliant_control.scenario.packed import PackedText, PackedWaypoints, packed
from compliant_control.scenario.reader import read_text

Options = TypeVar("Options", bound=NodeOptions)

OWNED_BY_ROS = ("qos_overrides.",)


class Parameters(Generic[Options]):
    """Declares the options, and the settings that start with `used`, and keeps them true.

    The node must have declared its overrides automatically: rclpy has no other way to list them.
    """

    def __init__(self, node: Node, cls: type[Options], used: tuple[str, ...]) -> None:
        self.on_change: Callable[[dict[str, Any]], None] = refuse_changes
        """Puts new values of settings into effect, all or none, or raises the reason."""
        self._node = node
        self._used = used
        self._shown: dict[str, Any] = {}
        self._showing = False
        given = _take_overrides(node, declarations(cls))
        own = {name: given.pop(name) for name in declarations(cls) if name in given}
        self.options = _options(cls, own)
        self._overrides = given
        self._fixed = flatten(self.options)
        self._declare(self.options, self._fixed)
        self.reload()
        self._show()
        node.add_on_set_parameters_callback(self._judge)

    def reload(self, changes: Mapping[str, Any] | None = None) -> None:
        """Read the file again, under all that was ever set by parameter."""
        overrides = {**self._overrides, **(changes or {})}
        self.scenario = packed(load_scenario(self.options.scenario, overrides))

    def adopt(self, scenario: Scenario) -> None:
        """Show the settings that now run, however they came to change."""
        self.scenario = scenario
        self._show()

    def is_live(self, name: str) -> bool:
        """Whether the parameter is a setting that may change while the controller runs."""
        try:
            return name in self._shown and declaration(self.scenario, name).live
        except KeyError:  # A section's type, or a setting of a path that has been replaced.
            return False

    def _show(self) -> None:
        shown = self._shown
        now = {k: v for k, v in flatten(self.scenario).items() if k.startswith(self._used)}
        self._showing = True
        try:
            for key in shown.keys() - now.keys():
                self._node.undeclare_parameter(key)
            self._declare(self.scenario, {k: v for k, v in now.items() if k not in shown})
            different = [key for key, value in now.items() if shown.get(key, value) != value]
            self._node.set_parameters(
                [Parameter(key, value=to_parameter(now[key])) for key in different]
            )
        finally:
            self._showing = False
            self._shown = now

    def _declare(self, group: Any, values: Mapping[str, Any]) -> None:
        declared = [_parameter(group, *item) for item in values.items()]
        self._node.declare_parameters("", declared, ignore_override=True)

    def _judge(self, parameters: list[Parameter]) -> SetParametersResult:
        ours = [p for p in parameters if p.name in self._shown or p.name in self._fixed]
        if self._showing or not ours:
            return SetParametersResult(successful=True)
        try:
            changes = self._changes(ours)
            if changes:
                self.on_change(changes)
        except CompliantControlError as error:
            reason = str(error).removeprefix(f"{self.scenario.source} (override): ")
            return SetParametersResult(successful=False, reason=reason)
        self._overrides |= changes
        self._store(parameters)
        return SetParametersResult(successful=True)

    def _changes(self, parameters: list[Parameter]) -> dict[str, Any]:
        """What differs from the present values, so that a dump of them can be loaded again."""
        changes = {}
        present = self._fixed | self._shown
        for parameter in parameters:
            name = parameter.name
            value = parameter.value
            if value is None:
                raise Refused(f'{name} cannot be deleted. For its default, set it to "null".')
            value = from_parameter(name, value.tolist() if isinstance(value, array) else value)
            now = present[name]
            if isinstance(now, (PackedWaypoints, PackedText)):
                now = to_parameter(now)
            same = (value, type(value) is bool) == (now, type(now) is bool)
            if not same or self.is_live(name):  # A topic may have changed it since it was shown.
                changes[name] = value
        refuse_changes({name: changes[name] for name in changes if name in self._fixed})
        return changes

    def _store(self, parameters: list[Parameter]) -> None:
        """rclpy stores this very list, so 20 can become the 20.0 that runs."""
        now = flatten(self.scenario)
        for index, name in enumerate(parameter.name for parameter in parameters):
            if name in self._shown and name in now:
                self._shown[name] = now[name]
                parameters[index] = Parameter(name, value=to_parameter(now[name]))


def configure(node: Node, cls: type[Options], used: tuple[str, ...]) -> tuple[Options, Scenario]:
    """The options and the scenario of a node whose parameters never change."""
    parameters = Parameters(node, cls, used)
    return parameters.options, parameters.scenario


def refuse_changes(changes: Mapping[str, Any]) -> None:
    """The `on_change` of a node that can change no setting while it runs."""
    for name in changes:
        raise Refused(f"{name} is read at start-up. Restart the node with -p {name}:=VALUE.")


def to_parameter(value: Any) -> Any:
    """A setting as ROS can hold it. None, mappings and nested lists become YAML text."""
    flat = isinstance(value, list) and {type(item) for item in value} in ({float}, {str})
    if flat or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, PackedWaypoints):
        return str(value)
    if isinstance(value, PackedText):
        return f"{len(value)} characters, too many to list"
    chunks = json.JSONEncoder(default=str).iterencode(value)  # `dumps` would hold the interpreter.
    return "".join(chunks)


def from_parameter(name: str, value: Any) -> Any:
    """A parameter as the scenario's kinds read it."""
    if isinstance(value, str) and (value.lstrip().startswith(("[", "{")) or value in ("null", "~")):
        return read_text(value, f"parameter {name}", Path.cwd())
    return value


def _take_overrides(node: Node, options: Iterable[str]) -> dict[str, Any]:
    """Undeclare the overrides that are ours, and return them. A shared file may hold others."""
    ours = [*options, *declarations(Scenario)]
    given = {}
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
