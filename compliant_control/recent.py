"""A cache for slow results whose keys, such as scenarios, can be compared but not hashed."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Recent(Generic[Result]):
    """Keeps the last few. Any thread may ask. A result is shared: change nothing in it."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._lock = threading.Lock()
        self._known: list[tuple[object, Result]] = []

    def get(self, key: object, make: Callable[[], Result]) -> Result:
        """The result of `make`, which is called only if the key is new."""
        with self._lock:
            for known, result in self._known:
                if known == key:
                    return result
            result = make()
            self._known = [(key, result), *self._known[: self._most - 1]]
            return result
