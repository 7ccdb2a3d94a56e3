"""The results of one task under each law, as a table for the terminal and as a page."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.recording.cycles import force_error, path_error
from compliant_control.recording.tally import IMPACT_WINDOW
from compliant_control.report import charts, frame
from compliant_control.report.frame import Html
from compliant_control.report.measured import COLOURS
from compliant_control.report.metrics import at_full_speed
from compliant_control.scenario.baselines import OWN_LAW

Summaries = Mapping[str, Mapping[str, Any]]
Curve = tuple[Array, Array]

FIGURES = (
    ("force_rms_error", "Force RMS (N)", 1.0, 4),
    ("force_max_error", "Force max (N)", 1.0, 3),
    ("path_rms_error", "Path RMS (mm)", 1e3, 3),
    ("overshoot", "Overshoot (%)", 100.0, 1),
)
"""A key of the summary, its heading, its scale and its decimals."""
HEADS = ("Law", *(heading for _, heading, _, _ in FIGURES), "Outcome")
POINTS = 2000
"""In each plotted line, which keeps the page small."""


def table_text(summaries: Summaries) -> str:
    """A line of figures for each law, below the headings."""
    return "\n".join(
        f"{law:<15}{''.join(f'{cell:>15}' for cell in cells)}  {outcome}"
        for law, *cells, outcome in (HEADS, *_rows(summaries))
    )


def page(title: str, runs: Mapping[str, Run], summaries: Summaries, gains: str) -> str:
    """`gains` says which gains the laws ran on."""
    faults = [
        frame.note(f"{law}: {run.fault_message or run.fault}")
        for law, run in runs.items()
        if run.fault
    ]
    along = "Path done (%)"
    return frame.document(
        title,
        f"The same task under our law, {OWN_LAW}, and each baseline. {gains}",
        frame.section(
            "Results",
            "Errors are those of the simulation's true force and position, at full speed.",
            frame.table(HEADS, _rows(summaries)),
            *faults,
        ),
        frame.section(
            "Sliding",
            "Click a name to hide its line. Drag to zoom, and double-click to go back.",
            _plot("force-error", runs, _force_error, along, "Force error (N)"),
            _plot("path-error", runs, _path_error, along, "Path error (mm)"),
        ),
        frame.section(
            "Touchdown",
            "All laws share the approach, and take over once the tool touches.",
            _plot("touchdown", runs, _touchdown, "Time since contact (s)", "Pressing force (N)"),
        ),
    )


def _rows(summaries: Summaries) -> list[list[str]]:
    return [
        [
            law,
            *("–" if s[key] is None else f"{scale * s[key]:.{n}f}" for key, _, scale, n in FIGURES),
            s["fault"] or "completed",
        ]
        for law, s in summaries.items()
    ]


def _force_error(run: Run) -> Curve:
    return _scored(run, force_error(run.telemetry, run.truth))


def _path_error(run: Run) -> Curve:
    return _scored(run, 1e3 * path_error(run.telemetry, run.truth))


def _scored(run: Run, error: Array) -> Curve:
    scored = at_full_speed(run)
    (rows,) = np.nonzero(scored)
    span = slice(rows[0], rows[-1] + 1) if len(rows) else slice(0)
    return 100 * run.telemetry["progress"][span], np.where(scored, error, np.nan)[span]


def _touchdown(run: Run) -> Curve:
    assert run.truth is not None
    force = run.truth["force"]
    since = run.telemetry["time"] - run.telemetry["time"][force > 0].min(initial=np.inf)
    shown = (since > -0.02) & (since < IMPACT_WINDOW)
    return since[shown], force[shown]


def _plot(
    name: str, runs: Mapping[str, Run], curve: Callable[[Run], Curve], x: str, y: str
) -> Html:
    """The first law is drawn last, on top of the others."""
    traces = [
        charts.line(law, *points, colour, POINTS, width=1 if i else 2.5)
        for i, ((law, run), colour) in enumerate(zip(runs.items(), COLOURS, strict=False))
        if len((points := curve(run))[0])
    ]
    if not traces:
        return frame.tag("p", f"{y}: there is none, as no law got that far.", class_="lead")
    spec = charts.chart(traces[::-1], 340, xaxis=charts.axis(x), yaxis=charts.axis(y))
    spec["layout"]["legend"]["traceorder"] = "reversed"
    return frame.plot(name, spec, linked=x)
