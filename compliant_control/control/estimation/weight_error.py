"""The part of r that is surely an error of the model's weight, and no fault.

It is taken from the observer's baseline where the arm shows that it obeys, and the tool is free.
Until then it is what holds the arm at rest, which proves nothing: the driver may be holding it.
The envelope is centred on it, and a command that nothing answers is withdrawn to it.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Struct, assign, clip, kernel
from compliant_control.model.dynamics import Dynamics

PROBATION = 0.25
"""Seconds for which the arm must go on moving well, before a baseline is trusted."""


class WeightError(Struct):
    """In chain order."""

    trusted: Array
    gravity: Array  # The model's, where that was taken.
    candidate: Array
    waited: float = -1.0  # Seconds for which there has been a candidate; negative if none.
    proven: bool = False  # `trusted` comes from an arm that moved as it was told.


def make_weight_error(joints: int) -> WeightError:
    """None, so far."""
    return WeightError(
        trusted=np.zeros(joints), gravity=np.zeros(joints), candidate=np.zeros(joints)
    )


@kernel
def adopt(w: WeightError, baseline: Array, gravity: Array, proven: bool) -> None:
    """Trust a baseline."""
    assign(w.trusted, baseline)
    assign(w.gravity, gravity)
    w.proven = proven


@kernel
def drop_friction(w: WeightError, d: Dynamics, limit: Array) -> None:
    """No weight loads a joint whose axis is upright. What r holds there is its friction."""
    for i, r_0 in enumerate(w.trusted):
        tilt = math.hypot(d.jacobian[3, i], d.jacobian[4, i])
        most = abs(d.gravity[i]) + limit[i] * (tilt + abs(d.jacobian[2, i]))
        w.trusted[i] = clip(r_0, -most, most)


@kernel
def consider(w: WeightError, baseline: Array, gravity: Array, moves: bool, dt: float) -> None:
    """Trust each baseline that the arm has gone on from. `moves`: it does so, in free space."""
    if not moves:
        w.waited = -1.0
    elif 0 <= w.waited < PROBATION:
        w.waited += dt
    else:
        if w.waited > 0:
            adopt(w, w.candidate, gravity, True)
        assign(w.candidate, baseline)
        w.waited = 0.0
