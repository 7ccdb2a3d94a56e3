"""The tool's pose in some of a run's cycles, and how far its axes are from the planned ones."""

from dataclasses import dataclass

import numpy as np

from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.kernels import Array, Indices, Matrix
from compliant_control.recording.cycles import Cycles
from compliant_control.recording.plan import STREAMED, Plan, strokes_of
from compliant_control.scenario import Scenario
from compliant_control.scenario.paths import Cover
from compliant_control.task.path import AXIS, BALANCE, HEADING, NORMAL, Path

LONGEST_INTERVAL = 0.02
"""Seconds between two poses."""
LINE_PITCH = 0.001
"""Metres between two poses, at most, where a tool touches in a point."""
ON_PATH = 0.005
"""Metres from its planned place, beyond which the reference is taken to follow another path."""
AXIS_JOINTS = 5
"""The fewest with which an arm can point its tool."""


@dataclass(frozen=True)
class Poses:
    """In the root frame: the true ones, or else those of the arm's kinematics. NaN: not known."""

    cycles: Indices
    """Their places in the chunk."""
    interval: float
    """The seconds that each stands for."""
    origins: Matrix
    axes: Matrix
    normals: Matrix
    axis_errors: Array
    heading_errors: Array
    """Both in radians, while the tool slides."""


class PoseSampler:
    """Takes evenly spaced cycles in contact, so close that their footprints overlap."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._stride = max(int(_interval(plan.scenario) * plan.scenario.control.rate), 1)

    def sample(self, cycles: Cycles) -> Poses:
        """Those among the next cycles."""
        phase = cycles.rows["phase"]
        pressing = np.isnan(phase) | np.isin(phase, (PRESS, SLIDE))
        chosen = np.flatnonzero(pressing & (cycles.numbers % self._stride == 0))
        actual = cycles.actual[chosen]
        axes, headings = self._axes(cycles, chosen)
        rows = cycles.rows[chosen]
        strokes = strokes_of(rows)
        planned = (rows["phase"] == SLIDE) & (cycles.steps[chosen] != STREAMED)
        errors = np.full((2, len(chosen)), np.nan)
        for index in np.unique(strokes[planned]).tolist():
            if self._plan.arm.size < AXIS_JOINTS or index >= len(self._plan.job.strokes):
                continue
            own = planned & (strokes == index)
            path = self._plan.job.strokes[index].path
            start, end = self._plan.shares[index : index + 2]
            share = (rows["progress"][own] - start) / (end - start)
            wanted = _planned(path, share, rows["position_target"][own])
            if not (path.leans or path.lies_flat):
                errors[0, own] = _angles(axes[own], wanted[:, AXIS:HEADING])
            elif cycles.truth is not None:  # The axis is to follow the real surface.
                errors[0, own] = _angles(axes[own], _turned(wanted, actual["normal"][own]))
            if path.holds_heading:
                sideways = np.cross(axes[own], wanted[:, HEADING:BALANCE])
                errors[1, own] = _angles(np.cross(axes[own], headings[own]), sideways)
        interval = self._stride / self._plan.scenario.control.rate
        return Poses(chosen, interval, actual["position"], axes, actual["normal"], *errors)

    def _axes(self, cycles: Cycles, chosen: Indices) -> tuple[Matrix, Matrix]:
        """The tool's +z and its +x."""
        axes, headings = np.full((2, len(chosen), 3), np.nan)
        if cycles.truth is not None:
            axes[:] = cycles.truth["axis"][chosen]
            headings[:] = cycles.truth["heading"][chosen]
        robot = self._plan.scenario.robot
        positions = cycles.rows["positions"][chosen]
        lacking = np.isnan(axes[:, 0]) & np.isfinite(positions).all(axis=1)
        for i in np.flatnonzero(lacking & (robot.coordinates != "joints")):
            arm = self._plan.arm
            rotation = arm.tool_pose(arm.to_chain(positions[i])).rotation
            if robot.base_moves:
                rotation = cycles.rows["extra"][chosen[i], 3:].reshape(3, 3) @ rotation
            headings[i] = rotation[:, 0]
            axes[i] = rotation[:, 2]
        return axes, headings


def _interval(scenario: Scenario) -> float:
    intervals = [LONGEST_INTERVAL]
    for step in scenario.steps:
        pitch = step.path.spacing / 12 if isinstance(step.path, Cover) else LINE_PITCH
        if scenario.tool_shape.type == "disc":
            pitch = scenario.tool_shape.radius / 12
        intervals.append(pitch / step.top_speed)
    return min(intervals)


def _planned(path: Path, share: Array, targets: Matrix) -> Matrix:
    """The path's rows where the reference was, or NaN. Under position commands it trails."""
    s = np.nan_to_num(share).clip(0, 1) * path.length
    here = _rows_at(path, s)
    if not path.stays:
        along = (_rows_at(path, s + path.step) - _rows_at(path, s - path.step))[:, :3]
        ahead = np.sum((targets - here[:, :3]) * along, axis=1) / np.sum(along**2, axis=1)
        here = _rows_at(path, s + 2 * path.step * np.nan_to_num(ahead, posinf=0.0, neginf=0.0))
    aside = np.linalg.norm(np.cross(targets - here[:, :3], here[:, NORMAL:AXIS]), axis=1)
    return np.where((aside < ON_PATH)[:, None], here, np.nan)


def _rows_at(path: Path, s: Array) -> Matrix:
    steps = len(path.speed_limit) - 1
    at = s.clip(0, path.length) / path.step
    at = np.where(at > steps + 1e-6, at % steps, at)
    index = at.astype(int).clip(max=steps - 1)
    through = (at - index)[:, None]
    return np.array((1 - through) * path.rows[index + 1] + through * path.rows[index + 2])


def _turned(rows: Matrix, normals: Matrix) -> Matrix:
    """The planned axes, turned by the least rotation from the planned normals to these."""
    axes = rows[:, AXIS:HEADING]
    turn = np.cross(rows[:, NORMAL:AXIS], normals)
    cosine = np.sum(rows[:, NORMAL:AXIS] * normals, axis=1, keepdims=True)
    swing = np.cross(turn, axes)
    return np.array(axes + swing + np.cross(turn, swing) / (1 + cosine))


def _angles(first: Matrix, second: Matrix) -> Array:
    sine = np.linalg.norm(np.cross(first, second), axis=1)
    return np.array(np.arctan2(sine, np.sum(first * second, axis=1)))
