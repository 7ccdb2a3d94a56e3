"""The 3D scene of a juggling run: the arm, its paddle and the ball."""

from typing import Any

import numpy as np
import pinocchio as pin
import trimesh

from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.pose import settings_of
from compliant_control.model.arm import Arm
from compliant_control.plant.run import Run
from compliant_control.report import scene
from compliant_control.report.arm_shapes import arm_shapes, body_poses
from compliant_control.report.headline import caption
from compliant_control.report.timeline import actual_rows, elapsed
from compliant_control.scenario import Scenario

BALL_COLOUR = (232, 130, 12)
PADDLE_COLOUR = (198, 40, 40)
THICKNESS = 0.012
"""Metres, of the paddle as it is drawn."""
TRAIL_SECONDS = 0.25
"""The length of the ball's trail: about half a flight."""


class Scene:
    """The arm with its paddle, and the ball with a trail."""

    def __init__(self, scenario: Scenario) -> None:
        self._arm = arm = Arm(scenario)
        self._settings = settings = settings_of(scenario)
        shapes, _ = arm_shapes(arm, scenario)
        paddle = trimesh.creation.cylinder(settings.paddle_radius, THICKNESS, sections=48)
        paddle.apply_translation([0, 0, -THICKNESS / 2])
        paddle.apply_transform(arm.tool_in_joint.homogeneous).unmerge_vertices()
        shapes += [
            scene.shape_of(paddle, PADDLE_COLOUR, str(arm.size)),
            scene.shape_of(
                trimesh.creation.icosphere(3, settings.ball_radius), BALL_COLOUR, "ball"
            ),
        ]
        top = np.add(settings.center, [0, 0, settings.height])
        self.scene = scene.Scene(shapes, [], 0.55 * top, 1.1 * float(np.linalg.norm(top)))

    def frame(self, row: Any, actual: Any | None = None, trail: Any | None = None) -> scene.Frame:
        """A row of telemetry. The ball is that of `actual`, a row of the truth, if given."""
        extra = (row if actual is None else actual)["extra"]
        poses = {}
        if np.isfinite(row["positions"]).all():
            poses = body_poses(self._arm.model, self._arm.to_chain(row["positions"]))
        if np.isfinite(extra[columns.BALL]).all():
            poses["ball"] = pin.SE3(np.eye(3), np.array(extra[columns.BALL])).homogeneous
        readouts = {
            "Bounces": f"{extra[columns.BOUNCES]:.0f}",
            "Apex": f"{extra[columns.APEX]:.3f} m",
            "Target": f"{row['extra'][columns.HEIGHT]:.3f} m",
        }
        return scene.Frame(poses, [], trail, readouts)

    def film(self, run: Run) -> scene.Film:
        """The whole run, beside a plot of the ball's height."""
        actual = actual_rows(run)
        times = elapsed(run)
        ball = actual["extra"][:, columns.BALL]

        def moment(index: int) -> scene.Frame:
            trail = ball[np.searchsorted(times, times[index] - TRAIL_SECONDS) : index + 1]
            return self.frame(run.telemetry[index], actual[index], trail[np.isfinite(trail[:, 0])])

        height = ball[:, 2] - self._settings.center[2] - self._settings.ball_radius
        return scene.Film(times, moment, "Height (m)", height, caption(run))
