"""A made-up run that does a scenario's job without an error, for tests to spoil."""

import numpy as np

from compliant_control.control.phases import APPROACH, MOVE, PRESS, RETRACT, SLIDE
from compliant_control.control.telemetry import row_dtype
from compliant_control.plant.run import Run
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.recording.plan import plan_of

LEAD = 30
"""Cycles in each phase but the slide."""


def flawless(scenario):
    """Each stroke is one lap, at its full speed from end to end."""
    plan = plan_of(scenario)
    strokes = [_stroke(plan, index) for index in range(len(plan.job.strokes))]
    rows, truth = (np.concatenate(part) for part in zip(*strokes, strict=True))
    rows["time"] = truth["time"] = np.arange(len(rows)) / scenario.control.rate
    return Run(scenario, rows, truth, completed=True)


def cycles(run, stroke, phase=SLIDE):
    """The indices of a stroke's rows in a phase."""
    return np.flatnonzero((run.telemetry["stroke"] == stroke) & (run.telemetry["phase"] == phase))


def press(run, where, force):
    """Set the true force."""
    run.truth["force"][where] = run.truth["peak_force"][where] = force


def _stroke(plan, index):
    stroke = plan.job.strokes[index]
    path = stroke.path
    count = round((path.stays or path.length / stroke.speed) * plan.scenario.control.rate) + 1
    share = np.pad(np.linspace(0, 1, count), [3 * LEAD, LEAD], "edge")
    table = path.rows[1:-1]
    at = np.linspace(0, 1, len(table))
    poses = np.column_stack([np.interp(share, at, column) for column in table.T])
    rows = np.zeros(len(share), row_dtype(plan.arm.size))
    truth = np.zeros(len(share), TRUTH_DTYPE)
    phase = np.repeat([MOVE, APPROACH, PRESS, SLIDE, RETRACT], [LEAD, LEAD, LEAD, count, LEAD])
    target = np.interp(share, *stroke.profile.T)
    ramp = np.select([phase == SLIDE, phase > APPROACH], [1.0, 0.4])
    rows["phase"] = phase
    rows["stroke"] = index
    rows["progress"] = np.interp(share, [0, 1], plan.shares[index : index + 2])
    rows["speed"] = (phase == SLIDE) * (0.0 if path.stays else stroke.speed)
    rows["force_target"] = target * (ramp + (phase == APPROACH))
    rows["force"] = truth["force"] = truth["peak_force"] = target * ramp
    rows["stiffness"] = plan.scenario.plant.stiffness
    rows["position_target"] = rows["position"] = truth["position"] = poses[:, :3]
    rows["normal"] = truth["normal"] = poses[:, 3:6]
    truth["axis"] = poses[:, 6:9]
    truth["heading"] = poses[:, 9:12] if path.holds_heading else np.nan
    return rows, truth
