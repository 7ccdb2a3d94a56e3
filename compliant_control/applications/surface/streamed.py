"""A path that is sent to a running controller, as points or as poses in the root frame."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.errors import Refused
from compliant_control.scenario import Scenario, through
from compliant_control.scenario.declare import declaration
from compliant_control.scenario.task import PartSettings
from compliant_control.task.frame import PartFrame

COLUMNS = ("waypoints", "axes", "headings")
"""What each three numbers of a row are: a point, and perhaps the tool's +z and its +x there."""


def scenario_through(scenario: Scenario, rows: Any) -> Scenario:
    """The scenario with one pass along the rows for its job."""
    frame = PartFrame.of(scenario)
    given = {}
    try:
        table = np.asarray(rows)
        posed = table.ndim == 2 and table.shape[1] in (6, 9)
        parts = np.split(table, table.shape[1] // 3, axis=1) if posed else [table]
        for name, part in zip(COLUMNS, parts, strict=False):
            given[name] = declaration(through.Polyline, name).kind.parse(part.tolist(), Path())
    except ValueError as error:
        raise Refused(f"The new path {error}") from None
    if frame.settings != PartSettings():
        for name, part in given.items():
            moved = frame.points_in_part(part) if name == "waypoints" else part @ frame.rotation
            given[name] = tuple(map(tuple, moved.tolist()))
    return replace(scenario.through(**given), source="The new path")
