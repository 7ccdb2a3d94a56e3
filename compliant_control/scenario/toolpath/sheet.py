"""A tool path's table, with or without a header, and which of its columns is which."""

import re
from collections.abc import Sequence

import numpy as np

from compliant_control.scenario import table
from compliant_control.scenario.headings import name_key, split_unit
from compliant_control.scenario.table import NUMBER, Row
from compliant_control.scenario.toolpath.columns import UNITS, XYZ, chosen, is_plain, meaning
from compliant_control.scenario.toolpath.source import Array, Source, listing

_COMMENT = re.compile(r"%|#(?![A-Z/0]+[!?]|N/A)")
"""A spreadsheet's error, such as #DIV/0!, begins no comment."""
_ANY_UNIT = {name_key(unit) for units in UNITS.values() for unit in units}


class Sheet:
    """The rows that hold a point, and the place of each quantity in them."""

    def __init__(self, source: Source, lines: list[str]) -> None:
        self._source = source
        self.chosen = chosen(source.columns)
        separator, start, self.header = self._named_header(lines) or self._above_numbers(lines)
        self.rows: list[Row] = list(
            table.body_rows(source.path, lines, start, separator, self.header)
        )
        self.places: dict[str, int] = {}
        self._place_chosen()
        self._place_named()
        self._unit_row = self._take_unit_row()
        self.rows = [row for row in self.rows if not self._lacks_point(row)]

    @property
    def lines(self) -> list[int]:
        """The line of the file that each row stands on."""
        return [line for line, _ in self.rows]

    def label(self, at: int) -> str:
        """What messages call the column at an index."""
        return self.header[at] or f"column {at + 1}"

    def cells(self, at: int) -> list[str]:
        """The text in the column at an index."""
        return [cells[at] for _, cells in self.rows]

    def unit(self, quantity: str) -> str:
        """As path.columns, the row below the header or the heading gives it. It may be empty."""
        at = self.places[quantity]
        given = self.chosen[quantity][1] if quantity in self.chosen else ""
        units = (given, self._unit_row[at], meaning(self.header[at])[1])
        return next(filter(name_key, units), "")

    def size(self, quantity: str) -> float:
        """The quantity's unit in SI units."""
        column = table.Column(quantity, UNITS[quantity])
        return table.unit_size(self._source.path, column, self.unit(quantity))

    def numbers(self, quantities: Sequence[str]) -> Array:
        """A column for each quantity, in the file's units. NaN where a cell is blank."""
        numbers = table.Numbers(self._source.path)
        places = [(self.places[name], self.label(self.places[name])) for name in quantities]
        values = [[numbers.read(row[at], n, label) for at, label in places] for n, row in self.rows]
        numbers.check_marks(self._commas_are_decimal())
        return np.array(values).reshape(-1, len(places))

    def _commas_are_decimal(self) -> bool:
        cells = (cell for at in self.places.values() for cell in self.cells(at))
        return any(map(table.has_decimal_comma, cells))

    def _named_header(self, lines: list[str]) -> tuple[str, int, list[str]] | None:
        """The first line that names x, y and z, in our words or in those of path.columns."""
        wanted = [self.chosen[name][0] if name in self.chosen else name for name in XYZ]
        names = {name_key(name) for name in wanted if isinstance(name, str)}
        if len(names) < 3:
            return None
        for candidate in table.possible_headers(self._source.path, lines):
            cells = candidate[2]
            found = {name_key(name) for cell in cells for name in (cell, split_unit(cell)[0])}
            if names <= found | {meaning(cell)[0] for cell in cells}:
                return candidate
        return None

    def _above_numbers(self, lines: list[str]) -> tuple[str, int, list[str]]:
        """The row of words above the first numbers, or else an empty heading for each column."""
        path = self._source.path
        top = lines[: table.HEADER_LINES]
        splits = {s: list(table.split_rows(path, top, 0, s)) for s in ";\t|, "}
        separator = max(
            splits, key=lambda s: sum(max(_count(row) - 1, 0) ** 2 for row in splits[s])
        )
        rows = [row for row in splits[separator] if any(row[1])]
        data = [row for row in rows if _count(row) >= 2 and not _COMMENT.match(row[1][0])]
        if not data:
            raise self._source.error(
                "has no rows of x, y and z near its top. Give a CSV table, G-code or APT."
            )
        line, first = data[0]
        width = len(first)
        words = [
            (number, cells)
            for s, number, cells in table.possible_headers(path, lines)
            if s == separator and number < line and len(cells) == width and any(cells)
        ]
        headers = [row for row in words[-2:] if not _count(row) and all(row[1][1:3])]
        if len(headers) == 2 and not _ANY_UNIT & set(map(name_key, headers[1][1])):
            del headers[0]
        if headers and (self.chosen or not lines[headers[0][0] - 1].startswith(("#", "%"))):
            return separator, *headers[0]
        for number, _ in rows[: rows.index(data[0])]:
            self._source.note("what stands above the numbers was not used", number)
        return separator, line - 1, [""] * width

    def _place_chosen(self) -> None:
        for quantity, (column, _) in self.chosen.items():
            found = self._find(column)
            if len(found) != 1:
                has = listing(self.header) if any(self.header) else "no header"
                raise self._source.error(
                    f"has {len(found) or 'no'} columns that are {column}, which path.columns gives "
                    f"for {quantity}. It has {len(self.header)} columns, with {has}."
                )
            if found[0] in self.places.values():
                raise self._source.error(f"path.columns gives column {column} twice. Give it once.")
            self.places[quantity] = found[0]

    def _find(self, column: int | str) -> list[int]:
        if isinstance(column, int):
            return [column - 1] if column <= len(self.header) else []
        for spelling in (str, name_key, lambda name: name_key(split_unit(name)[0])):
            found = [at for at, h in enumerate(self.header) if spelling(h) == spelling(column)]
            if found:
                return found
        return []

    def _place_named(self) -> None:
        named: dict[str, list[int]] = {}
        for at, heading in enumerate(self.header):
            quantity = meaning(heading)[0]
            if quantity and quantity not in self.places and at not in self.places.values():
                named.setdefault(quantity, []).append(at)
        for quantity, found in named.items():
            best = [at for at in found if is_plain(self.header[at])] or found
            if len(best) == 1:
                self.places[quantity] = best[0]
            elif quantity in XYZ:
                raise self._source.error(
                    f"has two columns for {quantity}: {listing([self.header[at] for at in best])}. "
                    "Keep one, or choose with path.columns."
                )
        if not any(self.header) and not self.chosen and len(self.header) >= 3:
            self.places = {name: at for at, name in enumerate(XYZ)}
        if missing := [name for name in XYZ if name not in self.places]:
            raise self._source.error(
                f"has no column {', '.join(missing)}. Put a header above the numbers, such as "
                "x,y,z, or say which columns they are: path.columns: [1, 2, 3]"
            )

    def _take_unit_row(self) -> list[str]:
        if self.rows and any(self.header):
            cells = self.rows[0][1]
            units = [cells[self.places[name]] for name in XYZ]
            if all(unit == "-" or name_key(unit) in UNITS["x"] for unit in units):
                return self.rows.pop(0)[1]
        return [""] * len(self.header)

    def _lacks_point(self, row: Row) -> bool:
        line, cells = row
        blank = all(cells[self.places[name]].lower() in table.BLANKS for name in XYZ)
        if blank:
            self._source.note("rows without x, y and z were left out", line)
        return blank


def _count(row: Row) -> int:
    """The number of cells that are numbers."""
    return sum(bool(NUMBER.fullmatch(cell)) for cell in row[1])
