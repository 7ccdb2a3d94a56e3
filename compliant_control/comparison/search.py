"""A seeded pattern search over a box, for costs that are slow to evaluate and have cliffs."""

import math
from collections.abc import Callable

import numpy as np

from compliant_control.kernels import Array

Cost = Callable[[Array, float], float]
"""Takes a point and the cost to beat. It may give up, once it is sure not to beat it."""

FIRST_STEP, LEAST_STEP = math.log(2), 0.02
GAIN = 1e-3
"""A smaller fall of the cost is no reason to move."""


def minimize(cost: Cost, start: Array, low: Array, high: Array, budget: int, seed: int) -> Array:
    """The best point of `budget` trials, of which the first is `start`.

    Each round steps along every axis, and along one random direction to follow slanted valleys.
    A step grows when it gains, and turns back and shrinks when it does not.
    """
    random, size = np.random.default_rng(seed), len(start)
    best, least = start, cost(start, math.inf)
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
            best, least = trial, value
        if axis < size:
            flat = abs(value - least) <= GAIN
            steps[axis] *= 1.5 if gained else -1.5 if flat else -0.65
            steps[axis] = math.copysign(np.clip(abs(steps[axis]), LEAST_STEP, 3), steps[axis])
    return best
