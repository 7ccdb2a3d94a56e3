"""A stroke as a curve in configuration space: down to the surface, along it, and up again."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from compliant_control.cspace.chain import Chain
from compliant_control.cspace.findings import Place, Which
from compliant_control.cspace.walk import AXIS, JOINTS, ORIGIN, OUTWARD, advance, make_walk
from compliant_control.kernels import Array, Matrix, bind
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.task.path import Path

SPACING = 0.008
"""Metres between stations."""
LEAST_STATIONS = 24
MOST_STATIONS = 50_000
"""A longer stroke has its stations further apart, to bound the time of the check."""
MOST_LAPS = 3
USUAL_SPEED = 0.08
"""m/s at which the null space keeps time, where a stroke's own speed must not matter."""
BATCH = 512
"""Stations that are found at once,"""
SMALL_BATCH = 8
"""and in a cycle of the controller."""


@dataclass(frozen=True)
class Course:
    """A row for each station, in the order of the job."""

    which: Any
    """The `Which` of its stroke."""
    s: Array
    height: Array
    """Metres above the path, in the approach and the retreat."""
    origins: Matrix
    """Of the tool."""
    axes: Matrix
    normals: Matrix
    q: Matrix
    jacobians: Array
    """Of the tool's position."""
    conditions: Array
    """κ(J) = σ_max / σ_min, of the rows that the task fixes and the arm can ever move."""
    crossings: Any
    """Whether the arm has passed a singular pose since the last station."""

    def __len__(self) -> int:
        return len(self.s)

    def __getitem__(self, rows: Any) -> "Course":
        return Course(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def sliding(self) -> "Course":
        """The stations at which the tool is on the surface."""
        return self[self.height == 0]

    def place(self, i: int) -> Place:
        """That of one station."""
        pose = self.origins[i], self.axes[i], self.normals[i]
        return self.which[i].place(float(self.s[i]), *pose, float(self.height[i]))


def joined(parts: Sequence[Any]) -> Any:
    """Dataclasses of arrays, one after the other."""
    columns = ([getattr(part, field.name) for part in parts] for field in fields(parts[0]))
    merged = (joined(c) if isinstance(c[0], Course) else np.concatenate(c) for c in columns)
    return type(parts[0])(*merged)


def traced_length(path: Path) -> float:
    """Of many laps, pairs are passed over, so that the stroke still ends where it does."""
    pairs = math.ceil((path.length / path.lap_length - MOST_LAPS) / 2 - 1e-9)
    return path.length - 2 * max(pairs, 0) * path.lap_length


class Tracer:
    """Follows paths as the law does. One thread at a time may ask."""

    def __init__(self, arm: Arm, clearance: float) -> None:
        self.clearance = clearance
        self._chain = Chain(arm)
        self._walk = make_walk(arm, self._chain.table, BATCH)
        self._advance = bind(advance, self._walk)

    @property
    def blocked_at(self) -> float | None:
        """The travel that the last course could not get to. None if it was whole."""
        return self._walk.travel if self._walk.blocked else None

    def trace(
        self,
        path: Path,
        which: Which,
        guess: Array,
        span: tuple[float, float] | None = None,
        speed: float = USUAL_SPEED,
    ) -> Course | None:
        """As far as the arm gets, or None. By default `span` is all travel, from hover to hover."""
        rows = np.vstack(list(self._stations(path, guess, span, speed, BATCH)))
        if not len(rows):
            return None
        s = rows[:, 0].clip(0, self._walk.length)
        q = rows[:, JOINTS:]
        jacobians = self._chain.jacobians(q, path.holds_heading)
        rank = self._chain.rank(path.holds_heading)
        squares, bases = np.linalg.eigh(jacobians @ jacobians.swapaxes(1, 2))
        movable = bases[:-1, :, -rank:].swapaxes(1, 2)
        turns = np.linalg.det(movable @ jacobians[:-1] @ (movable @ jacobians[1:]).swapaxes(1, 2))
        return Course(
            np.full(len(s), which, object),
            s,
            np.abs(rows[:, 0] - s),
            origins=rows[:, ORIGIN:AXIS],
            axes=rows[:, AXIS:OUTWARD],
            normals=rows[:, OUTWARD:JOINTS],
            q=q,
            jacobians=jacobians[:, :3],
            conditions=np.sqrt(squares[:, -1] / np.maximum(squares[:, -rank], 1e-24)),
            crossings=np.append(False, turns < 0),
        )

    def follows(self, path: Path, hover: Array) -> Work[bool]:
        """Whether the arm can follow all of a path from a pose above its start."""
        for _ in self._stations(path, hover, None, USUAL_SPEED, SMALL_BATCH):
            yield
        return not self._walk.blocked

    def _stations(
        self, path: Path, guess: Array, span: tuple[float, float] | None, speed: float, most: int
    ) -> Iterator[Matrix]:
        walk = self._walk
        walk.path = path
        walk.space.holds_heading = path.holds_heading
        walk.length = length = traced_length(path)
        walk.travel, walk.end = span or (-self.clearance, length + self.clearance)
        finest = min(path.lap_length, length) / LEAST_STATIONS
        walk.spacing = max(min(SPACING, max(finest, 0.001)), length / MOST_STATIONS)
        walk.speed = speed
        walk.stride = 0.0
        walk.blocked = False
        walk.most = most
        walk.q[:] = guess
        count = most
        while count == most:
            count = self._advance()
            yield walk.stations[:count].copy()
