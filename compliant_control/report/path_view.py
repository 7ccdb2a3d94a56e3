"""The report's section on the path: where the tool touched the surface, coloured by force."""

import numpy as np

from compliant_control.control.phases import SLIDE
from compliant_control.kernels import Array, Matrix
from compliant_control.recording.tally import path_error
from compliant_control.report import frame, metrics
from compliant_control.report.charts import GREY, ORANGE, Spec, chart_3d, numbers, xyz
from compliant_control.report.frame import Html
from compliant_control.report.sections import error_plot
from compliant_control.report.thinning import keep_peaks
from compliant_control.report.timeline import Timeline, actual_rows
from compliant_control.scenario import Scenario
from compliant_control.task.described import make_surface
from compliant_control.task.laying import make_path
from compliant_control.task.outline import path_points, surface_mesh
from compliant_control.task.tool import make_tool

MARKERS = 4000
"""The most points that are coloured by force, so that the plot turns smoothly."""
LEAST_COLOUR_RANGE = 0.02
"""As a share of the force, so that a steady force shows as one colour and not as noise."""


def path_section(timeline: Timeline, scenario: Scenario) -> Html:
    """The tip's trace on the surface in 3D, and its error against time."""
    run = timeline.run
    actual = actual_rows(run)
    tip = actual["position"] - scenario.robot.tool_radius * actual["normal"]
    known = np.isfinite(tip).all(axis=1)
    if not known.any():
        return frame.section("Path", "The tool's position was never known.")
    sliding = known & ((run.telemetry["phase"] == SLIDE) | metrics.at_full_speed(run))
    shown = sliding if sliding.any() else known
    traces = [
        *_workpiece(scenario),
        _line("the tip's whole way", tip[known], GREY),
    ]
    if (measured := shown & np.isfinite(actual["force"])).any():
        traces.append(_coloured(tip[measured], actual["force"][measured]))
    spec = chart_3d(traces, 520, _camera(actual["normal"][shown]), hovermode="closest")
    return frame.section(
        "Path",
        "The tip of the tool on the described surface, in the root frame. Drag to turn it.",
        frame.plot("path", spec),
        error_plot(
            timeline, "path-error", 1e3 * path_error(run.telemetry, run.truth), "Path error (mm)"
        ),
    )


def _line(name: str, points: Matrix, colour: str) -> Spec:
    every = -(-len(points) // (2 * MARKERS))
    style = {"mode": "lines", "line": {"color": colour, "width": 2}, "hoverinfo": "skip"}
    return {"type": "scatter3d", "name": name, **xyz(points[::every]), **style}


def _coloured(tip: Matrix, force: Array) -> Spec:
    kept = keep_peaks(force, MARKERS)
    middle = (force.min() + force.max()) / 2
    half = max(np.ptp(force), LEAST_COLOUR_RANGE * abs(middle), 1e-3) / 2
    marker = {
        "size": 3.5,
        "color": numbers(force[kept]),
        "colorscale": "Viridis",
        "cmin": float(middle - half),
        "cmax": float(middle + half),
        "colorbar": {"title": {"text": "Force (N)"}, "thickness": 14, "len": 0.7},
    }
    hover = "%{marker.color:.2f} N<br>%{x:.4f}, %{y:.4f}, %{z:.4f} m<extra></extra>"
    style = {"mode": "markers", "marker": marker, "hovertemplate": hover, "showlegend": False}
    return {"type": "scatter3d", **xyz(tip[kept]), **style}


def _workpiece(scenario: Scenario) -> list[Spec]:
    """The described surface, and the path that was asked for."""
    surface = make_surface(scenario)
    path = make_path(scenario, surface)
    vertices, triangles = surface_mesh(surface, [path])
    mesh = {
        "type": "mesh3d",
        **xyz(vertices),
        **dict(zip("ijk", triangles.T.tolist(), strict=True)),
        "color": "#c3cfdc",
        "lighting": {"ambient": 0.75, "diffuse": 0.45, "specular": 0.05},
        "opacity": 0.5,
        "hoverinfo": "skip",
    }
    known = [] if scenario.surface.type == "unknown" else [mesh]
    return [*known, _line("the task's path", path_points(path, make_tool(scenario)), ORANGE)]


def _camera(normals: Matrix) -> Spec:
    """A view from the side that the tool works on, and a little askew."""
    outward = normals.mean(axis=0)
    askew = np.array([-0.7, -0.9, 0.3])
    eye = outward + askew - outward * (askew @ outward)
    eye *= 2.5 / np.linalg.norm(eye)
    return {
        "eye": dict(zip("xyz", eye.tolist(), strict=True)),
        "center": {"x": 0, "y": 0, "z": -0.25},
    }
