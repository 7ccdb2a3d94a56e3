"""The report's sections that need no model: the wrench and the joints, as they were recorded."""

from collections.abc import Sequence

import numpy as np

from compliant_control.kernels import Matrix
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, GREEN, INK, ORANGE, POINTS, RED, Spec, axis
from compliant_control.report.frame import Html
from compliant_control.report.timeline import Timeline

COLOURS = (BLUE, ORANGE, GREEN, RED, "#7b4bb7", "#0097a7", "#8d6e63", "#d0479a", INK)
WRENCH_POINTS = 2500
"""The most samples in each of the wrench's seven lines."""
JOINT_POINTS = 42_000
"""Samples that the lines of all joints share in one plot."""
JOINT_PLOTS = {
    "torque": "Effort (N·m or N)",
    "positions": "Position (rad or m)",
    "velocities": "Velocity (rad/s or m/s)",
}


def wrench_section(timeline: Timeline) -> Html:
    """The force and the moment, as the sensor reported them."""
    wrench = timeline.run.telemetry["wrench"]
    if not np.isfinite(wrench).any():
        return frame.section("Wrench", "None was recorded.")
    lines = [
        timeline.line(name, values, colour, WRENCH_POINTS)
        for name, values, colour in zip("xyzxyz", wrench.T, 2 * (RED, GREEN, BLUE), strict=True)
    ]
    size = timeline.line("magnitude", np.linalg.norm(wrench[:, :3], axis=1), INK, WRENCH_POINTS)
    return frame.section(
        "Wrench",
        "As the sensor reported it, in its own frame. Drag to zoom, and double-click to go back.",
        timeline.plot("wrench-force", [size, *lines[:3]], axis("Force (N)")),
        timeline.plot("wrench-moment", lines[3:], axis("Moment (N·m)"), height=220),
    )


def joints_section(timeline: Timeline, names: Sequence[str]) -> Html:
    """A plot for each of effort, position and velocity that was recorded."""
    plots = []
    for column, title in JOINT_PLOTS.items():
        values = timeline.run.telemetry[column]
        if np.isfinite(values).any():
            traces = joint_lines(timeline, values, names)
            plots.append(timeline.plot(f"joint-{column}", traces, axis(title), height=300))
    lead = "Click a name to hide its line." if plots else "None were recorded."
    return frame.section("Joints", lead, *plots)


def joint_lines(timeline: Timeline, values: Matrix, names: Sequence[str]) -> list[Spec]:
    """A line for each joint's column, to share one plot."""
    most = min(JOINT_POINTS // values.shape[1], POINTS)
    return [
        timeline.line(name[:80], values[:, i], COLOURS[i % len(COLOURS)], most)
        for i, name in enumerate(names)
    ]
