"""Leaves out the moves at feed that only bring the tool to the work, or away from it.

Each point of a path goes to the nearest point of the surface. A plunge would shrink to a point
there, and a link through the air would be dragged over the part.
"""

import math
from itertools import groupby, pairwise
from typing import NamedTuple

from compliant_control.scenario.toolpath.source import Source

Vector = tuple[float, ...]
UP = (0.0, 0.0, 1.0)
ALONG = math.cos(math.radians(1))
"""A move within this angle of the tool's axis is along it."""
LEVEL = 1e-5
"""Heights and lengths that differ by less, in metres, are equal."""


class Vertex(NamedTuple):
    """The end of a move."""

    point: Vector
    line: int
    speed: float | None = None
    """On the way to it, in m/s."""
    axis: Vector | None = None
    """A unit vector from the tool's tip to its holder, if the program gives one."""
    normal: Vector | None = None

    @property
    def up(self) -> Vector:
        """The tool's axis, which is +Z unless the program says otherwise."""
        return self.axis or UP


Stroke = list[Vertex]


class _Run(NamedTuple):
    """Moves in a row that go the same way: 1 up the tool's axis, -1 down it, 0 across it."""

    way: int
    vertices: Stroke


def trimmed(strokes: list[Stroke], source: Source) -> list[Stroke]:
    """The strokes, cut apart at their links, and without the plunges and retracts at their ends."""
    runs = [_runs(stroke) for stroke in strokes]
    raised = [[_is_raised(each, at) for at in range(len(each))] for each in runs]
    work = [
        _height(vertex)
        for each, flags in zip(runs, raised, strict=True)
        for run, flag in zip(each, flags, strict=True)
        if not flag and not run.way
        for vertex in run.vertices
    ]
    top = max(work, default=math.inf)
    pieces: list[list[_Run]] = []
    for each, flags in zip(runs, raised, strict=True):
        pieces.append([])
        for run, flag in zip(each, flags, strict=True):
            if flag and _height(run.vertices[0]) > top + LEVEL:
                source.note("links at feed above the work were made lifts", run.vertices[1].line)
                pieces.append([])
            else:
                pieces[-1].append(run)
    return [stroke for piece in pieces if (stroke := _without_ends(piece, source))]


def _runs(stroke: Stroke) -> list[_Run]:
    runs = []
    for way, group in groupby(pairwise(stroke), key=lambda move: _way(*move)):
        moves = list(group)
        runs.append(_Run(way, [moves[0][0], *(end for _, end in moves)]))
    return runs


def _way(start: Vertex, end: Vertex) -> int:
    rise = _height(end) - _dot(start.point, end.up)
    if abs(rise) < ALONG * math.dist(start.point, end.point):
        return 0
    return 1 if rise > 0 else -1


def _is_raised(runs: list[_Run], at: int) -> bool:
    """Whether a run is straight and level, and the tool is lower both before and after it."""
    way, vertices = runs[at]
    before = runs[at - 1].way if at else 1
    after = runs[at + 1].way if at + 1 < len(runs) else -1
    if way or len(runs) == 1 or (before, after) != (1, -1):
        return False
    length = sum(math.dist(start.point, end.point) for start, end in pairwise(vertices))
    straight = length - math.dist(vertices[0].point, vertices[-1].point) < LEVEL
    return straight and abs(_height(vertices[0]) - _height(vertices[-1])) < LEVEL


def _without_ends(runs: list[_Run], source: Source) -> Stroke:
    across = [at for at, run in enumerate(runs) if not run.way]
    kept = range(across[0], across[-1] + 1) if across else range(0)
    for at, run in enumerate(runs):
        if at not in kept:
            sentence = "plunges and retracts along the tool's axis were left out"
            source.note(sentence, run.vertices[1].line)
    if not kept:
        return []
    return [runs[kept[0]].vertices[0], *(end for at in kept for end in runs[at].vertices[1:])]


def _height(vertex: Vertex) -> float:
    return _dot(vertex.point, vertex.up)


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
