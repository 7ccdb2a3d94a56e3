"""Gives a struct a block of memory, which Python and compiled kernels share.

Every field is a run of 8-byte words. An array is its address, shape and strides, and a struct its
address; the Python object keeps both alive.
"""

import hashlib
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import numpy as np
from numba import types

from compliant_control.kernels.lowering import CLASSES, StructType, allow_method
from compliant_control.kernels.vec import Vec

_VEC = types.NamedUniTuple(types.float64, 3, Vec)
_VALUES = {float: types.float64, int: types.int64, bool: types.boolean, Vec: _VEC}


def lay_out(cls: Any, annotations: dict[str, Any]) -> None:
    """Assign words to the fields of a struct class, and make the fields properties over them."""
    cls._layout = {}
    cls._size = 0
    for name, annotation in annotations.items():
        kind = _VALUES.get(annotation)
        words = 3 if annotation is Vec else 1
        if get_origin(annotation) is Annotated:
            _, dtype, ndim, order = get_args(annotation)
            kind = types.Array(getattr(types, dtype), ndim, order)
            words += 2 * ndim
        is_value = annotation in _VALUES
        setattr(cls, name, _value_property(annotation, cls._size) if is_value else _Pointer(name))
        cls._layout[name] = (kind, cls._size)
        cls._size += words
    for name, member in vars(cls).items():
        if hasattr(member, "is_kernel"):
            allow_method(name, member.__code__.co_argcount)


def allocate(struct: Any, values: dict[str, Any]) -> None:
    """Give a new struct its memory, and a type that follows from those of the structs in it."""
    block = np.zeros(struct._size)
    struct._address = block.ctypes.data
    struct._reals = block.data
    struct._integers = block.view(np.int64).data
    inner = [(n, value._numba_type_) for n, value in values.items() if hasattr(value, "_address")]
    struct._numba_type_ = _type_of(struct.__class__, tuple(sorted(inner)))


@cache
def _type_of(cls: Any, inner: tuple[tuple[str, Any], ...]) -> StructType:
    fields = {name: field for name, field in cls._layout.items() if field[0] is not None}
    fields |= {name: (kind, cls._layout[name][1]) for name, kind in inner}
    digest = hashlib.sha256(str(inner).encode()).hexdigest()[:8]
    name = f"{cls.__module__}.{cls.__qualname__}.{digest}"
    while CLASSES.setdefault(name, cls) is not cls:  # The class has been defined anew.
        name += "_"
    modules = {base.__module__ for base in cls.__mro__[:-1]}
    return StructType(name, fields, modules.union(*(kind.modules for _, kind in inner)))


def _value_property(annotation: type, at: int) -> property:
    def set_real(struct: Any, value: float) -> None:
        struct._reals[at] = value

    def set_integer(struct: Any, value: int) -> None:
        struct._integers[at] = int(value)

    def set_vec(struct: Any, value: Vec) -> None:
        struct._reals[at], struct._reals[at + 1], struct._reals[at + 2] = value

    return {
        float: property(lambda struct: struct._reals[at], set_real),
        int: property(lambda struct: struct._integers[at], set_integer),
        bool: property(lambda struct: bool(struct._integers[at]), set_integer),
        Vec: property(lambda struct: Vec(*struct._reals[at : at + 3]), set_vec),
    }[annotation]


class _Pointer:
    """A field that holds an object. Reads come from the instance's dictionary."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __set__(self, struct: Any, value: Any) -> None:
        kind, at = struct._numba_type_.fields.get(self.name, (None, 0))
        fits = True
        words = []
        if isinstance(kind, StructType):
            fits = value._numba_type_ == kind
            words = [value._address]
        elif kind is not None:
            fits = value.dtype == str(kind.dtype) and value.ndim == kind.ndim
            fits = fits and (kind.layout == "A" or value.flags.c_contiguous)
            words = [value.ctypes.data, *value.shape, *value.strides]
        if not fits:
            raise TypeError(f"{type(struct).__name__}.{self.name} must be {kind}")
        for offset, word in enumerate(words):
            struct._integers[at + offset] = word
        vars(struct)[self.name] = value
