"""A run in a sentence and a few figures, the same on the terminal and on the page."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from compliant_control.applications import part
from compliant_control.plant.run import Run
from compliant_control.scenario import Scenario

NONE = "–"


class Figure(NamedTuple):
    """A headline figure, formatted with its unit."""

    label: str
    value: str
    remark: str = ""

    @property
    def text(self) -> str:
        """The value and the remark, aligned for a terminal."""
        return f"{self.value:<11}{self.remark}".rstrip()


def title(run: Run) -> str:
    """The run's own title, or the name of its scenario's file."""
    return run.title or ("A run" if run.scenario is None else Path(run.scenario.source).name)


def is_foreign(run: Run) -> bool:
    """Whether another controller made the run, so that it has no phases and no outcome."""
    phase = run.telemetry["phase"]
    return run.scenario is None or bool(len(phase) and np.isnan(phase).all())


def verdict(run: Run) -> str:
    """How the run ended, in a sentence."""
    if run.fault is not None:
        return f"Fault: {run.fault}. {run.fault_message or ''}".rstrip()
    if run.replayed:
        return "Replayed to the end of the bag."
    return part(run.scenario, "report").verdict(run)


def caption(run: Run) -> str:
    """The verdict and the run's notes, for a film."""
    return " ".join([verdict(run), *run.notes])


def shown(value: float | None, unit: str, scale: float = 1.0, decimals: int = 3) -> str:
    """A figure of the summary with its unit, or a dash if it has no value."""
    return NONE if value is None else f"{value * scale:.{decimals}f} {unit}"


def error_figures(summary: dict[str, Any], force: str, scored: str, why_none: str) -> list[Figure]:
    """The RMS and largest errors of the force, under that name, and of the path."""

    def figure(label: str, key: str, unit: str, scale: float) -> Figure:
        if summary[f"{key}_rms_error"] is None:
            return Figure(label, NONE, why_none)
        remark = f"at most {shown(summary[f'{key}_max_error'], unit, scale)} {scored}"
        return Figure(label, shown(summary[f"{key}_rms_error"], unit, scale), remark.rstrip())

    return [
        figure(f"{force} error, RMS", "force", "N", 1.0),
        figure("Path error, RMS", "path", "mm", 1e3),
    ]


def plain_verdict(run: Run) -> str:
    """A `verdict` for an application that has no more to say."""
    return "Completed." if run.completed else "Stopped before the end."


def plain_description(scenario: Scenario) -> str:
    """A `description` for an application: its name and its rate."""
    name = scenario.kind.type.replace("_", " ").capitalize()
    return f"{name}, controlled at {scenario.control.rate:g} Hz."
