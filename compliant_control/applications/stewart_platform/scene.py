"""The scene of a Stewart platform: its base, six legs, top and payload."""

from typing import Any

import numpy as np
import pinocchio as pin
import trimesh

from compliant_control.applications.stewart_platform.mechanism import Mechanism, settings_of
from compliant_control.applications.stewart_platform.poses import BASE, TOP, read_pose
from compliant_control.plant.run import Run
from compliant_control.report import scene
from compliant_control.report.arm_shapes import DARK, GREY, arm_shapes, body_poses
from compliant_control.report.headline import caption
from compliant_control.report.scene import Colour, Film, Frame, Shape
from compliant_control.report.task_scene import WORKPIECE
from compliant_control.report.timeline import actual_rows, elapsed, phase_name
from compliant_control.scenario import Scenario


class Scene:
    """The platform on its swaying base."""

    def __init__(self, scenario: Scenario) -> None:
        settings = settings_of(scenario)
        self._mechanism = Mechanism(scenario)
        height = self._mechanism.home.translation[2]
        thickness = 0.04 * height
        parts, _ = arm_shapes(self._mechanism.leg, scenario)
        shapes = [part._replace(body=f"leg{k}_{part.body}") for k in range(6) for part in parts]
        payload = trimesh.creation.box([settings.payload_size] * 3)
        shapes += [
            _solid(_disc(settings.base_radius, thickness / 2), DARK, "base"),
            _solid(_disc(settings.top_radius, thickness), GREY, "top"),
            _solid(payload.apply_translation(settings.payload_center), WORKPIECE, "top"),
        ]
        size = 2.8 * max(height, settings.base_radius)
        center = np.array([0, 0, 0.7 * height])
        self.scene = scene.Scene(shapes, [], center, size, floor=-0.4 * settings.base_radius)

    def frame(self, row: Any, actual: Any | None = None) -> Frame:
        """A row of telemetry. The poses are those of `actual`, a row of the truth, if given."""
        extra = (row if actual is None else actual)["extra"]
        if not np.isfinite(extra[: BASE.stop]).all() or not extra[TOP].any():
            return Frame({})
        base = read_pose(extra[BASE])
        top = read_pose(extra[TOP])
        self._mechanism.place(base.actInv(top))
        poses = {"base": base.homogeneous, "top": top.homogeneous}
        for k, q in enumerate(self._mechanism.closure.positions.reshape(6, 3)):
            foot = (base * pin.SE3(np.eye(3), self._mechanism.closure.feet[k])).homogeneous
            bodies = body_poses(self._mechanism.leg.model, q)
            poses |= {f"leg{k}_{body}": foot @ pose for body, pose in bodies.items()}
        readouts = {
            "Phase": phase_name(row["phase"]),
            "Base's tilt": f"{np.degrees(np.hypot(*extra[BASE][3:5])):.2f}°",
            "Top's tilt": f"{np.degrees(np.hypot(*extra[TOP][3:5])):.3f}°",
            "Largest force": f"{abs(row['torque']).max():.0f} N",
        }
        return Frame(poses, readouts=readouts)

    def film(self, run: Run) -> Film:
        """The whole run, beside a plot of how far the top has moved."""
        actual = actual_rows(run)
        shift = 1e3 * np.linalg.norm(actual["position"] - actual["position"][0], axis=1)
        return Film(
            elapsed(run),
            lambda i: self.frame(run.telemetry[i], actual[i]),
            "Top's shift (mm)",
            shift,
            caption(run),
        )


def _disc(radius: float, height: float) -> Any:
    """From z = 0 to `height`, and a little wider than the circle of joints."""
    return trimesh.creation.cylinder(1.1 * radius, segment=[[0, 0, 0], [0, 0, height]], sections=48)


def _solid(mesh: Any, colour: Colour, body: str) -> Shape:
    mesh.unmerge_vertices()  # So that edges are shaded sharp.
    return scene.shape_of(mesh, colour, body)
