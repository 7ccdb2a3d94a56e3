"""The report of a run: one HTML page that works offline, and its figures as JSON."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from compliant_control.applications import part
from compliant_control.control.faults import OSCILLATION_FIX
from compliant_control.control.supervision.oscillation import NOTED_BACKOFF
from compliant_control.plant.run import Run
from compliant_control.recording.plan import plan_of
from compliant_control.report import frame
from compliant_control.report.files import write_new
from compliant_control.report.frame import Html
from compliant_control.report.headline import is_foreign, title, verdict
from compliant_control.report.metrics import summarize, tallied
from compliant_control.report.sections import timing_section
from compliant_control.report.settings_text import settings_text
from compliant_control.report.timeline import Timeline

MOST_FAULTS = 100
"""The most would-be faults that the page lists."""
NO_SCENARIO = (
    "With --scenario, a file that describes the arm and the task, this would also show the force "
    "along the surface's normal and its error, the path, and the torques against their limits."
)
JOINT_SPACE = "This task is in joint space: read N as N·m, m as rad, and x, y, z as the joints."


def write_report(run: Run, folder: Path, extra: Sequence[Html] = ()) -> Path:
    """Write report.html and summary.json, numbered if those are taken. Returns the page's path.

    `extra` sections come before the plots.
    """
    run = tallied(run)
    summary = summarize(run)
    texts = {
        "report.html": _page(run, summary, extra),
        "summary.json": json.dumps(summary, indent=2) + "\n",
    }
    return write_new(Path(folder), texts)[0]


def notes(run: Run) -> list[str]:
    """What a reader should know beside the figures."""
    told = run.scenario is not None or any("--scenario" in note for note in run.notes)
    in_joints = run.scenario is not None and run.scenario.robot.coordinates == "joints"
    general = [*([] if told else [NO_SCENARIO]), *([JOINT_SPACE] if in_joints else [])]
    return [*run.notes, *general, *_oscillation_note(run), *_job_notes(run)]


def _job_notes(run: Run) -> list[str]:
    plan = plan_of(run.worked)
    if plan is None:
        return []
    steps = plan.scenario.steps
    told = [
        f"Step {number}: " * (len(steps) > 1) + sentence
        for number, step in enumerate(steps, 1)
        for sentence in getattr(step.path, "unused", ())
    ]
    if not plan.job.strokes:
        told.append(f"The job cannot be planned, and so is not shown. {plan.why_none}")
    if run.totals is not None and math.isfinite(run.totals.job_from):
        told.append("Jobs were sent to the controller. The maps and the plan are of the last.")
    if run.totals is not None and math.isfinite(run.totals.streamed_from):
        told.append("A streamed path replaced the job. The maps show only the job's own strokes.")
    return told


def _oscillation_note(run: Run) -> list[str]:
    rows = run.telemetry
    lowered = rows[rows["backoff"] > NOTED_BACKOFF]
    if not len(lowered):
        return []
    began = lowered["time"][0] - rows["time"][0]
    left = 1 - lowered["backoff"].max()
    return [
        f"The arm oscillated at {began:.1f} s, and its gains fell to {left:.0%}. {OSCILLATION_FIX}"
    ]


def _page(run: Run, summary: dict[str, Any], extra: Sequence[Html]) -> str:
    scenario = run.scenario
    report = part(scenario, "report")
    has_strokes = plan_of(run.worked) is not None
    good = summary["passed"] if has_strokes else run.completed and run.fault is None
    outcome = frame.banner(verdict(run), good=good)
    blocks = [
        *([] if (is_foreign(run) or run.replayed) and not run.fault else [outcome]),
        *([frame.note(" ".join(notes(run)))] if notes(run) else []),
        frame.cards(report.headline(run, summary)),
        *_would_be_faults(run),
        *extra,
        *_plots(run),
    ]
    if scenario is None:
        held = f"{len(run.joint_names)} joints" if run.joint_names else "A wrench"
        return frame.document(title(run), f"{held}, as recorded.", *blocks)
    settings = settings_text(scenario)
    blocks.append(frame.folded("Every setting of this run, as a scenario file", settings))
    return frame.document(title(run), report.description(run.worked), *blocks)


def _would_be_faults(run: Run) -> list[Html]:
    if not run.would_be_faults:
        return []
    listed = run.would_be_faults[:MOST_FAULTS]
    lead = "On an arm, each of these would have ended the task."
    if len(listed) < len(run.would_be_faults):
        lead += f" These are the first {len(listed)} of {len(run.would_be_faults)}."
    rows = [(f"{name}: {message}", f"{time:.3f}") for time, name, message in listed]
    return [frame.section("Would-be faults", lead, frame.table(("Fault", "At (s)"), rows))]


def _plots(run: Run) -> list[Html]:
    if not len(run.telemetry):
        return [frame.section("Nothing to plot", "The run ended before its first cycle.")]
    timeline = Timeline(run)
    return [
        *part(run.scenario, "report").sections(timeline),
        *([] if is_foreign(run) else [timeline.phases_section()]),
        timing_section(timeline),
    ]
