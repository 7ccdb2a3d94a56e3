"""The report's sections on force, torque and loop timing."""

import numpy as np

from compliant_control.control.phases import SLIDE
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.recording.acceptance import stated_tolerance, tolerance
from compliant_control.recording.cycles import force_error
from compliant_control.report import frame, metrics
from compliant_control.report.charts import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    POINTS,
    RED,
    SKY,
    Spec,
    axis,
    extent,
)
from compliant_control.report.frame import Html
from compliant_control.report.headline import is_foreign
from compliant_control.report.timeline import Timeline

TORQUE_POINTS = 70_000
"""Samples that the lines of all joints share, so that more joints make no larger page."""


def force_section(timeline: Timeline) -> Html:
    """The pressing force beside its target, and its error."""
    run = timeline.run
    forces = [timeline.line("measured", run.telemetry["force"], BLUE if run.truth is None else SKY)]
    if run.truth is not None:
        forces.append(timeline.line("true", run.truth["force"], BLUE))
    forces.append(timeline.line("target", run.telemetry["force_target"], INK, dash="dash", width=1))
    forces += _tolerance_lines(timeline)
    source = "measured" if run.truth is None else "simulation's true"
    scored = (
        "is in contact, against the scenario's target"
        if is_foreign(run)
        else "slides at its step's full speed, or presses a point"
    )
    return frame.section(
        "Force",
        f"Errors are those of the {source} force, scored while the tool {scored}. "
        "Drag to zoom, and double-click to go back: all plots against time follow.",
        timeline.plot("force", forces, axis("Pressing force (N)"), height=330),
        error_plot(
            timeline, "force-error", force_error(run.telemetry, run.truth), "Force error (N)"
        ),
    )


def _tolerance_lines(timeline: Timeline) -> list[Spec]:
    rows = timeline.run.telemetry
    scenario = timeline.run.worked
    sliding = rows["phase"] == SLIDE
    if scenario is None or not sliding.any():
        return []
    target = np.where(sliding, rows["force_target"], np.nan)
    allowed = np.zeros(len(rows))
    steps = metrics.steps_of(timeline.run)
    for step in np.unique(steps).tolist():
        own = steps == step
        stated = stated_tolerance(scenario, step + 1)
        unjudged = stated is None and step >= 0 and scenario.steps[step].probes
        allowed[own] = np.nan if unjudged else tolerance(stated, target[own])
    return [
        timeline.line("tolerance", target + side * allowed, RED, dash="dot", width=1)
        | {"legendgroup": "tolerance", "showlegend": side > 0}
        for side in (1, -1)
    ]


def error_plot(timeline: Timeline, name: str, error: Array, title: str) -> Html:
    """An error while the tool slides, with the scored part in full colour."""
    time = timeline.time
    scored = metrics.at_full_speed(timeline.run)
    sliding = np.zeros(len(time), bool)
    for span in (span for span in timeline.spans if span.phase == "slide"):
        sliding[np.searchsorted(time, span.start) : np.searchsorted(time, span.end)] = True
    if not ((sliding | scored) & np.isfinite(error)).any():
        cause = "the bag does not tell it" if is_foreign(timeline.run) else "the tool never slid"
        return frame.tag("p", f"{title}: there is none, as {cause}.", class_="lead")
    traces = [
        timeline.line("below full speed", np.where(sliding & ~scored, error, np.nan), SKY),
        timeline.line("scored", np.where(scored, error, np.nan), BLUE),
    ]
    return timeline.plot(name, traces, axis(title), height=220)


def torque_section(timeline: Timeline, arm: Arm) -> Html:
    """The load against the limits, and each joint's command with its two parts."""
    if not np.isfinite(timeline.run.telemetry["torque"]).any():
        return frame.section("Torques", "None were recorded.")
    return frame.section(
        "Torques",
        "The force part holds the tool on the surface at its force. The motion part carries the "
        "arm and moves it along.",
        _load_plot(timeline, arm),
        *(_joint_plot(timeline, arm, joint) for joint in range(arm.size)),
    )


def _load_plot(timeline: Timeline, arm: Arm) -> Html:
    """How near the limits the command comes. A joint's own plot shows its limit only if near."""
    load = 100 * np.abs(timeline.run.telemetry["torque"] / arm.torque_limit[arm.order]).max(axis=1)
    traces = [timeline.line("most loaded joint", load, BLUE), timeline.level("limit", [100.0])]
    y_axis = axis("Share of limit (%)", range=[0, 108])
    return timeline.plot("load", traces, y_axis, "All joints against their limits", height=230)


def _joint_plot(timeline: Timeline, arm: Arm, joint: int) -> Html:
    limit = float(arm.torque_limit[arm.order[joint]])
    quantity, unit = ("Torque", "N·m") if arm.revolute[arm.order[joint]] else ("Force", "N")
    command, force, motion = (
        timeline.run.telemetry[column][:, joint]
        for column in ("torque", "force_torque", "motion_torque")
    )
    most = min(TORQUE_POINTS // (3 * arm.size), POINTS)
    traces = [
        timeline.line("command", command, INK, most, width=2),
        timeline.line("force part", force, ORANGE, most),
        timeline.line("motion part", motion, GREEN, most),
        timeline.level("limit", [-limit, limit]),
    ]
    traces = [trace for trace in traces if any(y is not None for y in trace["y"])]
    peak = np.abs(command[np.isfinite(command)]).max(initial=0.0)
    near = np.array([side for side in (-limit, limit) if (command / side > 0.5).any()])
    caption = (
        f"{arm.joint_names[joint]}: at most {peak:.1f} {unit}, "
        f"{100 * peak / limit:.0f} % of its limit of {limit:g} {unit}"
    )
    y_axis = axis(f"{quantity} ({unit})", range=extent(command, force, motion, near))
    return timeline.plot(f"torque-{joint}", traces, y_axis, caption, height=230)


def timing_section(timeline: Timeline) -> Html:
    """The loop's period and latency, or why the run has none."""
    run = timeline.run
    if run.timing is None:
        offline = "this run was offline, in simulated time. Run it on ROS to measure it."
        cause = "the bag does not tell it." if is_foreign(run) else offline
        return frame.section("Loop timing", f"There is none: {cause}")
    spreads = metrics.totals(run).timing
    timed = [name for name, spread in spreads.items() if np.isfinite(spread).all()]
    if not timed:
        return frame.section("Loop timing", "No cycle was timed.")
    colours = {"period": BLUE, "latency": ORANGE}
    traces = [timeline.line(name, 1e3 * run.timing[name], colours[name], width=1) for name in timed]
    lead = "The period is that of the recorded joint states."
    if run.scenario is not None and not is_foreign(run):
        traces.append(timeline.level("nominal period", [1e3 / run.scenario.control.rate], INK))
        lead = f"{run.missed_cycles} cycles were missed. Latency runs from a state to its command."
        if run.scenario.driver.lockstep:
            lead += " The nodes ran in lockstep, so the period does not follow the control rate."
    return frame.section(
        "Loop timing",
        lead,
        timeline.plot("timing", traces, axis("Duration (ms)")),
        frame.table(
            ("", "Median (ms)", "99th percentile (ms)", "Longest (ms)"),
            [(name.title(), *(f"{1e3 * value:.3f}" for value in spreads[name])) for name in timed],
        ),
    )
