"""The verb `sim`: run a scenario against the simulated arm, and report."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.verb import Outcome, Verb, add_scenario_arguments, chosen_scenario

if TYPE_CHECKING:
    from compliant_control.plant.run import Run
    from compliant_control.scenario import Scenario


def add_arguments(parser: ArgumentParser) -> None:
    add_scenario_arguments(parser)
    parser.add_argument(
        "--offline",
        action="store_true",
        help="the same loop in one process, as fast as it goes, without ROS",
    )


def simulate(arguments: Namespace) -> Outcome:
    scenario = chosen_scenario(arguments)
    with output_folder(arguments.out, Path(scenario.source).stem) as folder:
        return _report(_run(scenario, arguments.offline), folder)


def _run(scenario: "Scenario", offline: bool) -> "Run":
    with Progress() as progress:
        if offline:
            from compliant_control.plant.offline import run_offline

            return run_offline(scenario, progress)
        from compliant_control.ros.simulation import run_nodes

        return run_nodes(scenario, progress)


def _report(run: "Run", folder: Path) -> Outcome:
    from compliant_control.report.headline import headline, verdict
    from compliant_control.report.metrics import summarize
    from compliant_control.report.page import write_report

    summary = summarize(run)
    page = write_report(run, folder)
    lines = [
        verdict(run),
        *(f"  {figure.label:<20}{figure.text}" for figure in headline(run, summary)),
        f"Report: {page}",
    ]
    data = {**summary, "fault_message": run.fault_message, "report": str(page.resolve())}
    return Outcome(run.completed and run.fault is None, data, "\n".join(lines))


VERB = Verb(
    "sim", "Run the plant and controller nodes on a task, and report.", add_arguments, simulate
)
