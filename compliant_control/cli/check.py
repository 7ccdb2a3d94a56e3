"""The verb `check`: whether the arm can do the task, before it moves."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compliant_control.cli.output import can_draw, output_folder
from compliant_control.cli.verb import (
    Outcome,
    Verb,
    add_scenario_arguments,
    chosen_scenario,
    printable,
)
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.cspace.check import Check
    from compliant_control.cspace.findings import Finding


def checked(check: "Check", folder: Path, *, run_follows: bool = False) -> Outcome:
    """Run the check and write its page. It succeeds if the task is feasible.

    If a run follows, that raises what it must, and a feasible task needs no page.
    """
    from compliant_control.cspace.findings import listed

    verdict = check.verdict()
    if verdict.feasible and not run_follows:
        _assemble(check)
    other = None if verdict.feasible else check.other_start()
    count = len(verdict.problems)
    headline = f"Not feasible: {count} problem{'s' * (count > 1)}." if count else "Feasible."
    posture = None if other is None else other[check.arm.order].round(3).tolist()
    if posture:
        headline += f" It passes from another pose: start at robot.posture: {listed(posture)}."
    data = {
        "feasible": verdict.feasible,
        "problems": [_plain(problem) for problem in verdict.problems],
        "warnings": [_plain(warning) for warning in verdict.warnings],
        "suggested_posture": posture,
        "report": None,
    }
    lines = [
        headline,
        *(f"  {problem.kind}: {problem.message}" for problem in verdict.problems),
        *(f"  warning: {warning.message}" for warning in verdict.warnings),
    ]
    if not (run_follows and verdict.feasible) and can_draw():
        from compliant_control.report.check_page import write_check_page

        page = write_check_page(check, verdict, headline, folder)
        data["report"] = str(page.resolve())
        lines.append(f"Report: {page}")
    return Outcome(verdict.feasible, data, printable(lines))


def _assemble(check: "Check") -> None:
    """Put the plant and the controller together as `sim` does, and so raise what it would."""
    from compliant_control.applications.surface import system
    from compliant_control.applications.surface.setup import Setup
    from compliant_control.plant import plant

    plant.assemble(check.scenario)
    system.assemble(Setup.of(check.scenario, check.arm), check.arm)


def _plain(found: "Finding") -> dict[str, Any]:
    place = found.place
    where: dict[str, Any] = {
        "distance": place and float(place.s),
        "point": place and list(map(float, place.point)),
    }
    stroke = None if place is None or place.stroke is None else place.stroke + 1
    where |= {"step": place and place.step + 1, "stroke": stroke}
    return {"kind": found.kind, "message": found.message, **where}


def run(arguments: Namespace) -> Outcome:
    """Check the scenario and write the page. It succeeds if the task is feasible."""
    from compliant_control.cspace.check import Check

    scenario = chosen_scenario(arguments)
    if not scenario.kind.checked:
        raise CompliantControlError(
            f"{scenario.source}: check is for an arm on a surface. Try an application with sim."
        )
    with output_folder(arguments.out, f"{Path(scenario.source).stem}-check") as folder:
        return checked(Check(scenario), folder)


VERB = Verb(
    "check", "Say whether the arm can do the task, before it moves.", add_scenario_arguments, run
)
