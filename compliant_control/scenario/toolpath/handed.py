"""A path's lists as JSON, in which a simulation hands them to its nodes bit for bit."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from compliant_control.scenario.declare import declaration
from compliant_control.scenario.through import Waypoints
from compliant_control.scenario.toolpath.source import Source, ToolPath

SUFFIX = ".toolpath"
FORMAT = 1
LISTS = [field.name for field in fields(ToolPath)]


def hand_over(path: dict[str, Any], file: Path) -> None:
    """Move the lists out of a path's plain settings, where they may be too long for a scenario."""
    lists = {name: path.pop(name) for name in LISTS}
    file = file.with_suffix(SUFFIX)
    file.write_text(json.dumps({"format": FORMAT, **lists}), "ascii")
    path.update(file=str(file), columns=None)


def read_handed(source: Source, lines: list[str]) -> ToolPath:
    """What `hand_over` wrote."""
    try:
        data = json.loads("".join(lines))
        if data["format"] != FORMAT:
            raise ValueError
        kinds = {name: declaration(Waypoints, name).kind for name in LISTS}
        return ToolPath(**{name: kind.parse(data[name], Path()) for name, kind in kinds.items()})
    except (ValueError, KeyError, TypeError):
        raise source.error(
            "is damaged, or of another release. Name the CAM file instead."
        ) from None
