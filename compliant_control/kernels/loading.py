"""numba's cache of a compiled function, in a folder of our choice and quick to load."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


@contextmanager
def configured(name: str, value: Any) -> Iterator[None]:
    """Change one of numba's global settings, and leave it to the user's own code as it was."""
    usual = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, usual)


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        with configured("CACHE_DIR", str(folder)):
            super().__init__(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own first imports its whole compiler: a quarter of a node's start-up."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
