"""What the check can find, and how it says where."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.kernels import Array, as_vec
from compliant_control.task.tool import Tool

KINDS = ("reach", "joint_limit", "speed", "torque", "singularity", "curvature", "collision")
"""Those of a problem. Warnings also have left_out, unused, coarse_mesh, near_wall, thin_wall."""
ELSEWHERE = "Move or turn the workpiece"


@dataclass(frozen=True)
class Place:
    """A point of the task, which prints as a message names it."""

    s: float
    """Metres along the path."""
    point: tuple[float, ...]
    """Where the tool touches the surface, or would."""
    height: float = 0.0
    """Metres above that, in the approach and the retreat."""
    origin: tuple[float, ...] = ()
    axis: tuple[float, ...] = ()
    """The tool's pose, where it is known."""
    step: int = 0
    stroke: int | None = 0
    """Its places in the scenario's steps and in the job's strokes, if it got that far."""
    name: str = ""
    """The words for those. A job of one stroke has none."""

    def __str__(self) -> str:
        name = f"{self.name}, " if self.name else ""
        if self.height > 0:
            end = "end" if self.s else "start"
            above = f"{1e3 * self.height:.0f} mm above the {end}"
            return f"{name}{above} of the path, {listed(self.point)}"
        return f"{name}{self.s:.3f} m along the path, at {listed(self.point)}"


@dataclass(frozen=True)
class Which:
    """A stroke of a job, as its places name it."""

    tool: Tool
    step: int = 0
    stroke: int = 0
    name: str = ""

    def place(self, s: float, origin: Any, axis: Any, normal: Any, height: float = 0.0) -> Place:
        """Where the tool is in this pose, `height` metres out along the normal."""
        origin, axis, normal = map(as_vec, (origin, axis, normal))
        point = origin - height * normal + self.tool.contact_point(axis, normal)
        pose = tuple(origin), tuple(axis)
        return Place(s, tuple(point), height, *pose, self.step, self.stroke, self.name)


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


def mm(metres: float) -> str:
    """A length in millimetres, with its unit."""
    return f"{1e3 * metres:.3g} mm"


def capitalized(words: str) -> str:
    """With a capital first, and the rest as it is."""
    return words[:1].upper() + words[1:]
