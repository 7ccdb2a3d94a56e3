"""Named columns of numbers from a CSV file, as loggers write it and spreadsheets save it.

`csv` splits the cells. The separator is the one under which a line holds most of the wanted
headings: `csv.Sniffer` finds none in a file with a title above its header, with aligned columns,
or pasted with its Markdown fence.
"""

import csv
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from compliant_control.errors import CompliantControlError
from compliant_control.scenario.headings import name_key, split_unit
from compliant_control.scenario.text import file_text

MAX_BYTES = 200_000_000
HEADER_LINES = 50
"""The header is sought in this many lines, which leaves room for a logger's preamble."""
SEPARATORS = ",;\t| "
BLANKS = ("", "nan", "na", "n/a", "#n/a", "null", "none")

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


@dataclass(frozen=True)
class Column:
    """A column to look for, under its name or an alias."""

    name: str
    units: Mapping[str, float]
    """The units that a heading may give, as in `fx (N)`, each with its size in SI units."""
    aliases: tuple[str, ...] = ()
    required: bool = True


@dataclass(frozen=True)
class Table:
    """The numbers that were read, in SI units."""

    values: NDArray[np.float64]
    """One column for each that was asked for. NaN where a cell is blank or a column absent."""
    lines: NDArray[np.int64]
    """The line of the file that each row stands on."""


def read_table(path: Path, columns: Sequence[Column]) -> Table:
    """Find the columns by name, in any order, letter case and punctuation. Others are ignored."""
    lines = read_lines(path)
    separator, start, header, places = _find_header(path, lines, columns)
    units = {column: split_unit(header[at])[1] for column, at in places.items()}
    rows = list(body_rows(path, lines, start, separator, header))
    if rows and _holds_units(rows[0][1], places, columns):
        given = rows.pop(0)[1]
        units = {column: name_key(given[at]) or units[column] for column, at in places.items()}
    if not rows:
        raise CompliantControlError(f"{path}: has no rows below its header. Add the numbers.")
    numbers = Numbers(path)
    values = np.full((len(rows), len(columns)), np.nan)
    for column, at in places.items():
        scale = unit_size(path, columns[column], units[column])
        values[:, column] = [scale * numbers.read(row[at], line, header[at]) for line, row in rows]
    numbers.check_marks()
    return Table(values, np.array([line for line, _ in rows]))


def read_lines(path: Path) -> list[str]:
    """The lines of a text file."""
    too_large = "is over 200 MB. Keep fewer rows or columns."
    text = file_text(path, MAX_BYTES, too_large, "Give the path of a CSV file.").rstrip("\x1a")
    if "\0" in text:
        raise CompliantControlError(f"{path}: is not text. Save or export it as CSV.")
    return re.split(r"\r\n|\r|\n", text.replace("\xa0", " ").replace("−", "-"))


