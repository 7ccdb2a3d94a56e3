"""Compiles kernels with numba and caches the result, or leaves them to NumPy."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial, wraps
from pathlib import Path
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

    from compliant_control.kernels.lowering import OPTIONS

    COMPILED = not numba.config.DISABLE_JIT
    _why_slow = "NUMBA_DISABLE_JIT is set"
except (ImportError, AttributeError, TypeError) as error:  # Or one of its internals has moved.
    COMPILED = False
    _why_slow = str(error)

_dispatchers: list[Any] = []  # They own the machine code.


def kernel(function: Function) -> Function:
    """Mark a function, or a struct's method, as real-time code.

    It is compiled under `bind`, and is plain Python elsewhere.
    """
    return loops_for(function)(function)


def loops_for(stand_in: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark bare loops that beat a NumPy routine only when compiled; else `stand_in` runs."""

    def mark(function: Function) -> Function:
        plain: Any = function if stand_in is function else wraps(function)(lambda *a: stand_in(*a))
        plain.is_kernel = True
        if COMPILED:
            # A call with arrays costs more than this package's small algebra does.
            options = OPTIONS | {"forceinline": function.__module__.startswith(f"{__package__}.")}
            overload(plain, jit_options=options, strict=False)(lambda *_: function)
        return cast(Function, plain)

    return mark


def bind(
    function: Callable[..., Result], *arguments: Any, nogil: bool = False
) -> Callable[[], Result]:
    """Compile a kernel now, and return a call of it on these arguments with no type dispatch.

    Where that cannot be done, the call runs on NumPy, and a warning says why.
    """
    if not COMPILED:
        _say_once(
            f"Running on NumPy, far slower ({_why_slow}). For real time: pip install numba, in a "
            "version that setup.py allows."
        )
    elif compiled := _compiled(function, tuple(map(numba.typeof, arguments)), nogil):
        return partial(compiled, *map(_passed, arguments))
    return partial(function, *arguments)


def run(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a slow kernel once, without the interpreter's lock, so that a loop beside it goes on."""
    return bind(function, *arguments, nogil=True)()


class _Address(int):
    struct: Any  # Kept alive.


def _passed(argument: Any) -> Any:
    """A struct reaches a compiled kernel as its address, which spares each call a lookup."""
    if not hasattr(argument, "_address"):
        return argument
    address = _Address(argument._address)
    address.struct = argument
    return address


@cache
def _compiled(function: Callable[..., Any], signature: tuple[Any, ...], nogil: bool) -> Any:
    """The machine code, or None if numba cannot make it."""
    modules = {function.__module__}.union(*(getattr(kind, "modules", ()) for kind in signature))
    folder = cache_folder(*sorted(modules))
    cached = list(folder.glob(f"*/*.{function.__name__}-*.nb?")) if folder else []
    try:
        if cached:
            try:
                return _compile(function, signature, nogil, folder)
            except numba.NumbaError:
                raise
            except Exception:  # A file was cut short, as by a full disk.
                for file in cached:
                    file.unlink(missing_ok=True)
        _say_once("Compiling the real-time kernels. This takes a while, on the first run only.")
        return _compile(function, signature, nogil, folder)
    except Exception as error:
        log.warning(
            "Running %s on NumPy, far slower, as numba %s cannot compile it: %s",
            *(function.__name__, numba.__version__, error),
        )
        return None


def _compile(function: Any, signature: tuple[Any, ...], nogil: bool, folder: Path | None) -> Any:
    with _configured("CACHE_DIR", str(folder)):
        dispatcher = numba.njit(nogil=nogil, cache=folder is not None, **OPTIONS)(function)
    _dispatchers.append(dispatcher)
    with _configured("LOOP_VECTORIZE", 0):  # A loop over the joints ends before vectorising pays.
        return dispatcher.compile(signature)


@contextmanager
def _configured(name: str, value: Any) -> Iterator[None]:
    """Change one of numba's global settings, and leave it to the user's own code as it was."""
    usual = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, usual)


@cache
def _say_once(message: str) -> None:
    log.warning(message)
