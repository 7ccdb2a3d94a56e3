"""The report's section on how a replay differs from its recording."""

from collections.abc import Sequence
from itertools import cycle

from compliant_control.recording.difference import Difference
from compliant_control.report import charts, frame
from compliant_control.report.charts import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, Spec, line
from compliant_control.report.frame import Html

TITLE = "Difference from the recording"
POINTS = 2000
"""The most samples in a line, as there is one for each joint."""


def difference_sentence(difference: Difference, joint_names: Sequence[str]) -> str:
    """Whether the commands came back exactly, or else where they differ most."""
    if not difference.compared:
        return "The bag holds no commands to compare with."
    if difference.first is None:
        return f"All {difference.compared} recorded commands came back exactly."
    worst = int(difference.largest.argmax())
    commands = difference.commands
    return (
        f"The {commands.plural} differ from the recorded ones by up to "
        f"{difference.largest[worst]:.3g} {commands.unit}, at {joint_names[worst]}."
    )


def difference_section(difference: Difference, joint_names: Sequence[str], start: float) -> Html:
    """`start` is the time of the run's first cycle."""
    lead = difference_sentence(difference, joint_names)
    if difference.first is None:
        return frame.section(TITLE, lead)
    time, replayed, recorded = difference.series()
    time = time - start
    worst = int(difference.largest.argmax())
    colours = cycle((BLUE, ORANGE, GREEN, RED, INK, SKY, GREY))
    gaps = [
        line(name, time, gap, next(colours), POINTS)
        for name, gap in zip(joint_names, (replayed - recorded).T, strict=True)
    ]
    both = [
        line("recorded", time, recorded[:, worst], GREY, POINTS, width=3),
        line("replayed", time, replayed[:, worst], BLUE, POINTS),
    ]
    unit = difference.commands.unit
    quantity = f"{difference.commands.name.title()} ({unit})"
    figures = zip(joint_names, difference.largest, difference.rms, strict=True)
    return frame.section(
        TITLE,
        f"{lead} They first differ at {difference.first - start:.3f} s.",
        _plot("difference", gaps, f"Replayed − recorded ({unit})", ""),
        _plot("difference-worst", both, quantity, f"{joint_names[worst]}, which differs most"),
        frame.table(
            ("Joint", f"Largest ({unit})", f"RMS ({unit})"),
            [(name, f"{largest:.4g}", f"{rms:.4g}") for name, largest, rms in figures],
        ),
    )


def _plot(name: str, traces: Sequence[Spec], title: str, caption: str) -> Html:
    spec = charts.chart(traces, xaxis=charts.axis("Time (s)"), yaxis=charts.axis(title))
    return frame.plot(name, spec, caption, linked="time")
