"""Cancels the part of the force error that can be foreseen a lag ahead, such as a part's waves.

It is internal model control with an adaptive filter. a is the force that this takes off the tool,
and P the model of the lag. The force loop is given r, the error as it would be without a:

    r = e + P a          a = θᵀB r

B is a chain of low-passes. θ is fitted as the tool slides, to make e = r − θᵀP B r least. Noise
and gearbox ripple, which cannot be foreseen, keep it small. θ is also scaled down until
|θᵀB| W < 1 at all frequencies, where W bounds the model's error. So that error cannot make it
unstable. A mode may be sharper than W allows for. So ä counts as a cost too, which gives θᵀB a
notch wherever the arm begins to ring.
"""

import math

import numpy as np

from compliant_control.control.lag import Lag, make_lag, pass_through, settle
from compliant_control.kernels import Array, Matrix, Struct, clip, inner, invert, kernel, low_pass

TERMS = 4
"""In B,"""
SKIPPED = 1
"""whose chain has so many low-passes before the first term."""
POLE = 5.0
"""Of each low-pass, times the lag,"""
SLACK = 0.1
"""to which so many seconds are added, so that it stays below the arm's modes."""
STIFFNESS_ERROR = 0.3
"""W at rest."""
LAG_ERROR = 0.25
"""The share of the lag that may be wrong."""
MODE = 75.0
"""rad/s, from which an arm may have a mode,"""
RESONANCE = 3.0
"""with this gain."""
CAUTION = 0.15
"""The weight of |θᵀB|² W² in the fit."""
QUICK = 45.0
"""rad/s at which ä costs as much as e."""
MEMORY = 3.0
"""Seconds, of the fit."""
BLEND = 10.0
"""1/s, at which θ follows the fit."""
MOST = 0.6
"""The largest a, over the target."""


class Prediction(Struct):
    """In newtons."""

    pole: float
    bending: float  # The pole over QUICK, squared.
    chain: Array  # r, and then each low-pass. Its last TERMS are B r,
    bends: Array  # and these their second derivatives, over QUICK².
    lag: Lag  # Of those, and then a.
    penalty: Matrix
    response: Matrix  # W B at some frequencies: the real parts, and then the imaginary ones.
    products: Matrix  # The means of (P B r) (P B r)ᵀ and the same of the bends,
    cross: Array  # of (P B r) r,
    power: float = 0.0  # and of r².
    normal: Matrix  # Room for the normal equations,
    inverse: Matrix  # their inverse,
    fitted: Array  # and their solution.
    least: Array
    weights: Array  # θ
    relief: float = 0.0  # a


def make_prediction(lag: float, period: float) -> Prediction:
    """For a force that is measured `lag` seconds after its command."""
    pole = POLE / (lag + SLACK)
    w = np.geomspace(pole / 8, max(8 * pole, 2 * MODE), 12)
    doubt = np.hypot(STIFFNESS_ERROR, np.minimum(LAG_ERROR * lag * w, 1.5))
    doubt += np.minimum((w / MODE) ** 2 + RESONANCE * (w / MODE) ** 6, RESONANCE)
    orders = SKIPPED + 1 + np.arange(TERMS)
    bound = doubt[:, None] / (1 + 1j * w[:, None] / pole) ** orders
    response = np.vstack([bound.real, bound.imag])
    return Prediction(
        pole=pole,
        bending=(pole / QUICK) ** 2,
        chain=np.zeros(1 + SKIPPED + TERMS),
        bends=np.zeros(TERMS),
        lag=make_lag(TERMS + 1, lag, period),
        penalty=CAUTION * response.T @ response / len(w),
        response=response,
        products=np.zeros((TERMS, TERMS)),
        cross=np.zeros(TERMS),
        normal=np.zeros((TERMS, TERMS)),
        inverse=np.zeros((TERMS, TERMS)),
        fitted=np.zeros(TERMS),
        least=np.full(TERMS, 1e-12),
        weights=np.zeros(TERMS),
    )


@kernel
def forget(p: Prediction) -> None:
    """A contact begins."""
    for memory in (p.chain, p.cross, p.weights, p.lag.given):
        memory.fill(0.0)
    p.products.fill(0.0)
    p.power = p.relief = 0.0
    settle(p.lag)


@kernel
def without_relief(p: Prediction, error: float) -> float:
    """r. Call it once in each cycle."""
    pass_through(p.lag)
    return error + p.lag.value[TERMS]


@kernel
def predict(p: Prediction, r: float, goal: float, share: float, dt: float) -> float:
    """Take in r, and return the change of a. θ is kept to a `share` of its bound."""
    part = low_pass(p.pole, dt)
    chain = p.chain
    chain[0] = r
    for i in range(1, len(chain)):
        chain[i] += part * (chain[i - 1] - chain[i])
    for i in range(TERMS):
        k = len(chain) - TERMS + i
        p.bends[i] = p.bending * (chain[k - 2] - 2 * chain[k - 1] + chain[k])
    _fit(p, r, dt)
    scale = min(share / max(_worst_gain(p), 1e-9), 1.0)
    relief = 0.0
    for i in range(TERMS):
        p.weights[i] += low_pass(BLEND, dt) * (scale * p.fitted[i] - p.weights[i])
        p.lag.given[i] = p.chain[len(p.chain) - TERMS + i]
        relief += p.weights[i] * p.lag.given[i]
    change = clip(relief, -MOST * goal, MOST * goal) - p.relief
    p.relief += change
    p.lag.given[TERMS] = p.relief
    return change


@kernel
def _fit(p: Prediction, r: float, dt: float) -> None:
    part = low_pass(1 / MEMORY, dt)
    late = p.lag.value
    p.power += part * (r * r - p.power)
    for i in range(TERMS):
        p.cross[i] += part * (late[i] * r - p.cross[i])
        for j in range(TERMS):
            product = late[i] * late[j] + p.bends[i] * p.bends[j]
            p.products[i, j] += part * (product - p.products[i, j])
            p.normal[i, j] = p.products[i, j] + (p.power + 1e-4) * p.penalty[i, j]
    invert(p.normal, p.least, p.inverse)
    for i in range(TERMS):
        p.fitted[i] = inner(p.inverse[i], p.cross)


@kernel
def _worst_gain(p: Prediction) -> float:
    """The highest |θᵀB| W."""
    count = len(p.response) // 2
    worst = 0.0
    for i in range(count):
        real = inner(p.response[i], p.fitted)
        imaginary = inner(p.response[count + i], p.fitted)
        worst = max(worst, real**2 + imaginary**2)
    return math.sqrt(worst)
