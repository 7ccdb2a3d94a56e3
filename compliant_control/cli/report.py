"""The verb `report`: plots and metrics of a recorded run."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from compliant_control.cli.output import can_draw, output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.verb import Outcome, Verb, add_set_argument, chosen_scenario, printable
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.plant.run import Run


def add_bag_arguments(parser: ArgumentParser) -> None:
    """Add BAG, --scenario, --set and the topics, which `chosen_run` reads."""
    parser.add_argument("bag", metavar="BAG", help="a bag's folder or file")
    parser.add_argument(
        "--scenario", metavar="FILE", help="the arm and the task, if the bag does not hold them"
    )
    add_set_argument(parser)
    add_topic_arguments(parser)


def add_topic_arguments(parser: ArgumentParser) -> None:
    """Add --state-topic and --wrench-topic."""
    for kind, content in (("state", "joint states"), ("wrench", "wrenches")):
        parser.add_argument(
            f"--{kind}-topic", metavar="TOPIC", help=f"the {content} to read, if there are several"
        )


def chosen_run(arguments: Namespace) -> "Run":
    """Read the bag that the arguments name, and show the progress."""
    from compliant_control.recording.load import load_run

    if arguments.set and arguments.scenario is None:
        raise CompliantControlError(
            "--set changes the file of --scenario, and there is none. To see what a recorded run "
            "would have done with another setting, use replay."
        )
    scenario = None if arguments.scenario is None else chosen_scenario(arguments)
    topics = {"state_topic": arguments.state_topic, "wrench_topic": arguments.wrench_topic}
    with Progress() as progress:
        return load_run(Path(arguments.bag).expanduser(), scenario, progress=progress, **topics)


def reported(run: "Run", folder: Path) -> Outcome:
    """Write the run's report. It succeeds if the run did not fault."""
    from compliant_control.applications import part
    from compliant_control.report.headline import verdict
    from compliant_control.report.metrics import summarize, tallied
    from compliant_control.report.page import notes, write_report

    run = tallied(run)
    summary = summarize(run)
    figures = part(run.scenario, "report").headline(run, summary)
    page = write_report(run, folder) if can_draw() else None
    lines = [
        verdict(run),
        *(f"  {figure.label:<20}{figure.text}" for figure in figures),
        *notes(run),
        *([f"Report: {page}"] if page else []),
    ]
    data = {**summary, "report": page and str(page.resolve())}
    return Outcome(run.fault is None, data, printable(lines))


def report(arguments: Namespace) -> Outcome:
    """Read the bag and write its report."""
    with output_folder(arguments.out, f"{Path(arguments.bag).stem}-report") as folder:
        return reported(chosen_run(arguments), folder)


VERB = Verb("report", "Plot and score a recorded run, on one page.", add_bag_arguments, report)
