"""The scene of one arm that presses its tool on a workpiece."""

from dataclasses import replace
from typing import Any

import numpy as np
import trimesh

from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.errors import ScenarioError
from compliant_control.plant.run import Run
from compliant_control.recording.plan import Plan, plan_of
from compliant_control.report.arm_shapes import arm_shapes, body_poses
from compliant_control.report.headline import caption
from compliant_control.report.obstacle_shapes import obstacle_shapes
from compliant_control.report.scene import Arrow, Film, Frame, Scene, Shape, shape_of
from compliant_control.report.timeline import actual_rows, elapsed, phase_name, tips
from compliant_control.scenario import Scenario

WORKPIECE = (150, 112, 48)
DECK = (112, 124, 138)
DECK_CORNERS = ((-0.16, -0.16, -0.03), (0.16, 0.16, 0.0))
"""Of the slab under a base that moves, as shares of the arm's reach."""
DECK_ROOM = 0.15
"""From the root of such a base down to the floor, likewise."""
ARROW = 0.16
"""The length of the arrow at the target force, as a share of the arm's reach."""
LONGEST_ARROW = 4.0
"""In lengths at the target force."""
TRAIL_POINTS = 1000
"""The most points in a trail, which is sent again with each frame."""

PATH_POINTS = 6000
"""In the lines of all strokes together."""


class TaskScene:
    """The arm, the workpiece, the obstacles and the job, with an arrow for the force."""

    def __init__(self, scenario: Scenario) -> None:
        plan = plan_of(scenario) or Plan(scenario)
        if not plan.job.strokes:
            raise ScenarioError(plan.why_none)
        self._scenario = scenario
        self._arm = arm = plan.arm
        self._target = scenario.peak_force
        lines = plan.lines(PATH_POINTS)
        points = np.vstack(lines)
        shapes, missing = arm_shapes(arm, scenario)
        self._base_moves = scenario.robot.base_moves
        if self._base_moves:
            deck = trimesh.creation.box(bounds=arm.reach * np.array(DECK_CORNERS))
            deck.unmerge_vertices()
            shapes.append(shape_of(deck, DECK, "0"))
        on_base = "0" if self._base_moves else ""
        shapes += [shape._replace(body=on_base) for shape in obstacle_shapes(scenario)]
        shapes.append(Shape(*plan.mesh, WORKPIECE, opacity=0.5))
        note = f"{missing} of the URDF's shapes could not be loaded, and are drawn as sticks."
        if scenario.description:
            note += " Give --scenario for the meshes."
        center = 0.6 * points.mean(axis=0) + [0, 0, 0.2 * arm.reach]
        size = max(arm.reach, float(np.linalg.norm(points, axis=1).max()))
        floor = -DECK_ROOM * arm.reach if self._base_moves else 0.0
        self.scene = Scene(shapes, lines, center, size, (note,) if missing else (), floor)
        if arm.in_joint_space:  # The task has no place beside the arm.
            self.scene = replace(self.scene, shapes=shapes[:-1], paths=[])

    def frame(self, row: Any, actual: Any | None = None, trail: Any | None = None) -> Frame:
        """A row of telemetry. The force is that of `actual`, a row of the truth, if given."""
        actual = row if actual is None else actual
        share = np.clip(actual["force"] / self._target, -LONGEST_ARROW, LONGEST_ARROW)
        arrow = Arrow(
            tips(self._scenario, actual), -share * ARROW * self._arm.reach * actual["normal"]
        )
        readouts = {
            "Phase": phase_name(row["phase"]),
            "Force": _newtons(actual["force"]),
            "Target": _newtons(row["force_target"]),
        }
        if self._arm.in_joint_space:
            return Frame(self._poses(row), readouts=readouts)
        arrows = [arrow] if abs(share) > 0.02 and np.isfinite(arrow).all() else []
        return Frame(self._poses(row), arrows, trail, readouts)

    def film(self, run: Run) -> Film:
        """The whole run, with the trail of the tip in contact, beside a plot of the force."""
        rows = run.telemetry
        actual = actual_rows(run)
        touched = tips(self._scenario, actual)
        pressing = np.isin(rows["phase"], [PRESS, SLIDE]) | np.isnan(rows["phase"])
        traced = np.flatnonzero(pressing & np.isfinite(touched).all(axis=1))
        strokes = np.cumsum(~pressing)

        def frame(index: int) -> Frame:
            passed = traced[: np.searchsorted(traced, index, side="right")][::-1]
            kept = passed[:: len(passed) // TRAIL_POINTS + 1]
            lifts = np.flatnonzero(np.diff(strokes[kept])) + 1
            trail = np.insert(touched[kept], lifts, np.nan, axis=0)
            return self.frame(rows[index], actual[index], trail)

        return Film(elapsed(run), frame, "Force (N)", actual["force"], caption(run))

    def _poses(self, row: Any) -> dict[str, Any]:
        base = np.eye(4)
        if self._base_moves and row["extra"][3] > 0:  # A bag from elsewhere has no such pose.
            base[:3, 3] = row["extra"][:3]
            base[:3, :3] = row["extra"][3:].reshape(3, 3)
        if not np.isfinite(row["positions"]).all():
            return {}
        poses = body_poses(self._arm.model, self._arm.to_chain(row["positions"]))
        return {body: base @ pose for body, pose in poses.items()}


def _newtons(value: float) -> str:
    return f"{value:.2f} N" if np.isfinite(value) else "–"
