"""Teaches numba to read a struct through one pointer. Only this file needs numba's internals.

numba's own classes cannot be cached (jitclass), or need a compiled accessor for every field that
Python touches (structref).
"""

from functools import cache
from inspect import Parameter, Signature
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload_method,
    register_model,
    unbox,
)

OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
"""Of every kernel. A division by zero gives inf or NaN, and raises nothing."""
CLASSES: dict[str, type] = {}
"""By the name of their StructType, which is pickled into the cache and so cannot hold them."""

_WORD = ir.IntType(64)


class StructType(types.Type):
    """numba's type of a struct: for each field, its type and its first word.

    `modules` define its class and those of the structs in it.
    """

    def __init__(self, name: str, fields: dict[str, tuple[Any, int]], modules: set[str]) -> None:
        self.fields = fields
        self.modules = modules
        super().__init__(name)


@cache
def allow_method(name: str, count: int) -> None:
    """Let a kernel call the method of that name on any struct whose class has one.

    All methods of one name must take the same `count` of arguments.
    """

    def find(struct_type: StructType, *_: Any) -> Any:
        return getattr(CLASSES[struct_type.name], name, None)

    arguments = [Parameter(f"argument{i}", Parameter.POSITIONAL_OR_KEYWORD) for i in range(count)]
    find.__signature__ = Signature(arguments)  # type: ignore[attr-defined]
    overload_method(StructType, name, jit_options=OPTIONS, strict=False)(find)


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
    if isinstance(kind, StructType | types.Array):
        raise TypeError(f"A kernel cannot replace {struct_type}.{name}; write into it.")
    value = context.cast(builder, arguments[1], given, kind)
    context.pack_value(builder, kind, value, _field(context, builder, arguments[0], at, kind))
