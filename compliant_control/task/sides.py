"""Which side of a thin wall a stroke works, when its points lie as near to the other."""

import math
from dataclasses import replace

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Vec,
    as_vec,
    dot,
    kernel,
    load,
    run,
    store,
)
from compliant_control.scenario import Scenario, paths
from compliant_control.task.facets import BACK, THIN, Facets, nearest, thickness
from compliant_control.task.frame import PartFrame
from compliant_control.task.strokes import Draft, named

STEP = 0.001
"""Metres between the points that are looked at."""
MOST_POINTS = 100_000
SAME_SIDE = 0.5
"""The least cosine between two normals of one side. A hole's wall is no side."""


def on_working_side(scenario: Scenario, facets: Facets, draft: Draft) -> Draft:
    """The stroke, moved through a thin wall wherever it has strayed to the back. Else itself.

    Its side is the one that `surface.facing` names, or else the one on which it starts.
    """
    chosen = isinstance(scenario.steps[draft.step].path, paths.Planned | paths.TouchOff)
    if chosen or scenario.tool_shape.type == "cylinder":
        return draft
    curve = draft.curve
    distances = np.linspace(0, curve.length, int(np.clip(curve.length / STEP, 2, MOST_POINTS)))
    points = np.array(curve.points(distances), float, order="C")
    shifts = np.full(points.shape, np.nan)
    run(_shifts, facets, points, _first_side(scenario, facets, draft, as_vec(points[0])), shifts)
    known = np.isfinite(shifts[:, 0])
    if not shifts[known].any():
        return draft

    def moved(at: Array) -> Matrix:
        parts = [np.interp(at, distances[known], part) for part in shifts[known].T]
        return curve.points(at) + np.column_stack(parts)

    return replace(draft, curve=replace(curve, points=moved))


def _first_side(scenario: Scenario, facets: Facets, draft: Draft, start: Vec) -> Vec:
    point, normal, _ = nearest(facets, start, ZERO)
    depth = thickness(facets, point, normal, THIN)
    facing = getattr(scenario.surface, "facing", None)
    if facing:
        wanted = as_vec(PartFrame.of(scenario).directions(facing))
        return -normal if depth < THIN and dot(normal, wanted) < 0 else normal
    if depth < THIN and normal.z < -SAME_SIDE:
        raise ScenarioError(
            f"{named(scenario, draft.step)}: the path starts nearest the underside of the part, "
            f"which is {1e3 * depth:.3g} mm thick there. To work on the top, give surface.facing: "
            "[0, 0, 1], or raise the path. To work from below, give [0, 0, -1]."
        )
    return normal


@kernel
def _shifts(facets: Facets, points: Matrix, first: Vec, shifts: Matrix) -> None:
    side = first
    for i in range(len(points)):
        x = load(points[i], 0)
        point, normal, _ = nearest(facets, x, ZERO)
        if dot(normal, side) > SAME_SIDE:
            store(shifts[i], 0, ZERO)
            side = normal
        elif dot(normal, side) < BACK:
            depth = thickness(facets, point, normal, THIN)
            if depth < math.inf:
                store(shifts[i], 0, point - depth * normal - x)
                side = -normal
