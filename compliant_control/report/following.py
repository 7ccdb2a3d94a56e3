"""The report's section on position commands: each joint's command beside its measured position."""

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, INK, POINTS, axis
from compliant_control.report.frame import Html
from compliant_control.report.measured import joint_lines
from compliant_control.report.timeline import Timeline

TITLE = "Position commands"
POSITION_POINTS = 42_000
"""Samples that the lines of all joints' own plots share, so that the page stays small."""


def following_section(timeline: Timeline, arm: Arm) -> Html:
    """The following error of all joints, and then a plot for each."""
    rows = timeline.run.telemetry
    commanded = rows["torque"]
    if not np.isfinite(commanded).any():
        return frame.section(TITLE, "None were recorded.")
    revolute = arm.revolute[arm.order].astype(bool)
    errors = following_errors(commanded, rows["positions"], revolute)
    units = "mrad" if revolute.all() else "mrad or mm"
    lines = joint_lines(timeline, 1e3 * errors, arm.joint_names)
    y_axis = axis(f"Commanded − measured ({units})")
    return frame.section(
        TITLE,
        "A moving joint trails its command by its speed times the driver's lag. An error that "
        "stays at rest is the servo yielding to the load, or a driver that does not follow.",
        timeline.plot("following-error", lines, y_axis, "Following error", height=300),
        *(
            _joint_plot(timeline, joint, name, errors[:, joint], revolute[joint])
            for joint, name in enumerate(arm.joint_names)
        ),
    )


def following_errors(commanded: Matrix, measured: Matrix, revolute: Array) -> Matrix:
    """Command less position. Whole turns do not count, as a driver may wrap its angles."""
    with np.errstate(invalid="ignore"):
        errors = commanded - measured
        return errors - 2 * np.pi * revolute * np.rint(errors / (2 * np.pi))


def _joint_plot(timeline: Timeline, joint: int, name: str, error: Array, revolute: bool) -> Html:
    rows = timeline.run.telemetry
    most = min(POSITION_POINTS // (2 * rows["positions"].shape[1]), POINTS)
    traces = [
        timeline.line("commanded", rows["torque"][:, joint], INK, most, width=2),
        timeline.line("measured", rows["positions"][:, joint], BLUE, most),
    ]
    unit = "rad" if revolute else "m"
    largest = np.abs(error[np.isfinite(error)]).max(initial=0.0)
    caption = f"{name}: at most {1e3 * largest:.2f} m{unit} from its command"
    y_axis = axis(f"Position ({unit})")
    return timeline.plot(f"position-{joint}", traces, y_axis, caption, height=230)
