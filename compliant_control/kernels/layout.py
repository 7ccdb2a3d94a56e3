"""Gives a struct a block of memory, and teaches numba to read it through one pointer.

numba's own classes cannot be cached (jitclass), or need a compiled accessor for every field that
Python touches (structref). Here every field is a run of 8-byte words: an array is its address,
shape and strides, and the Python object keeps it alive.
"""

from typing import Any, get_args

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from compliant_control.kernels.vec import Vec

_VEC = types.NamedUniTuple(types.float64, 3, Vec)
_VALUES = {float: types.float64, int: types.int64, bool: types.boolean, Vec: _VEC}
_WORD = ir.IntType(64)


class StructType(types.Type):
    """numba's type of a struct: for each field, its type and its first word."""

    def __init__(self, name: str, fields: dict[str, tuple[Any, int]]) -> None:
        self.fields = fields
        super().__init__(name)


def lay_out(cls: Any, annotations: dict[str, Any]) -> None:
    """Assign words to the fields of a struct class, and make the fields properties over them."""
    fields, at = {}, 0
    for name, annotation in annotations.items():
        if annotation in _VALUES:
            kind, words = _VALUES[annotation], 3 if annotation is Vec else 1
            setattr(cls, name, _value_property(annotation, at))
        elif hasattr(annotation, "_numba_type_"):
            kind, words = annotation._numba_type_, 1
            setattr(cls, name, _Reference(name, at, kind))
        else:
            _, dtype, ndim, order = get_args(annotation)
            kind, words = types.Array(getattr(types, dtype), ndim, order), 1 + 2 * ndim
            setattr(cls, name, _Reference(name, at, kind))
        fields[name] = (kind, at)
        at += words
    cls._size = at
    cls._numba_type_ = StructType(f"{cls.__module__}.{cls.__qualname__}", fields)


def allocate(struct: Any) -> None:
    block = np.zeros(struct._size)
    struct._address = block.ctypes.data
    struct._reals, struct._integers = block.data, block.view(np.int64).data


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


class _Reference:
    """A field that points at an array or a struct. Reads come from the instance's dictionary."""

    def __init__(self, name: str, at: int, kind: Any) -> None:
        self.name, self.at, self.kind = name, at, kind

    def __set__(self, struct: Any, value: Any) -> None:
        kind = self.kind
        if isinstance(kind, StructType):
            fits, words = value._numba_type_ == kind, [value._address]
        else:
            fits = value.dtype == str(kind.dtype) and value.ndim == kind.ndim
            fits = fits and (kind.layout == "A" or value.flags.c_contiguous)
            words = [value.ctypes.data, *value.shape, *value.strides]
        if not fits:
            raise TypeError(f"{type(struct).__name__}.{self.name} must be {kind}")
        for offset, word in enumerate(words):
            struct._integers[self.at + offset] = word
        vars(struct)[self.name] = value


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct_type: StructType) -> None:
        super().__init__(manager, struct_type, _WORD.as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct_type: StructType, name: str) -> Any:
        return struct_type.fields[name][0] if name in struct_type.fields else None


@unbox(StructType)
def _unbox(struct_type: StructType, address: Any, c: Any) -> Any:
    return NativeValue(c.builder.bitcast(c.pyapi.long_as_voidptr(address), _WORD.as_pointer()))


def _field(context: Any, builder: Any, block: Any, at: int, kind: Any) -> Any:
    return builder.bitcast(
        builder.gep(block, [_WORD(at)]), context.get_data_type(kind).as_pointer()
    )


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct_type: StructType, block: Any, name: str) -> Any:
    kind, at = struct_type.fields[name]
    if not isinstance(kind, types.Array):
        return context.unpack_value(builder, kind, _field(context, builder, block, at, kind))
    address, *sizes = (
        builder.load(builder.gep(block, [_WORD(at + i)])) for i in range(1 + 2 * kind.ndim)
    )
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(address, array.data.type),
        shape=cgutils.pack_array(builder, sizes[: kind.ndim]),
        strides=cgutils.pack_array(builder, sizes[kind.ndim :]),
        itemsize=_WORD(8),
        meminfo=None,
    )
    return array._getvalue()


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    struct_type, given = signature.args
    kind, at = struct_type.fields[name]
    if kind not in _VALUES.values():
        raise TypeError(f"A kernel cannot replace {struct_type}.{name}; write into it.")
    value = context.cast(builder, arguments[1], given, kind)
    context.pack_value(builder, kind, value, _field(context, builder, arguments[0], at, kind))
