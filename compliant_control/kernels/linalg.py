"""Dense algebra for the small matrices of an arm, where a call into BLAS costs the most."""

import math
from typing import Any

import numpy as np

from compliant_control.kernels.compiler import kernel, loops_for
from compliant_control.kernels.struct import Array, Matrix, View


@kernel
def clip(value: float, low: float, high: float) -> float:
    """The nearest number from `low` to `high`."""
    return min(max(value, low), high)


@loops_for(np.copyto)
def assign(target: Array, source: Array) -> None:
    """target[:] = source, without the checks that make numba's slices slow to compile."""
    for i in range(len(target)):
        target[i] = source[i]


@loops_for(lambda values, bound: bool(np.all(np.abs(values) <= bound)))
def within(values: Array, bound: float) -> bool:
    """Whether all values are numbers, and no larger than a bound."""
    for value in values:  # noqa: SIM110 (numba compiles no generator)
        if not abs(value) <= bound:
            return False
    return True


@loops_for(lambda values, bounds: (np.abs(values) / bounds).max())
def largest_ratio(values: Array, bounds: Array) -> float:
    """The largest size of a value, over its bound."""
    largest = 0.0
    for i in range(len(values)):
        largest = max(largest, abs(values[i]) / bounds[i])
    return largest


@loops_for(np.dot)
def inner(a: Array, b: Array) -> float:
    """aᵀ b."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@loops_for(np.dot)
def times_into(matrix: View, x: Array, product: Array) -> Array:
    """Write A x into `product`, and return it. On a small arm a new array costs more than A x."""
    for i in range(matrix.shape[0]):
        total = 0.0
        for j in range(matrix.shape[1]):
            total += matrix[i, j] * x[j]
        product[i] = total
    return product


@loops_for(np.dot)
def times(matrix: View, x: Array) -> Array:
    """A x."""
    return times_into(matrix, x, np.empty(matrix.shape[0]))


@loops_for(lambda a, b, product: np.dot(a, b.T, out=product))
def times_transposed(a: Matrix, b: Matrix, product: Matrix) -> None:
    """Write A Bᵀ into `product`."""
    for i in range(a.shape[0]):
        for j in range(b.shape[0]):
            product[i, j] = inner(a[i], b[j])


def _invert_on_numpy(matrix: Matrix, floors: Array, inverse: Matrix) -> None:
    try:
        if np.all(np.linalg.cholesky(matrix).diagonal() ** 2 >= floors):
            inverse[:] = np.linalg.inv(matrix)
            return
    except np.linalg.LinAlgError:
        pass
    _invert(matrix, floors, inverse)


def _invert(matrix: Matrix, floors: Array, inverse: Any) -> None:
    """Write the inverse of a symmetric positive semi-definite matrix into `inverse`.

    Gauss-Jordan elimination in which pivot k is raised to `floors[k]`. That damps only the
    directions that are close to singular, and leaves all others exact.
    """
    n = matrix.shape[0]
    for i in range(n):
        for j in range(n):
            inverse[i, j] = matrix[i, j]
    for k in range(n):
        scale = 1.0 / max(inverse[k, k], floors[k])
        inverse[k, k] = 1.0
        for j in range(n):
            inverse[k, j] *= scale
        for i in range(n):
            if i != k:
                factor = inverse[i, k]
                inverse[i, k] = 0.0
                for j in range(n):
                    inverse[i, j] -= factor * inverse[k, j]


invert = loops_for(_invert_on_numpy)(_invert)


@kernel
def low_pass(bandwidth: float, dt: float) -> float:
    """The coefficient of a first-order low-pass: the part of the gap that it closes in dt."""
    return 1.0 - math.exp(-bandwidth * dt)


@kernel
def minimum_jerk(elapsed: float, duration: float) -> tuple[float, float, float]:
    """The minimum-jerk step from 0 to 1, with its first two derivatives in time."""
    u = clip(elapsed / duration, 0.0, 1.0)
    return (
        u * u * u * (10 - 15 * u + 6 * u * u),
        30 * u * u * (1 - u) * (1 - u) / duration,
        60 * u * (1 - u) * (1 - 2 * u) / (duration * duration),
    )
