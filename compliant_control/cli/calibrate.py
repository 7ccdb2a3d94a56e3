"""The verb `calibrate`: the tool's weight and the sensor's bias, from recorded poses."""

import json
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compliant_control.cli.output import output_folder
from compliant_control.cli.report import add_topic_arguments
from compliant_control.cli.verb import Outcome, Verb, add_set_argument, chosen_scenario
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.model.arm import Arm
    from compliant_control.scenario import Scenario
    from compliant_control.sensing.calibration import Calibration

Place = Callable[[int], dict[str, Any]]
"""A row's line in a file, or its time in a bag."""

FRAGMENT = """\
# From compliant-control calibrate: {poses} poses, {force_residual:.3f} N RMS left unexplained.
# If the URDF lacks this mass, also set robot.payload_mass and robot.payload_center.
sensor:
  tool_mass: {tool_mass}
  tool_center: {tool_center}
  bias: {bias}
"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add POSES, the scenario that describes the arm, and the choice of topics."""
    parser.add_argument(
        "poses",
        metavar="POSES",
        help="a bag, or a CSV file with a column for each joint and fx, fy, fz, mx, my, mz",
    )
    parser.add_argument(
        "--scenario", required=True, metavar="FILE", help="describes the arm and its sensor"
    )
    add_set_argument(parser)
    add_topic_arguments(parser)


def run(arguments: Namespace) -> Outcome:
    """Fit the poses, and write calibration.yaml. It succeeds if the fit is sound."""
    from compliant_control.model.arm import Arm
    from compliant_control.recording.bag import is_bag, open_bag
    from compliant_control.recording.description import with_description
    from compliant_control.report.files import write_new
    from compliant_control.sensing.calibration import calibrate

    scenario = chosen_scenario(arguments)
    if is_bag(Path(arguments.poses)) and scenario.robot.urdf is None:
        with open_bag(arguments.poses) as bag:
            scenario = with_description(bag, scenario)
    arm = Arm(scenario)
    values, place, skipped = _samples(arguments, scenario, arm)
    try:
        result = calibrate(scenario, arm, values[:, :-6], values[:, -6:])
    except CompliantControlError as error:
        raise type(error)(f"{Path(arguments.poses)}: {error}") from None
    data = _summary(result, place) | {"skipped_rows": skipped, "fragment": None}
    if result.problem is None:
        with output_folder(arguments.out, "calibration") as folder:
            [file] = write_new(folder, {"calibration.yaml": FRAGMENT.format(**data)})
        data["fragment"] = str(file.resolve())
    return Outcome(result.problem is None, data, _text(data))


def _samples(arguments: Namespace, scenario: "Scenario", arm: "Arm") -> tuple[Any, Place, int]:
    """Rows of positions and wrench, where each comes from, and how many had gaps."""
    from compliant_control.recording.bag import is_bag, open_bag
    from compliant_control.recording.poses import bag_poses
    from compliant_control.recording.topics import Choice
    from compliant_control.sensing.pose_file import read_poses

    path = Path(arguments.poses)
    choice = Choice(arguments.state_topic, arguments.wrench_topic)
    if is_bag(path) or choice != Choice():
        with open_bag(path) as bag:
            values, times, skipped = bag_poses(bag, scenario, arm, choice)
        return values, lambda row: {"time": float(times[row])}, skipped
    table, skipped = read_poses(path, arm)
    return table.values, lambda row: {"line": int(table.lines[row])}, skipped


def _summary(result: "Calibration", place: Place) -> dict[str, Any]:
    has_moments = math.isfinite(result.moment_residual)
    return {
        "tool_mass": round(result.tool_mass, 4),
        "tool_center": (result.tool_center.round(4) + 0.0).tolist(),
        "bias": (result.bias.round(4) + 0.0).tolist(),
        "poses": len(result.rows),
        "force_residual": result.force_residual,
        "moment_residual": result.moment_residual if has_moments else None,
        "residuals": [
            {**place(rows.start), "force": math.hypot(*residual[:3])}
            for rows, residual in zip(result.rows, result.residuals, strict=True)
        ],
        "problems": [asdict(result.problem)] if result.problem else [],
    }


def _text(data: dict[str, Any]) -> str:
    worst = max(data["residuals"], key=lambda pose: pose["force"])
    moment = data["moment_residual"]
    residual = f"{data['force_residual']:.3f} N" + ("" if moment is None else f", {moment:.4f} N·m")
    where = f"line {worst['line']}" if "line" in worst else f"{worst['time']:.1f} s"
    fit = [
        f"  Residual        {residual} RMS",
        f"  Worst pose      {worst['force']:.3f} N, at {where}",
    ]
    if data["skipped_rows"]:
        fit.append(f"  Rows with gaps  {data['skipped_rows']}, left out")
    if data["problems"]:
        return "\n".join([f"Not calibrated. {data['problems'][0]['message']}", *fit])
    center = "unknown without mx, my and mz" if moment is None else f"{data['tool_center']} m"
    lines = [
        f"Calibrated from {data['poses']} poses.",
        f"  Tool mass       {data['tool_mass']} kg",
        f"  Centre of mass  {center}",
        f"  Bias            {data['bias']} N, N·m",
        *fit,
        "Add it last to your scenario's extends, and remove these three keys from its sensor:",
        f"  extends: [{json.dumps(data['fragment'], ensure_ascii=False)}]",
    ]
    return "\n".join(lines)


VERB = Verb(
    "calibrate",
    "Find the tool's weight and centre of mass, and the sensor's bias, from recorded poses.",
    add_arguments,
    run,
)
