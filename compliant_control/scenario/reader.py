"""YAML, as people type it, to nested dictionaries of text that remember where each key stood.

PyYAML parses it, but its constructors do not build the values. `SafeLoader` makes False of a link
named `no`, and 8 of `010`; `BaseLoader` ignores `<<` and `null`. Both keep the last of two equal
keys in silence, forget the lines that messages cite, and put no bound on aliases.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from compliant_control.errors import ScenarioError
from compliant_control.scenario.text import file_text

MAX_BYTES = 1_000_000
MAX_VALUES = 500_000
"""Short values in a file once its aliases are expanded: a few lines can stand for billions."""
MAX_DEPTH = 20
"""Levels of nesting. Settings need a few, and the composer recurses through each."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Origin:
    """Where a value was written: for messages, and for the files that it names."""

    place: str
    folder: Path


class Mapping(dict[str, Any]):
    """A dictionary that knows its own origin, and that of each key."""

    def __init__(self, origin: Origin) -> None:
        super().__init__()
        self.origin = origin
        self.origins: dict[str, Origin] = {}

    def put(self, key: str, value: Any, origin: Origin) -> None:
        """Set a key, and note where it was written."""
        self[key] = value
        self.origins[key] = origin


def read_file(path: Path) -> Mapping:
    """The settings in a YAML file. Raises ScenarioError if it holds none."""
    text = file_text(
        path, MAX_BYTES, "is over 1 MB, too large for a scenario. Is it the right file?"
    )
    tree = read_text(text, str(path), path.resolve().parent)
    if not isinstance(tree, Mapping):
        raise ScenarioError(
            f"{path}: holds no settings. Give it the sections robot, surface, path and force."
        )
    return tree


def read_text(text: str, name: str, folder: Path) -> Any:
    """Any YAML value. Messages cite `name`, and file names in it are relative to `folder`."""
    text = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").splitlines())
    try:
        _check_depth(text, name)
        node = yaml.compose(text, _LOADER)
    except (yaml.YAMLError, UnicodeError) as error:
        raise ScenarioError(_explain(error, text, name)) from None
    return None if node is None else _Expander(name, folder).expand(node, ())


def _check_depth(text: str, name: str) -> None:
    """Refuse deep nesting before the composer, which recurses, meets it."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ScenarioError(f"{name}: nests over {MAX_DEPTH} levels deep. Check the brackets.")


def _explain(error: Exception, text: str, name: str) -> str:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"{name}: is not text. Save it as plain YAML, in UTF-8."
    lines = text.splitlines()
    line = lines[mark.line] if mark.line < len(lines) else ""
    fix = "Check the indentation, colons and brackets."
    if "\t" in line:
        fix = "Use spaces, not tabs."
    elif line.lstrip().startswith("```"):
        fix = "Remove the lines with ```, which are Markdown."
    return f"{name}:{mark.line + 1}: is not valid YAML ({getattr(error, 'problem', '')}). {fix}"


def _bulk(node: yaml.Node) -> int:
    """What a long text costs beyond one value: aliases can repeat it without bound, too."""
    return len(node.value) // 4 if isinstance(node, yaml.ScalarNode) else 0


@dataclass
class _Expander:
    """Resolves aliases and merges, within a budget."""

    name: str
    folder: Path
    budget: int = MAX_VALUES

    def expand(self, node: yaml.Node, keys: tuple[str, ...], depth: int = 0) -> Any:
        self.budget -= 1 + _bulk(node)
        if self.budget < 0 or depth > MAX_DEPTH:
            raise ScenarioError(
                f"{self.name}: {'.'.join(keys[:2])} expands without bound. Remove its aliases (*)."
            )
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.expand(item, keys, depth + 1) for item in node.value]
        return self._mapping(node, keys, depth)

    def _mapping(self, node: yaml.Node, keys: tuple[str, ...], depth: int) -> Mapping:
        mapping = Mapping(self._origin(node))
        merged = []
        for key_node, value_node in node.value:
            origin = self._origin(key_node)
            if not isinstance(key_node, yaml.ScalarNode):
                raise ScenarioError(f"{origin.place}: a key must be a name. Check the brackets.")
            key = key_node.value
            self.budget -= _bulk(key_node)
            value = self.expand(value_node, (*keys, key), depth + 1)
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
            elif key in mapping:
                raise ScenarioError(
                    f"{origin.place}: {'.'.join((*keys, key))} is a duplicate key, first given at "
                    f"{mapping.origins[key].place}. Keep one."
                )
            else:
                mapping.put(key, value, origin)
        for other in merged:
            if not isinstance(other, Mapping):
                raise ScenarioError(f"{mapping.origin.place}: << must name a group of settings.")
            for key in [key for key in other if key not in mapping]:
                mapping.put(key, other[key], other.origins[key])
        return mapping

    def _origin(self, node: yaml.Node) -> Origin:
        return Origin(f"{self.name}:{node.start_mark.line + 1}", self.folder)
