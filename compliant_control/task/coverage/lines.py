"""Polylines, one point a row. A closed one repeats its first point at the end."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from compliant_control.kernels import Indices, Matrix

Mask = NDArray[np.bool_]


def unit(vectors: Matrix) -> Matrix:
    """Scaled to length 1 along the last axis. A zero stays."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-300)[..., None]


def arc_lengths(line: Matrix) -> Matrix:
    """From the first point to each."""
    return np.append(0.0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1)))


def resampled(rows: Matrix, step: float, columns: int = 2) -> Matrix:
    """At even steps of at most `step`, as measured in the first `columns`."""
    along = arc_lengths(rows[:, :columns])
    even = np.linspace(0, along[-1], max(math.ceil(along[-1] / step), 2) + 1)
    return np.column_stack([np.interp(even, along, column) for column in rows.T])


def smoothed(line: Matrix, sigma: float, closed: bool) -> Matrix:
    """Gaussian-filtered over `sigma` points. The ends of an open line stay."""
    if closed:
        loop = ndimage.gaussian_filter1d(line[:-1], sigma, axis=0, mode="wrap")
        return np.vstack([loop, loop[:1]])
    reach = math.ceil(4 * sigma) + 1
    longer = np.pad(line, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return ndimage.gaussian_filter1d(longer, sigma, axis=0)[reach:-reach]


def runs(wanted: Mask, closed: bool = False) -> list[Indices]:
    """The indices of each unbroken run of True. On a closed line, one may pass the seam."""
    index = np.arange(len(wanted))
    if closed and not wanted.all():
        index = np.roll(index[:-1], -int(wanted.argmin()))
    changes = np.flatnonzero(np.diff(wanted[index], prepend=False, append=False))
    return [index[start:stop] for start, stop in changes.reshape(-1, 2)]


def contours(field: Matrix, level: float) -> list[Matrix]:
    """Closed lines, in cells, with what is above the level on their left: marching squares."""
    field = np.pad(field - level, 1, constant_values=-1e9)
    above = field > 0
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
    count = above[:-1, :-1].astype(int) + above[1:, :-1] + above[1:, 1:] + above[:-1, 1:]
    squares = np.argwhere(count % 4 > 0)[:, None] + corners
    values = field[squares[..., 0], squares[..., 1]]
    inside = values > 0
    names = (squares[:, :-1] + squares[:, 1:]) @ [2 * field.shape[1], 1]
    square, side = np.nonzero(inside[:, :-1] & ~inside[:, 1:])
    enters = ~inside[:, :-1] & inside[:, 1:]
    earlier = (side[:, None] - np.arange(1, 4)) % 4
    other = earlier[np.arange(len(side)), enters[square[:, None], earlier].argmax(axis=1)]
    share = values[square, side] / (values[square, side] - values[square, side + 1])
    points = squares[square, side] + share[:, None] * np.diff(corners, axis=0)[side] - 1
    order = np.argsort(names[square, side])
    following = order[np.searchsorted(names[square, side][order], names[square, other])].tolist()
    loops = []
    for first in range(len(following)):
        loop = [first]
        while following[loop[-1]] >= 0:
            loop.append(following[loop[-1]])
            following[loop[-2]] = -1
        if len(loop) > 1:
            loops.append(points[loop])
    return loops
