"""The report's table of strokes, and the sentence that says where a run left its tolerance."""

import math
from typing import Any

from compliant_control.plant.run import Run
from compliant_control.recording.acceptance import excess
from compliant_control.recording.cycles import MEAN_TIME
from compliant_control.report import frame, metrics
from compliant_control.report.frame import Html
from compliant_control.report.headline import NONE

LISTED = 200
"""Strokes in the table. Of more, those that failed come first."""
COLUMNS = (
    ("Target (N)", "target", 1.0, 1),
    ("RMS error (N)", "force_rms_error", 1.0, 2),
    ("Largest error (N)", "force_max_error", 1.0, 2),
    ("Peak (N)", "peak_force", 1.0, 1),
    ("Path error (mm)", "path_max_error", 1e3, 2),
    ("Axis error (°)", "axis_max_error", math.degrees(1), 2),
    ("Heading error (°)", "heading_max_error", math.degrees(1), 2),
    ("Time (s)", "duration", 1.0, 1),
    ("Length (mm)", "length", 1e3, 0),
    ("Judged error (N)", "judged_error", 1.0, 2),
    ("Tolerance (N)", "tolerance", 1.0, 2),
)
"""A heading, a stroke's key, the scale and the decimals."""
WHEN = {"slide": "", "retract": " at lift-off"}


def strokes_section(run: Run) -> list[Html]:
    """Nothing, unless the tool approached the surface."""
    strokes = metrics.totals(run).figures["strokes"]
    if not strokes:
        return []
    lead = (
        "A stroke passes if the force stays within the tolerance of its target on every cycle of "
        "the slide, and never peaks above that from touchdown to lift-off. The errors of path, "
        "axis and heading are the largest."
    )
    plant = run.scenario is not None and run.truth is not None and run.scenario.plant.tool.vibration
    if plant or (run.telemetry["vibration"] > 0).any():
        lead += (
            f" The tool vibrates, so the force is judged by its mean over {1e3 * MEAN_TIME:g} ms. "
            "The other errors and the peak are raw."
        )
    if len(strokes) > LISTED:
        lead += f" These are {LISTED} of {len(strokes)}, those that failed first."
        strokes = sorted(strokes, key=lambda stroke: stroke["passed"])[:LISTED]
    strokes = [s | {"judged_error": s["worst"] and s["worst"]["error"]} for s in strokes]
    columns = [column for column in COLUMNS if any(s[column[1]] is not None for s in strokes)]
    rows = [
        (
            f"{stroke['stroke'] or NONE}: {stroke['name']}",
            *(
                NONE if stroke[key] is None else f"{stroke[key] * scale:.{decimals}f}"
                for _, key, scale, decimals in columns
            ),
            _result(stroke),
        )
        for stroke in strokes
    ]
    heads = ("Stroke", *(column[0] for column in columns), "Result")
    return [frame.section("Strokes", lead, frame.table(heads, rows))]


def failure(run: Run) -> str:
    """Where and by how much a completed run failed."""
    strokes = metrics.totals(run).figures["strokes"]
    failed = metrics.failed_strokes(run)
    if not failed:
        return "a stroke was cut short, or its force is not known."
    stroke = max(failed, key=excess)
    worst = stroke["worst"]
    which = (
        f"stroke {stroke['stroke']} ({stroke['name']})" if stroke["stroke"] else "a streamed path"
    )
    where = "" if worst["time"] is None else f", {worst['time']:.1f} s into the run"
    if worst["point"]:
        place = ", ".join(str(round(1e3 * value)) for value in worst["point"])
        where += f", at [{place}] mm on the part"
    others = f" {len(failed)} of {len(strokes)} strokes failed." if len(strokes) > 1 else ""
    return (
        f"in {which} the force was {abs(worst['error']):.2f} N "
        f"{'over' if worst['error'] > 0 else 'under'} its target of {worst['target']:.1f} N"
        f"{WHEN.get(worst['phase'], ' at touchdown')}{where}. The tolerance is "
        f"{worst['tolerance']:.2f} N.{others}"
    )


def _result(stroke: dict[str, Any]) -> Html:
    if stroke["passed"]:
        return frame.tag("span", "passed", class_="mark good")
    beyond = excess(stroke)
    text = f"failed by {beyond:.2f} N" if beyond > 0 else "cut short"
    return frame.tag("span", text, class_="mark bad")
