"""What real-time code is written in: plain functions over structs, vectors and arrays.

With numba the functions are compiled, and a struct reaches them as one pointer. Without it
the same source runs on NumPy.
"""

from compliant_control.kernels.compiler import COMPILED, bind, kernel, run
from compliant_control.kernels.linalg import (
    assign,
    clip,
    inner,
    invert,
    largest_ratio,
    low_pass,
    minimum_jerk,
    times,
    times_into,
    times_transposed,
    within,
)
from compliant_control.kernels.struct import (
    Array,
    Indices,
    Matrix,
    Portable,
    Struct,
    View,
    fields_of,
)
from compliant_control.kernels.vec import (
    ZERO,
    Vec,
    as_vec,
    cross,
    dot,
    load,
    norm,
    perpendicular,
    rotate,
    store,
    tangent,
    unit,
    unrotate,
)

__all__ = [
    "COMPILED",
    "ZERO",
    "Array",
    "Indices",
    "Matrix",
    "Portable",
    "Struct",
    "Vec",
    "View",
    "as_vec",
    "assign",
    "bind",
    "clip",
    "cross",
    "dot",
    "fields_of",
    "inner",
    "invert",
    "kernel",
    "largest_ratio",
    "load",
    "low_pass",
    "minimum_jerk",
    "norm",
    "perpendicular",
    "rotate",
    "run",
    "store",
    "tangent",
    "times",
    "times_into",
    "times_transposed",
    "unit",
    "unrotate",
    "within",
]
