"""The figures, plots and 3D scene of a juggling run."""

from typing import Any

import numpy as np
import pinocchio as pin
import trimesh

from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.pose import settings_of
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.plant.run import Run
from compliant_control.report import frame, scene
from compliant_control.report.arm_shapes import arm_shapes
from compliant_control.report.charts import BLUE, GREEN, INK, ORANGE, SKY, axis, line
from compliant_control.report.frame import Html
from compliant_control.report.headline import NONE, Figure, verdict
from compliant_control.report.timeline import Timeline, elapsed
from compliant_control.scenario import Scenario

SETTLING = 5
"""Bounces after the start, or a new height, whose apex is not scored."""
LEARNT = "The estimate takes in the arm's recoil and lag, so it differs a little from the truth."
BALL_COLOUR, PADDLE_COLOUR = (232, 130, 12), (198, 40, 40)
THICKNESS = 0.012
TRAIL_SECONDS = 0.25


def figures(run: Run) -> dict[str, Any]:
    """`apex_error` is the worst of the scored flights, as a fraction of the height."""
    ball, juggling = _actual(run)["extra"], run.telemetry["extra"][:, columns.JUGGLING] == 1
    errors, scored = _apex_errors(run), _scored(run)
    offsets = ball[scored, :2] - settings_of(run.scenario).center[:2]
    return {
        "bounces": int(np.nanmax(ball[juggling, columns.BOUNCES], initial=0)),
        "apex_error": float(np.abs(errors[scored]).max()) if scored.any() else None,
        "center_error": float(np.hypot(*offsets.T).max()) if scored.any() else None,
    }


def headline(run: Run, summary: dict[str, Any]) -> list[Figure]:
    def worst(label: str, key: str, scale: float, unit: str, remark: str) -> Figure:
        if summary[key] is None:
            return Figure(label, NONE, "too few bounces")
        return Figure(label, f"{scale * summary[key]:.2f} {unit}", remark)

    return [
        Figure("Bounces", str(summary["bounces"]), f"{settings_of(run.scenario).law} law"),
        worst("Apex error", "apex_error", 100, "%", "of the height, at worst"),
        worst("Off centre", "center_error", 1e3, "mm", "at worst"),
    ]


def sections(timeline: Timeline) -> list[Html]:
    run, time = timeline.run, timeline.time
    settings, actual, told = settings_of(run.scenario), _actual(run), run.telemetry["extra"]
    ball, z = actual["extra"][:, columns.BALL] - settings.center, settings.center[2]
    heights = [
        line("ball", time, ball[:, 2] - settings.ball_radius, ORANGE),
        line("paddle", time, actual["position"][:, 2] - z, BLUE),
        line("target", time, told[:, columns.HEIGHT], INK, dash="dash", width=1),
    ]
    error = np.where(_scored(run), 100 * _apex_errors(run), np.nan)
    offsets = [line("x", time, 1e3 * ball[:, 0], BLUE), line("y", time, 1e3 * ball[:, 1], GREEN)]
    tilt = np.degrees(actual["normal"])
    tilts = [line("to x", time, tilt[:, 0], BLUE), line("to y", time, tilt[:, 1], GREEN)]
    learnt = [line("estimated", time, told[:, columns.RESTITUTION], BLUE)]
    if run.truth is not None:
        true = np.full(len(time), settings.plant.restitution or settings.restitution)
        learnt.append(line("true", time, true, SKY, dash="dash"))
    return [
        frame.section(
            "Height",
            f"The ball's underside and the paddle, above the plane of impact. {SETTLING} bounces "
            "after the start, and after each new height, are not scored.",
            timeline.plot("height", heights, axis("Height (m)"), height=330),
            timeline.plot("apex", [line("scored", time, error, BLUE)], axis("Apex error (%)")),
            timeline.plot("restitution", learnt, axis("Restitution"), LEARNT, height=220),
        ),
        frame.section(
            "Centring",
            "The paddle tilts to send the ball back towards the centre.",
            timeline.plot("offset", offsets, axis("Ball off centre (mm)")),
            timeline.plot("tilt", tilts, axis("Paddle's tilt (°)")),
        ),
    ]


class Scene:
    def __init__(self, scenario: Scenario) -> None:
        self._arm = arm = Arm(scenario)
        self._data, settings = arm.model.createData(), settings_of(scenario)
        shapes, _ = arm_shapes(arm, None if scenario.description else scenario.robot.urdf)
        paddle = trimesh.creation.cylinder(settings.paddle_radius, THICKNESS, sections=48)
        paddle.apply_translation([0, 0, -THICKNESS / 2])
        paddle.apply_transform(arm.tool_in_joint.homogeneous).unmerge_vertices()
        ball = trimesh.creation.icosphere(3, settings.ball_radius)
        shapes += [
            scene.Shape(np.array(mesh.vertices), np.array(mesh.faces), colour, body)
            for mesh, colour, body in (
                (paddle, PADDLE_COLOUR, str(arm.size)),
                (ball, BALL_COLOUR, "ball"),
            )
        ]
        top = np.add(settings.center, [0, 0, settings.height])
        self.scene = scene.Scene(shapes, [], 0.55 * top, 1.1 * float(np.linalg.norm(top)))

    def frame(self, row: Any, actual: Any | None = None, trail: Any | None = None) -> scene.Frame:
        """A row of telemetry. The ball is that of `actual`, a row of the truth, if given."""
        extra, poses = (row if actual is None else actual)["extra"], {}
        if np.isfinite(row["positions"]).all():
            pin.forwardKinematics(self._arm.model, self._data, self._arm.to_chain(row["positions"]))
            poses = {str(i): np.array(pose.homogeneous) for i, pose in enumerate(self._data.oMi)}
        if np.isfinite(extra[columns.BALL]).all():
            poses["ball"] = pin.SE3(np.eye(3), np.array(extra[columns.BALL])).homogeneous
        readouts = {
            "Bounces": f"{extra[columns.BOUNCES]:.0f}",
            "Apex": f"{extra[columns.APEX]:.3f} m",
            "Target": f"{row['extra'][columns.HEIGHT]:.3f} m",
        }
        return scene.Frame(poses, [], trail, readouts)

    def film(self, run: Run) -> scene.Film:
        actual, times, settings = _actual(run), elapsed(run), settings_of(run.scenario)
        ball = actual["extra"][:, columns.BALL]

        def moment(index: int) -> scene.Frame:
            trail = ball[np.searchsorted(times, times[index] - TRAIL_SECONDS) : index + 1]
            return self.frame(run.telemetry[index], actual[index], trail[np.isfinite(trail[:, 0])])

        height = ball[:, 2] - settings.center[2] - settings.ball_radius
        return scene.Film(times, moment, "Height (m)", height, " ".join([verdict(run), *run.notes]))


def _actual(run: Run) -> Any:
    return run.telemetry if run.truth is None else run.truth


def _apex_errors(run: Run) -> Array:
    apex = _actual(run)["extra"][:, columns.APEX]
    return np.array(apex / run.telemetry["extra"][:, columns.HEIGHT] - 1)


def _scored(run: Run) -> Any:
    """The rows in which the ball has had time to settle at its height."""
    told, bounces = run.telemetry["extra"], _actual(run)["extra"][:, columns.BOUNCES]
    juggling = (told[:, columns.JUGGLING] == 1) & np.isfinite(bounces)
    changed = np.zeros(len(told), bool)
    changed[juggling] = np.diff(told[juggling, columns.HEIGHT], prepend=0.0) != 0
    return juggling & (bounces > np.maximum.accumulate(np.where(changed, bounces, 0)) + SETTLING)
