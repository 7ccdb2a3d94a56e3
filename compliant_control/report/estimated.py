"""The report's section on the surface as the controller estimated it.

Only the controller's own numbers make the shape; a simulation's truth is shown beside them.
"""

from typing import Any

import numpy as np

from compliant_control.control.phases import SLIDE
from compliant_control.kernels import Matrix
from compliant_control.recording.plan import Plan
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, ORANGE, Spec, axis, line, numbers
from compliant_control.report.frame import Html
from compliant_control.report.part_view import PartView
from compliant_control.report.timeline import Timeline, tips

PATCHES = 1200
"""The most cross-sections of the ribbon, which keeps the page small."""
WIDTH = 0.05
"""Of the ribbon, as a share of the path's extent."""
CROWDED = 0.2
"""The same, times the extent over the path's length, so that strokes side by side stay apart."""


def estimated_section(timeline: Timeline, plan: Plan) -> list[Html]:
    """Nothing, unless the tool slid."""
    run = timeline.run
    scenario = plan.scenario
    sliding = (run.telemetry["phase"] == SLIDE) & np.isfinite(run.telemetry["friction"])
    if sliding.sum() < 10 or not scenario.sensor.present:
        return []
    rows = run.telemetry[sliding]
    time = timeline.time[sliding]
    kilo = float(f"{np.median(rows['stiffness']) / 1e3:.2g}")
    lead = (
        f"Friction {np.median(rows['friction']):.2f}, and a stiffness of about {kilo:g} kN/m. "
        "The ribbon is where the tool touched, and lies across the normal estimated there."
    )
    view = PartView(plan)
    every = -(-len(rows) // PATCHES)
    slides = np.cumsum(np.diff(sliding, prepend=False))[sliding][::every]
    ribbon = _ribbon(view, rows[::every], tips(scenario, rows[::every]), slides)
    estimated = [line("estimated", time, rows["friction"], BLUE, 1500)]
    plots = [
        *([frame.plot("estimated", view.chart([ribbon], rows["normal"], 520))] if ribbon else []),
        timeline.plot("friction", estimated, axis("Friction"), height=200),
    ]
    if run.truth is not None:
        alike = np.sum(rows["normal"] * run.truth["normal"][sliding], axis=1).clip(-1, 1)
        off = [
            line("estimated, from the true one", time, np.degrees(np.arccos(alike)), ORANGE, 1500)
        ]
        plots.append(timeline.plot("normal-error", off, axis("Normal (°)"), height=200))
    return [frame.section("The surface, as estimated", lead, *plots)]


def _ribbon(view: PartView, rows: Any, tip: Matrix, slides: Any) -> Spec | None:
    """It breaks where the number in `slides` changes, and has no part where the tool stood."""
    moving = (rows["speed"] > 0) & np.isfinite(tip).all(axis=1)
    rows, tip, slides = (values[moving] for values in (rows, tip, slides))
    joined = slides[1:] == slides[:-1]
    if not joined.any():
        return None
    ahead = np.diff(rows["position_target"], axis=0) * joined[:, None]
    across = np.cross(
        rows["normal"], np.pad(ahead, [(0, 1), (0, 0)]) + np.pad(ahead, [(1, 0), (0, 0)])
    )
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-12)
    extent = np.ptp(tip, axis=0).max()
    length = np.linalg.norm(ahead, axis=1).sum()
    half = extent * min(WIDTH, CROWDED * extent / (length or 1.0)) * across
    edges = np.stack([tip - half, tip + half], axis=1).reshape(-1, 3)
    first = np.flatnonzero(joined.repeat(2))
    up = rows["normal"].mean(axis=0)
    if np.linalg.norm(up) < 0.5:  # The tool went round the part.
        up = np.array([0, 0, 1.0])
    return {
        "type": "mesh3d",
        **view.xyz(edges),
        **{name: (first + i).tolist() for i, name in enumerate("ijk")},
        "intensity": numbers(1e3 * (edges - tip.mean(axis=0)) @ up / np.linalg.norm(up), 2),
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": "Height (mm)"}, "thickness": 14, "len": 0.7},
        "lighting": {"ambient": 1.0, "diffuse": 0.0, "specular": 0.0},
    }
