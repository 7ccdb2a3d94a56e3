"""The figures and plots of a juggling run."""

from typing import Any

import numpy as np

from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.pose import settings_of
from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, GREEN, INK, ORANGE, SKY, axis
from compliant_control.report.frame import Html
from compliant_control.report.headline import NONE, Figure, plain_description, plain_verdict, shown
from compliant_control.report.timeline import Timeline, actual_rows

SETTLING = 5
"""Bounces after the start, or a new height, whose apex is not scored."""
LEARNT = "The estimate takes in the arm's recoil and lag, so it differs a little from the truth."

description = plain_description
verdict = plain_verdict


def figures(run: Run) -> dict[str, Any]:
    """`apex_error` is the worst of the scored flights, as a fraction of the height."""
    ball = actual_rows(run)["extra"]
    juggling = run.telemetry["extra"][:, columns.JUGGLING] == 1
    scored = _scored(run)
    offsets = ball[scored, :2] - settings_of(run.scenario).center[:2]
    return {
        "bounces": int(np.nanmax(ball[juggling, columns.BOUNCES], initial=0)),
        "apex_error": float(np.abs(_apex_errors(run)[scored]).max()) if scored.any() else None,
        "center_error": float(np.hypot(*offsets.T).max()) if scored.any() else None,
    }


def headline(run: Run, summary: dict[str, Any]) -> list[Figure]:
    """The bounces, and the worst errors of height and place."""

    def worst(label: str, key: str, scale: float, unit: str, remark: str) -> Figure:
        if summary[key] is None:
            return Figure(label, NONE, "too few bounces")
        return Figure(label, shown(summary[key], unit, scale, 2), remark)

    return [
        Figure("Bounces", str(summary["bounces"]), f"{settings_of(run.scenario).law} law"),
        worst("Apex error", "apex_error", 100, "%", "of the height, at worst"),
        worst("Off centre", "center_error", 1e3, "mm", "at worst"),
    ]


def sections(timeline: Timeline) -> list[Html]:
    """The ball's height, and how it is kept over the centre."""
    run = timeline.run
    settings = settings_of(run.scenario)
    actual = actual_rows(run)
    told = run.telemetry["extra"]
    ball = actual["extra"][:, columns.BALL] - settings.center
    heights = [
        timeline.line("ball", ball[:, 2] - settings.ball_radius, ORANGE),
        timeline.line("paddle", actual["position"][:, 2] - settings.center[2], BLUE),
        timeline.line("target", told[:, columns.HEIGHT], INK, dash="dash", width=1),
    ]
    error = np.where(_scored(run), 100 * _apex_errors(run), np.nan)
    offsets = [
        timeline.line("x", 1e3 * ball[:, 0], BLUE),
        timeline.line("y", 1e3 * ball[:, 1], GREEN),
    ]
    tilt = np.degrees(actual["normal"])
    tilts = [timeline.line("to x", tilt[:, 0], BLUE), timeline.line("to y", tilt[:, 1], GREEN)]
    learnt = [timeline.line("estimated", told[:, columns.RESTITUTION], BLUE)]
    if run.truth is not None:
        true = np.full(len(told), settings.plant.restitution or settings.restitution)
        learnt.append(timeline.line("true", true, SKY, dash="dash"))
    return [
        frame.section(
            "Height",
            f"The ball's underside and the paddle, above the plane of impact. {SETTLING} bounces "
            "after the start, and after each new height, are not scored.",
            timeline.plot("height", heights, axis("Height (m)"), height=330),
            timeline.plot("apex", [timeline.line("scored", error, BLUE)], axis("Apex error (%)")),
            timeline.plot("restitution", learnt, axis("Restitution"), LEARNT, height=220),
        ),
        frame.section(
            "Centring",
            "The paddle tilts to send the ball back towards the centre.",
            timeline.plot("offset", offsets, axis("Ball off centre (mm)")),
            timeline.plot("tilt", tilts, axis("Paddle's tilt (°)")),
        ),
    ]


def _apex_errors(run: Run) -> Array:
    apex = actual_rows(run)["extra"][:, columns.APEX]
    return np.array(apex / run.telemetry["extra"][:, columns.HEIGHT] - 1)


def _scored(run: Run) -> Any:
    """The rows in which the ball has had time to settle at its height."""
    told = run.telemetry["extra"]
    bounces = actual_rows(run)["extra"][:, columns.BOUNCES]
    juggling = (told[:, columns.JUGGLING] == 1) & np.isfinite(bounces)
    changed = np.zeros(len(told), bool)
    changed[juggling] = np.diff(told[juggling, columns.HEIGHT], prepend=0.0) != 0
    return juggling & (bounces > np.maximum.accumulate(np.where(changed, bounces, 0)) + SETTLING)
