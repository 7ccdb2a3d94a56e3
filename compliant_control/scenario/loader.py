"""Builds a checked Scenario from files and overrides."""

import os
from collections.abc import Iterable
from collections.abc import Mapping as AnyMapping
from dataclasses import MISSING, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

from compliant_control.errors import ScenarioError, suggest
from compliant_control.scenario.application import TASK_SECTIONS, SurfaceTask
from compliant_control.scenario.declare import Section, Setting, declarations
from compliant_control.scenario.kinds import Choice, Groups
from compliant_control.scenario.plain import to_dict
from compliant_control.scenario.reader import Mapping, Origin, read_file, read_text
from compliant_control.scenario.settings import Scenario
from compliant_control.share import share_directory

MAX_FILES = 32
"""The most files that `extends` takes in, as a list of them at each level could multiply."""


def load_scenario(
    file: str | os.PathLike[str] = "default", overrides: AnyMapping[str, Any] | None = None
) -> Scenario:
    """Read a scenario file, or a shipped one by name. `overrides` maps dotted keys to values."""
    path = find_scenario(str(file), Path())
    if path.parent == share_directory() / "config" / "drivers":
        raise ScenarioError(
            f"{file} is a driver's profile, with no arm and no task. Put this line in your "
            f"scenario: extends: {path.stem}"
        )
    return _finish(with_bases(read_file(path), path), overrides or {}, str(path))


def scenario_from_dict(
    data: AnyMapping[str, Any], source: str = "scenario", description: str | None = None
) -> Scenario:
    """A scenario from nested plain data, such as `to_dict` gives, and perhaps its URDF text."""
    scenario = _finish(located(dict(data), Origin(source, Path.cwd())), {}, source)
    return replace(scenario, description=description)


def changed(scenario: Scenario, overrides: AnyMapping[str, Any]) -> Scenario:
    """The scenario with some dotted keys set anew, checked like a file."""
    tree = located(to_dict(scenario), Origin(scenario.source, Path.cwd()))
    description = None if "robot.urdf" in overrides else scenario.description
    finished = _finish(tree, overrides, scenario.source)
    return replace(finished, description=description, learnt=scenario.learnt)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Overrides from `key=value` words, the value in YAML."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise ScenarioError(f"--set {assignment}: write key=value, such as force.target=15.")
        overrides[key.strip()] = read_text(value, f"--set {key}", Path.cwd())
    return overrides


def find_scenario(name: str, folder: Path, context: str = "") -> Path:
    """The file of that name, from `folder`, or else the shipped scenario or driver profile."""
    config = share_directory() / "config"
    shelves = (config, config / "drivers")
    candidates = (shelf / file for shelf in shelves for file in (f"{name}.yaml", name))
    for path in (folder / os.path.expanduser(name), *candidates):
        if os.path.exists(path) and not os.path.isdir(path):
            return path
    shipped = sorted(path.stem for shelf in shelves for path in shelf.glob("*.yaml"))
    raise ScenarioError(
        f"{context}{name}: no such file, and no shipped scenario of that name. Give the path of a "
        f"YAML file, or a name. {suggest(name, shipped)}"
    )


def located(value: Any, origin: Origin) -> Any:
    """Plain data as the reader would give it."""
    if isinstance(value, (list, tuple)) and value and isinstance(value[0], dict):
        return [located(item, origin) for item in value]
    if not isinstance(value, dict):
        return value
    mapping = Mapping(origin)
    for key, item in value.items():
        mapping.put(str(key), located(item, origin), origin)
    return mapping


def with_bases(own: Mapping, path: Path) -> Mapping:
    """What was read at `path`, laid over all that it extends."""
    return _with_bases(own, path, [path], ())


