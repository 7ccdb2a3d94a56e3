"""A curve laid on a surface, as a table that takes the same time to read wherever and however long.

Rows lie at equal steps of the contact point's arc length s, and are the control points of a cubic
B-spline. So position is smooth up to its second derivative, and a corner is rounded by 0.1 mm.
"""

import math

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    Vec,
    kernel,
    load,
    perpendicular,
    run,
    store,
    tangent,
    unit,
)
from compliant_control.scenario import Scenario, paths
from compliant_control.task.curves import Curve, direction, make_curve
from compliant_control.task.speed_limit import BEND_SHARE, speed_limits
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import Tool, make_tool

STEP = 0.0005
"""Metres between rows: short enough that the B-spline rounds a corner by only 0.1 mm."""
MAX_ROWS = 200_000
"""A lap that would need more gets longer steps, which bounds the table's memory."""
MAX_LAP = 1000.0
"""Metres. A longer lap is surely given in another unit."""
PROJECTIONS = 8
"""Steps onto a mesh, whose smooth field is only nearly a distance."""
AXIS_BLUR = 0.008
"""Metres of path over which the tool's axis is averaged on a mesh."""
LEVER = 0.2
"""Metres of path that a radian of a joint is counted on for."""
RAMP = 0.03
"""Seconds in which the path's acceleration may change by its bound."""
POSITION = 0
NORMAL = 3
AXIS = 6
"""Columns: the tool's origin, the outward normal, and the direction of the tool's +z."""


class Path(Struct):
    """The tool's pose along one lap, and how fast it may go there."""

    rows: Matrix  # Row i + 1 lies at s = i · step.
    speed_limit: Array  # m/s at s = i · step, from which every bend ahead can be made.
    step: float
    lap_length: float
    length: float  # Of all laps.
    acceleration: float


def make_path(scenario: Scenario, surface: Surface) -> Path:
    """The scenario's curve, projected on the surface. Raises ScenarioError if it cannot be."""
    settings = scenario.path
    try:
        curve = make_curve(settings)
        points, step = _at_equal_steps(curve, surface)
    except ValueError as error:
        raise ScenarioError(f"{scenario.source}: {error}") from None
    rows = np.empty((len(points), 9))
    toward = direction(settings.tilt_toward)
    run(_place_tool, surface, points, make_tool(scenario), settings.tilt, toward, rows)
    _check_tool_fits(scenario, rows, points)
    if surface.kind == MESH:
        rows[:, AXIS:] = _steadied(rows[:, AXIS:], AXIS_BLUR / step, curve.closed)
    lap_length = step * (len(rows) - 1)

    repeats = curve.closed or settings.laps > 1
    if repeats and not curve.closed:
        rows = np.vstack([rows, rows[-2::-1]])
    before = rows[-2] if repeats else 2 * rows[0] - rows[1]
    after = rows[1] if repeats else 2 * rows[-1] - rows[-2]
    rows = np.vstack([before, rows, after])
    acceleration = settings.acceleration or min(
        _default_acceleration(settings), _bearable(scenario)
    )
    bend = np.linalg.norm(np.diff(rows[:, :3], 2, axis=0), axis=1) / step**2
    return Path(
        rows=rows,
        speed_limit=speed_limits(bend, step, acceleration, repeats),
        step=step,
        lap_length=lap_length,
        length=lap_length * settings.laps,
        acceleration=acceleration,
    )


def duration(path: Path, speed: float) -> float:
    """Roughly how long the path takes at a speed, in seconds."""
    return float(path.length * np.mean(1 / np.minimum(path.speed_limit, speed))) + 1.5


@kernel
def locate(path: Path, s: float) -> tuple[int, float]:
    """The step that arc length s lies in, and how far through it."""
    steps = len(path.speed_limit) - 1
    at = max(s, 0.0) / path.step
    if at > steps + 1e-6:
        at %= steps
    index = min(int(at), steps - 1)
    return index, at - index


@kernel
def derivatives(path: Path, s: float, column: int) -> tuple[Vec, Vec, Vec]:
    """One of the table's vectors at s, with its first and second derivatives along s."""
    i, u = locate(path, s)
    a = load(path.rows[i], column)
    b = load(path.rows[i + 1], column)
    c = load(path.rows[i + 2], column)
    d = load(path.rows[i + 3], column)
    first = (c - a) / 2
    second = a - 2 * b + c
    third = d - 3 * c + 3 * b - a
    return (
        b + second / 6 + u * (first + u * (second / 2 + u * third / 6)),
        (first + u * (second + u * third / 2)) / path.step,
        (second + u * third) / path.step**2,
    )


