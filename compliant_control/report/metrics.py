"""How well a run went, in a few numbers. `recording.tally` defines them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from compliant_control.applications import part
from compliant_control.plant.run import Run, Totals
from compliant_control.recording.acceptance import excess, stated_tolerance
from compliant_control.recording.cycles import sliding_speed
from compliant_control.recording.plan import STREAMED, plan_of
from compliant_control.recording.tally import FULL_SPEED, Tally


def summarize(run: Run) -> dict[str, Any]:
    """The outcome and the errors, in SI units and ready for JSON. None: nothing to measure."""
    run = tallied(run)
    return {
        "completed": bool(run.completed),
        "passed": has_passed(run),
        "fault": run.fault,
        "fault_message": run.fault_message,
        **totals(run).figures,
        **part(run.scenario, "report").figures(run),
        "missed_cycles": int(run.missed_cycles),
    }


def has_passed(run: Run) -> bool:
    """Whether it completed strokes, and each kept to its tolerance. An application has none."""
    strokes = totals(run).figures["strokes"]
    within = bool(strokes) and all(stroke["passed"] for stroke in strokes)
    return bool(run.completed) and run.fault is None and within


def failed_strokes(run: Run) -> list[dict[str, Any]]:
    """The figures of those whose force left its tolerance."""
    return [stroke for stroke in totals(run).figures["strokes"] if excess(stroke) > 0]


def breaks_stated_tolerance(run: Run) -> bool:
    """Whether a stroke failed a tolerance that the scenario gives, and not only the default."""
    scenario = run.worked
    return any(scenario and stated_tolerance(scenario, s["step"]) for s in failed_strokes(run))


def tallied(run: Run) -> Run:
    """The run with its totals, so that they are not added up again."""
    return replace(run, totals=totals(run))


def totals(run: Run) -> Totals:
    """The figures of all the run's cycles, even if its rows have been thinned."""
    if run.totals is not None:
        return run.totals
    tally = Tally(run.scenario)
    tally.add(run.telemetry, run.truth, run.timing)
    return tally.totals()


def at_full_speed(run: Run) -> Any:
    """For each row, whether it is scored."""
    plan = plan_of(run.worked)
    steps = steps_of(run)
    speed = sliding_speed(run.telemetry, steps, plan)
    scored = speed > 0
    for step in np.unique(steps).tolist():
        own = steps == step
        top = speed[own].max() if run.totals is None else run.totals.top_speeds.get(step, 0.0)
        scored[own] &= speed[own] >= FULL_SPEED * top
    return scored


def steps_of(run: Run) -> Any:
    """For each row, its place in the last job's steps, or else STREAMED."""
    rows = run.telemetry
    plan = plan_of(run.worked)
    since = run.totals.job_from if run.totals else -math.inf
    until = run.totals.streamed_from if run.totals else math.inf
    other = (rows["time"] < since) | (rows["time"] >= until)
    return np.where(other, STREAMED, plan.steps_of(rows) if plan else 0)
