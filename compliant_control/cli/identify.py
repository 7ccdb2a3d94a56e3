"""The verb `identify`: measure an arm, and write the settings that describe it."""

import json
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.report import add_topic_arguments
from compliant_control.cli.verb import Outcome, Verb, add_set_argument, chosen_scenario, printable
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.identification.findings import Findings
    from compliant_control.scenario import Scenario

HEADING = """\
# From compliant-control identify. Put this file last in your scenario's extends.
# It holds for this arm with this tool. Identify again if either changes.
"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add SCENARIO, and where the measurements come from."""
    parser.add_argument(
        "scenario",
        nargs="?",
        metavar="SCENARIO",
        help="a YAML file, or the name of a shipped scenario; a node's recording has its own",
    )
    add_set_argument(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--node",
        default="controller_node",
        metavar="NAME",
        help="the running node, which will move its arm by up to 10° (default: controller_node)",
    )
    source.add_argument("--offline", action="store_true", help="identify the simulated arm")
    source.add_argument("--bag", metavar="BAG", help="fit a recording of an identification")
    add_topic_arguments(parser)
    parser.add_argument("--command-topic", metavar="TOPIC", help="likewise, the commands")


def run(arguments: Namespace) -> Outcome:
    """Write identified.yaml and its page. It fails if the experiments were not finished."""
    from compliant_control.identification.log import NotIdentified

    topics = (arguments.state_topic, arguments.wrench_topic, arguments.command_topic)
    if any(topics) and arguments.bag is None:
        raise CompliantControlError(
            "A topic is chosen only from a bag. Add --bag, or leave it out."
        )
    with output_folder(arguments.out, "identify") as folder:
        try:
            with Progress() as progress:
                source = _from_arm if arguments.bag is None else _from_bag
                findings, scenario = source(arguments, progress)
        except NotIdentified as error:
            data = {"settings": None, "file": None, "problem": str(error)}
            return Outcome(False, data, printable([f"Not identified. {error}"]))
        return _write(findings, scenario, folder)


def _from_arm(arguments: Namespace, progress: Progress) -> tuple["Findings", "Scenario"]:
    from compliant_control.identification.fitting import fit
    from compliant_control.identification.log import NotIdentified
    from compliant_control.model.arm import Arm
    from compliant_control.offline import identify_offline

    scenario = _scenario(arguments, None)
    if arguments.offline:
        identification = identify_offline(scenario, progress)
        if not identification.finished:
            raise NotIdentified(identification.problem)
        rows = identification.rows
    elif find_spec("rclpy") is None:
        raise CompliantControlError(
            "Reaching the node needs ROS 2, and rclpy is not installed. Source your ROS "
            "installation, or add --offline or --bag."
        )
    else:
        from compliant_control.ros.identify import identify_through

        rows, scenario = identify_through(arguments.node, scenario, progress)
    progress(1.0, "fit")
    return fit(rows, scenario, Arm(scenario)), scenario


def _from_bag(arguments: Namespace, progress: Progress) -> tuple["Findings", "Scenario"]:
    from compliant_control.identification.fitting import fit
    from compliant_control.identification.log import NotIdentified
    from compliant_control.model.arm import Arm
    from compliant_control.recording.bag import BagError, open_bag
    from compliant_control.recording.description import with_description
    from compliant_control.recording.identification import read_identification, recorded_scenario
    from compliant_control.recording.topics import Choice

    choice = Choice(arguments.state_topic, arguments.wrench_topic, arguments.command_topic)
    with open_bag(Path(arguments.bag).expanduser()) as bag:
        progress(0.0, "reading")
        recorded = recorded_scenario(bag, choice)
        scenario = with_description(bag, _scenario(arguments, recorded))
        rows = read_identification(bag, scenario, choice)
    progress(1.0, "fit")
    try:
        findings = fit(rows, scenario, Arm(scenario))
    except NotIdentified as error:
        raise BagError(f"{arguments.bag}: {error}") from None
    if recorded is None and findings.spectra is None:
        raise BagError(
            f"{arguments.bag}: the arm is not shaken in this bag, so it is no whole "
            "identification. Record while the node's service identify runs."
        )
    return findings, scenario


def _scenario(arguments: Namespace, recorded: "Scenario | None") -> "Scenario":
    from dataclasses import replace

    from compliant_control.scenario import changed, parse_assignments

    if arguments.scenario is not None:
        scenario = chosen_scenario(arguments)
    elif recorded is not None:
        scenario = changed(recorded, parse_assignments(arguments.set))
    else:
        raise CompliantControlError("Give the SCENARIO that describes the arm.")
    if "surface" not in scenario.kind.needs or scenario.robot.base_moves:
        raise CompliantControlError(
            f"{scenario.source}: only one arm on a base that stands still can be identified. Give "
            "a scenario with no application, and without robot.base_moves."
        )
    if recorded is not None and scenario.robot.urdf is None and scenario.description is None:
        return replace(scenario, description=recorded.description)
    return scenario


def _write(findings: "Findings", scenario: "Scenario", folder: Path) -> Outcome:
    import yaml

    from compliant_control.report.files import write_new
    from compliant_control.report.identification import figures, page
    from compliant_control.scenario.settings import FORMAT

    tree = {"format": FORMAT, **findings.settings}
    fragment = HEADING + yaml.safe_dump(tree, default_flow_style=None, sort_keys=False, width=200)
    texts = {"identified.yaml": fragment, "identified.html": page(findings, scenario, fragment)}
    file, report = (path.resolve() for path in write_new(folder, texts))
    data: dict[str, Any] = {
        "settings": findings.settings,
        "file": str(file),
        "report": str(report),
        "problem": None,
        "measured": findings.measured,
        "not_measured": findings.not_measured,
        "warnings": findings.warnings,
    }
    lines = [
        f"Identified from {findings.duration:.0f} s of motion.",
        *(f"  {label:<16}{value:<12}{remark}" for label, value, remark in figures(findings)),
        *(f"Not measured: {what}. {why}" for why, what in findings.gaps.items()),
        *(f"Warning: {warning}" for warning in findings.warnings),
        f"Report: {report}",
        "Add the settings last to your scenario's extends, and remove their keys from it:",
        f"  extends: [{json.dumps(str(file), ensure_ascii=False)}]",
    ]
    return Outcome(True, data, printable(lines))


VERB = Verb(
    "identify",
    "Measure an arm's delay, rotors, friction, first mode, payload and sensor.",
    add_arguments,
    run,
)
