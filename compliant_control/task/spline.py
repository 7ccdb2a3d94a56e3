"""The cubic spline through points.

SciPy's `CubicSpline` gives the same to 1e-12, but importing it takes 0.4 s, half as long as all of
a node's other imports. A path may also arrive while the loop runs, which that import would stall.
"""

from collections.abc import Callable

import numpy as np

from compliant_control.kernels import Array, Matrix

SWEEPS = 50
"""Of Jacobi's iteration. Each halves the error at least, however the knots are spaced."""
AT_ONCE = 2000
"""Points in one call of NumPy, which may hold the interpreter, and so stall a loop."""


def spline(knots: Array, points: Matrix, closed: bool) -> Callable[[Array], Matrix]:
    """Periodic if `closed`, when the last point repeats the first; else unbent at both ends."""
    gaps = np.diff(knots)[:, None]
    bends = _second_derivatives(gaps, np.diff(points, axis=0) / gaps, closed)

    def at(distance: Array) -> Matrix:
        i = np.searchsorted(knots[1:-1], distance)
        b = (distance - knots[i])[:, None] / gaps[i]
        a = 1 - b
        sag = ((a * a - 1) * a * bends[i] + (b * b - 1) * b * bends[i + 1]) * gaps[i] ** 2 / 6
        return np.asarray(a * points[i] + b * points[i + 1] + sag)

    return lambda distance: np.concatenate(
        [at(part) for part in np.array_split(distance, 1 + len(distance) // AT_ONCE)]
    )


def _second_derivatives(gaps: Matrix, slopes: Matrix, closed: bool) -> Matrix:
    """Solves h₋ m₋ + 2 (h₋ + h) m + h m₊ = 6 (slope − slope₋) for m at each knot."""
    before = np.roll(np.arange(len(gaps)), 1)
    after = np.roll(np.arange(len(gaps)), -1)
    weight = 0.5 / (gaps[before] + gaps)
    if not closed:
        weight[0] = 0.0
    kinks = 6 * weight * (slopes - slopes[before])
    left = weight * gaps[before]
    right = weight * gaps
    bends = kinks
    for _ in range(SWEEPS):
        bends = kinks - left * bends.take(before, 0) - right * bends.take(after, 0)
    return np.vstack([bends, bends[0]])
