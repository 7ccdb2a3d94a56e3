"""Whether a mesh's facets are so large that the tool feels them as bumps."""

from collections.abc import Iterator

import numpy as np

from compliant_control.cspace.findings import Finding, mm
from compliant_control.cspace.skin import Skin, upright
from compliant_control.cspace.tool_gap import tool_convex
from compliant_control.kernels import Array
from compliant_control.scenario import Scenario
from compliant_control.task.dropping import drop
from compliant_control.task.facets import Facets
from compliant_control.task.job import Job, Stroke
from compliant_control.task.path import AXIS, NORMAL

LIFT = 0.001
"""Metres over the path at which the gap to the triangles is measured."""
MOST_ROWS = 4000
MOST_STROKES = 8
"""Of a long job, only so many are looked at."""
FOLLOWED = 0.03
"""Seconds of travel. The force loop follows a bump that takes longer."""
CREASE = 0.6
"""rad between two facets, above which they meet in an edge of the part itself."""
NOTED = 0.05
"""The share of the force above which a ripple is warned of."""


def coarse_mesh(scenario: Scenario, facets: Facets, job: Job) -> Iterator[Finding]:
    """A warning, if the facets would show in the force. A pad bridges them."""
    if scenario.tool_shape.type == "disc":
        return
    strokes = [stroke for stroke in job.strokes if not stroke.path.stays]
    strokes = strokes[:: 1 + len(strokes) // MOST_STROKES]
    rated = [(_roughness(scenario, facets, stroke), stroke.peak_force) for stroke in strokes]
    height, force = max(rated, key=lambda pair: pair[0] / pair[1], default=(0.0, 1.0))
    stiffness = scenario.plant.stiffness
    if (ripple := height * stiffness) > NOTED * force:
        finer = max(1.5 * NOTED * force / stiffness, 1e-6)
        yield Finding(
            "coarse_mesh",
            f"The mesh is too coarse for this tool: its facets are bumps of {mm(height)} RMS along "
            f"the path. On a part of {stiffness / 1e3:.3g} kN/m (plant.stiffness), expect the "
            f"force to ripple by about {ripple:.2g} N RMS. Export it with a chord error under "
            f"{1e3 * finer:.1g} mm or as STEP, smooth a scan, or use a softer tool.",
        )


def _roughness(scenario: Scenario, facets: Facets, stroke: Stroke) -> float:
    """Metres, RMS, by which the triangles leave the smooth path faster than the arm follows."""
    from scipy.ndimage import gaussian_filter1d, maximum_filter1d

    path = stroke.path
    rows = path.rows[1:-1][:MOST_ROWS]
    origins = rows[:, :NORMAL] + LIFT * rows[:, NORMAL:AXIS]
    skin = Skin(facets, [tool_convex(scenario.tool_shape)])
    gaps = skin.distances(upright(origins, rows[:, AXIS : AXIS + 3]), 3 * LIFT, 1e-6)[:, 0]
    width = max(FOLLOWED * stroke.speed / path.step, 1.0)
    bumps: Array = gaps.clip(0) - gaussian_filter1d(gaps.clip(0), width, mode="nearest")
    turns = np.linalg.norm(np.diff(drop(facets, origins)[1], axis=0), axis=1)
    around = 1 + 2 * round(3 * width + scenario.tool_shape.radius / path.step)
    smooth = maximum_filter1d(np.append(turns, 0.0), around) < CREASE
    return float(np.sqrt(np.mean(bumps[smooth] ** 2))) if smooth.any() else 0.0
