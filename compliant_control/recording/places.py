"""The places of a part at which a run's work is added up: over an area, or along the path."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from compliant_control.kernels import Array, Matrix
from compliant_control.recording.plan import Plan
from compliant_control.scenario.paths import Cover, Edge, Steer, TouchOff
from compliant_control.task.mesh_repair import even_samples
from compliant_control.task.outline import contact_points, path_rows
from compliant_control.task.path import AXIS, HEADING, NORMAL
from compliant_control.task.tool import make_tool

SAMPLES = 12_000
"""The most over the area that a disc sweeps along a given path."""
CANDIDATES = 200_000
"""Points of the surface from which those are chosen."""
LINE_SAMPLES = 4000
"""The most along the paths."""
LEAST_REACH = 0.002
"""Metres from a path, within which the tool counts as having passed there."""


@dataclass(frozen=True)
class Places:
    """Samples of the described surface, in the root frame."""

    steps: tuple[int, ...]
    """Those whose work is added up here."""
    kind: str
    """`cover` for such a step's region, `area` for what a disc sweeps, or `line`."""
    points: Matrix
    normals: Matrix
    areas: Array
    """In m². Along a line, all are 1."""
    reach: float
    """Metres from the tool, within which a sample can count as worked."""
    left_out: tuple[tuple[str, Matrix], ...]
    """Why the plan leaves some places out, and which."""


def places_of(plan: Plan) -> list[Places]:
    """Those of each `cover` step, and one set for all other steps that work along a path."""
    scenario = plan.scenario
    if scenario.robot.coordinates == "joints" or not plan.job.strokes:
        return []
    found = []
    others = []
    for index, step in enumerate(scenario.steps):
        if isinstance(step.path, Cover):
            found.append(_region(plan, index, step.path))
        elif not isinstance(step.path, (TouchOff, Steer)):
            others.append(index)
    if scenario.surface.type != "unknown" and np.isin(plan.stroke_steps, others).any():
        line = _line(plan, tuple(others))
        found.append(_swept(plan, line) if scenario.tool_shape.type == "disc" else line)
    return [places for places in found if len(places.points)]


def _region(plan: Plan, step: int, settings: Cover) -> Places:
    from compliant_control.task.coverage import footprint, lay_out  # It is slow to import.

    layout = lay_out(plan.scenario, settings)
    samples = (layout.samples, layout.sample_normals, layout.sample_areas)
    reach = footprint(plan.scenario.tool_shape, settings)
    return Places((step,), "cover", *samples, reach, _left_out(plan, (step,)))


def _line(plan: Plan, steps: tuple[int, ...]) -> Places:
    paths = [stroke.path for stroke in plan.job.strokes if stroke.step in steps]
    pitch = max(sum(path.lap_length for path in paths) / LINE_SAMPLES, LEAST_REACH / 2)
    counts = [1 if path.stays else int(path.lap_length / pitch) + 2 for path in paths]
    rows = np.vstack([path_rows(p, n)[:, :HEADING] for p, n in zip(paths, counts, strict=True)])
    normals = rows[:, NORMAL:AXIS]
    points = contact_points(make_tool(plan.scenario), rows[:, :3], rows[:, AXIS:], normals)
    areas = np.ones(len(points))
    return Places(steps, "line", points, normals, areas, 2 * pitch, _left_out(plan, steps))


def _swept(plan: Plan, line: Places) -> Places:
    """Even samples of the surface's triangles, within a disc's radius of the line."""
    radius = plan.scenario.tool_shape.radius
    points, normals, area = even_samples(*plan.mesh, CANDIDATES)
    distance, nearest = cKDTree(line.points).query(points, distance_upper_bound=radius)
    facing = np.sum(normals * line.normals[nearest.clip(max=len(line.points) - 1)], axis=1)
    kept = np.flatnonzero(np.isfinite(distance) & (facing > 0.5))[:SAMPLES]
    each = area / (kept.max(initial=0) + 1)
    samples = (points[kept], normals[kept], np.full(len(kept), each))
    return Places(line.steps, "area", *samples, radius, line.left_out)


def _left_out(plan: Plan, steps: tuple[int, ...]) -> tuple[tuple[str, Matrix], ...]:
    pairs = [(left.reason, left.points) for left in plan.job.left_out if left.step in steps]
    for step in steps:
        if isinstance(settings := plan.scenario.steps[step].path, (Cover, Edge)):
            from compliant_control.task.coverage import lay_out

            pairs += lay_out(plan.scenario, settings).left_out
    reasons = dict.fromkeys(why for why, points in pairs if len(points))
    return tuple(
        (why, np.unique(np.vstack([points for same, points in pairs if same == why]), axis=0))
        for why in reasons
    )
