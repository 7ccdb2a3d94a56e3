"""Lays a stroke's curve on the surface, and stands the tool on it."""

import math
from typing import Any

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Matrix, dot, kernel, load, run, store
from compliant_control.scenario import Scenario, paths
from compliant_control.scenario.tool import Disc
from compliant_control.task.curves import Curve
from compliant_control.task.frame import PartFrame
from compliant_control.task.orientation import Orientation, is_leaning
from compliant_control.task.path import AXIS, BALANCE, LEVER, NORMAL, Path
from compliant_control.task.seats import centres_of_pressure
from compliant_control.task.sides import on_working_side
from compliant_control.task.speed_limit import BEND_SHARE, speed_limits
from compliant_control.task.strokes import Draft, drafts_in, named
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import CYLINDER, DISC, Tool, make_tool, radius_key

STEP = 0.0005
"""Metres between rows: short enough that the B-spline rounds a corner by only 0.1 mm."""
PLANNED_STEP = 0.002
"""The same for a stroke that is planned from the surface, and so has no corners."""
FINER = 10
"""Points for each row, by which the length of a curve's projection is measured."""
MAX_ROWS = 200_000
"""A lap that would need more gets longer steps, which bounds the table's memory."""
LEAST_STEPS = 32
MAX_LAP = 1000.0
"""Metres. A longer lap is surely given in another unit."""
PROJECTIONS = 8
"""Steps onto a mesh, at most, whose smooth field is only nearly a distance."""
RAMP = 0.03
"""Seconds in which the path's acceleration may change by its bound."""
FASTEST_TURN = 1.0
"""rad/s, at which the path's settings may have the tool turn."""
SIDE_ON = 0.87
"""The largest part of the normal along a cylinder's axis, if it is to touch with its side."""
STEERED = 0.4
"""m/s², by default. An operator's twists come in steps, and the jobs are light."""
BALANCE_STEP = 0.1
"""Of a pad's radius: how often along a stroke its centre of pressure is worked out."""


class Misfit(ScenarioError):
    """The tool cannot follow a curve at some `distances` along it."""

    def __init__(self, draft: Draft, distances: Array, what: str, mend: str) -> None:
        self.draft = draft
        self.distances = distances
        self.what = what
        self.mend = mend
        self.source = ""
        """The file and the step, which `lay` fills in."""

    def __str__(self) -> str:
        point = self.draft.curve.points(self.distances[:1])[0].round(3).tolist()
        return f"{self.source}: {self.what}, at {point}. {self.mend}"

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """Only the message goes to another process."""
        return ScenarioError, (str(self),)


def make_path(scenario: Scenario, surface: Surface) -> Path:
    """The job's first stroke. Raises ScenarioError if it cannot be laid on the surface."""
    return lay(scenario, surface, drafts_in(scenario, 0)[0])[0]


