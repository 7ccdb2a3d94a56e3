"""The report's section on the surface as the controller estimated it.

Only the controller's own numbers make the shape; a simulation's truth is shown beside them.
"""

from typing import Any

import numpy as np

from compliant_control.control.phases import SLIDE
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, ORANGE, Spec, axis, chart, line, numbers
from compliant_control.report.frame import Html
from compliant_control.report.timeline import Timeline
from compliant_control.scenario import Scenario

PATCHES = 1200
WIDTH = 0.05
"""Of the ribbon, as a share of the path's extent."""


def estimated_section(timeline: Timeline, scenario: Scenario) -> list[Html]:
    """Nothing, unless the tool slid."""
    run, time = timeline.run, timeline.time
    rows = run.telemetry
    sliding = (rows["phase"] == SLIDE) & np.isfinite(rows["friction"])
    if sliding.sum() < 10 or not scenario.sensor.present:
        return []
    rows, time = rows[sliding], time[sliding]
    friction, stiffness = np.median(rows["friction"]), np.median(rows["stiffness"])
    kilo = float(f"{stiffness / 1e3:.2g}")
    lead = (
        f"Friction {friction:.2f}, and a stiffness of about {kilo:g} kN/m. "
        "The ribbon is where the tool touched, and lies across the normal estimated there."
    )
    scene = {f"{name}axis": axis(f"{name} (m)", nticks=5) for name in "xyz"}
    shape = chart(
        [_ribbon(rows, scenario.robot.tool_radius)],
        height=460,
        scene={**scene, "aspectmode": "data", "camera": {"eye": {"x": -1.3, "y": -1.9, "z": 1.5}}},
        margin={"l": 0, "r": 0, "t": 24, "b": 0},
    )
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
    normal, tip = rows["normal"], rows["position"] - radius * rows["normal"]
    across = np.cross(normal, np.gradient(rows["position_target"], axis=0))
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-12)
    half = WIDTH * np.ptp(tip, axis=0).max() * across
    edges = np.stack([tip - half, tip + half], axis=1).reshape(-1, 3)
    first = np.arange(len(edges) - 2)
    return {
        "type": "mesh3d",
        **{name: numbers(edges[:, i], 5) for i, name in enumerate("xyz")},
        **{name: (first + i).tolist() for i, name in enumerate("ijk")},
        "intensity": numbers(1e3 * (edges - tip.mean(axis=0)) @ normal.mean(axis=0), 2),
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": "Height (mm)"}, "thickness": 14, "len": 0.7},
        "lighting": {"ambient": 1.0, "diffuse": 0.0, "specular": 0.0},
    }
