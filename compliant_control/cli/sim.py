"""The verb `sim`: run a scenario against the simulated arm, and report."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.report import reported
from compliant_control.cli.verb import Outcome, Verb, add_scenario_arguments, chosen_scenario
from compliant_control.cli.view import View, add_port_argument
from compliant_control.errors import CompliantControlError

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
    parser.add_argument("--view", action="store_true", help="show the run in 3D, in the browser")
    add_port_argument(parser)


def simulate(arguments: Namespace) -> Outcome:
    scenario = chosen_scenario(arguments)
    if arguments.port is not None and not arguments.view:
        raise CompliantControlError("--port is that of the 3D view. Add --view, or leave it out.")
    source = Path(scenario.source)
    with output_folder(arguments.out, source.stem) as folder, ExitStack() as stack:
        view = None
        if arguments.view:
            view = stack.enter_context(View(scenario, source.name, arguments.port))
        run = _run(scenario, arguments.offline, view)
        outcome = reported(run, folder)
        if view is not None:
            print(outcome.text.splitlines()[0], file=sys.stderr)
            view.play(run, at_once=True)
    return replace(outcome, succeeded=outcome.succeeded and run.completed)


def _run(scenario: "Scenario", offline: bool, view: View | None) -> "Run":
    with Progress() as progress:
        if offline:
            from compliant_control.plant.offline import run_offline

            return run_offline(scenario, progress)
        from compliant_control.ros.simulation import run_nodes

        return run_nodes(scenario, progress, watch=view.watch if view else None)


VERB = Verb(
    "sim", "Run the plant and controller nodes on a task, and report.", add_arguments, simulate
)
