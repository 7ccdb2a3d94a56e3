"""What the check can find, and how it says where."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from compliant_control.kernels import Array

KINDS = ("reach", "joint_limit", "speed", "torque", "singularity", "curvature", "collision")


@dataclass(frozen=True)
class Place:
    """A point of the task, which prints as a message names it."""

    s: float
    """Metres along the path."""
    point: tuple[float, ...]
    """Where the tool touches the surface, or would."""
    height: float = 0.0
    """Metres above that, in the approach and the retreat."""

    def __str__(self) -> str:
        if self.height > 0:
            end = "end" if self.s else "start"
            return f"{1e3 * self.height:.0f} mm above the {end} of the path, {listed(self.point)}"
        return f"{self.s:.3f} m along the path, at {listed(self.point)}"


@dataclass(frozen=True)
class Finding:
    """A problem or a warning. Its kind is one of KINDS."""

    kind: str
    message: str
    """Where, what, and what would mend it."""
    place: Place | None = None


def finding(kind: str, place: Place, what: str, mend: str) -> Finding:
    """A finding whose message says where, what is wrong, and what would mend it."""
    return Finding(kind, f"{place}: {what}. {mend}", place)


def listed(values: Iterable[float] | Array) -> str:
    """Numbers as a scenario would hold them."""
    return f"[{', '.join(f'{np.round(value, 3) + 0:g}' for value in values)}]"
