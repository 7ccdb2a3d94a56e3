"""Fits a part's pose to the places at which the tool has touched it. See docs/touch_off.md.

A small motion of the part, a shift t and a turn ω about the points' middle c, raises its surface at
a point p with the normal n by

    n · t + ((p − c) × n) · ω

Gauss-Newton steps on that bring the touches onto the surface. They leave out each direction in
which the part can move without the touches showing it.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Array, Matrix, Vec, as_vec
from compliant_control.scenario import paths, task
from compliant_control.task.facets import probe_facets
from compliant_control.task.frame import PartFrame
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import BALL, RoundTool

WEAKEST = 0.05
"""A motion that raises the points by less than this share of itself, RMS, cannot be fixed."""
SMALLEST = 0.005
"""Metres, the least that a set of points counts as reaching from its middle."""
ITERATIONS = 30
SCATTER = 0.0003
"""Metres by which a touch is taken to err, when the next is foreseen."""


class Touch(NamedTuple):
    """The tool's origin and its +z in the root frame, as it touched with no force."""

    position: Vec
    axis: Vec


@dataclass(frozen=True)
class Fit:
    """What a touch-off has found. It is plain data, in metres and radians."""

    position: task.Point
    rpy: task.Point
    """The part's pose in the root frame."""
    shift: float
    turn: float
    """How far the middle of the points was from where it was described, and the part turned."""
    points: list[list[float]]
    """The tool's origin at each touch, in the root frame."""
    residuals: list[float]
    """By how much each lies above the fitted part."""
    residual: float
    """The largest, in size."""
    unfixed: dict[str, list[list[float]]]
    """`shifts` along and `turns` about these directions of the part's frame do not show."""
    problem: str | None
    """Why the fit is poor."""

    @property
    def part(self) -> task.PartSettings:
        """The pose, as a scenario has it."""
        return task.PartSettings(position=self.position, rpy=self.rpy)

    @property
    def summary(self) -> str:
        """All of it in a sentence or two."""
        free = [
            f"{word} {_named(direction)}"
            for word, key in (("along", "shifts"), ("about", "turns"))
            for direction in self.unfixed[key]
        ]
        spare = len(self.points) - (6 - len(free))
        residual = f"a residual of {1e3 * self.residual:.2f} mm"
        fixed = f"They do not fix it {', '.join(free)}." if free else "They fix all of its pose."
        off = f"{1e3 * self.shift:.1f} mm and {np.degrees(self.turn):.2f}°"
        return (
            f"The touch-off found the part {off} from where it was described, by "
            f"{len(self.points)} points with "
            f"{residual if spare > 0 else 'none to spare for a residual'}. {fixed}"
        )


def sensitivities(points: Matrix, normals: Matrix) -> tuple[Matrix, float]:
    """Rows of the formula above, with ω in metres at the points' RMS distance from c; and that."""
    arms = points - points.mean(axis=0)
    size = max(float(np.sqrt(np.mean(np.sum(arms**2, axis=1)))), SMALLEST)
    return np.hstack([normals, np.cross(arms, normals) / size]), size


def fixed_directions(rows: Matrix) -> int:
    """How many directions of the part's pose the points with those sensitivities fix."""
    return int(np.sum(np.linalg.svd(rows, compute_uv=False) > WEAKEST * len(rows) ** 0.5))


def highest_rise(points: Matrix, normals: Matrix, found: list[float], most: float) -> float:
    """How high the surface may be at the next point, given the rises `found` at those before."""
    rows = sensitivities(points, normals)[0]
    seen = rows[: len(found)]
    row = rows[len(found)]
    spread = np.linalg.inv(np.eye(6) / (most / 2) ** 2 + seen.T @ seen / SCATTER**2)
    rise = row @ spread @ seen.T @ np.array(found) / SCATTER**2
    return float(min(rise + 3 * np.sqrt(row @ spread @ row + SCATTER**2), most))


