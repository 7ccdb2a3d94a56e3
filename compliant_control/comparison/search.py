"""A seeded pattern search over a box, for costs that are slow to evaluate and have cliffs.

SciPy's Nelder–Mead was run against it, with 60 trials on each of the six baselines. On a rigid arm
that does better for four. But on a geared arm it ends 0.2 to 0.3 higher in cost for two, and the
same for the others. And from gains that fault, as the defaults do at 250 Hz, it never gets the
damper law out of the fault, where this search gets all six out.
"""

import math
from collections.abc import Callable

import numpy as np

from compliant_control.kernels import Array

Cost = Callable[[Array, float], float]
"""Takes a point and the cost to beat. It may give up, once it is sure not to beat it."""

FIRST_STEP = math.log(2)
"""On the logarithm of a gain, this doubles or halves it."""
LEAST_STEP = 0.02
"""2 % of a gain. A step that went on shrinking would waste its trials."""
GAIN = 1e-3
"""A smaller fall of the cost is no reason to move."""


def minimize(cost: Cost, start: Array, low: Array, high: Array, budget: int, seed: int) -> Array:
    """The best point of `budget` trials, of which the first is `start`.

    Each round steps along every axis, and along one random direction to follow slanted valleys.
    A step grows when it gains, and turns back and shrinks when it does not.
    """
    random = np.random.default_rng(seed)
    size = len(start)
    best = start
    least = cost(start, math.inf)
    steps = FIRST_STEP * random.choice([-1.0, 1.0], size)
    queue: list[int] = []
    for _ in range(budget - 1):
        queue = queue or random.permutation(size + 1).tolist()
        axis = queue.pop()
        move = steps * (np.eye(size)[axis] if axis < size else random.normal(0, 0.6, size))
        trial = np.clip(best + move, low, high)
        value = cost(trial, least)
        gained = value < least - GAIN
        if gained:
            best = trial
            least = value
        if axis < size:
            flat = abs(value - least) <= GAIN
            steps[axis] *= 1.5 if gained else -1.5 if flat else -0.65
            steps[axis] = math.copysign(np.clip(abs(steps[axis]), LEAST_STEP, 3), steps[axis])
    return best
