"""What every reader of a tool path is given, and what it gives back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compliant_control.errors import ScenarioError
from compliant_control.scenario.task import Point
from compliant_control.scenario.toolpath.columns import ColumnChoice
from compliant_control.scenario.toolpath.declared import FARTHEST, UNIT_ERROR

MAX_POINTS = 100_000
MOST_NAMED = 12
"""The most codes or columns that one sentence lists."""

Array = NDArray[np.float64]


@dataclass(frozen=True)
class ToolPath:
    """The settings of the same names in `through.Waypoints`."""

    waypoints: tuple[Point, ...]
    axes: tuple[Point, ...] = ()
    headings: tuple[Point, ...] = ()
    normals: tuple[Point, ...] = ()
    speeds: tuple[float, ...] = ()
    forces: tuple[float, ...] = ()
    lifts: tuple[int, ...] = ()
    unused: tuple[str, ...] = ()


@dataclass
class Source:
    """A file, the settings that say how to read it, and notes of what in it was not used."""

    path: Path
    columns: ColumnChoice | None = None
    scale: float | None = None
    ignore: tuple[str, ...] = ()
    trim: bool = True
    _notes: dict[str, tuple[set[int], dict[str, None]]] = field(default_factory=dict)

    def error(self, message: str, line: int | None = None) -> ScenarioError:
        """The error for the file, or for one of its lines."""
        return ScenarioError(f"{self.path}{f':{line}' if line else ''}: {message}")

    def note(self, sentence: str, line: int | None = None, name: str | None = None) -> None:
        """Say that something was not used. Notes with one sentence share their lines and names."""
        lines, names = self._notes.setdefault(sentence, (set(), {}))
        if line is not None:
            lines.add(line)
        if name is not None:
            names[name[:40]] = None

    def unused(self) -> tuple[str, ...]:
        """One sentence for each kind of note."""
        sentences = []
        for sentence, (lines, names) in self._notes.items():
            listed = f": {listing(list(names))}" if names else ""
            more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
            place = f" (line {min(lines)}{more})" if lines else ""
            sentences.append(f"{self.path.name}: {sentence}{listed}{place}.")
        return tuple(sentences)

    def stated_unit(self, size: float, line: int | None = None) -> float:
        """A unit of length that the file states, in metres, if path.scale does not deny it."""
        if self.scale is not None and not math.isclose(size, self.scale):
            raise self.error(
                f"gives its unit as {size:g} m, and path.scale as {self.scale:g} m. Set path.scale "
                "to null.",
                line,
            )
        return size

    def check_points(self, points: Array, lines: Sequence[int], fix: str) -> None:
        """Refuse too few or too many points, and those too far away. `fix` is for the last."""
        if not 2 <= len(points) <= MAX_POINTS:
            raise self.error(f"has {len(points)} points. Give from 2 to {MAX_POINTS}.")
        sizes = np.abs(points).max(axis=1)
        if not sizes.max() <= FARTHEST:
            raise self.error(f"has a point {sizes.max():g} m away. {fix}", lines[sizes.argmax()])


def listing(names: Sequence[str]) -> str:
    """The first few of some names, for a message."""
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def as_tuples(rows: ArrayLike) -> tuple[Point, ...]:
    """Rows of numbers as a setting holds them."""
    return tuple(map(tuple, (np.asarray(rows, float) + 0.0).tolist()))


def is_unit(vectors: Array) -> NDArray[np.bool_]:
    """Whether each row has length 1, as nearly as two decimals can give it."""
    return np.abs(np.linalg.norm(vectors, axis=-1) - 1) < UNIT_ERROR
