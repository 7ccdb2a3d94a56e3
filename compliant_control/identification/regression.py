"""Linear least squares with a Gaussian prior, for signals whose noise is not known beforehand."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.kernels import Array, Matrix

SIGNIFICANT = 4.0
"""Standard deviations by which a value must differ from zero to count as found."""


@dataclass(frozen=True)
class Regression:
    """The parameters, and what they leave."""

    values: Array
    covariance: Matrix
    residual: Matrix
    """A row for each sample, a column for each signal. Zero where a sample was not used."""
    noise: Array
    """The RMS of each column."""

    @property
    def spread(self) -> Array:
        """The standard deviation of each parameter."""
        return np.array(np.sqrt(np.diag(self.covariance)))


def regress(
    regressors: Matrix, signals: Matrix, used: Any, prior: Array, alike: float, floor: Array
) -> Regression:
    """Fit signals[t, i] = regressors[t, i] · x, where x is about zero, give or take `prior`.

    `alike` samples in a row share their error. No signal's noise is taken to be below its `floor`.
    """
    scaled = (regressors * prior * used[:, :, None]).transpose(1, 0, 2)
    grams = scaled.transpose(0, 2, 1) @ scaled
    moments = np.einsum("itp,ti->ip", scaled, signals)
    counts = np.maximum(used.sum(axis=0), 1)
    residual = signals * used
    for _ in range(4):
        noise = np.hypot(np.sqrt(np.sum(residual**2, axis=0) / counts), floor)
        weights = 1 / (alike * noise**2)
        covariance = np.linalg.inv(np.tensordot(weights, grams, 1) + np.eye(len(prior)))
        values = covariance @ (weights @ moments)
        residual = signals * used - (scaled @ values).T
    return Regression(values * prior, covariance * np.outer(prior, prior), residual, noise)
