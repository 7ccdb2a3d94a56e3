"""Mutable records that Python and compiled kernels share.

A struct is declared like a dataclass. Its fields are float, int, bool, Vec, one of the array
types below, or another struct. A kernel may assign numbers and vectors, and writes arrays in
place; only Python may put another array, or another struct of the same type, in a field.

A field declared as an interface takes any struct, and a kernel that calls its methods is compiled
for that one. A field may also hold any other object, which only Python sees.
"""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, get_type_hints

import numpy as np

from compliant_control.kernels.compiler import COMPILED

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import dataclass_transform

    Array: TypeAlias = NDArray[np.float64]
    Matrix: TypeAlias = NDArray[np.float64]
    View: TypeAlias = NDArray[np.float64]
    Indices: TypeAlias = NDArray[np.int64]
else:
    Array = Annotated[np.ndarray, "float64", 1, "C"]
    Matrix = Annotated[np.ndarray, "float64", 2, "C"]
    View = Annotated[np.ndarray, "float64", 2, "A"]  # Any strides, as pinocchio's matrices have.
    Indices = Annotated[np.ndarray, "int64", 1, "C"]

    def dataclass_transform(**_):
        return lambda cls: cls


if COMPILED:
    from compliant_control.kernels.layout import allocate, lay_out


@dataclass_transform(kw_only_default=True)
class Struct:
    """Base of every struct. Fields are given by keyword, unless the class gives a default."""

    def __init_subclass__(cls) -> None:
        types = get_type_hints(cls, include_extras=True)
        cls._fields = tuple(types)  # type: ignore[attr-defined]
        own = {name: vars(cls)[name] for name in types if name in vars(cls)}
        cls._defaults = getattr(cls, "_defaults", {}) | own  # type: ignore[attr-defined]
        if COMPILED:
            lay_out(cls, types)

    def __init__(self, **values: Any) -> None:
        cls: Any = type(self)
        values = cls._defaults | values
        if wrong := set(values).symmetric_difference(cls._fields):
            raise TypeError(f"{cls.__name__}: missing or unknown fields {sorted(wrong)}")
        if COMPILED:
            allocate(self, values)
        for name, value in values.items():
            setattr(self, name, value)

    def __reduce__(self) -> Any:
        raise TypeError(f"{type(self).__name__} holds addresses, so it cannot be copied.")


class Portable(Struct):
    """A struct that shares none of its arrays, and so can be pickled, for another process."""

    def __reduce__(self) -> Any:
        cls: Any = type(self)
        return partial(cls, **fields_of(self)), ()


def fields_of(struct: Any) -> dict[str, Any]:
    """What makes the same struct again."""
    return {name: getattr(struct, name) for name in struct._fields}
