"""Fits the gearboxes' transmission error to the force, while a position-commanded tool slides.

A gearbox leads its link by a sin Nθ + b cos Nθ, some 50 µrad. That is quicker than the force loop,
but it follows from the joint angles θ, and so can be commanded away. With the commanded height h,
the compliance c and each joint's lever Jₙ along the normal:

    −(h + c f) = Σ Jₙᵢ (aᵢ sin Nθᵢ + bᵢ cos Nθᵢ) + what changes slowly

Both sides are high-passed, and fitted by least squares for each N of a list. The N that explains
most is taken. Only the first joints are fitted, as the wrist's levers are short.
"""

import math

import numpy as np

from compliant_control.control.position_signals import PositionEstimate
from compliant_control.kernels import Array, Matrix, Struct, dot, inner, kernel, load, low_pass

JOINTS = 4
"""That are fitted."""
FEWEST = 80.0
SPACING = 4.0
CANDIDATES = 64
"""The list of N, in periods a turn: twice the gear ratios from 40 to 166."""
PERIOD = 0.008
"""Seconds between samples."""
BATCH = 4
"""Samples that are taken in together."""
HIGH_PASS = 15.0
"""1/s, twice over."""
MEMORY = 3.0
"""Seconds of sliding."""
RIDGE = 1e-3
"""m² s. It keeps an error that the force has hardly shown at zero."""
SWEEPS = 3
"""Of Gauss-Seidel, from the last solution."""
EXPLAINED = 0.2
"""The share of the variance that a fit must explain, to be used."""
LARGEST = 2e-4
"""rad. No gearbox has more."""


class RippleFit(Struct):
    """Matrices have a row for each candidate, with a and b for each joint in turn."""

    sensor_lag: float  # Seconds by which the force is older than the joints' angles.
    every: int  # Cycles from one sample to the next.
    cycles: int = 0
    samples: Matrix  # Each has the angles, the levers Jₙ, and then −(h + c f).
    slow: Matrix  # The high-pass's two states, side by side.
    terms: Array  # Room for one candidate's.
    phasors: Matrix  # Room for each joint's cos Nθ and sin Nθ, and their steps.
    products: Matrix  # Their sums: a matrix in each row,
    cross: Matrix
    solutions: Matrix
    slow_height: float = 0.0
    slow_rise: float = 0.0
    power: Array  # One number: the sum of the high-passed side's squares.


def make_ripple_fit(joints: int, period: float, sensor_lag: float) -> RippleFit:
    """One that has seen nothing."""
    fitted = min(joints, JOINTS)
    size = 2 * fitted
    return RippleFit(
        sensor_lag=sensor_lag,
        every=max(round(PERIOD / period), 1),
        samples=np.zeros((BATCH, size + 1)),
        slow=np.zeros((CANDIDATES, 2 * size)),
        terms=np.zeros(size),
        phasors=np.zeros((fitted, 4)),
        products=np.zeros((CANDIDATES, size * size)),
        cross=np.zeros((CANDIDATES, size)),
        solutions=np.zeros((CANDIDATES, size)),
        power=np.zeros(1),
    )


def ripple_sums(fit: RippleFit) -> dict[str, Array]:
    """The arrays in use, by name, from which a later run can go on."""
    return {
        "ripple_products": fit.products,
        "ripple_cross": fit.cross,
        "ripple_solutions": fit.solutions,
        "ripple_power": fit.power,
    }


@kernel
def fit_ripple(
    fit: RippleFit, angles: Array, changes: Array, begins: bool, estimate: PositionEstimate
) -> None:
    """Take in a cycle of sliding. The joints are predicted at `angles`, after these `changes`."""
    dt = estimate.clock.dt
    fit.cycles = 0 if begins else fit.cycles + 1
    if fit.cycles % fit.every:
        return
    count = fit.cycles // fit.every
    sample = fit.samples[count % BATCH]
    contact = estimate.contact
    joints = len(fit.phasors)
    for i in range(joints):
        sample[i] = angles[i] - changes[i] / dt * fit.sensor_lag
        sample[joints + i] = dot(load(estimate.dynamics.jacobian.T[i], 0), contact.normal)
    sample[-1] = -contact.height - contact.compliance * contact.force
    if count % BATCH == BATCH - 1:
        for k in range(BATCH):
            _take(fit, fit.samples[k], count < BATCH and k == 0, fit.every * dt)
        _choose(fit, estimate)


@kernel
def _take(fit: RippleFit, sample: Array, first: bool, dt: float) -> None:
    part = 1.0 if first else low_pass(HIGH_PASS, dt)
    kept = 1 - low_pass(1 / MEMORY, dt)
    fit.slow_height += part * (sample[-1] - fit.slow_height)
    fit.slow_rise += part * (sample[-1] - fit.slow_height - fit.slow_rise)
    height = sample[-1] - fit.slow_height - fit.slow_rise
    fit.power[0] = kept * fit.power[0] + dt * height**2
    joints = len(fit.phasors)
    size = 2 * joints
    for i, phasor in enumerate(fit.phasors):
        phasor[0] = sample[joints + i] * math.cos(FEWEST * sample[i])
        phasor[1] = sample[joints + i] * math.sin(FEWEST * sample[i])
        phasor[2] = math.cos(SPACING * sample[i])
        phasor[3] = math.sin(SPACING * sample[i])
    terms = fit.terms
    for k in range(CANDIDATES):
        for i, phasor in enumerate(fit.phasors):
            terms[2 * i] = phasor[1]
            terms[2 * i + 1] = phasor[0]
            phasor[0] = terms[2 * i + 1] * phasor[2] - terms[2 * i] * phasor[3]
            phasor[1] = terms[2 * i + 1] * phasor[3] + terms[2 * i] * phasor[2]
        slow = fit.slow[k]
        products = fit.products[k]
        for i in range(size):
            slow[i] += part * (terms[i] - slow[i])
            slow[size + i] += part * (terms[i] - slow[i] - slow[size + i])
            terms[i] -= slow[i] + slow[size + i]
        for i in range(size):
            fit.cross[k, i] = kept * fit.cross[k, i] + dt * terms[i] * height
            for j in range(size):
                products[size * i + j] = kept * products[size * i + j] + dt * terms[i] * terms[j]


@kernel
def _choose(fit: RippleFit, estimate: PositionEstimate) -> None:
    """Write the estimate's `ripple` and `ripple_periods`."""
    size = len(fit.terms)
    most = EXPLAINED * fit.power[0]
    best = -1
    for k, solution in enumerate(fit.solutions):
        for step in range(SWEEPS * size):
            i = step % size
            row = fit.products[k, size * i : size * (i + 1)]
            residual = fit.cross[k, i] - inner(row, solution) - RIDGE * solution[i]
            solution[i] += residual / (row[i] + RIDGE)
        explained = inner(solution, fit.cross[k])
        if explained > most:
            most = explained
            best = k
    estimate.ripple.fill(0.0)
    if best < 0:
        return
    estimate.ripple_periods = FEWEST + SPACING * best
    for i in range(size // 2):
        a = fit.solutions[best, 2 * i]
        b = fit.solutions[best, 2 * i + 1]
        scale = min(LARGEST / max(math.sqrt(a * a + b * b), 1e-12), 1.0)
        estimate.ripple[i, 0] = scale * a
        estimate.ripple[i, 1] = scale * b
