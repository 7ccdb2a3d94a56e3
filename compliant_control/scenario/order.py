"""An order: a job as it is sent to a running controller. See docs/cell.md.

Its text is that of a scenario, or of a part of one. Each of its `SECTIONS` takes the place of the
controller's own. The rest of a scenario cannot change any more, and is only compared.
"""

import json
from collections.abc import Iterator
from collections.abc import Mapping as AnyMapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from compliant_control.errors import ScenarioError
from compliant_control.scenario.kinds import Text
from compliant_control.scenario.loader import built, find_scenario, located, override, with_bases
from compliant_control.scenario.plain import flatten, plain_data, to_dict
from compliant_control.scenario.reader import Mapping, Origin, read_file, read_text
from compliant_control.scenario.settings import Scenario
from compliant_control.scenario.task import PartSettings

SECTIONS = ("part", "surface", "path", "force", "job")
COMPARED = ("robot", "tool", "sensor", "control", "limits", "margins")
IGNORED = ("plant", "driver", "check")
FILES = ("urdf", "xacro_args", "learn_file")
"""Settings that are not compared, as another computer has other files."""
TOOL = ("tool.", "robot.tool_frame", "robot.tool_offset", "robot.tool_rpy")
"""A job for another tool is refused. Any other difference is a warning."""
UNNAMED = "job"


@dataclass(frozen=True)
class Order:
    """Checked as far as it can be without the controller's scenario."""

    name: str | None = None
    id: str | None = None
    """The sender's own mark, by which it finds the answer."""
    sections: dict[str, Any] = field(default_factory=dict)
    obstacles: dict[str, Any] = field(default_factory=dict)
    """Shapes by name. None removes one."""
    compared: dict[str, Any] = field(default_factory=dict)
    """What it states of COMPARED, as plain data."""

    @staticmethod
    def of(scenario: Scenario) -> "Order":
        """All of a scenario's job."""
        steps = ("job",) if scenario.job else ("path", "force")
        sections = {key: getattr(scenario, key) for key in ("part", "surface", *steps)}
        return Order(name_of(scenario), None, sections, scenario.obstacles or {})

    def applied(self, scenario: Scenario) -> Scenario:
        """The scenario with this for its job. Raises ScenarioError if the two do not agree."""
        sections = dict(self.sections)
        if "path" in sections:
            sections["job"] = None
        elif "force" in sections and scenario.job:
            sections["job"] = tuple(replace(one, force=sections["force"]) for one in scenario.job)
        if steps := sections.get("job"):
            sections |= {"path": steps[0].path, "force": steps[0].force}
        shapes = (scenario.obstacles or {}) | self.obstacles
        obstacles = {name: shape for name, shape in shapes.items() if shape}
        source = self.name or scenario.source
        try:
            return replace(scenario, **sections, obstacles=obstacles or None, source=source)
        except ValueError as error:
            raise ScenarioError(f"{source}: {error}") from None

    def differences(self, scenario: Scenario) -> list[str]:
        """A sentence for each setting that stays otherwise. Raises ScenarioError for the tool."""
        source = self.name or UNNAMED
        sentences = []
        for key, ours, theirs in self._differing(scenario, Origin(source, Path.cwd())):
            what = f"{key} is {theirs} in the job, and {ours} in the controller"
            if key.startswith(TOOL):
                raise ScenarioError(
                    f"{source}: is for another tool: {what}. Restart the controller with that tool."
                )
            sentences.append(f"{what}, which keeps its own.")
        return sentences

    def _differing(self, scenario: Scenario, origin: Origin) -> Iterator[tuple[str, Any, Any]]:
        for name, stated in self.compared.items():
            own = scenario.tool_shape if name == "tool" else getattr(scenario, name)
            kept = {key: value for key, value in to_dict(own).items() if key not in FILES}
            merged = stated if name == "tool" else _over(kept, stated)
            theirs = flatten(built(located({name: merged}, origin), name), f"{name}.")
            ours = flatten(own, f"{name}.")
            for key, value in theirs.items():
                if value != ours.get(key) and not key.endswith(FILES):
                    yield key, ours.get(key), value


