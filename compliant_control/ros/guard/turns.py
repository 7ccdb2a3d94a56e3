"""Whole turns, by which two nodes' commands for the same pose differ if the driver wraps angles."""

import math

import numpy as np

from compliant_control.kernels import Array


def in_same_turn(heard: Array, own: Array) -> Array:
    """The other node's positions, in the turns of ours. Each node counts from its first state."""
    return heard - math.tau * np.rint((heard - own) / math.tau)
