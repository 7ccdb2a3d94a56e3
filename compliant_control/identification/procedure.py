"""The experiments of an identification, in their order."""

from collections.abc import Iterator
from typing import Any


class Identification:
    """One run of it."""

    settings: dict[str, Any] | None = None

    def __init__(
        self, scenario: Any, arm: Any, surface: Any, obstacles: Any, pipeline: Any
    ) -> None:
        raise NotImplementedError

    def run(self) -> Iterator[None]:
        """It is taken a little further after each step."""
        raise NotImplementedError
