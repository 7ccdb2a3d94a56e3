"""Turns a plain Python function into a formula, which CasADi differentiates exactly to any order.

The function is called once, on NumPy arrays whose elements are symbols.
"""

import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from compliant_control.errors import CompliantControlError

try:
    import casadi as ca
except ImportError:
    raise CompliantControlError("The general method needs CasADi: pip install casadi") from None

__all__ = ["Formula", "Function", "Symbolic", "Values", "ca", "column", "sized", "symbols", "trace"]

Symbolic: TypeAlias = Any
"""A CasADi matrix of expressions."""
Values: TypeAlias = Any
"""A number or an array, of floats or of symbols."""
Function: TypeAlias = Callable[..., Values]

HOW_TO_WRITE = (
    "It is called on symbols: use arithmetic and NumPy (np.sin, not math.sin), no `if` on a "
    "value, and return a number or a list."
)


class Formula:
    """Expressions as a function of their symbols: numbers in and out, or symbols in and out."""

    def __init__(self, symbols: list[Symbolic], value: Symbolic, axes: int = 1) -> None:
        self._function = ca.Function("formula", symbols, [ca.densify(value)], {"cse": True})
        self._sizes = [symbol.numel() for symbol in symbols]
        self._shape = ((), (value.numel(),), value.shape)[axes]

    def __call__(self, *arguments: Values) -> Values:
        columns = [column(argument) for argument in arguments]
        if (sizes := [c.numel() for c in columns]) != self._sizes:
            raise CompliantControlError(f"Give arguments of sizes {self._sizes}, not {sizes}.")
        return as_array(self._function(*columns)).reshape(self._shape)[()]


def symbols(name: str, size: int = 1) -> Symbolic:
    """A column of new symbols."""
    return ca.SX.sym(name, size)


def column(values: Values) -> Symbolic:
    """Numbers, symbols or nested lists of them as one CasADi column, row by row."""
    if isinstance(values, ca.SX):
        return ca.vec(values.T)
    if isinstance(values, np.ndarray):
        return column(list(values.flat)) if values.dtype == object else ca.DM(values.ravel())
    if isinstance(values, list | tuple):
        return ca.vertcat(*map(column, values))
    return ca.DM(float(values))


def as_array(matrix: Symbolic) -> Values:
    """A CasADi matrix as a NumPy array: of floats, or of one symbol an element."""
    if isinstance(matrix, ca.DM):
        return matrix.full()
    array = np.empty(matrix.shape, dtype=object)
    for index in np.ndindex(array.shape):
        array[index] = matrix[index]
    return array


def trace(function: Function, name: str, *arguments: Symbolic, scalars: int = 0) -> Symbolic:
    """What a user's function returns, as a column. The first `scalars` arguments are no arrays."""
    arrays = [as_array(argument).ravel() for argument in arguments[scalars:]]
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            # CasADi 3.8 warns about the shape of NumPy's results; these symbols are scalars.
            warnings.filterwarnings("ignore", category=FutureWarning, module="casadi")
            value = ca.SX(column(function(*arguments[:scalars], *arrays)))
        tape = ca.Function("tape", list(arguments), [value])
    except CompliantControlError:
        raise
    except Exception as error:
        cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
        raise CompliantControlError(f"{name} failed: {cause[0]}. {HOW_TO_WRITE}") from error
    # math.sin and float() turn a symbol into NaN without complaint.
    steps = (k for k in range(tape.n_instructions()) if tape.instruction_id(k) == ca.OP_CONST)
    if any(np.isnan(tape.instruction_constant(k)) for k in steps):
        raise CompliantControlError(f"{name} holds a NaN. {HOW_TO_WRITE}")
    return value


def sized(value: Symbolic, size: int, name: str) -> Symbolic:
    """The value, if it has that many elements. Otherwise an error that calls it `name`."""
    if value.numel() != size:
        raise CompliantControlError(f"{name} has {value.numel()} values. Give {size}.")
    return value
