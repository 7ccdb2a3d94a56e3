"""Writes docs/settings.md from the declarations.

python -m compliant_control.scenario.reference > docs/settings.md
"""

import sys
from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any

from compliant_control.scenario.declare import Section, Setting, declarations
from compliant_control.scenario.job import Step
from compliant_control.scenario.loader import MAX_FILES
from compliant_control.scenario.reader import MAX_BYTES, MAX_DEPTH, MAX_VALUES
from compliant_control.scenario.settings import Scenario

LEAD = f"""\
<!-- Generated: python -m compliant_control.scenario.reference > docs/settings.md -->
# Settings

A scenario is a YAML file with the sections below. Units are SI, and geometry is in the URDF's root
frame, or for the surface and the paths in that of `part`. Only the required settings need be given.
*Live* ones may change while the controller runs.

```yaml
extends: default
path: {{speed: 0.05, laps: 2}}
force: {{target: 15}}
```

- **`extends`** names a file, a shipped scenario, or a list of them. Later files win key by key, and
  the file itself wins over all. A new `type` keeps only the keys that all types share.
- **`--set force.target=15`** overrides one setting on the command line. The value is YAML, so a
  list is `--set 'path.center=[0.8, 0, 0.5]'`, and `null` brings back the default.
- **File names** are absolute, `package://`, or relative to the file that holds them (with `--set`,
  to the current folder).
- **Forms.** `20`, `20.0` and `2e1` are the same number. A file may be UTF-8, UTF-16 or
  Windows-1252, with any line ends, and may use anchors and `<<`.
- **Mistakes.** An unknown or duplicate key, a wrong shape, a value out of range or a missing file
  gets one message with the file, the key and the fix, and exit status 2.
- **Size.** A file holds at most {MAX_BYTES // 10**6} MB, {MAX_DEPTH} levels and \
{MAX_VALUES} short values once its aliases
  are expanded. `extends` takes in at most {MAX_FILES} files.
"""
TRUE_SURFACE = """\
### plant.surface

The true surface, with the keys of `surface` and any type but `unknown`. Default: the described
one; for an unknown one, waves through the path's first point. The type `waves` takes:
"""


def render() -> str:
    """The whole page, as Markdown."""
    parts = [LEAD, _table(Scenario, "", _settings(Scenario))]
    for name, declared in declarations(Scenario).items():
        if isinstance(declared, Section) and declared.variants:
            parts += _section(name, declared.variants)
    parts += ["## job\n", f"{Step.__doc__}\n", _table(Step, "", _settings(Step))]
    return "\n".join(parts)


def _section(name: str, variants: Mapping[str, type]) -> list[str]:
    """What all the variants share, and then what each adds."""
    first = next(iter(variants.values()))
    common = next(
        cls for cls in first.__mro__ if all(issubclass(v, cls) for v in variants.values())
    )
    shared = _settings(common)
    parts = [f"{'#' * (2 + name.count('.'))} {name}\n", f"{common.__doc__}\n"]
    if "" not in variants:
        parts.append(f"`{name}.type` is required: {', '.join(f'`{v}`' for v in variants)}.\n")
    if shared:
        parts.append(_table(common, f"{name}.", shared))
    for variant, cls in variants.items():
        if own := {key: value for key, value in _settings(cls).items() if key not in shared}:
            parts += [f"### {name}.type: {variant}\n", _table(cls, f"{name}.", own)]
        for key, inner in declarations(cls).items():
            if isinstance(inner, Section) and key not in declarations(common):
                parts += _section(f"{name}.{key}", inner.variants)
    for key, inner in declarations(common).items():
        if isinstance(inner, Section) and key == "surface":
            waves = inner.variants["waves"]
            parts += [TRUE_SURFACE, _table(waves, f"{name}.{key}.", _settings(waves))]
        elif isinstance(inner, Section):
            parts += _section(f"{name}.{key}", inner.variants)
    return parts


def _settings(cls: type) -> dict[str, Setting]:
    return {name: what for name, what in declarations(cls).items() if isinstance(what, Setting)}


def _table(cls: type, prefix: str, settings: dict[str, Setting]) -> str:
    defaults = {field.name: field.default for field in fields(cls)}
    rows = [("Key", "Default", "Unit", "Value", "Meaning"), ("---",) * 5]
    for name, what in settings.items():
        meaning = what.meaning + (" *Live.*" if what.live else "")
        default = _default(defaults[name])
        rows.append((f"`{prefix}{name}`", default, what.unit, what.kind.describe(), meaning))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _default(value: Any) -> str:
    if value is MISSING:
        return "required"
    return "–" if value in (None, ()) else f"`{_typed(value)}`"


def _typed(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_typed, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


if __name__ == "__main__":
    sys.stdout.buffer.write(render().encode())