def split_rows(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Row]:
    """The cells of the lines after the first `start`."""
    rest = [line.strip() for line in lines[start:]] if separator == " " else lines[start:]
    reader = csv.reader((f"{line}\n" for line in rest), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield start + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        message = f"{path}:{start + reader.line_num}: is not CSV ({error}). Check its quotes."
        raise CompliantControlError(message) from None


def possible_headers(path: Path, lines: list[str]) -> list[tuple[str, int, list[str]]]:
    """The separator, number and cells of each line near the top, split in each way."""
    top = [line.lstrip("#% ") for line in lines[:HEADER_LINES]]
    return [(s, *row) for s in SEPARATORS for row in split_rows(path, top, 0, s)]


def _find_header(
    path: Path, lines: list[str], columns: Sequence[Column]
) -> tuple[str, int, list[str], dict[int, int]]:
    """The separator, the line and the cells of the header, and the place of each column in it."""
    known = {name_key(name): i for i, column in enumerate(columns) for name in column.aliases}
    known |= {name_key(column.name): i for i, column in enumerate(columns)}

    def column_of(heading: str) -> int | None:
        return known.get(name_key(split_unit(heading)[0]))

    candidates = possible_headers(path, lines)
    separator, line, header = max(candidates, key=lambda c: len(set(map(column_of, c[2])) - {None}))
    places: dict[int, int] = {}
    for at, column in enumerate(map(column_of, header)):
        if column is not None and places.setdefault(column, at) != at:
            raise CompliantControlError(
                f"{path}:{line}: has two columns for {columns[column].name}. Keep one."
            )
    if missing := [c.name for i, c in enumerate(columns) if c.required and i not in places]:
        raise CompliantControlError(
            f"{path}: has no column {', '.join(missing)}. Put a header above the numbers, such "
            f"as: {','.join(column.name for column in columns)}"
        )
    return separator, line, header, places


def body_rows(
    path: Path, lines: list[str], start: int, separator: str, header: list[str]
) -> Iterator[Row]:
    """The rows, as wide as the header. Empty ones, comments and the header's repeats are left."""
    top = "header" if any(header) else "first row"
    for line, cells in split_rows(path, lines, start, separator):
        comment = cells and cells[0].startswith(("#", "```")) and cells[0].lower() not in BLANKS
        if not any(cells) or cells == header or (comment and len(cells) != len(header)):
            continue
        if any(cells[len(header) :]) or (separator == " " and len(cells) < len(header)):
            raise CompliantControlError(
                f"{path}:{line}: has {len(cells)} cells, and the {top} {len(header)}. Give each "
                "column one heading and one cell. Decimal commas need ; between the cells."
            )
        yield line, cells + [""] * (len(header) - len(cells))


def _holds_units(cells: list[str], places: dict[int, int], columns: Sequence[Column]) -> bool:
    """Whether each cell is one of its column's units, or a mere dash."""
    return all(
        cells[at] == "-" or name_key(cells[at]) in map(name_key, columns[i].units)
        for i, at in places.items()
    )


def unit_size(path: Path, column: Column, unit: str) -> float:
    """The size of a column's unit in SI units, which are meant if it gives none."""
    scales = {"": 1.0} | {name_key(name): scale for name, scale in column.units.items()}
    if name_key(unit) not in scales:
        raise CompliantControlError(
            f"{path}: {column.name} is in {unit}. Give it in {' or '.join(column.units)}."
        )
    return scales[name_key(unit)]


def has_decimal_comma(cell: str) -> bool:
    """Whether a cell is a number with a comma that cannot mark thousands."""
    return "," in cell and bool(NUMBER.fullmatch(cell)) and not _THOUSANDS.fullmatch(cell)


@dataclass
class Numbers:
    """Reads cells with either decimal mark, and then checks that the file leaves no doubt."""

    _path: Path
    _first: dict[str, tuple[int, str]] = field(default_factory=dict)
    _comma_is_decimal: bool = False

    def read(self, cell: str, line: int, heading: str) -> float:
        """The number in a cell, or NaN if it is blank."""
        if not NUMBER.fullmatch(cell):
            if cell.lower() in BLANKS:
                return math.nan
            raise CompliantControlError(
                f"{self._path}:{line}: {heading} is {cell[:40]}, which is no number. Write the "
                "number alone, with no unit and no thousands separator, or remove the row."
            )
        if "," in cell:
            self._first.setdefault(",", (line, cell))
            self._comma_is_decimal = self._comma_is_decimal or has_decimal_comma(cell)
        elif "." in cell:
            self._first.setdefault(".", (line, cell))
        return float(cell.replace(",", "."))

    def check_marks(self, decimal_commas: bool = False) -> None:
        """Refuse commas that may mark thousands, unless other cells show `decimal_commas`."""
        decimal = decimal_commas or self._comma_is_decimal
        if "," in self._first and ("." in self._first or not decimal):
            line, cell = self._first[","]
            raise CompliantControlError(
                f"{self._path}:{line}: the comma in {cell} may mark decimals or thousands. Use "
                "decimal points throughout, and no thousands separator."
            )