@kernel
def sample(path: Path, s: float) -> tuple[Vec, Vec]:
    """The tool's origin and the direction of its +z axis, at arc length s."""
    axis = derivatives(path, s, AXIS)[0]
    return derivatives(path, s, POSITION)[0], unit(axis, axis)


def _default_acceleration(settings: paths.PathSettings) -> float:
    if isinstance(settings, paths.Circle):
        return max(2.0, 1.2 * settings.speed**2 / settings.radius / BEND_SHARE)
    return 2.0


def _bearable(scenario: Scenario) -> float:
    """The acceleration that the limits on position commands leave room for."""
    if not scenario.driver.takes_positions:
        return math.inf
    limits = scenario.limits
    return float(LEVER * min(np.min(limits.joint_acceleration), RAMP * np.min(limits.joint_jerk)))


def _at_equal_steps(curve: Curve, surface: Surface) -> tuple[Matrix, float]:
    """Points of the curve's projection, and the arc length between them."""
    if curve.length > MAX_LAP:
        raise ValueError(f"path is {curve.length:.0f} m long, over {MAX_LAP:.0f}. Is it in metres?")
    fine = np.linspace(0, curve.length, int(np.clip(10 * curve.length / STEP, 2000, 5 * MAX_ROWS)))
    points = _projected(surface, curve.points(fine))
    chords = np.linalg.norm(np.diff(points, axis=0), axis=1)
    if chords.max() > 50 * fine[1]:
        raise ValueError(
            f"path jumps across the surface near {points[chords.argmax()].round(3).tolist()}, "
            "as it passes the surface's centre or axis. Put its points on or near the surface."
        )
    s = np.append(0, np.cumsum(chords))
    if s[-1] < 1e-4:
        raise ValueError("path has no length on the surface. Let it run along it, not into it.")
    steps = int(np.clip(math.ceil(s[-1] / STEP), 32, MAX_ROWS))
    even = np.interp(np.linspace(0, s[-1], steps + 1), s, fine)
    return _projected(surface, curve.points(even)), s[-1] / steps


def _steadied(axes: Matrix, width: float, closed: bool) -> Matrix:
    """Without this, the wrist would flick at every edge of a coarse mesh."""
    from scipy.ndimage import gaussian_filter1d

    lap = axes[:-1] if closed else axes
    blurred = gaussian_filter1d(lap, width, axis=0, mode="wrap" if closed else "nearest")
    mean = np.resize(blurred, axes.shape)
    return np.array(mean / np.maximum(np.linalg.norm(mean, axis=1, keepdims=True), 1e-9))


def _check_tool_fits(scenario: Scenario, rows: Matrix, points: Matrix) -> None:
    """In a hollow tighter than the ball, the ball's centre would have to run backwards."""
    if np.sum(np.diff(rows[:, :3], axis=0) * np.diff(points, axis=0), axis=1).min() < 0:
        raise ScenarioError(
            f"{scenario.source}: robot.tool_radius is larger than a hollow that the path runs "
            "through. Use a smaller tool, or check the surface's size."
        )


def _projected(surface: Surface, points: Matrix) -> Matrix:
    points = np.array(points, order="C")
    run(_project, surface, points)
    return points


@kernel
def _project(surface: Surface, points: Matrix) -> None:
    for point in points:
        for _ in range(PROJECTIONS if surface.kind == MESH else 1):
            gap, normal = probe(surface, load(point, 0))
            store(point, 0, load(point, 0) - gap * normal)


@kernel
def _place_tool(
    surface: Surface, points: Matrix, tool: Tool, tilt: float, toward: Vec, rows: Matrix
) -> None:
    for i in range(len(points)):
        normal = probe(surface, load(points[i], 0))[1]
        lean = unit(tangent(toward, normal), perpendicular(normal))
        axis = math.sin(tilt) * lean - math.cos(tilt) * normal
        store(rows[i], POSITION, load(points[i], 0) - tool.contact_point(axis, normal))
        store(rows[i], NORMAL, normal)
        store(rows[i], AXIS, axis)
