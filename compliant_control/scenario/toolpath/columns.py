"""The columns that a tool path's table may have, their names and their units."""

import math
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from compliant_control.errors import suggest
from compliant_control.scenario.headings import name_key, split_unit
from compliant_control.scenario.kinds import Kind

ColumnChoice = tuple[int | str, ...] | dict[str, int | str]
"""The value of path.columns: a heading or a number for x, y and z, or for any quantities."""

XYZ = ("x", "y", "z")
NORMAL = ("nx", "ny", "nz")
TOOL_AXIS = ("i", "j", "k")
QUATERNION = ("qx", "qy", "qz", "qw")
ANGLES = ("roll", "pitch", "yaw")

LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "um": 1e-6, "in": 0.0254, "inch": 0.0254}
FEEDS = {
    f"{length}/{time}": LENGTHS[length] / seconds
    for length in ("mm", "cm", "m", "in")
    for time, seconds in (("min", 60), ("s", 1), ("sec", 1))
} | {"mmpm": 0.001 / 60, "ipm": 0.0254 / 60}
UNITS: dict[str, dict[str, float]] = {
    **dict.fromkeys(XYZ, LENGTHS),
    **{name: {} for name in (*NORMAL, *TOOL_AXIS, *QUATERNION, "stroke")},
    **{name: {"rad": 1.0, "deg": math.pi / 180, "degrees": math.pi / 180} for name in ANGLES},
    "feed": FEEDS,
    "force": {"N": 1.0, "kN": 1e3, "lbf": 4.4482216152605, "kgf": 9.80665},
}
"""For each quantity, the size of its units in SI units."""

_OWNER = "(?:field|tcp|tool|tip|eef?|target|actual|pose|path|waypoint)"
_PLACE = "(?:position|pos|point|pt|p|coordinate|coord|location|translation)"
_NAMES = {
    **{a: f"{_OWNER}{{0,3}}{_PLACE}?{a}(?:{_PLACE}|{_OWNER})?" for a in XYZ},
    **{f"n{a}": f"(?:surface)?(?:normal|norm|n){a}|{a}normal" for a in XYZ},
    **{a: f"(?:tool)?(?:axis)?{a}" for a in TOOL_AXIS},
    **{f"q{a}": f"{_OWNER}{{0,3}}(?:orientation|quaternion|quat|q){a}" for a in "xyzw"},
    **{a: f"{_OWNER}{{0,3}}{a}" for a in ANGLES},
    "feed": "feedrate|feed|(?:tcp|tool|path)?speed|velocity",
    "force": "(?:normal|target|contact)?force|fn",
    "stroke": "stroke(?:id|no|number|index)?",
}
_PATTERNS = {
    quantity: re.compile(f"(?:{names})(?P<unit>|{'|'.join(map(name_key, UNITS[quantity]))})")
    for quantity, names in _NAMES.items()
}


@lru_cache(maxsize=1024)
def meaning(heading: str) -> tuple[str | None, str]:
    """The quantity that a heading names, if any, and its unit: `tcp_x_mm` is x in mm."""
    name, unit = split_unit(heading[:200])
    key = name_key(name)
    for quantity, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(key):
            return quantity, unit or match["unit"]
    return None, unit


def is_plain(heading: str) -> bool:
    """Whether a heading is a plain name of a coordinate, which is preferred to `tcp_x`."""
    return bool(re.fullmatch("(pos|position)?[xyz]", name_key(split_unit(heading)[0])))


def chosen(columns: ColumnChoice | None) -> dict[str, tuple[int | str, str]]:
    """For each quantity in path.columns, its column, and the unit that its key gives."""
    pairs = columns.items() if isinstance(columns, dict) else zip(XYZ, columns or (), strict=False)
    return {meaning(key)[0] or key: (column, meaning(key)[1]) for key, column in pairs}


class Columns(Kind):
    """Columns by their headings, or counted from 1."""

    what = "three headings or numbers from 1, or {x: 1, y: 2, z: 3, feed (mm/min): 4, …}"

    def parse(self, value: Any, folder: Path) -> ColumnChoice:
        if isinstance(value, (list, tuple)) and len(value) == 3:
            return tuple(self._column(item, value) for item in value)
        if not isinstance(value, dict):
            raise self.wrong(value)
        columns = {key: self._column(at, value) for key, at in value.items() if at is not None}
        for key in columns:
            if meaning(key)[0] is None:
                raise ValueError(f"has no quantity {key}. {suggest(key, UNITS)}")
        if len(chosen(columns)) < len(columns):
            raise self.wrong(value, "Give each quantity once.")
        return columns

    def _column(self, item: Any, value: Any) -> int | str:
        text = str(item).strip()
        if isinstance(item, bool) or not isinstance(item, (int, float, str)) or not text:
            raise self.wrong(value)
        if not re.fullmatch(r"[-+]?\d{1,9}(\.\d*)?", text):
            return text
        if float(text) < 1 or not float(text).is_integer():
            raise self.wrong(value, "The first column is 1.")
        return int(float(text))
