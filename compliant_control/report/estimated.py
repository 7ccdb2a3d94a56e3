"""The report's section on the surface as the controller estimated it.

Only the controller's own numbers make the shape; a simulation's truth is shown beside them.
"""

from typing import Any

import numpy as np

from compliant_control.control.phases import SLIDE
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, ORANGE, Spec, axis, chart_3d, line, numbers, xyz
from compliant_control.report.frame import Html
from compliant_control.report.timeline import Timeline
from compliant_control.scenario import Scenario

PATCHES = 1200
"""The most cross-sections of the ribbon, which keeps the page small."""
WIDTH = 0.05
"""Of the ribbon, as a share of the path's extent."""


def estimated_section(timeline: Timeline, scenario: Scenario) -> list[Html]:
    """Nothing, unless the tool slid."""
    run = timeline.run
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
    camera = {"eye": {"x": -1.3, "y": -1.9, "z": 1.5}}
    shape = chart_3d([_ribbon(rows, scenario.robot.tool_radius)], 460, camera)
    estimated = [line("estimated", time, rows["friction"], BLUE, 1500)]
    plots = [
        frame.plot("estimated", shape),
        timeline.plot("friction", estimated, axis("Friction"), height=200),
    ]
    if run.truth is not None:
        alike = np.sum(rows["normal"] * run.truth["normal"][sliding], axis=1).clip(-1, 1)
        off = [
            line("estimated, from the true one", time, np.degrees(np.arccos(alike)), ORANGE, 1500)
        ]
        plots.append(timeline.plot("normal-error", off, axis("Normal (°)"), height=200))
    return [frame.section("The surface, as estimated", lead, *plots)]


def _ribbon(rows: Any, radius: float) -> Spec:
    rows = rows[:: -(-len(rows) // PATCHES)]
    tip = rows["position"] - radius * rows["normal"]
    across = np.cross(rows["normal"], np.gradient(rows["position_target"], axis=0))
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-12)
    half = WIDTH * np.ptp(tip, axis=0).max() * across
    edges = np.stack([tip - half, tip + half], axis=1).reshape(-1, 3)
    first = np.arange(len(edges) - 2)
    return {
        "type": "mesh3d",
        **xyz(edges),
        **{name: (first + i).tolist() for i, name in enumerate("ijk")},
        "intensity": numbers(1e3 * (edges - tip.mean(axis=0)) @ rows["normal"].mean(axis=0), 2),
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": "Height (mm)"}, "thickness": 14, "len": 0.7},
        "lighting": {"ambient": 1.0, "diffuse": 0.0, "specular": 0.0},
    }
