"""Fewer samples for a plot, with every peak kept."""

import numpy as np

from compliant_control.kernels import Array, Indices


def keep_peaks(values: Array, most: int) -> Indices:
    """At most `most` rising indices: both ends, and the lowest and highest of each stretch.

    A stretch with no finite value keeps one sample, so that the plot shows a gap.
    """
    if len(values) <= most:
        return np.arange(len(values))
    width = -(-len(values) // max((most - 2) // 2, 1))
    padded = np.concatenate([values, np.full(-len(values) % width, np.nan)]).reshape(-1, width)
    finite = np.isfinite(padded)
    starts = np.arange(len(padded)) * width
    lowest = starts + np.where(finite, padded, np.inf).argmin(axis=1)
    highest = starts + np.where(finite, padded, -np.inf).argmax(axis=1)
    return np.unique(np.concatenate([[0, len(values) - 1], lowest, highest]))
