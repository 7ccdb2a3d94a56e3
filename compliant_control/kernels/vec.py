"""Three-vectors that live in registers, so that geometry reads as written and allocates nothing."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from compliant_control.kernels.compiler import COMPILED, kernel


class Vec(NamedTuple):
    """A vector in space, with a + b, a - b, -a, number * a and a / number."""

    x: float
    y: float
    z: float

    def __add__(a, b: "Vec") -> "Vec":  # type: ignore[override]
        return Vec(a.x + b.x, a.y + b.y, a.z + b.z)

    def __sub__(a, b: "Vec") -> "Vec":
        return Vec(a.x - b.x, a.y - b.y, a.z - b.z)

    def __neg__(a) -> "Vec":
        return Vec(-a.x, -a.y, -a.z)

    def __rmul__(a, k: float) -> "Vec":  # type: ignore[override]
        return Vec(k * a.x, k * a.y, k * a.z)

    def __truediv__(a, k: float) -> "Vec":
        return Vec(a.x / k, a.y / k, a.z / k)


Vec.__array_ufunc__ = None  # type: ignore[attr-defined]  # A NumPy scalar leaves * to __rmul__.
ZERO = Vec(0.0, 0.0, 0.0)

if COMPILED:
    from numba.extending import overload

    def _teach(operation: Callable[..., Any], method: Callable[..., Any], side: int) -> None:
        compiled = kernel(method)

        def is_vec(numba_type: Any) -> bool:
            return getattr(numba_type, "instance_class", None) is Vec

        if operation is operator.neg:
            overload(operation)(lambda a: (lambda a: compiled(a)) if is_vec(a) else None)
        elif side == 0:
            overload(operation)(lambda a, b: (lambda a, b: compiled(a, b)) if is_vec(a) else None)
        else:
            overload(operation)(lambda a, b: (lambda a, b: compiled(b, a)) if is_vec(b) else None)

    _teach(operator.add, Vec.__add__, 0)
    _teach(operator.iadd, Vec.__add__, 0)
    _teach(operator.sub, Vec.__sub__, 0)
    _teach(operator.isub, Vec.__sub__, 0)
    _teach(operator.neg, Vec.__neg__, 0)
    _teach(operator.mul, Vec.__rmul__, 1)
    _teach(operator.truediv, Vec.__truediv__, 0)


def as_vec(values: Any) -> Vec:
    """Any three numbers as a vector, outside kernels."""
    return Vec(*map(float, values))


@kernel
def load(array: Any, at: int) -> Vec:
    """Three numbers of an array, from the index `at`."""
    return Vec(array[at], array[at + 1], array[at + 2])


@kernel
def store(array: Any, at: int, a: Vec) -> None:
    """Write a vector into an array, from the index `at`."""
    array[at], array[at + 1], array[at + 2] = a


@kernel
def dot(a: Vec, b: Vec) -> float:
    """a · b."""
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec, b: Vec) -> Vec:
    """a × b."""
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def norm(a: Vec) -> float:
    """|a|."""
    return math.sqrt(dot(a, a))


@kernel
def unit(a: Vec, otherwise: Vec) -> Vec:
    """The direction of `a`, or `otherwise` where it has none."""
    length = norm(a)
    return a / length if length > 1e-12 else otherwise


@kernel
def tangent(a: Vec, normal: Vec) -> Vec:
    """P a, with P = I − n nᵀ for a unit normal n."""
    return a - dot(a, normal) * normal


@kernel
def perpendicular(normal: Vec) -> Vec:
    """A unit vector across a unit normal: along x where that is possible, else along y."""
    along = Vec(1.0, 0.0, 0.0) if abs(normal.x) < 0.9 else Vec(0.0, 1.0, 0.0)
    return unit(tangent(along, normal), along)


@kernel
def rotate(rotation: Any, a: Vec) -> Vec:
    """R a, for a 3 × 3 matrix."""
    return Vec(
        rotation[0, 0] * a.x + rotation[0, 1] * a.y + rotation[0, 2] * a.z,
        rotation[1, 0] * a.x + rotation[1, 1] * a.y + rotation[1, 2] * a.z,
        rotation[2, 0] * a.x + rotation[2, 1] * a.y + rotation[2, 2] * a.z,
    )


@kernel
def unrotate(rotation: Any, a: Vec) -> Vec:
    """Rᵀ a."""
    return rotate(rotation.T, a)