def fit_part(
    frame: PartFrame,
    surface: Surface,
    tool: RoundTool,
    touches: list[Touch],
    settings: paths.TouchOff,
) -> Fit:
    """`frame` and `surface` are the part as it was described."""
    points = np.array([touch.position for touch in touches])
    middle = points.mean(axis=0)
    motion = pin.SE3.Identity()
    for _ in range(ITERATIONS):
        gaps, normals = _gaps(surface, tool, touches, motion)
        rows, size = sensitivities(points, normals)
        left, strengths, right = np.linalg.svd(rows)
        rank = fixed_directions(rows)
        step = right[:rank].T @ (left[:, :rank].T @ gaps / strengths[:rank])
        turn = pin.exp3(step[3:] / size)
        motion = pin.SE3(turn, middle - turn @ middle + step[:3]) * motion
        if np.abs(step).max() < 1e-8:
            break
    gaps = _gaps(surface, tool, touches, motion)[0]
    found = frame.moved(motion)
    moves = points - np.array([motion.actInv(point) for point in points])
    return Fit(
        position=found.settings.position,
        rpy=found.settings.rpy,
        shift=float(np.linalg.norm(moves.mean(axis=0))),
        turn=float(np.linalg.norm(pin.log3(motion.rotation))),
        points=points.tolist(),
        residuals=gaps.tolist(),
        residual=float(np.abs(gaps).max()),
        unfixed=_unfixed(right[rank:], found.rotation),
        problem=_problem(gaps, moves, settings),
    )


def _gaps(
    surface: Surface, tool: RoundTool, touches: list[Touch], motion: Any
) -> tuple[Array, Matrix]:
    """From each touch to the part after a motion, and its normals. A ball meets the true facets."""
    exact = surface.kind == MESH and tool.kind == BALL
    gaps = []
    normals = []
    for touch in touches:
        point = as_vec(motion.actInv(np.array(touch.position)))
        axis = as_vec(motion.rotation.T @ np.array(touch.axis))
        distance, normal = probe_facets(surface.facets, point) if exact else probe(surface, point)
        gaps.append(distance - tool.extent(axis, normal))
        normals.append(normal)
    return np.array(gaps), np.array(normals) @ motion.rotation.T


def _problem(gaps: Array, moves: Matrix, settings: paths.TouchOff) -> str | None:
    worst = int(np.abs(gaps).argmax())
    if not abs(gaps[worst]) <= settings.residual:
        return (
            f"Point {worst + 1} misses the fitted part by {1e3 * abs(gaps[worst]):.2f} mm, over "
            f"the {1e3 * settings.residual:g} mm allowed."
        )
    farthest = np.linalg.norm(moves, axis=1).max()
    if farthest > settings.range + settings.residual:
        return (
            f"The fit moves a point by {1e3 * farthest:.0f} mm, over the range of "
            f"{1e3 * settings.range:g} mm."
        )
    return None


def _unfixed(null: Matrix, rotation: Matrix) -> dict[str, list[list[float]]]:
    """Rows that span the motions which do not show, as pure shifts and as turns."""
    if not len(null):
        return {"shifts": [], "turns": []}
    mixes, strengths, axes = np.linalg.svd(null[:, 3:])
    turns = int(np.sum(strengths > 2 * WEAKEST))
    shifts = (mixes.T @ null)[turns:, :3]
    return {"shifts": _basis(shifts @ rotation), "turns": _basis(axes[:turns] @ rotation)}


def _basis(directions: Matrix) -> list[list[float]]:
    """Unit vectors that span the same, as near to the frame's axes as they can be."""
    left = np.linalg.pinv(directions) @ directions if len(directions) else np.zeros((3, 3))
    found = {}
    for _ in directions:
        axis = int(left.diagonal().round(6).argmax())
        found[axis] = way = left[axis] / np.linalg.norm(left[axis])
        left = left - np.outer(way, way)
    return [(found[axis].round(3) + 0.0).tolist() for axis in sorted(found)]


def _named(direction: list[float]) -> str:
    if max(direction) > 0.99:
        return "xyz"[direction.index(max(direction))]
    return str([round(part, 2) for part in direction])