def lay(scenario: Scenario, surface: Surface, draft: Draft) -> tuple[Path, Array]:
    """The stroke's path, and for each of a lap's rows the distance along its curve."""
    if surface.kind == MESH:
        draft = on_working_side(scenario, surface.facets, draft)
    settings = draft.settings
    closed = draft.curve.closed
    tool = make_tool(scenario)
    level = tool.radius if tool.kind == CYLINDER else 0.0  # So its middle keeps an even speed.
    try:
        distances, step = _at_equal_steps(draft, surface, level)
        points, normals = _projected(surface, draft.curve.points(distances), level)
        points -= level * normals
        if not isinstance(settings, paths.Planned):
            _check_extent(surface, points)
        orientation = Orientation(PartFrame.of(scenario), draft, distances, step)
        rough = surface.kind == MESH and tool.kind != DISC
        axes = orientation.axes(points, normals, tool.kind == CYLINDER, rough)
        headings = orientation.headings(points, axes)
        rows = np.hstack([points, normals, axes])
        run(_place_tool, tool, rows)
        contacts = draft.curve.points(distances) if level else points
        _check_tool_fits(scenario, draft, distances, rows, contacts)
    except Misfit as misfit:
        misfit.source = named(scenario, draft.step)
        raise
    except ValueError as error:
        raise ScenarioError(f"{named(scenario, draft.step)}: {error}") from None
    pad = scenario.tool_shape
    flat = isinstance(pad, Disc) and pad.aligns and not is_leaning(settings)
    flat = flat and scenario.sensor.present
    if flat or headings is not None:
        balance = _balance(surface, pad, rows, step) if flat else 0 * axes
        rows = np.hstack([rows, 0 * axes if headings is None else headings, balance])
    lap_length = step * (len(rows) - 1)
    stays = settings.duration if isinstance(settings, paths.Spot) else 0.0
    feeds = _feeds(draft.curve, distances)
    repeats = closed or settings.laps > 1
    if repeats and not closed:
        rows = np.vstack([rows, rows[-2::-1]])
        feeds = np.append(feeds, feeds[-2::-1])
    before = rows[-2] if repeats else 2 * rows[0] - rows[1]
    after = rows[1] if repeats else 2 * rows[-1] - rows[-2]
    rows = np.vstack([before, rows, after])
    acceleration = settings.acceleration or min(
        _default_acceleration(settings), _bearable(scenario)
    )
    steered = headings is not None or settings.lead or settings.side or "axes" in draft.curve.marks
    bend = np.linalg.norm(np.diff(rows[:, :NORMAL], 2, axis=0), axis=1) / step**2
    if steered:
        turn = rows[:, AXIS:BALANCE]
        bend = np.maximum(bend, LEVER * np.linalg.norm(np.diff(turn, 2, axis=0), axis=1) / step**2)
        rate = np.linalg.norm(turn[2:] - turn[:-2], axis=1) / (2 * step)
        feeds = np.minimum(feeds, FASTEST_TURN / np.maximum(rate, 1e-6))
    fixed = settings.axis is not None or "axes" in draft.curve.marks or tool.kind == CYLINDER
    return Path(
        rows=rows,
        speed_limit=speed_limits(bend, feeds, step, acceleration, repeats),
        step=step,
        lap_length=lap_length,
        length=lap_length * (1.0 if stays else settings.laps),
        acceleration=acceleration,
        stays=stays * settings.laps,
        holds_heading=headings is not None,
        leans=not (fixed or flat),
        lies_flat=flat,
    ), distances


def _feeds(curve: Curve, distances: Array) -> Array:
    """The speed that the waypoints give each row, or infinity."""
    if "speeds" not in curve.marks:
        return np.full(len(distances), np.inf)
    ahead = np.searchsorted(curve.marks["distances"][1:-1], distances) + 1
    return np.array(curve.marks["speeds"][ahead])


def _balance(surface: Surface, pad: Any, rows: Matrix, step: float) -> Matrix:
    """Beside an edge or a hole, a pad that lies true bears off its middle."""
    if surface.kind != MESH:
        return np.zeros((len(rows), 3))
    from scipy.ndimage import gaussian_filter1d

    count = max(math.ceil(len(rows) * step / (BALANCE_STEP * pad.radius)), 2)
    at = np.linspace(0, len(rows) - 1, count)
    some = rows[at.round().astype(int)]
    found = centres_of_pressure(surface.facets, some[:, :3], -some[:, AXIS:], pad.radius, pad.give)
    smooth = gaussian_filter1d(found, 1.5, axis=0, mode="nearest")
    return np.column_stack([np.interp(np.arange(len(rows)), at, part) for part in smooth.T])


def _default_acceleration(settings: paths.PathSettings) -> float:
    if isinstance(settings, paths.Circle):
        return max(2.0, 1.2 * settings.speed**2 / settings.radius / BEND_SHARE)
    return STEERED if isinstance(settings, paths.Steer) else 2.0


def _bearable(scenario: Scenario) -> float:
    """The acceleration that the limits on position commands leave room for."""
    if not scenario.driver.takes_positions:
        return math.inf
    limits = scenario.limits
    return float(LEVER * min(np.min(limits.joint_acceleration), RAMP * np.min(limits.joint_jerk)))