def name_of(scenario: Scenario) -> str:
    """What its job is called: the name of its file, or that of the order that it came by."""
    file = Path(scenario.source)
    return file.stem if file.suffix in (".yaml", ".yml") else scenario.source


def order_in_file(file: str, overrides: AnyMapping[str, Any] | None = None) -> Order:
    """That of a file, or of a shipped scenario. Raises ScenarioError."""
    path = find_scenario(file, Path())
    return _order(read_file(path), path, overrides or {}, path.stem)


def order_in_text(text: str, *, files: bool = True) -> Order:
    """That of a message, in JSON or YAML. Without `files`, it may name none."""
    try:
        tree = located(json.loads(text), Origin(UNNAMED, Path.cwd()))  # Quick, for a mesh.
    except (ValueError, RecursionError):
        tree = read_text(text, UNNAMED, Path.cwd())
    if not isinstance(tree, Mapping):
        raise ScenarioError(
            f"The job holds no settings. Give it some of {', '.join(SECTIONS)}; or name a file "
            "with extends: FILE."
        )
    if not files and _names_file(tree):
        raise ScenarioError("The job names a file, which a recorded one never does.")
    base = tree.get("extends")
    return _order(tree, Path(UNNAMED), {}, Path(base).stem if isinstance(base, str) else None)


def to_data(order: Order) -> dict[str, Any]:
    """What `order_in_text` reads back, as nested data."""
    own = {"name": order.name, "id": order.id, "obstacles": order.obstacles, **order.sections}
    return {"format": 1, **plain_data(own), **order.compared}


def _order(own: Mapping, path: Path, overrides: AnyMapping[str, Any], name: str | None) -> Order:
    tree = with_bases(own, path)
    override(tree, overrides, str(path))
    labels = {key: _label(tree, key) for key in ("name", "id")}
    if tree.get("application") is not None:
        raise ScenarioError(f"{path}: is an application, and has no job. Give a surface task.")
    stated = {key: value for key, value in tree.items() if value is not None and key not in IGNORED}
    if "job" in stated:
        stated = {key: value for key, value in stated.items() if key not in ("path", "force")}
    compared = {key: stated.pop(key) for key in COMPARED if isinstance(stated.get(key), dict)}
    compared = {
        key: {k: v for k, v in of.items() if k not in FILES} for key, of in compared.items()
    }
    values = {key: built(tree, key) for key in stated}
    sections = {key: values[key] for key in SECTIONS if key in values}
    if "tool_frame" in (robot := compared.get("robot", {})):  # A whole scenario has its defaults.
        sections.setdefault("part", PartSettings())
        compared.setdefault("tool", {"type": "ball", "radius": robot.get("tool_radius", 0.0)})
    obstacles = dict.fromkeys(stated.get("obstacles", ())) | values.get("obstacles", {})
    steps = sections.keys() - {"part"}
    name = labels["name"] or name or (UNNAMED if steps else None)
    return Order(name, labels["id"], sections, obstacles, compared)


def _label(tree: Mapping, key: str) -> str | None:
    value = tree.pop(key, None)
    try:
        return None if value is None else Text().parse(str(value), Path())[:200]
    except ValueError as error:
        raise ScenarioError(f"{tree.origins[key].place}: {key} {error}") from None


def _over(older: Any, newer: Any) -> Any:
    if not (isinstance(older, dict) and isinstance(newer, dict)):
        return newer
    return older | {key: _over(older.get(key), value) for key, value in newer.items()}


def _names_file(value: Any) -> bool:
    if isinstance(value, dict):
        own = isinstance(value.get("file"), str) or "extends" in value
        return own or any(map(_names_file, value.values()))
    return isinstance(value, list) and any(_names_file(v) for v in value if isinstance(v, dict))
