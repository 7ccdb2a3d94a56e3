"""The figures and plots of a juggling run."""

from typing import Any

import numpy as np

from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.pose import settings_of
from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, GREEN, INK, ORANGE, SKY, axis, line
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
    ball, juggling = actual_rows(run)["extra"], run.telemetry["extra"][:, columns.JUGGLING] == 1
    errors, scored = _apex_errors(run), _scored(run)
    offsets = ball[scored, :2] - settings_of(run.scenario).center[:2]
    return {
        "bounces": int(np.nanmax(ball[juggling, columns.BOUNCES], initial=0)),
        "apex_error": float(np.abs(errors[scored]).max()) if scored.any() else None,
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
    run, time = timeline.run, timeline.time
    settings, actual, told = settings_of(run.scenario), actual_rows(run), run.telemetry["extra"]
    ball, z = actual["extra"][:, columns.BALL] - settings.center, settings.center[2]
    heights = [
        line("ball", time, ball[:, 2] - settings.ball_radius, ORANGE),
        line("paddle", time, actual["position"][:, 2] - z, BLUE),
        line("target", time, told[:, columns.HEIGHT], INK, dash="dash", width=1),
    ]
    error = np.where(_scored(run), 100 * _apex_errors(run), np.nan)
    offsets = [line("x", time, 1e3 * ball[:, 0], BLUE), line("y", time, 1e3 * ball[:, 1], GREEN)]
    tilt = np.degrees(actual["normal"])
    tilts = [line("to x", time, tilt[:, 0], BLUE), line("to y", time, tilt[:, 1], GREEN)]
    learnt = [line("estimated", time, told[:, columns.RESTITUTION], BLUE)]
    if run.truth is not None:
        true = np.full(len(time), settings.plant.restitution or settings.restitution)
        learnt.append(line("true", time, true, SKY, dash="dash"))
    return [
        frame.section(
            "Height",
            f"The ball's underside and the paddle, above the plane of impact. {SETTLING} bounces "
            "after the start, and after each new height, are not scored.",
            timeline.plot("height", heights, axis("Height (m)"), height=330),
            timeline.plot("apex", [line("scored", time, error, BLUE)], axis("Apex error (%)")),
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
    told, bounces = run.telemetry["extra"], actual_rows(run)["extra"][:, columns.BOUNCES]
    juggling = (told[:, columns.JUGGLING] == 1) & np.isfinite(bounces)
    changed = np.zeros(len(told), bool)
    changed[juggling] = np.diff(told[juggling, columns.HEIGHT], prepend=0.0) != 0
    return juggling & (bounces > np.maximum.accumulate(np.where(changed, bounces, 0)) + SETTLING)