def _at_equal_steps(draft: Draft, surface: Surface, level: float) -> tuple[Array, float]:
    """Distances along the curve, and the arc length between their projections."""
    curve = draft.curve
    if isinstance(draft.settings, paths.Spot):
        return np.zeros(LEAST_STEPS + 1), STEP
    if curve.length > MAX_LAP:
        raise ValueError(f"path is {curve.length:.0f} m long, over {MAX_LAP:.0f}. Is it in metres?")
    planned = isinstance(draft.settings, paths.Planned) and not level
    step = PLANNED_STEP if planned else STEP
    count = (2 if planned else FINER) * curve.length / step
    fine = np.linspace(0, curve.length, int(np.clip(count, 2000, 5 * MAX_ROWS)))
    points = _projected(surface, curve.points(fine), level)[0]
    chords = np.linalg.norm(np.diff(points, axis=0), axis=1)
    if chords.max() > 50 * fine[1]:
        if level or surface.kind == MESH or isinstance(draft.settings, paths.Planned):
            what = "path jumps across the surface, at a hole or a corner too tight for the tool"
            mend = "Lead the path around it, with its points on or near the surface."
            raise Misfit(draft, fine[1:][chords > 50 * fine[1]], what, mend)
        raise ValueError(
            f"path jumps across the surface near {points[chords.argmax()].round(3).tolist()}, "
            "as it passes the surface's centre or axis. Put its points on or near the surface."
        )
    s = np.append(0, np.cumsum(chords))
    if s[-1] < 1e-4 and isinstance(draft.settings, paths.Planned):
        raise Misfit(draft, fine, "the tool is stuck in a hollow", "Use a smaller tool.")
    if s[-1] < 1e-4:
        raise ValueError("path has no length on the surface. Let it run along it, not into it.")
    steps = int(np.clip(math.ceil(s[-1] / step), LEAST_STEPS, MAX_ROWS))
    return np.interp(np.linspace(0, s[-1], steps + 1), s, fine), s[-1] / steps


def _check_extent(surface: Surface, points: Matrix) -> None:
    for half in np.array([surface.half_length, surface.half_width]):
        size = float(np.linalg.norm(half))
        beyond = np.abs((points - np.array(surface.center)) @ half) - size * (size + STEP)
        if beyond.max() > 0:
            raise ValueError(
                f"path runs {1e3 * (beyond.max() / size + STEP):.0f} mm past the plane's end, at "
                f"{points[beyond.argmax()].round(3).tolist()}. Move it, or correct surface.size."
            )


def _check_tool_fits(
    scenario: Scenario, draft: Draft, distances: Array, rows: Matrix, points: Matrix
) -> None:
    """In a hollow tighter than a ball or a cylinder, its centre would have to run backwards."""
    shape = scenario.tool_shape.type
    end_on = np.abs(np.sum(rows[:, NORMAL:AXIS] * rows[:, AXIS:], axis=1)) > SIDE_ON
    if shape == "cylinder" and end_on.any():
        what = "a cylinder cuts with its side, but its end faces the surface"
        mend = "Put the path on a wall, or give a path.axis along the surface."
        raise Misfit(draft, distances[end_on], what, mend)
    backward = np.sum(np.diff(rows[:, :3], axis=0) * np.diff(points, axis=0), axis=1) < 0
    if shape != "disc" and backward.any():
        what = f"{radius_key(scenario)} is larger than a hollow that the path runs through"
        mend = "Lead the path around it, or check the surface's size."
        raise Misfit(draft, distances[1:][backward], what, mend)


def _projected(surface: Surface, points: Matrix, level: float) -> tuple[Matrix, Matrix]:
    """The nearest points that are `level` metres above the surface, and the normals there."""
    points = np.array(points, order="C")
    normals = np.empty_like(points)
    run(_project, surface, level, points, normals)
    return points, normals


@kernel
def _project(surface: Surface, level: float, points: Matrix, normals: Matrix) -> None:
    for i in range(len(points)):
        x = load(points[i], 0)
        gap, normal = probe(surface, x)
        for _ in range(PROJECTIONS if surface.kind == MESH else 1):
            x -= (gap - level) * normal
            gap, normal = probe(surface, x)
            if abs(gap - level) < 1e-9:
                break
        store(points[i], 0, x)
        store(normals[i], 0, normal)


@kernel
def _place_tool(tool: Tool, rows: Matrix) -> None:
    """Move each row's position from the contact to the tool's origin."""
    for row in rows:
        normal = load(row, NORMAL)
        axis = load(row, AXIS)
        lever = tool.contact_point(axis, normal)
        lift = tool.extent(axis, normal) + dot(lever, normal)
        store(row, 0, load(row, 0) - lever + lift * normal)
