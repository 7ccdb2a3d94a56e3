"""A tool path from a CSV file.

A column that is only recognised by its heading, and cannot be understood, is listed as unused. One
that path.columns asks for is refused.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.scenario.kinds import Real
from compliant_control.scenario.table import NUMBER
from compliant_control.scenario.toolpath.columns import ANGLES, NORMAL, QUATERNION, TOOL_AXIS, XYZ
from compliant_control.scenario.toolpath.declared import FORCE, LARGEST_ANGLE, SPEED
from compliant_control.scenario.toolpath.poses import axes_and_headings
from compliant_control.scenario.toolpath.sheet import Sheet
from compliant_control.scenario.toolpath.source import Array, Source, ToolPath, as_tuples, is_unit

Found = dict[str, Any]
"""Fields of a ToolPath."""


def read_csv(source: Source, lines: list[str]) -> ToolPath:
    """The points of a table, with whatever else its columns say of each."""
    return _Reader(source, Sheet(source, lines)).read()


class _Reader:
    def __init__(self, source: Source, sheet: Sheet) -> None:
        self.source = source
        self.sheet = sheet
        self.lines = sheet.lines
        self.settled = {sheet.places[name] for name in XYZ}
        self.found: Found = {}

    def read(self) -> ToolPath:
        if not any(self.sheet.header) and not self.sheet.chosen:
            self._place_bare_columns()
        self.found["waypoints"] = self._points()
        self._take(["stroke"], [], self._lifts)
        self._take(NORMAL, ["normals"], lambda: {"normals": as_tuples(self._unit_rows(NORMAL))})
        self._take(QUATERNION, ["axes", "headings"], self._quaternions)
        self._take(ANGLES, ["axes", "headings"], self._angles)
        self._take(TOOL_AXIS, ["axes"], lambda: {"axes": as_tuples(-self._unit_rows(TOOL_AXIS))})
        self._take(["feed"], ["feed"], self._speeds)
        self._take(["force"], ["force"], self._forces)
        for at in range(len(self.sheet.header)):
            if at not in self.settled and any(self.sheet.cells(at)):
                self.source.note("these columns were not used", name=self.sheet.label(at))
        return ToolPath(**self.found, unused=self.source.unused())

    def _place_bare_columns(self) -> None:
        """Without a header, three columns are a point, and a unit vector after it is a normal."""
        filled = [at for at in range(len(self.sheet.header)) if any(self.sheet.cells(at))]
        if max(filled, default=0) < 3:
            return
        if max(filled) >= 5 and all(map(NUMBER.fullmatch, self.sheet.rows[0][1][3:6])):
            self.sheet.places |= {name: at for at, name in enumerate(NORMAL, 3)}
            if is_unit(self.sheet.numbers(NORMAL)).all():
                if "normals" not in self.source.ignore:
                    self.source.note("it has no header, so columns 4 to 6 were taken as normals")
                return
        raise self.source.error(
            f"has {max(filled) + 1} columns and no header. Say which are x, y and z, such as "
            "path.columns: [1, 2, 3]. Decimal commas need ; between the cells."
        )

    def _points(self) -> tuple[Any, ...]:
        points = self._filled(XYZ) * [self._length_unit(name) for name in XYZ]
        fix = (
            "Is it in millimetres? Then set path.scale to 0.001, or say so in the header: "
            "x (mm),y (mm),z (mm)"
        )
        self.source.check_points(points, self.lines, fix)
        return as_tuples(points)

    def _length_unit(self, name: str) -> float:
        if self.sheet.unit(name):
            return self.source.stated_unit(self.sheet.size(name))
        return self.source.scale or 1.0

    def _take(self, names: Sequence[str], gives: list[str], read: Callable[[], Found]) -> None:
        """Read one group of columns, unless it is absent or ignored, or another gave the same."""
        places = [self.sheet.places[name] for name in names if name in self.sheet.places]
        asked = any(name in self.sheet.chosen for name in names)
        if gives and all(name in self.source.ignore for name in gives):
            self.settled.update(places)
            return
        if len(places) < len(names):
            if asked:
                raise self.source.error(f"path.columns must give all of {', '.join(names)}.")
            return
        if any(name in self.found for name in gives):
            return
        self.settled.update(places)
        try:
            found = read()
        except CompliantControlError as error:
            if asked:
                raise
            labels = ", ".join(map(self.sheet.label, places))
            place, _, reason = str(error).removeprefix(str(self.source.path)).partition(" ")
            where = f"line {place.strip(':')}" if place.strip(":") else "the file"
            self.source.note(f"{labels} could not be used. In {where}: {reason.rstrip('.')}")
            return
        self.found |= {name: found[name] for name in found if name not in self.source.ignore}

    def _filled(self, names: Sequence[str]) -> Array:
        values = self.sheet.numbers(names)
        if np.isnan(values).any():
            row, column = np.argwhere(np.isnan(values))[0]
            raise self.source.error(f"has no {names[column]}. Fill in the cell.", self.lines[row])
        if np.abs(values).max(initial=0) > 1e12:
            row = np.abs(values).max(axis=1).argmax()
            raise self.source.error("has a number over 1e12. Correct it.", self.lines[row])
        return values

    def _unit_rows(self, names: Sequence[str]) -> Array:
        vectors = self._filled(names)
        if not (good := is_unit(vectors)).all():
            message = f"the length of {', '.join(names)} is not 1. Normalise them."
            raise self.source.error(message, self.lines[good.argmin()])
        return vectors

    def _quaternions(self) -> Found:
        return _orientation(self._unit_rows(QUATERNION))

    def _angles(self) -> Found:
        angles = self._filled(ANGLES)
        if all(map(self.sheet.unit, ANGLES)):
            return _orientation(angles * [self.sheet.size(name) for name in ANGLES])
        if any(map(self.sheet.unit, ANGLES)) or np.abs(angles).max() > LARGEST_ANGLE:
            raise self.source.error("an angle has no unit. Name each such as roll (deg).")
        self.source.note(
            "the angles have no unit, and were taken as radians. Else write roll (deg)"
        )
        return _orientation(angles)

    def _speeds(self) -> Found:
        feeds = self._held("feed")
        for first in (1, *self.found.get("lifts", ())):
            feeds[first - 1] = feeds[first]  # No move of the stroke leads to its first point.
        if self.sheet.unit("feed"):
            return {"speeds": self._within(feeds * self.sheet.size("feed"), SPEED, "m/s")}
        if "feed" not in self.sheet.chosen:
            raise self.source.error("the feed has no unit. Name it such as feed (mm/min).")
        length = self._length_unit("x")
        size = 1.0 if length == 1 else length / 60
        unit = "m/s" if length == 1 else "the unit of x per minute"
        self.source.note(f"the feed has no unit, and was taken in {unit}. Else write feed (mm/s)")
        return {"speeds": self._within(feeds * size, SPEED, "m/s")}

    def _forces(self) -> Found:
        return {"forces": self._within(self._held("force") * self.sheet.size("force"), FORCE, "N")}

    def _held(self, name: str) -> Array:
        """A column in which a blank cell keeps the value above it."""
        values = self.sheet.numbers([name])[:, 0]
        given = np.where(np.isnan(values), 0, np.arange(len(values)))
        return values[np.maximum.accumulate(given)]

    def _within(self, values: Array, kind: Real, unit: str) -> tuple[float, ...]:
        good = (values >= kind.low) & (values <= kind.high)
        if not good.all():
            value = values[good.argmin()]
            shown = "a blank" if math.isnan(value) else f"{value:g} {unit}"
            message = f"{shown} is not {kind.describe()} {unit}. Correct it, or the column's unit."
            raise self.source.error(message, self.lines[good.argmin()])
        return tuple(values.tolist())

    def _lifts(self) -> Found:
        names = self.sheet.cells(self.sheet.places["stroke"])
        named = [(at, name) for at, name in enumerate(names) if name]
        starts = [at for (_, before), (at, name) in pairwise(named) if name != before]
        points = self.found["waypoints"]
        for first, end in pairwise((0, *starts, len(points))):
            if len(set(points[first:end])) < 2:
                message = "a stroke has no length. Give it two points that differ."
                raise self.source.error(message, self.lines[first])
        return {"lifts": tuple(at + 1 for at in starts)}


def _orientation(rows: Array) -> Found:
    axes, headings = axes_and_headings(rows)
    return {"axes": as_tuples(axes), "headings": as_tuples(headings)}