def _with_bases(own: Mapping, path: Path, read: list[Path], chain: tuple[Path, ...]) -> Mapping:
    chain = (*chain, path.resolve())
    tree = Mapping(Origin(str(path), own.origin.folder))
    bases = own.pop("extends", None) or []
    for base in bases if isinstance(bases, list) else [bases]:
        origin = own.origins["extends"]
        found = find_scenario(str(base), origin.folder, f"{origin.place}: extends ")
        if found.resolve() in chain:
            raise ScenarioError(f"{chain[-1]}: extends leads back to {found}. Break the cycle.")
        read.append(found)
        if len(read) > MAX_FILES:
            raise ScenarioError(f"{read[0]}: extends takes in over {MAX_FILES} files. Use fewer.")
        _merge(tree, _with_bases(read_file(found), found, read, chain), Scenario)
    _merge(tree, own, Scenario)
    return tree


def _merge(tree: Mapping, newer: Mapping, cls: type | None) -> None:
    """Lay `newer` over `tree`. A new `type` keeps only the keys that all types share."""
    if cls is Scenario and "job" not in newer:
        _pass_to_steps(tree, newer)
    for key, value in newer.items():
        older = tree.get(key)
        if cls is Scenario and key == "job" and isinstance(value, list):
            value = [_spelt_out(step) for step in value]
        declared = declarations(cls).get(key) if cls else None
        if isinstance(declared, Section) and value is None and older is not None:
            continue
        if not (isinstance(older, Mapping) and isinstance(value, Mapping)):
            tree.put(key, value, newer.origins[key])
            continue
        variants = declared.variants if isinstance(declared, Section) else {}
        if len(variants) > 1 and _changes_type(older, value):
            for name in list(older):
                if not all(name in declarations(variant) for variant in variants.values()):
                    del older[name]
        _merge(older, value, variants.get(""))


def _steps(tree: Mapping) -> list[Mapping]:
    job = tree.get("job")
    return [step for step in job if isinstance(step, Mapping)] if isinstance(job, list) else []


def _spelt_out(step: Any) -> Any:
    """A step with its short forms, `force: 20` and `speed: 0.1`, in their sections."""
    if not isinstance(step, Mapping):
        return step
    if isinstance(step.get("force"), (str, Real)):
        step["force"] = located({"target": step["force"]}, step.origins["force"])
    if isinstance(step.get("path"), Mapping) and step.get("speed") is not None:
        step["path"].put("speed", step.pop("speed"), step.origins["speed"])
    return step


def _pass_to_steps(tree: Mapping, newer: Mapping) -> None:
    """Keys of `path` and `force` change each step of an older job. A `path.type` replaces it."""
    steps = _steps(tree)
    path = newer.get("path")
    if steps and isinstance(path, Mapping) and path.get("type") is not None:
        _take_first_step(tree)
        del tree["job"]
        return
    for step in steps:
        for name in ("path", "force"):
            if isinstance(newer.get(name), Mapping) and isinstance(step.get(name), Mapping):
                _merge(step[name], newer[name], None)


def _take_first_step(tree: Mapping) -> None:
    """Give the scenario's force to the steps that lack one. Then take the first step's."""
    steps = _steps(tree)
    for step in steps:
        if step.get("force") is None and tree.get("force") is not None:
            step.put("force", tree["force"], tree.origins["force"])
    for name in ("path", "force"):
        if steps and steps[0].get(name) is not None:
            tree.put(name, steps[0][name], steps[0].origins[name])


def _changes_type(older: Mapping, newer: Mapping) -> bool:
    types = (older.get("type"), newer.get("type"))
    return None not in types and str(types[0]).lower() != str(types[1]).lower()


def override(tree: Mapping, overrides: AnyMapping[str, Any], source: str) -> None:
    """Lay values by their dotted keys over the tree, and give each step of a job its force."""
    for key in sorted(overrides, key=lambda key: not key.endswith(".type")):
        nested = overrides[key]
        for part in reversed(key.split(".")):
            nested = {part: nested}
        _merge(tree, located(nested, Origin(f"{source} (override)", Path.cwd())), Scenario)
    _take_first_step(tree)


