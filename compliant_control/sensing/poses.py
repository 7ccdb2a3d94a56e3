"""The poses in which an arm stood still, from a list of them or from a continuous log."""

from collections.abc import Iterator

import numpy as np

from compliant_control.kernels import Matrix

SAME_POSE = 0.004
"""rad or m that a joint may stray within a pose."""
CREEP = SAME_POSE / 20
"""rad or m by which the mean of a pose may drift. More is a slow movement."""
LEAST_SAMPLES = 10
"""The fewest rows that make a pose in a continuous log."""
LIST_STEP = 0.1
"""rad or m. Samples this far apart are a list of poses and not a movement."""
SHORT_LIST = 20
"""So are this few."""


def still_poses(positions: Matrix) -> list[slice]:
    """The rows to average for each pose. It needs no clock, so any sample rate will do."""
    stays = list(_stays(positions))
    middles = (_middle(stay) for stay in stays if stay.stop - stay.start >= LEAST_SAMPLES)
    still = [middle for middle in middles if _is_still(positions[middle])]
    if len(still) >= 3:
        return still
    steps = np.abs(np.diff(positions[[stay.start for stay in stays]], axis=0)).max(axis=1)
    return stays if len(stays) <= SHORT_LIST or np.median(steps) > LIST_STEP else still


def _stays(positions: Matrix) -> Iterator[slice]:
    """Cut the rows wherever a joint has strayed from the first row since the last cut."""
    start = 0
    for i in range(1, len(positions)):
        if np.abs(positions[i] - positions[start]).max() > SAME_POSE:
            yield slice(start, i)
            start = i
    if len(positions):
        yield slice(start, len(positions))


def _middle(stay: slice) -> slice:
    """Without the first and last quarter, in which the arm settles and sets off."""
    quarter = (stay.stop - stay.start) // 4
    return slice(stay.start + quarter, stay.stop - quarter)


def _is_still(positions: Matrix) -> bool:
    """Means of thirds see through encoder noise, and tell a rest from a crawl or a turn."""
    means = [third.mean(axis=0) for third in np.array_split(positions, 3)]
    return bool(np.ptp(means, axis=0).max() < CREEP)
