"""The check's view of the part: the strokes, what was left out, and the tool at each problem."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from compliant_control.cspace.check import Check, Verdict
from compliant_control.cspace.findings import Place, capitalized
from compliant_control.cspace.site import step_name
from compliant_control.cspace.tool_gap import tool_convex
from compliant_control.cspace.workpiece import outline
from compliant_control.kernels import Array, Indices, Matrix, as_vec, cross, perpendicular
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, GREEN, INK, RED, Spec, chart_3d, label, xyz
from compliant_control.report.frame import Html
from compliant_control.scenario.tool import ToolSettings
from compliant_control.task.outline import contact_points, path_rows
from compliant_control.task.path import AXIS, NORMAL
from compliant_control.task.strokes import drafts_of
from compliant_control.task.surface import probe
from compliant_control.task.tool import make_tool

STEP_COLOURS = (BLUE, GREEN, INK, "#00acc1")
LEFT_COLOURS = ("#e8820c", "#8e44ad", "#d4b106", "#e91e8c", "#795548", "#607d8b", "#ff5722")
MOST_POINTS = 20_000
"""Of all strokes together, and a quarter of it for each reason to leave something out."""
CELLS = 48
SIDES = 32
STALK = 0.25
"""The share of the part's size by which a label stands off its place, which may be hidden."""
LIFT = 0.002
"""The share of the part's size by which lines are drawn off it, so that it does not hide them."""


def part_section(check: Check, verdict: Verdict) -> Html:
    """A plot in space, in the root frame."""
    vertices, triangles = outline(check.scenario, check.site.surface, [], CELLS)
    size = float(np.ptp(vertices, axis=0).max())
    lift = LIFT * size + getattr(check.arm.tool, "give", 0.0)  # A pad sinks in.
    places = [(found.kind, found.place) for found in verdict.problems if found.place]
    traces = [
        _mesh(vertices, triangles, "#c3cfdc", 1.0),
        *_strokes(check, lift),
        *_left_out(check, lift),
        *_obstacles(check, bool(places)),
    ]
    for kind, place in places:
        traces += _problem(check.arm.tool, kind, place, STALK * size * _side(check, place))
    below = {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "itemsizing": "constant"}
    center = np.array(check.site.surface.center)
    outward = _side(check, places[0][1]) if places else _outward(check, center)
    spec = chart_3d(traces, 620, outward, hovermode="closest", legend=below)
    lead = "The strokes on the workpiece, in the root frame. Drag to turn it."
    lead += " The tool is drawn in red where there is a problem." * any(p.origin for _, p in places)
    return frame.section("On the part", lead, frame.plot("part", spec))


def _strokes(check: Check, lift: float) -> Iterator[Spec]:
    """Where none could be laid, their curves as they were given."""
    scenario = check.scenario
    tool = make_tool(scenario)
    total = sum(stroke.path.lap_length for stroke in check.job.strokes)
    lines: dict[int, list[Matrix]] = {}
    for stroke in check.job.strokes:
        count = max(int(MOST_POINTS * stroke.path.lap_length / total), 8)
        rows = path_rows(check.site.lowered(stroke.path), count)
        normals = rows[:, NORMAL:AXIS]
        points = contact_points(tool, rows[:, :3], rows[:, AXIS : AXIS + 3], normals)
        lines.setdefault(stroke.step, []).append(points + lift * normals)
    if not lines and not check.job.left_out:
        for draft in drafts_of(scenario):
            along = np.linspace(0, draft.curve.length, 400)
            lines.setdefault(draft.step, []).append(draft.curve.points(along))
    for (step, some), colour in zip(lines.items(), cycle(STEP_COLOURS)):
        points = np.vstack([part for line in some for part in (line, np.full((1, 3), np.nan))])
        name = label(capitalized(step_name(scenario, step) or "strokes"))
        style = {"type": "scatter3d", "name": name, "legendgroup": name}
        yield {**style, **xyz(points), "mode": "lines", "line": {"color": colour, "width": 3}}
        starts = xyz(np.array([line[0] for line in some]))
        marker = {"color": colour, "size": 3}
        yield {**style, **starts, "mode": "markers", "marker": marker, "showlegend": False}