def built(tree: Mapping, key: str) -> Any:
    """One of the tree's top-level settings or sections, checked."""
    declared = declarations(Scenario)
    if key not in declared:
        raise ScenarioError(f"{tree.origins[key].place}: unknown key {key}. {_hint(key, declared)}")
    return _value(declared[key], tree[key], tree.origins[key], key)


def _finish(tree: Mapping, overrides: AnyMapping[str, Any], source: str) -> Scenario:
    override(tree, overrides, source)
    settled = _settled_by_kind(tree)
    if tree.get("job") is not None:
        job = built(tree, "job")
        del tree["job"], tree["path"]
        settled |= {"job": job, "path": job[0].path}
    return _build(Scenario, tree, "", source=source, **settled)


def _settled_by_kind(tree: Mapping) -> dict[str, Any]:
    """None for each section that the scenario's kind does not need, and no check if it has none.

    Such a section may still be given, as it is by `extends` and in older recordings.
    """
    kind = SurfaceTask()
    if tree.get("application") is not None:
        kind = built(tree, "application")
    absent: dict[str, Any] = {name: None for name in TASK_SECTIONS if name not in kind.needs}
    return absent if kind.checked else absent | {"check": False}


def _build(cls: Any, tree: Mapping, prefix: str, **settled: Any) -> Any:
    """`settled` values take the place of the tree's, which are only checked."""
    declared = declarations(cls)
    for key in tree:
        if key not in declared and not (key == "type" and hasattr(cls, "type")):
            hint = _hint(key, declared)
            raise ScenarioError(f"{tree.origins[key].place}: unknown key {prefix}{key}. {hint}")
    values = {}
    required = {f.name for f in fields(cls) if f.default is f.default_factory is MISSING}
    for name, what in declared.items():
        if tree.get(name) is not None:
            values[name] = _value(what, tree[name], tree.origins[name], prefix + name)
        elif name in required and name not in settled:
            raise ScenarioError(f"{tree.origin.place}: {prefix}{name} is missing. {_wanted(what)}")
    try:
        return cls(**values | settled)
    except ValueError as error:
        raise ScenarioError(f"{tree.origin.place}: {error}") from None


def _hint(key: str, valid: Iterable[str]) -> str:
    """The likely fix for an unknown key."""
    if key.isdigit():
        return "Use a decimal point, not a comma."
    if ":" in key or "=" in key:
        return "Write key: value, with a space after the colon."
    if "." in key:
        return "In a file, nest the keys: force: {target: 20}."
    return suggest(key, valid)


def _wanted(what: Setting | Section) -> str:
    if isinstance(what, Setting):
        return f"Give {what.kind.describe()}: {what.meaning[0].lower()}{what.meaning[1:]}"
    if "" in what.variants:
        return f"Give a section with keys from: {', '.join(declarations(what.variants['']))}."
    return f"Give a section whose type is {' or '.join(what.variants)}."


def _value(what: Setting | Section, value: Any, origin: Origin, key: str) -> Any:
    if isinstance(what, Setting):
        try:
            parsed = what.kind.parse(value, origin.folder)
        except (ValueError, OSError) as error:
            raise ScenarioError(f"{origin.place}: {key} {error}") from None
        if not isinstance(what.kind, Groups):
            return parsed
        each = Section({"": what.kind.group})
        return tuple(_value(each, item, origin, f"{key}.{i}") for i, item in enumerate(parsed, 1))
    if not isinstance(value, Mapping):
        raise ScenarioError(f"{origin.place}: {key} must hold key: value pairs. {_wanted(what)}")
    variant = ""
    if variant not in what.variants:
        if value.get("type") is None:
            raise ScenarioError(f"{origin.place}: {key}.type is missing. {_wanted(what)}")
        chooser = Setting(Choice(*what.variants), "", "", live=False)
        variant = _value(chooser, value["type"], value.origins["type"], f"{key}.type")
    return _build(what.variants[variant], value, f"{key}.")
