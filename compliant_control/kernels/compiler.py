"""Compiles kernels with numba and caches the result, or leaves them to NumPy."""

import logging
import os
from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any, TypeVar, cast

from compliant_control.kernels.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

log = logging.getLogger(__name__)

try:
    if os.environ.get("COMPLIANT_CONTROL_KERNELS") == "numpy":
        raise ImportError("COMPLIANT_CONTROL_KERNELS is numpy")
    import numba
    from numba.extending import overload

    from compliant_control.kernels.loading import KernelCache, configured

    COMPILED = not numba.config.DISABLE_JIT
    _why_slow = "NUMBA_DISABLE_JIT is set"
except ImportError as error:
    COMPILED = False
    _why_slow = str(error)

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_dispatchers: list[Any] = []  # They own the machine code.


def kernel(function: Function) -> Function:
    """Mark a function as real-time code: compiled under `bind`, and plain Python elsewhere."""
    return loops_for(function)(function)


def loops_for(stand_in: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark bare loops that beat a NumPy routine only when compiled; else `stand_in` runs."""

    def mark(function: Function) -> Function:
        plain = function if stand_in is function else wraps(function)(lambda *a: stand_in(*a))
        if COMPILED:
            # A call with arrays costs more than this package's small algebra does.
            options = _OPTIONS | {"forceinline": function.__module__.startswith(f"{__package__}.")}
            overload(plain, jit_options=options, strict=False)(lambda *_: function)
        return cast(Function, plain)

    return mark


def bind(function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
    """Compile a kernel now, and return a call of it on these arguments with no type dispatch."""
    if not COMPILED:
        _say_once(f"Running on NumPy, far slower ({_why_slow}). For real time: pip install numba")
        return partial(function, *arguments)
    return partial(_compile(function, _signature(arguments)), *map(_passed, arguments))


def run(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a slow kernel once, without the interpreter's lock, so that a loop beside it goes on."""
    if not COMPILED:
        return bind(function, *arguments)()
    compiled: Callable[..., Result] = _compile(function, _signature(arguments), nogil=True)
    return compiled(*map(_passed, arguments))


class _Address(int):
    struct: Any  # Kept alive.


def _passed(argument: Any) -> Any:
    """A struct reaches a compiled kernel as its address, which spares each call a lookup."""
    if not hasattr(argument, "_address"):
        return argument
    address = _Address(argument._address)
    address.struct = argument
    return address


def _signature(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(numba.typeof, arguments))


@cache
def _compile(function: Callable[..., Any], signature: tuple[Any, ...], nogil: bool = False) -> Any:
    folder = cache_folder(function.__module__)
    if folder is None or not any(folder.glob(f"*/*.{function.__name__}-*.nbi")):
        _say_once("Compiling the real-time kernels. This takes a while, on the first run only.")
    dispatcher = numba.njit(nogil=nogil, **_OPTIONS)(function)
    if folder is not None:
        dispatcher._cache = KernelCache(function, folder)
    _dispatchers.append(dispatcher)
    with configured("LOOP_VECTORIZE", 0):  # A loop over the joints ends before vectorising pays.
        return dispatcher.compile(signature)


@cache
def _say_once(message: str) -> None:
    log.warning(message)
