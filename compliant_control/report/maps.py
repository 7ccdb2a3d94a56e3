"""The report's maps on the part: coverage, force, and removal by Preston's law."""

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.plant.run import PartMap, Run
from compliant_control.recording.plan import Plan
from compliant_control.report import frame, metrics
from compliant_control.report.charts import GREEN, ORANGE, RED, Spec, label
from compliant_control.report.frame import Html
from compliant_control.report.part_view import PartView, colour_span
from compliant_control.report.thinning import keep_peaks
from compliant_control.task.frame import PartFrame

MOST_MAPS = 4
"""Of three plots each. A browser draws only 16 plots in space on one page."""
DOTS = 48_000
"""Samples that all plots share, so that the page stays small."""
LEFT_OUT = (ORANGE, "#7b4bb7", "#0097a7", "#8d6e63", "#d0479a")
HEIGHT = 440


def maps_sections(run: Run, plan: Plan) -> list[Html]:
    """One for each `cover` step, and one for the other steps. Of many, the least covered."""
    maps = metrics.totals(run).maps
    least = sorted(range(len(maps)), key=lambda i: maps[i].coverage)
    dots = DOTS // (3 * min(len(maps), MOST_MAPS) or 1)
    sections = [_section(run, plan, maps[i], i, dots) for i in sorted(least[:MOST_MAPS])]
    if rest := [maps[i] for i in sorted(least[MOST_MAPS:])]:
        rows = [(_names(plan, each), f"{100 * each.coverage:.1f}") for each in rest]
        table = frame.table(("Step", "Worked (%)"), rows)
        sections.append(frame.section("On the part: the other steps", "These have no map.", table))
    return sections


def _section(run: Run, plan: Plan, part: PartMap, number: int, dots: int) -> Html:
    view = PartView(plan)
    worked = np.isfinite(part.force)
    size = 4.0 if part.kind == "line" else 3.0

    def plot(name: str, traces: list[Spec], caption: str) -> Html:
        spec = view.chart([*view.workpiece(0.35), *traces], part.normals, HEIGHT)
        return frame.plot(f"{name}-{number}", spec, caption)

    def coloured(values: Array, title: str, span: tuple[float, float]) -> Spec:
        known = np.flatnonzero(np.isfinite(values))
        kept = known[keep_peaks(values[known], dots)]
        return view.coloured(part.points[kept], values[kept], title, span, size)

    blocks = []
    if part.kind == "cover" or part.left_out or not worked.all():
        blocks.append(plot("coverage", _coverage(view, part, size, dots), "Coverage"))
    plots = []
    if worked.any():
        span = colour_span(part.force[worked], 0.1)
        force = [coloured(part.force, "N", span), *_failures(run, plan, view, part)]
        plots.append(plot("force-map", force, "Mean force, while the tool was there"))
    if np.isfinite(part.removal).any():
        span = colour_span(np.nanpercentile(part.removal, [0, 97]), 0.2)  # A dwell would fill it.
        removal = coloured(part.removal, "× mean", span)
        plots.append(plot("removal", [removal], "Relative removal"))
    title = f"On the part: {_names(plan, part)}"
    return frame.section(title, _lead(plan, part), *blocks, frame.columns(*plots))


def _coverage(view: PartView, part: PartMap, size: float, dots: int) -> list[Spec]:
    """What the plan leaves out may be swept all the same, and is then not marked."""
    from scipy.spatial import cKDTree

    worked = np.isfinite(part.force)
    groups = [("worked", part.points[worked], GREEN)]
    unexplained = ~worked
    for i, (why, points) in enumerate(part.left_out):
        if part.kind == "cover":
            nearest = cKDTree(part.points).query(points)[1]
            unexplained[nearest] = False
            points = points[~worked[nearest]]
        groups.append((label(f"left out: {why}"), points, LEFT_OUT[i % len(LEFT_OUT)]))
    groups.append(("not worked", part.points[unexplained], RED))
    return [
        view.dots(name, _some(points, dots), colour, size)
        for name, points, colour in groups
        if len(points)
    ]


def _some(points: Matrix, most: int) -> Matrix:
    """At random, as every nth of a grid would show stripes."""
    return points[np.random.default_rng(0).permutation(len(points))[:most]]


def _failures(run: Run, plan: Plan, view: PartView, part: PartMap) -> list[Spec]:
    points = [
        stroke["worst"]["point"]
        for stroke in metrics.failed_strokes(run)
        if (stroke["step"] or 0) - 1 in part.steps and stroke["worst"]["point"]
    ]
    if not points:
        return []
    in_root = PartFrame.of(plan.scenario).points(points)
    return [
        view.dots("the worst place of a failed stroke", in_root, RED, 16.0, symbol="circle-open")
    ]


def _names(plan: Plan, part: PartMap) -> str:
    if len(part.steps) > 3:
        return f"{len(part.steps)} steps"
    numbered = len(plan.scenario.steps) > 1
    return " and ".join(f"step {i + 1}, " * numbered + plan.name(i) for i in part.steps)


def _lead(plan: Plan, part: PartMap) -> str:
    whole = {"cover": "region", "area": "area under the planned path", "line": "planned path"}
    lead = f"{100 * part.coverage:.1f} % of the {whole[part.kind]} was worked."
    if part.left_out:
        lead += f" The plan leaves out some places: {'; '.join(why for why, _ in part.left_out)}."
    if np.isfinite(part.removal).any():
        low, high = np.nanpercentile(part.removal, [5, 95])
        rim_speed = plan.scenario.plant.tool.rim_speed
        spin = (
            f"with a spin of {rim_speed:g} m/s at the rim"
            if rim_speed
            else "at one sliding speed throughout, as plant.tool.rim_speed gives no spin"
        )
        lead += (
            f" Removal is pressure × sliding speed × time (Preston's law), {spin}. Nine tenths "
            f"of what was worked lose {low:.2f} to {high:.2f} times the mean, and the "
            f"deepest place {np.nanmax(part.removal):.2f} times."
        )
    return lead
