"""Settings of the systems other than one arm on a surface."""

from dataclasses import dataclass
from typing import Any, ClassVar

NO_TASK: dict[str, Any] = {
    "surface": {"type": "plane", "point": [0, 0, 0]},
    "path": {"type": "line", "start": [0, 0, 0], "end": [1, 0, 0]},
    "force": {"target": 0.01},
    "check": False,
}
"""What stands in for the sections that an application leaves out, and does not read."""


@dataclass(frozen=True, kw_only=True)
class ApplicationSettings:
    """Another system, in place of an arm on a surface. It needs no surface, path or force."""

    type: ClassVar[str]
    watches: ClassVar[str | None] = None
    """What it measures beyond its joints: "base" or "ball"."""
