"""The report of a run: one HTML page that works offline, and its figures as JSON."""

import json
from pathlib import Path
from typing import Any

import yaml

from compliant_control.model.arm import Arm
from compliant_control.plant.run import Run
from compliant_control.report import frame
from compliant_control.report.files import write_new
from compliant_control.report.frame import Html
from compliant_control.report.headline import headline, verdict
from compliant_control.report.metrics import summarize
from compliant_control.report.path_view import path_section
from compliant_control.report.sections import force_section, timing_section, torque_section
from compliant_control.report.timeline import Timeline
from compliant_control.scenario import Scenario, to_dict


def write_report(run: Run, folder: Path) -> Path:
    """Write report.html and summary.json, numbered if those are taken. Returns the page's path."""
    summary = summarize(run)
    texts = {
        "report.html": _page(run, summary),
        "summary.json": json.dumps(summary, indent=2) + "\n",
    }
    return write_new(Path(folder), texts)[0]


def _page(run: Run, summary: dict[str, Any]) -> str:
    scenario, arm = run.scenario, Arm(run.scenario)
    settings = yaml.safe_dump(
        to_dict(scenario), sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    return frame.document(
        Path(scenario.source).name,
        _task(scenario, arm),
        frame.banner(verdict(run), good=run.completed and run.fault is None),
        frame.cards(headline(run, summary)),
        *_plots(run, arm),
        frame.folded("Every setting of this run, as a scenario file", settings),
    )


def _plots(run: Run, arm: Arm) -> list[Html]:
    if not len(run.telemetry):
        return [frame.section("Nothing to plot", "The run ended before its first cycle.")]
    timeline = Timeline(run)
    return [
        force_section(timeline),
        path_section(timeline),
        torque_section(timeline, arm),
        timeline.phases_section(),
        timing_section(run),
    ]


def _task(scenario: Scenario, arm: Arm) -> str:
    force = f"{'up to ' if scenario.force.profile else ''}{scenario.force.peak:g} N"
    return (
        f"{arm.size} joints trace a {scenario.path.type} on a {scenario.surface.type} at {force} "
        f"and {scenario.path.speed:g} m/s, controlled at {scenario.control.rate:g} Hz."
    )
