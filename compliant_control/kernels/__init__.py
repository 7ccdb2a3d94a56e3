"""What real-time code is written in: plain functions over structs, vectors and arrays.

With numba the functions are compiled, and a struct reaches them as one pointer. Without it
the same source runs on NumPy.
"""

from compliant_control.kernels.compiler import COMPILED, bind, kernel, run
from compliant_control.kernels.struct import Array, Indices, Matrix, Struct, View

__all__ = ["COMPILED", "Array", "Indices", "Matrix", "Struct", "View", "bind", "kernel", "run"]
