"""The verb `replay`: run the controller over recorded measurements."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.report import add_bag_arguments
from compliant_control.cli.verb import Outcome, Verb, chosen_scenario, printable

if TYPE_CHECKING:
    from compliant_control.recording.replay import Replay


def add_arguments(parser: ArgumentParser) -> None:
    """Add the bag, its scenario, and the choice of its topics."""
    add_bag_arguments(parser)
    parser.add_argument(
        "--command-topic",
        metavar="TOPIC",
        help="the commands that the arm got, if there are several",
    )


def run(arguments: Namespace) -> Outcome:
    """Replay the bag, and write its commands and a report. It succeeds if nothing faulted."""
    from compliant_control.recording.bag import open_bag
    from compliant_control.recording.replay import replay
    from compliant_control.recording.sources import open_source
    from compliant_control.recording.topics import Choice
    from compliant_control.scenario import parse_assignments

    choice = Choice(arguments.state_topic, arguments.wrench_topic, arguments.command_topic)
    scenario = None if arguments.scenario is None else chosen_scenario(arguments)
    overrides = parse_assignments(arguments.set)
    name = Path(arguments.bag).absolute().stem
    with open_bag(arguments.bag) as bag, output_folder(arguments.out, f"{name}-replay") as folder:
        with (
            Progress() as progress,
            open_source(bag, scenario, overrides, choice, progress) as source,
        ):
            result = replay(source, folder, progress)
        return _report(result, f"Replay of {name}", folder)


def _report(result: "Replay", title: str, folder: Path) -> Outcome:
    from compliant_control.report.difference import difference_section, difference_sentence
    from compliant_control.report.headline import verdict
    from compliant_control.report.metrics import summarize
    from compliant_control.report.page import write_report

    run = replace(result.run, title=title, replayed=True)
    difference = result.difference
    section = difference_section(difference, run.joint_names, float(run.telemetry["time"][0]))
    page = write_report(run, folder, [section])
    summary = summarize(run)
    commands = difference.commands
    lines = [
        verdict(run),
        f"{summary['cycles']} cycles. {difference_sentence(difference, run.joint_names)}",
        *run.notes,
        *(f"Would fault at {time:.3f} s: {name}. {why}" for time, name, why in run.would_be_faults),
        f"{commands.plural.title()}: {result.csv}, and the bag {result.bag}",
        f"Report: {page}",
    ]
    data = {
        **summary,
        "max_torque_difference": None,
        "max_position_difference": None,
        "would_be_faults": [
            {"time": time, "fault": name, "message": why} for time, name, why in run.would_be_faults
        ],
        "notes": list(run.notes),
        "bag": str(result.bag.resolve()),
        "csv": str(result.csv.resolve()),
        "report": str(page.resolve()),
    }
    if difference.compared:
        data[f"max_{commands.name}_difference"] = float(difference.largest.max())
    return Outcome(run.fault is None, data, printable(lines))


VERB = Verb("replay", "Run the controller over a bag, without ROS.", add_arguments, run)
