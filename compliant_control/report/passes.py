"""The report's section on learning: the force error, pass by pass."""

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.learning.file import load
from compliant_control.plant.run import Run
from compliant_control.recording.plan import Plan
from compliant_control.report import charts, frame, metrics
from compliant_control.report.frame import Html
from compliant_control.scenario import Scenario

LISTED = 12
"""Passes in the table. Of more, the first and the last are listed."""


def passes_section(run: Run, plan: Plan) -> list[Html]:
    """Nothing, unless the scenario learns."""
    scenario = plan.scenario
    if not scenario.control.learn:
        return []
    totals = metrics.totals(run)
    errors = totals.figures.get("pass_errors") or []
    source = "measured" if run.truth is None else "simulation's true"
    blocks = []
    if errors:
        rows = _rows(errors, totals.pass_steps, plan)
        listed = rows[: LISTED // 2] + rows[LISTED // 2 :][-LISTED // 2 :]
        blocks += [
            _plot("passes", errors, "This run"),
            frame.table(("Pass", "RMS error (N)", "Of the first (%)"), listed),
        ]
    stored = _stored_errors(scenario)
    includes_run = scenario.control.learn_file is not None  # A recording's own copy does not.
    only_this_run = includes_run and len(stored) == len(errors)
    if stored and not only_this_run:
        which = "so far" if includes_run else "before this run"
        blocks.append(
            _plot("stored-passes", stored, f"All passes {which}, as the sensor read them")
        )
    lead = f"Each pass corrects the next. Errors are those of the {source} force, RMS along a lap."
    if run.truth is not None:
        lead += " It includes the sensor's drift, which learning cannot see."
    return [frame.section("Learning", lead if errors else "The tool never slid.", *blocks)]


def _rows(errors: list[float], steps: tuple[int, ...], plan: Plan) -> list[tuple[str, str, str]]:
    """Each pass is compared with the first of its own step."""
    firsts: dict[int, float] = {}
    several = len(set(steps)) > 1
    rows = []
    for number, (error, step) in enumerate(zip(errors, steps, strict=True), 1):
        share = error / max(firsts.setdefault(step, error), 1e-12)
        name = f"{number}: {plan.name(step)}" if several else str(number)
        rows.append((name, f"{error:.3f}", f"{100 * share:.0f}"))
    return rows


def _stored_errors(scenario: Scenario) -> list[float]:
    try:
        stored = load(scenario)
    except ScenarioError:
        return []
    return stored["errors"].tolist() if stored else []


def _plot(name: str, errors: list[float], caption: str) -> Html:
    numbers = np.arange(1.0, len(errors) + 1)
    trace = charts.line("RMS error", numbers, np.array(errors), charts.BLUE) | {
        "mode": "lines+markers"
    }
    ticks = {"dtick": 1} if len(errors) <= 20 else {}
    spec = charts.chart(
        [trace],
        xaxis=charts.axis("Pass", **ticks),
        yaxis=charts.axis("Force error (N)", rangemode="tozero"),
        showlegend=False,
    )
    return frame.plot(name, spec, caption)
