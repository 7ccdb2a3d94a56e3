"""The verb `sim`: run a scenario against the simulated arm, and report."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from compliant_control.cli.check import checked
from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.report import reported
from compliant_control.cli.verb import Outcome, Verb, add_scenario_arguments, chosen_scenario
from compliant_control.cli.view import View, add_port_argument
from compliant_control.errors import CompliantControlError
from compliant_control.recording.folder import check_free

if TYPE_CHECKING:
    from compliant_control.plant.run import Run
    from compliant_control.scenario import Scenario


def add_arguments(parser: ArgumentParser) -> None:
    """Add the scenario, and how it is run, recorded and shown."""
    add_scenario_arguments(parser)
    parser.add_argument(
        "--offline",
        action="store_true",
        help="the same loop in one process, as fast as it goes, without ROS",
    )
    parser.add_argument(
        "--record", action="store_true", help="record the run as a rosbag2, in DIR/recording"
    )
    parser.add_argument("--view", action="store_true", help="show the run in 3D, in the browser")
    add_port_argument(parser)


def simulate(arguments: Namespace) -> Outcome:
    """Check the task, run it and report.

    It succeeds if the task was completed, within any tolerance that the scenario itself states.
    """
    scenario = chosen_scenario(arguments)
    if arguments.port is not None and not arguments.view:
        raise CompliantControlError("--port is that of the 3D view. Add --view, or leave it out.")
    source = Path(scenario.source)
    with output_folder(arguments.out, source.stem) as folder, ExitStack() as stack:
        recording = folder / "recording" if arguments.record else None
        if recording:
            check_free(recording)
        if scenario.check and (refused := _refusal(scenario, folder)):
            return refused
        view = None
        if arguments.view:
            view = stack.enter_context(View(scenario, source.name, arguments.port))
        from compliant_control.report.metrics import breaks_stated_tolerance

        run = _run(scenario, arguments.offline, view, recording)
        outcome = reported(run, folder)
        if not recording and (file := _save_fault(run, scenario, folder)):
            outcome = _with_path(outcome, "fault_cycles", "Cycles before the fault", file)
        if view is not None:
            print(outcome.text.splitlines()[0], file=sys.stderr)
            view.play(run, at_once=True)
    if recording:
        outcome = _with_path(outcome, "recording", "Recording", recording)
    accepted = run.completed and not breaks_stated_tolerance(run)
    return replace(outcome, succeeded=outcome.succeeded and accepted)


def _with_path(outcome: Outcome, key: str, label: str, path: Path) -> Outcome:
    data = {**outcome.data, key: str(path.resolve())}
    return replace(outcome, data=data, text=f"{outcome.text}\n{label}: {path}")


def _save_fault(run: "Run", scenario: "Scenario", folder: Path) -> Path | None:
    """Save the second that led to a latched fault, as the node does. A failure only warns."""
    from compliant_control.applications import joint_names
    from compliant_control.control.history import save_cycles

    rows = run.last_second
    if run.fault is None or rows is None or not rows["fault"].any():
        return None
    file = folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}_{run.fault}.csv"
    try:
        save_cycles(rows, joint_names(scenario), file, scenario.driver.commands)
    except OSError as error:
        print(f"warning: {file}: cannot be written ({error.strerror}).", file=sys.stderr)
        return None
    return file


def _refusal(scenario: "Scenario", folder: Path) -> Outcome | None:
    """The outcome of a run that never starts, if the task fails the check."""
    from compliant_control.cspace.check import INFEASIBLE, Check

    outcome = checked(Check(scenario), folder, run_follows=True)
    if outcome.succeeded:
        for warning in outcome.data["warnings"]:
            print(f"warning: {warning['message']}", file=sys.stderr)
        return None
    message = " ".join(problem["message"] for problem in outcome.data["problems"])
    data = {"completed": False, "fault": INFEASIBLE, "fault_message": message}
    data |= dict.fromkeys(("force_rms_error", "path_rms_error", "overshoot", "coverage"))
    data |= {"passed": False, "strokes": []}
    text = f"{outcome.text}\nNothing was run. To run it anyway, add --set check=false."
    return Outcome(False, {**data, "cycles": 0, "missed_cycles": 0, **outcome.data}, text)


def _run(scenario: "Scenario", offline: bool, view: View | None, recording: Path | None) -> "Run":
    with Progress() as progress:
        if offline:
            from compliant_control.recording.offline import simulate_offline

            return simulate_offline(scenario, progress, recording)
        from compliant_control.ros.simulation import run_nodes

        return run_nodes(scenario, progress, watch=view.watch if view else None, record=recording)


VERB = Verb(
    "sim", "Run the plant and controller nodes on a task, and report.", add_arguments, simulate
)
