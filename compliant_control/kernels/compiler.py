"""Compiles kernels with numba and caches the result, or leaves them to NumPy."""

import hashlib
import logging
import os
import re
import sys
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

log = logging.getLogger(__name__)

try:
    if os.environ.get("COMPLIANT_CONTROL_KERNELS") == "numpy":
        raise ImportError("COMPLIANT_CONTROL_KERNELS is numpy")
    import numba
    from numba.extending import overload

    COMPILED = not numba.config.DISABLE_JIT
    _why_slow = "NUMBA_DISABLE_JIT is set"
except ImportError as error:
    COMPILED = False
    _why_slow = str(error)

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_dispatchers: list[Any] = []  # They own the machine code.
_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(r"^\s*from (compliant_control\.[\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Mark a function as real-time code: compiled under `bind`, and plain Python elsewhere."""
    return loops_for(function)(function)


def loops_for(stand_in: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark bare loops that beat a NumPy routine only when compiled; else `stand_in` runs."""

    def mark(function: Function) -> Function:
        plain = function if stand_in is function else wraps(function)(lambda *a: stand_in(*a))
        if COMPILED:
            overload(plain, jit_options=_OPTIONS, strict=False)(lambda *_: function)
        return cast(Function, plain)

    return mark


def bind(function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
    """Compile a kernel now, and return a call of it on these arguments with no type dispatch."""
    if not COMPILED:
        _say_once(f"Running on NumPy, far slower ({_why_slow}). For real time: pip install numba")
        return partial(function, *arguments)
    return partial(_compile(function, tuple(map(numba.typeof, arguments))), *arguments)


@cache
def _compile(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    folder = cache_folder(function.__module__)
    if folder is None or not any(folder.glob(f"*/*.{function.__name__}-*.nbi")):
        _say_once("Compiling the real-time kernels. This takes a while, on the first run only.")
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=folder is not None, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual
    _dispatchers.append(dispatcher)
    return dispatcher.compile(signature)


@cache
def _say_once(message: str) -> None:
    log.warning(message)


@cache
def cache_folder(module: str) -> Path | None:
    """A folder named after all the source that a module's kernels can reach.

    numba watches only a kernel's own file, and would keep old code after a callee changes.
    """
    if not module.startswith("compliant_control."):
        return None
    digest = hashlib.sha256(f"{numba.__version__} {sys.version} {_ROOT}".encode())
    pending, seen = [module], {module}
    while pending:
        source = _source(pending.pop())
        digest.update(source.encode())
        imported = sorted(set(_IMPORT.findall(source)) - seen)
        seen.update(imported)
        pending.extend(name for name in imported if ".scenario" not in name)
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(home, "compliant_control", digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text("utf-8")
