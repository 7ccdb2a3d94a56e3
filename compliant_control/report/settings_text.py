"""A scenario as the text of a file, short enough to read."""

from typing import Any

import yaml

from compliant_control.scenario import Scenario, to_dict

LONGEST_LIST = 40
"""Items, such as waypoints, beyond which a list is only counted."""


def settings_text(scenario: Scenario) -> str:
    """Every setting. Words stand in for a packed mesh, and for a path's long lists."""
    data = to_dict(scenario)
    for surface in (data["surface"], data["plant"]["surface"]):
        if surface and surface.pop("data", None):
            surface["file"] = "name the mesh's file here"
    for step in (data, *(data["job"] or ())):
        if step["path"]:
            step["path"] = {name: _short(value) for name, value in step["path"].items()}
    return yaml.safe_dump(data, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _short(value: Any) -> Any:
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        return f"{len(value)} items, which are left out here"
    return value
