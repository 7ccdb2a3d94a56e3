"""A run in a sentence and a few figures, the same on the terminal and on the page."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from compliant_control.plant.run import Run
from compliant_control.report.applications import reporter

NONE = "–"


class Figure(NamedTuple):
    label: str
    value: str
    remark: str = ""

    @property
    def text(self) -> str:
        return f"{self.value:<11}{self.remark}".rstrip()


def title(run: Run) -> str:
    return run.title or ("A run" if run.scenario is None else Path(run.scenario.source).name)


def is_foreign(run: Run) -> bool:
    """Whether another controller made the run, so that it has no phases and no outcome."""
    phase = run.telemetry["phase"]
    return run.scenario is None or bool(len(phase) and np.isnan(phase).all())


def verdict(run: Run) -> str:
    if run.fault is not None:
        return f"Fault: {run.fault}. {run.fault_message or ''}".rstrip()
    if run.replayed:
        return "Replayed to the end of the bag."
    if run.scenario is not None and run.scenario.application is not None:
        return "Completed." if run.completed else "Stopped before the end."
    if run.completed:
        return "Completed: the tool traced its path, lifted off and holds."
    if is_foreign(run):
        return "Another controller's bag, with no phases and no outcome."
    return "Stopped before the end of the path."


def headline(run: Run, summary: dict[str, Any]) -> list[Figure]:
    def shown(key: str, unit: str, scale: float = 1.0, decimals: int = 3) -> str:
        return NONE if summary[key] is None else f"{summary[key] * scale:.{decimals}f} {unit}"

    def error(label: str, name: str, unit: str, scale: float) -> Figure:
        if summary[f"{name}_rms_error"] is None:
            return Figure(label, NONE, "not in the bag" if foreign else "it never slid")
        worst = shown(f"{name}_max_error", unit, scale)
        remark = f"at most {worst} {'in contact' if foreign else 'at full speed'}"
        return Figure(label, shown(f"{name}_rms_error", unit, scale), remark)

    if own := reporter(run.scenario):
        return own.headline(run, summary)
    foreign = is_foreign(run)
    touched = summary["overshoot"] is not None
    peak = f"{shown('peak_force', 'N', decimals=1)} peak in the run"
    missed = "offline" if run.timing is None else f"{summary['missed_cycles']} missed"
    duration = shown("duration", "s", decimals=1)
    cycles = Figure("Cycles", str(summary["cycles"]), duration + ("" if foreign else f", {missed}"))
    if run.scenario is None:
        return [Figure("Peak force", shown("peak_force", "N", decimals=1), "as measured"), cycles]
    return [
        error("Force error, RMS", "force", "N", 1.0),
        error("Path error, RMS", "path", "mm", 1e3),
        Figure("Overshoot", shown("overshoot", "%", 100, 1), peak if touched else "no contact"),
        Figure(
            "Time to full force", shown("time_to_full_force", "s", decimals=2), "from the start"
        ),
        cycles,
    ]
