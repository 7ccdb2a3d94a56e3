"""The report's section on the path: where the tool touched the surface, coloured by force."""

import numpy as np

from compliant_control.control.phases import SLIDE
from compliant_control.recording.cycles import path_error
from compliant_control.recording.plan import Plan
from compliant_control.report import frame, metrics
from compliant_control.report.charts import GREY, ORANGE
from compliant_control.report.frame import Html
from compliant_control.report.part_view import PartView, colour_span
from compliant_control.report.sections import error_plot
from compliant_control.report.thinning import keep_peaks
from compliant_control.report.timeline import Timeline, actual_rows, tips

MARKERS = 4000
"""The most points that are coloured by force, so that the plot turns smoothly."""
LEAST_COLOUR_RANGE = 0.02
"""As a share of the force, so that a steady force shows as one colour and not as noise."""


def path_section(timeline: Timeline, plan: Plan) -> Html:
    """The tip's trace on the surface in 3D, and its error against time."""
    run = timeline.run
    actual = actual_rows(run)
    tip = tips(plan.scenario, actual)
    known = np.isfinite(tip).all(axis=1)
    if not known.any():
        return frame.section("Path", "The tool's position was never known.")
    sliding = known & ((run.telemetry["phase"] == SLIDE) | metrics.at_full_speed(run))
    shown = sliding if sliding.any() else known
    view = PartView(plan)
    every = -(-known.sum() // (2 * MARKERS))
    traces = [
        *view.workpiece(0.5),
        view.lines("the task's path", plan.lines(MARKERS), ORANGE),
        view.lines("the tip's whole way", [tip[known][::every]], GREY),
    ]
    if len(measured := np.flatnonzero(shown & np.isfinite(actual["force"]))):
        kept = measured[keep_peaks(actual["force"][measured], MARKERS)]
        force = actual["force"][kept]
        span = colour_span(force, LEAST_COLOUR_RANGE)
        traces.append(view.coloured(tip[kept], force, "Force (N)", span, 3.5))
    return frame.section(
        "Path",
        "The tip of the tool on the described surface, in the part's frame. Drag to turn it.",
        frame.plot("path", view.chart(traces, actual["normal"][shown], 520)),
        error_plot(
            timeline, "path-error", 1e3 * path_error(run.telemetry, run.truth), "Path error (mm)"
        ),
    )
