"""The report's section on the path: where the tool touched the surface, coloured by force."""

import numpy as np

from compliant_control.control.phases import PHASES
from compliant_control.kernels import Array, Matrix
from compliant_control.kernels.vec import as_vec
from compliant_control.plant.run import Run
from compliant_control.recording.tally import path_error
from compliant_control.report import frame
from compliant_control.report.charts import GREY, Spec, axis, chart, numbers
from compliant_control.report.frame import Html
from compliant_control.report.sections import error_plot
from compliant_control.report.thinning import keep_peaks
from compliant_control.report.timeline import Timeline
from compliant_control.task.surface import make_surface, probe

MARKERS = 4000
GRID = 20
"""Samples of the surface's signed distance along each axis."""
LEAST_COLOUR_RANGE = 0.02
"""As a share of the force, so that a steady force shows as one colour and not as noise."""


def path_section(timeline: Timeline) -> Html:
    run = timeline.run
    actual = run.telemetry if run.truth is None else run.truth
    radius = run.scenario.robot.tool_radius
    tip = actual["position"] - radius * actual["normal"]
    known = np.isfinite(tip).all(axis=1) & np.isfinite(actual["force"])
    if not known.any():
        return frame.section("Path", "The tool's position was never known.")
    sliding = known & (run.telemetry["phase"] == PHASES.index("slide"))
    shown = sliding if sliding.any() else known
    traces = [
        _surface(run, tip[shown]),
        _route(tip[known]),
        _coloured(tip[shown], actual["force"][shown]),
    ]
    scene = {f"{name}axis": axis(f"{name} (m)", nticks=5) for name in "xyz"}
    camera = _camera(actual["normal"][shown])
    spec = chart(
        traces,
        height=520,
        scene={**scene, "aspectmode": "data", "camera": camera},
        margin={"l": 0, "r": 0, "t": 24, "b": 0},
        hovermode="closest",
    )
    return frame.section(
        "Path",
        "The tip of the tool on the described surface, in the root frame. Drag to turn it.",
        frame.plot("path", spec),
        error_plot(
            timeline, "path-error", 1e3 * path_error(run.telemetry, run.truth), "Path error (mm)"
        ),
    )


def _xyz(points: Matrix) -> Spec:
    return {name: numbers(points[:, i], 5) for i, name in enumerate("xyz")}


def _route(tip: Matrix) -> Spec:
    """The whole way of the tip, in the air as well."""
    every = -(-len(tip) // (2 * MARKERS))
    style = {"mode": "lines", "line": {"color": GREY, "width": 2}, "hoverinfo": "skip"}
    return {"type": "scatter3d", "name": "the tip's whole way", **_xyz(tip[::every]), **style}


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
    return {"type": "scatter3d", **_xyz(tip[kept]), **style}


def _surface(run: Run, tip: Matrix) -> Spec:
    """The surface around the path, as the zero level of its signed distance."""
    surface = make_surface(run.scenario.surface)
    margin = max(0.2 * np.ptp(tip, axis=0).max(), 0.03)
    edges = np.linspace(tip.min(axis=0) - margin, tip.max(axis=0) + 1.01 * margin, GRID)
    points = np.stack(np.meshgrid(*edges.T, indexing="ij"), axis=-1).reshape(-1, 3)
    distance = [probe(surface, as_vec(point))[0] for point in points]
    return {
        "type": "isosurface",
        **_xyz(points),
        "value": numbers(distance, 6),
        "isomin": -1e-6,
        "isomax": 1e-6,
        "surface": {"count": 1},
        "caps": {name: {"show": False} for name in "xyz"},
        "colorscale": [[0, "#c3cfdc"], [1, "#c3cfdc"]],
        "lighting": {"ambient": 0.75, "diffuse": 0.45, "specular": 0.05},
        "opacity": 0.5,
        "showscale": False,
        "hoverinfo": "skip",
    }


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
