"""The figures and plots of an arm on a surface, or of another controller's bag."""

from typing import Any

from compliant_control.model.arm import Arm
from compliant_control.plant.run import Run
from compliant_control.recording.plan import plan_of
from compliant_control.report.estimated import estimated_section
from compliant_control.report.following import following_section
from compliant_control.report.frame import Html
from compliant_control.report.headline import Figure, error_figures, is_foreign, shown
from compliant_control.report.maps import maps_sections
from compliant_control.report.measured import joints_section, wrench_section
from compliant_control.report.metrics import has_passed
from compliant_control.report.passes import passes_section
from compliant_control.report.path_view import path_section
from compliant_control.report.sections import force_section, torque_section
from compliant_control.report.strokes import failure, strokes_section
from compliant_control.report.timeline import Timeline
from compliant_control.scenario import Scenario
from compliant_control.scenario.job import Step
from compliant_control.scenario.paths import Spot

DESCRIBED_STEPS = 6
"""The most that the description spells out."""


def description(scenario: Scenario) -> str:
    """The whole job, in a sentence."""
    shape = scenario.surface.type
    surface = "an unknown surface" if shape == "unknown" else f"a {shape}"
    if tool := scenario.tool:
        surface += f" with a {2e3 * tool.radius:g} mm {tool.type}"
    how = " by position commands" if scenario.driver.takes_positions else ""
    control = f"controlled{how} at {scenario.control.rate:g} Hz"
    joints = f"{Arm(scenario).size} joints"
    steps = scenario.steps
    if len(steps) == 1:
        return f"{joints} {_doing(steps[0])} {surface} {_effort(steps[0])}, {control}."
    told = [f"{_doing(step)} it {_effort(step)}" + _name(step) for step in steps[:DESCRIBED_STEPS]]
    if len(steps) > DESCRIBED_STEPS:
        told.append(f"do {len(steps) - DESCRIBED_STEPS} more")
    return f"{joints} work {surface} in {len(steps)} steps, {control}. They {', then '.join(told)}."


def _doing(step: Step) -> str:
    special = {"cover": "cover", "edge": "follow the edges of", "point": "press a point of"}
    special |= {"touch_off": "touch off on", "steer": "are steered over"}
    return special.get(step.path.type, f"trace a {step.path.type} on")


def _effort(step: Step) -> str:
    varies = step.force.profile or len(set(getattr(step.path, "forces", ()))) > 1
    force = f"at {'up to ' if varies else ''}{step.peak_force:g} N"
    if step.probes:
        return force
    if isinstance(step.path, Spot):
        return f"{force} for {step.path.duration:g} s"
    feeds = len(set(getattr(step.path, "speeds", ()))) > 1
    return f"{force} and {'up to ' if feeds else ''}{step.top_speed:.3g} m/s"


def _name(step: Step) -> str:
    return f" ({step.name})" if step.name else ""


def verdict(run: Run) -> str:
    """How a run without a fault ended."""
    if run.completed and has_passed(run):
        return "Completed and passed: the force kept to its tolerance from touchdown to lift-off."
    if run.completed:
        return f"Completed, but failed: {failure(run)}"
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
    over, impact = (shown(summary[key], "%", 100, 1) for key in ("peak_over_target", "overshoot"))
    touched = summary["peak_over_target"] is not None
    peaked = f"up to {over} over the target, {impact} at touchdown" if touched else "no contact"
    coverage = shown(summary["coverage"], "%", 100, 1)
    covers = [Figure("Coverage", coverage, "of the region, in the step that covered least")]
    rise = shown(summary["time_to_full_force"], "s", decimals=2)
    return [
        *error_figures(
            summary,
            "Force",
            scored="in contact" if foreign else "at full speed",
            why_none="not in the bag" if foreign else "it never slid",
        ),
        Figure("Peak force", peak, peaked),
        *([] if summary["coverage"] is None else covers),
        Figure("Time to full force", rise, "from the start"),
        cycles,
    ]


def sections(timeline: Timeline) -> list[Html]:
    """Strokes, maps, force, path, surface and commands. Without a scenario, the measurements."""
    plan = plan_of(timeline.run.worked)
    if plan is None:
        return [wrench_section(timeline), joints_section(timeline, timeline.run.joint_names)]
    positional = plan.scenario.driver.takes_positions
    commands_section = following_section if positional else torque_section
    return [
        *strokes_section(timeline.run),
        *maps_sections(timeline.run, plan),
        force_section(timeline),
        *passes_section(timeline.run, plan),
        path_section(timeline, plan),
        *estimated_section(timeline, plan),
        commands_section(timeline, plan.arm),
        wrench_section(timeline),
    ]
