"""How a setting is declared: its kind of value, unit, default and meaning."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import Any

from compliant_control.scenario.kinds import Kind

REQUIRED: Any = MISSING


@dataclass(frozen=True)
class Setting:
    """The declaration of one value, from which its check and its reference entry come."""

    kind: Kind
    unit: str
    meaning: str
    live: bool
    """Whether it may change while the controller runs."""


@dataclass(frozen=True)
class Section:
    """The declaration of a group of settings."""

    variants: Mapping[str, type]
    """The dataclass for each value of the section's `type`; the key is "" where there is none."""


def setting(kind: Kind, default: Any, unit: str, meaning: str, *, live: bool = False) -> Any:
    """A dataclass field that is a setting. A default of None means that it is derived or off."""
    return field(default=default, metadata={"declared": Setting(kind, unit, meaning, live)})


def section(cls: type, *, required: bool = False) -> Any:
    """A dataclass field that is a group of settings."""
    metadata = {"declared": Section({"": cls})}
    return field(metadata=metadata) if required else field(default_factory=cls, metadata=metadata)


def one_of(*variants: Any, default: Any = REQUIRED) -> Any:
    """A dataclass field that is one of several groups, chosen by its `type`."""
    declared = Section({cls.type: cls for cls in variants})
    return field(default=default, metadata={"declared": declared})


def optional_section(variants: Mapping[str, type]) -> Any:
    """A dataclass field that is None, or the group that `variants` has for its `type`."""
    return field(default=None, metadata={"declared": Section(variants)})


def declarations(cls: Any) -> Mapping[str, Setting | Section]:
    """The settings and sections of a group, by name."""
    return _declared(cls if isinstance(cls, type) else type(cls))


@cache
def _declared(cls: Any) -> Mapping[str, Setting | Section]:
    return {f.name: f.metadata["declared"] for f in fields(cls) if "declared" in f.metadata}


def declaration(group: Any, key: str) -> Setting:
    """The declaration of a dotted key, below an instance of a group."""
    *sections, name = key.split(".")
    for part in sections:
        group = getattr(group, part)
    found = declarations(group)[name]
    if isinstance(found, Section):
        raise KeyError(key)
    return found
