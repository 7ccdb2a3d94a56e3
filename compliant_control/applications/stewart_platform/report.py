"""A Stewart platform's figures and plots, beside those of the baseline on the same swell."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from compliant_control.applications.stewart_platform.mechanism import (
    JOINT_NAMES,
    Mechanism,
    settings_of,
)
from compliant_control.applications.stewart_platform.poses import BASE, TOP
from compliant_control.applications.stewart_platform.stages import ENGAGE
from compliant_control.control.phases import WORK
from compliant_control.kernels import Array, Matrix
from compliant_control.offline import run_offline
from compliant_control.plant.run import Run
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, GREEN, GREY, INK, ORANGE, SKY, axis, line
from compliant_control.report.frame import Html
from compliant_control.report.headline import Figure, plain_description, plain_verdict, shown
from compliant_control.report.timeline import Timeline, actual_rows, elapsed
from compliant_control.scenario import Scenario

LONGEST_BASELINE = 60.0
"""Seconds. Beside a longer run, the baseline is run for this long."""
STILL = 1e-6
"""Metres of RMS motion below which a base has none to compare with."""
COLOURS = (BLUE, ORANGE, GREEN, SKY, INK, GREY)

description = plain_description
verdict = plain_verdict

_last_baseline: list[tuple[Scenario, Run]] = []


class Motion(NamedTuple):
    """How far the top and the base are from their mean poses, in metres, while scored."""

    time: Array
    top: Array
    base: Array


def motion(run: Run | None) -> Motion | None:
    """A turn counts as the arc that it makes at the top's radius."""
    if run is None or run.truth is None or run.scenario is None:
        return None
    time = elapsed(run)
    working = run.telemetry["phase"] == WORK
    scored = working & (time >= time[working].min(initial=np.inf) + ENGAGE)
    scored &= np.isfinite(run.truth["extra"]).all(axis=1)
    if scored.sum() < 10:
        return None
    time = time[scored]
    lever = np.repeat([1.0, settings_of(run.scenario).top_radius], 3)

    def distance(poses: Matrix) -> Array:
        return np.asarray(np.linalg.norm(lever * (poses - _mean(time, poses)), axis=1))

    poses = run.truth["extra"][scored]
    return Motion(time, distance(poses[:, TOP]), distance(poses[:, BASE]))


def residual(run: Run | None) -> float | None:
    """The top's RMS motion over the base's."""
    if (moved := motion(run)) is None or _rms(moved.time, moved.base) < STILL:
        return None
    return _rms(moved.time, moved.top) / _rms(moved.time, moved.base)


def baseline(run: Run) -> Run | None:
    """The same scenario under inverse-kinematics control, offline. The last one is kept."""
    if run.scenario is None or motion(run) is None:
        return None
    settings = settings_of(run.scenario)
    if settings.law == "inverse_kinematics":
        return run
    duration = min(settings.duration, LONGEST_BASELINE, max(float(elapsed(run)[-1]), 2.0))
    other = replace(settings, law="inverse_kinematics", duration=duration)
    scenario = replace(run.scenario, application=other)
    if not _last_baseline or _last_baseline[0][0] != scenario:
        _last_baseline[:] = [(scenario, run_offline(scenario))]
    return _last_baseline[0][1]


def figures(run: Run) -> dict[str, Any]:
    """The top's motion, that under the baseline, and the share of the stroke that was used."""
    moved = motion(run)
    used = None
    strokes = run.telemetry["positions"][np.isfinite(run.telemetry["positions"])]
    if run.scenario is not None and len(strokes):
        legs = Mechanism(run.scenario)
        used = float(abs(2 * strokes - legs.lower - legs.upper).max() / (legs.upper - legs.lower))
    return {
        "residual_motion": residual(run),
        "baseline_residual_motion": residual(baseline(run)),
        "top_rms_motion": moved and _rms(moved.time, moved.top),
        "base_rms_motion": moved and _rms(moved.time, moved.base),
        "stroke_used": used,
    }


def headline(run: Run, summary: dict[str, Any]) -> list[Figure]:
    """The residual motion beside the baseline's, and the stroke that it took."""
    base = f"the base's is {shown(summary['base_rms_motion'], 'mm', 1e3, 1)}"
    return [
        Figure("Residual motion", shown(summary["residual_motion"], "%", 100), "of the base's"),
        Figure(
            "Baseline",
            shown(summary["baseline_residual_motion"], "%", 100),
            "by inverse kinematics",
        ),
        Figure("Top's motion, RMS", shown(summary["top_rms_motion"], "mm", 1e3), base),
        Figure(
            "Stroke used", shown(summary["stroke_used"], "%", 100, 0), "from the middle to an end"
        ),
        Figure("Cycles", str(summary["cycles"]), shown(summary["duration"], "s", 1, 1)),
    ]


def sections(timeline: Timeline) -> list[Html]:
    """The motion of base and top, and the legs' strokes and forces."""
    return [_motion_section(timeline), _legs_section(timeline)]


def _motion_section(timeline: Timeline) -> Html:
    run = timeline.run
    plots = []
    poses = actual_rows(run)["extra"]
    other = baseline(run)
    runs = (("baseline", None if other is run else other, ORANGE), ("this run", run, BLUE))
    traces = [line(name, m.time, 1e3 * m.top, c) for name, r, c in runs if (m := motion(r))]
    if traces:
        plots.append(timeline.plot("residual", traces, axis("Top from its mean pose (mm)")))
    for name, first, scale in (("Shift (mm)", 0, 1e3), ("Turn (°)", 3, 180 / np.pi)):
        moved = scale * (poses - poses[0])
        traces = []
        for i, (letter, colour) in enumerate(zip("xyz", COLOURS, strict=False), first):
            traces.append(timeline.line(f"base {letter}", moved[:, BASE][:, i], colour, dash="dot"))
            traces.append(timeline.line(f"top {letter}", moved[:, TOP][:, i], colour))
        plots.append(timeline.plot(f"motion-{first}", traces, axis(name)))
    source = "The controller's estimates" if run.truth is None else "The simulation's true poses"
    return frame.section("Base and top", f"{source}, in the world.", *plots)


def _legs_section(timeline: Timeline) -> Html:
    rows = timeline.run.telemetry

    def lines(values: Matrix) -> list[Any]:
        return [timeline.line(n, values[:, i], COLOURS[i], 3000) for i, n in enumerate(JOINT_NAMES)]

    strokes = lines(1e3 * rows["positions"])
    if timeline.run.scenario is not None:
        legs = Mechanism(timeline.run.scenario)
        strokes.append(timeline.level("ends", [1e3 * legs.lower, 1e3 * legs.upper]))
    return frame.section(
        "Legs",
        "Strokes as measured, and axial forces as commanded. Both are positive in extension.",
        timeline.plot("strokes", strokes, axis("Stroke (mm)")),
        timeline.plot("leg-forces", lines(rows["torque"]), axis("Axial force (N)")),
    )


def _mean(time: Array, values: Any) -> Any:
    """Over time, since the rows of a long run are unevenly spaced."""
    return np.average(values, axis=0, weights=np.gradient(time) + 1e-12)


def _rms(time: Array, values: Array) -> float:
    return float(np.sqrt(_mean(time, values**2)))