def _left_out(check: Check, lift: float) -> Iterator[Spec]:
    reasons: dict[str, list[Matrix]] = {}
    for part in check.job.left_out:
        reasons.setdefault(part.reason, []).append(part.points)
    for (reason, some), colour in zip(reasons.items(), cycle(LEFT_COLOURS)):
        points = np.vstack(some)
        points = points[:: 1 + 4 * len(points) // MOST_POINTS] + lift * _outward(check, some[0][0])
        style = {"mode": "markers", "marker": {"color": colour, "size": 1.8}}
        yield {"type": "scatter3d", "name": label(f"Left out: {reason}"), **xyz(points), **style}


def _obstacles(check: Check, failed: bool) -> Iterator[Spec]:
    """Those that are under half the arm's reach. Beside a larger one, the part would be lost."""
    if not (failed and check.scenario.obstacles):
        return
    from compliant_control.report.obstacle_shapes import obstacle_shapes

    for shape in obstacle_shapes(check.scenario):
        if np.ptp(shape.vertices, axis=0).max() < check.arm.reach / 2:
            yield _mesh(shape.vertices, shape.triangles, "#8795a4", 0.35)


def _problem(tool: ToolSettings, kind: str, place: Place, stalk: Array) -> list[Spec]:
    mark = {
        "type": "scatter3d",
        **xyz(np.array([place.point, place.point + stalk])),
        "name": label(f"{kind}: {place}" if place.origin else kind),
        "mode": "lines+markers+text",
        "text": ["", kind],
        "line": {"color": RED, "width": 3},
        "textposition": "top center",
        "textfont": {"color": INK, "size": 14},
        "marker": {"color": RED, "size": 5, "symbol": "diamond"},
    }
    if not place.origin or tool.radius == 0:
        return [mark]
    return [_mesh(*_tool_mesh(tool, place), RED, 0.55), mark]


def _tool_mesh(tool: ToolSettings, place: Place) -> tuple[Matrix, Indices]:
    """Its profile, turned about its axis."""
    shape = tool_convex(tool)
    radii = shape.radius * np.array([0.0, 1, 1, 0])
    heights = np.array([shape.low, shape.low, shape.high, shape.high])
    if shape.rounding:
        arc = np.linspace(0, np.pi, SIDES // 2)
        radii = shape.rounding * np.sin(arc)
        heights = -shape.rounding * np.cos(arc)
    axis = as_vec(place.axis)
    across = np.array([perpendicular(axis), cross(axis, perpendicular(axis))])
    angles = np.linspace(0, 2 * np.pi, SIDES + 1)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) @ across
    vertices = radii[:, None, None] * ring + heights[:, None, None] * np.array(axis) + place.origin
    corner = np.arange(len(radii) * (SIDES + 1)).reshape(len(radii), -1)[:-1, :-1].reshape(-1, 1)
    triangles = np.add(corner, [0, 1, SIDES + 2, 0, SIDES + 2, SIDES + 1]).reshape(-1, 3)
    return vertices.reshape(-1, 3), triangles


def _mesh(vertices: Matrix, triangles: Indices, colour: str, opacity: float) -> Spec:
    return {
        "type": "mesh3d",
        **xyz(vertices),
        **dict(zip("ijk", triangles.T.tolist(), strict=True)),
        "color": colour,
        "opacity": opacity,
        "flatshading": True,
        "lighting": {"ambient": 0.65, "diffuse": 0.5, "specular": 0.05, "facenormalsepsilon": 0},
        "hoverinfo": "skip",
    }


def _outward(check: Check, point: Array) -> Array:
    """The side that the tool comes from, or else the normal at a point."""
    if strokes := check.job.strokes:
        mean = -np.mean([one.path.rows[:, AXIS : AXIS + 3].mean(axis=0) for one in strokes], axis=0)
        if (size := np.linalg.norm(mean)) > 0.1:
            return np.array(mean / size)
    return np.array(probe(check.site.surface, as_vec(point))[1])


def _side(check: Check, place: Place) -> Array:
    return -np.array(place.axis) if place.axis else _outward(check, np.array(place.point))
