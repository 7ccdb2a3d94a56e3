"""Joins passes into back-and-forth lines, and puts strokes in an order with short moves."""

import numpy as np
from scipy.spatial import cKDTree

from compliant_control.kernels import Matrix
from compliant_control.task.coverage.layout import Stroke
from compliant_control.task.coverage.lines import arc_lengths
from compliant_control.task.coverage.passes import Pass

Links = dict[int, dict[int, Matrix]]
"""The way from one end to another. Pass k begins at end 2k and finishes at end 2k + 1."""


def joined(passes: list[Pass], borders: list[Matrix], longest: float) -> list[Matrix]:
    """Few lines that hold each pass once, linked by at most `longest` cells of a border."""
    links = _links(passes, borders, longest) if passes else {}
    left = set(range(len(passes)))
    lines = []
    for first in range(len(passes)):
        if first in left:
            walks = [_walk(2 * first + side, links, passes, left) for side in (0, 1)]
            entries = max(walks, key=len)
            left -= {end // 2 for end in entries}
            before = _walk(entries[0] ^ 1, links, passes, left)[1:]
            left -= {end // 2 for end in before}
            lines.append(_line([end ^ 1 for end in before[::-1]] + entries, links, passes))
    return lines


def ordered(strokes: list[Stroke]) -> list[Stroke]:
    """From the first on, always the nearest next. A closed one keeps its sense of turning."""
    entries = [s.points[:-1] if s.closed else s.points[[0, -1]] for s in strokes]
    points = np.vstack(entries)
    owner = np.repeat(np.arange(len(strokes)), [len(ends) for ends in entries])
    index = np.concatenate([np.arange(len(ends)) for ends in entries])
    left = np.flatnonzero(owner > 0)
    result = strokes[:1]
    while len(left):
        best = left[np.sum((points[left] - result[-1].points[-1]) ** 2, axis=1).argmin()]
        stroke = strokes[owner[best]]
        if stroke.closed:
            turn = (np.arange(len(stroke.points)) + index[best]) % (len(stroke.points) - 1)
            result.append(Stroke(stroke.points[turn], stroke.normals[turn], True))
        else:
            result.append(stroke.reversed() if index[best] else stroke)
        left = left[owner[left] != owner[best]]
    return result


def _links(passes: list[Pass], borders: list[Matrix], longest: float) -> Links:
    """Between the ends that follow each other along a border."""
    ends = np.vstack([one.places[[0, -1]] for one in passes])
    _, nearest = cKDTree(np.vstack([border[:-1] for border in borders])).query(ends)
    links: Links = {end: {} for end in range(len(ends))}
    offset = 0
    for border in borders:
        count = len(border) - 1
        mine = np.flatnonzero((nearest >= offset) & (nearest < offset + count))
        mine = mine[np.argsort(nearest[mine], kind="stable")]
        for one, other in zip(mine.tolist(), np.roll(mine, -1).tolist(), strict=True):
            steps = np.arange(1, (nearest[other] - nearest[one]) % count)
            way = border[(nearest[one] - offset + steps) % count]
            is_shorter = other not in links[one] or len(way) < len(links[one][other])
            if is_shorter and arc_lengths(way)[-1] <= longest:
                links[one][other] = way
                links[other][one] = way[::-1]
        offset += count
    return links


def _walk(entry: int, links: Links, passes: list[Pass], left: set[int]) -> list[int]:
    """The end at which each pass is entered. Lower levels go first, so that few are cut off."""
    entries = [entry]
    taken = {entry // 2}
    while True:
        free = [end for end in links[entries[-1] ^ 1] if end // 2 in left and end // 2 not in taken]
        if not free:
            return entries
        entries.append(min(free, key=lambda end: passes[end // 2].level))
        taken.add(entries[-1] // 2)


def _line(entries: list[int], links: Links, passes: list[Pass]) -> Matrix:
    pieces = []
    for k, entry in enumerate(entries):
        if k:
            pieces.append(links[entries[k - 1] ^ 1][entry])
        pieces.append(passes[entry // 2].places[:: -1 if entry % 2 else 1])
    return np.vstack(pieces)
