"""The figures and plots of an arm on a surface, or of another controller's bag."""

from typing import Any

from compliant_control.model.arm import Arm
from compliant_control.plant.run import Run
from compliant_control.report.estimated import estimated_section
from compliant_control.report.following import following_section
from compliant_control.report.frame import Html
from compliant_control.report.headline import Figure, error_figures, is_foreign, shown
from compliant_control.report.measured import joints_section, wrench_section
from compliant_control.report.passes import passes_section
from compliant_control.report.path_view import path_section
from compliant_control.report.sections import force_section, torque_section
from compliant_control.report.timeline import Timeline
from compliant_control.scenario import Scenario


def description(scenario: Scenario) -> str:
    """The task, in a sentence."""
    force = f"{'up to ' if scenario.force.profile else ''}{scenario.force.peak:g} N"
    shape = scenario.surface.type
    surface = "an unknown surface" if shape == "unknown" else f"a {shape}"
    how = " by position commands" if scenario.driver.takes_positions else ""
    return (
        f"{Arm(scenario).size} joints trace a {scenario.path.type} on {surface} at {force} "
        f"and {scenario.path.speed:g} m/s, controlled{how} at {scenario.control.rate:g} Hz."
    )


def verdict(run: Run) -> str:
    """How a run without a fault ended."""
    if run.completed:
        return "Completed: the tool traced its path, lifted off and holds."
    if is_foreign(run):
        return "Another controller's bag, with no phases and no outcome."
    return "Stopped before the end of the path."


def figures(run: Run) -> dict[str, Any]:
    """None beyond those of `recording.tally`, which every run has."""
    return {}


def headline(run: Run, summary: dict[str, Any]) -> list[Figure]:
    """The errors of force and path, the touchdown and the cycles."""
    foreign = is_foreign(run)
    peak = shown(summary["peak_force"], "N", decimals=1)
    missed = "offline" if run.timing is None else f"{summary['missed_cycles']} missed"
    duration = shown(summary["duration"], "s", decimals=1)
    cycles = Figure("Cycles", str(summary["cycles"]), duration + ("" if foreign else f", {missed}"))
    if run.scenario is None:
        return [Figure("Peak force", peak, "as measured"), cycles]
    impact = "no contact" if summary["overshoot"] is None else f"{peak} peak in the run"
    rise = shown(summary["time_to_full_force"], "s", decimals=2)
    return [
        *error_figures(
            summary,
            "Force",
            scored="in contact" if foreign else "at full speed",
            why_none="not in the bag" if foreign else "it never slid",
        ),
        Figure("Overshoot", shown(summary["overshoot"], "%", 100, 1), impact),
        Figure("Time to full force", rise, "from the start"),
        cycles,
    ]


def sections(timeline: Timeline) -> list[Html]:
    """Force, path, surface and commands. Without a scenario, only what was measured."""
    scenario = timeline.run.scenario
    if scenario is None:
        return [wrench_section(timeline), joints_section(timeline, timeline.run.joint_names)]
    commands_section = following_section if scenario.driver.takes_positions else torque_section
    return [
        force_section(timeline),
        *passes_section(timeline.run, scenario),
        path_section(timeline, scenario),
        *estimated_section(timeline, scenario),
        commands_section(timeline, Arm(scenario)),
        wrench_section(timeline),
    ]
