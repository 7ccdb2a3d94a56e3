"""The time axis that a run's plots share, shaded by phase, and the section on phases."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.report import charts, frame
from compliant_control.report.charts import POINTS, RED, Spec
from compliant_control.report.frame import Html
from compliant_control.scenario import Scenario

SHADES = {
    "approach": "#fff7e3",
    "press": "#ffeccf",
    "slide": "#edf5fd",
    "work": "#edf5fd",
    "fault": "#fde4e4",
}
MOST_SPANS = 60
"""The most stretches that are shaded and listed. The plot of phases shows all."""


class Span(NamedTuple):
    """A stretch of time, in seconds, with one phase and one fault."""

    phase: str
    fault: str | None
    start: float
    end: float


def elapsed(run: Run) -> Array:
    """Seconds since the first row. They stand still where a stamp is missing or steps back."""
    time = run.telemetry["time"]
    steps = np.diff(time[np.isfinite(time)]).clip(min=0.0)
    return np.cumsum([0.0, *steps])[(np.isfinite(time).cumsum() - 1).clip(min=0)]


def actual_rows(run: Run) -> Any:
    """The simulation's truth if the run has it, or else the controller's telemetry."""
    return run.telemetry if run.truth is None else run.truth


def tips(scenario: Scenario, actual: Any) -> Any:
    """For a row or rows, where a ball or a cylinder touches, or the middle of a disc's face."""
    return actual["position"] - scenario.tool_shape.standoff * actual["normal"]


def phase_name(code: float) -> str:
    """A row's phase in words, or a dash if the row tells none."""
    return PHASES[int(code)].replace("_", " ") if 0 <= code < len(PHASES) else "–"


class Timeline:
    """A run with its `time` from 0, and its `spans`."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.time: Array = elapsed(run)
        self.spans = _spans(self.time, run.telemetry)

    def line(self, name: str, y: Array, colour: str, most: int = POINTS, **style: Any) -> Spec:
        """`charts.line` against time."""
        return charts.line(name, self.time, y, colour, most, **style)

    def level(self, name: str, heights: Sequence[float], colour: str = RED) -> Spec:
        """`charts.level` across the whole run."""
        return charts.level(name, self.time, heights, colour)

    def plot(
        self, name: str, traces: Sequence[Spec], y_axis: Spec, caption: str = "", **layout: Any
    ) -> Html:
        """A plot against time, which zooms with all the others."""
        shaded = (span for span in self._listed() if span.phase in SHADES)
        spec = charts.chart(
            traces,
            xaxis=charts.axis("Time (s)", range=[0, float(self.time[-1]) or 1.0]),
            yaxis=y_axis,
            shapes=[charts.band(span.start, span.end, SHADES[span.phase]) for span in shaded],
            **layout,
        )
        return frame.plot(name, spec, caption, linked="time")

    def phases_section(self) -> Html:
        """The phases against time, and a table of them with their faults."""
        names = [phase.replace("_", " ") for phase in PHASES]
        steps = self.line("phase", self.run.telemetry["phase"], charts.INK, shape="hv")
        y_axis = charts.axis(
            "", tickvals=list(range(len(names))), ticktext=names, range=[-0.5, len(names) - 0.5]
        )
        rows = [
            (
                span.phase.replace("_", " ") + (f": {span.fault}" if span.fault else ""),
                f"{span.start:.3f}",
                f"{span.end - span.start:.3f}",
            )
            for span in self._listed()
        ]
        lead = "The shading in every plot: approach and press amber, slide or work blue, fault red."
        if len(self.spans) > MOST_SPANS:
            lead += f" Of {len(self.spans)} stretches, the first and the last are listed."
        return frame.section(
            "Phases and faults",
            lead,
            self.plot("phases", [steps], y_axis, height=230, showlegend=False),
            frame.table(("Phase", "From (s)", "Lasts (s)"), rows),
        )

    def _listed(self) -> list[Span]:
        half = MOST_SPANS // 2
        return self.spans[:half] + self.spans[half:][-half:]


def _spans(time: Array, telemetry: Any) -> list[Span]:
    phases = (*PHASES, "unknown")
    faults = (*FAULTS, "unknown")
    phase = _codes(telemetry["phase"], len(PHASES))
    fault = _codes(np.nan_to_num(telemetry["fault"]), len(FAULTS))
    changes = (np.flatnonzero((np.diff(phase) != 0) | (np.diff(fault) != 0)) + 1).tolist()
    return [
        Span(phases[phase[first]], faults[fault[first]], float(time[first]), float(time[last]))
        for first, last in zip([0, *changes], [*changes, len(time) - 1], strict=True)
    ]


def _codes(values: Array, count: int) -> Any:
    """Indices into a list of `count` names. Any other value becomes `count`."""
    return np.where((values >= 0) & (values < count), values, count).astype(int)
