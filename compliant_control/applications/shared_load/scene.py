"""The 3D scene of a gripped load: the arms, the jaw if there is one, and the load."""

from typing import Any

import numpy as np
import pinocchio as pin
import trimesh

from compliant_control.applications.shared_load.grasp import make_grasp, settings_of
from compliant_control.applications.shared_load.task import load_path
from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.report import scene
from compliant_control.report.arm_shapes import DARK, arm_shapes, body_poses
from compliant_control.report.headline import caption
from compliant_control.report.task_scene import TRAIL_POINTS, WORKPIECE
from compliant_control.report.timeline import actual_rows, elapsed, phase_name
from compliant_control.scenario import Scenario
from compliant_control.task.outline import path_points

FINGER = 0.008
"""The thickness of a jaw's finger, in metres."""


class Scene:
    """The load between its fingers, with an arrow for the squeeze at each."""

    def __init__(self, scenario: Scenario) -> None:
        grasp = self._grasp = make_grasp(scenario)
        width = settings_of(scenario).width
        self._radius = width / 2
        self._arrow = 0.4 * width / scenario.force.peak
        one, _ = arm_shapes(grasp.arm, scenario)
        shapes = [s._replace(body=f"{i}.{s.body}") for i in range(len(grasp.arms)) for s in one]
        shapes.append(
            scene.shape_of(trimesh.creation.icosphere(3, width / 2), WORKPIECE, "load", 0.5)
        )
        if len(grasp.arms) == 1:
            finger = trimesh.creation.box([0.3 * width, FINGER, 0.8 * width])
            finger.apply_translation([0, 0, -0.2 * width])
            palm = trimesh.creation.box([0.3 * width, 1.3 * width, FINGER])
            palm.apply_translation([0, 0, -0.6 * width])
            shapes += [scene.shape_of(finger, DARK, f"finger {side}") for side in (-1, 1)]
            shapes.append(scene.shape_of(palm, DARK, "finger 0"))
        points = path_points(load_path(scenario), None)
        size = max(grasp.arm.reach, 1.1 * float(np.linalg.norm(grasp.bases[-1].translation)))
        center = np.mean([points.mean(axis=0), *(b.translation for b in grasp.bases)], axis=0)
        self.scene = scene.Scene(
            shapes, [points], np.add(center, [0, 0, 0.2 * grasp.arm.reach]), size
        )

    def frame(self, row: Any, actual: Any | None = None, trail: Any | None = None) -> scene.Frame:
        """A row of telemetry. The load is that of `actual`, a row of the truth, if given."""
        actual = row if actual is None else actual
        center = np.array(actual["position"])
        squeeze = actual["force"]
        readouts = {
            "Phase": phase_name(row["phase"]),
            "Squeeze": f"{squeeze:.2f} N",
            "Target": f"{row['force_target']:.2f} N",
        }
        if not np.isfinite([*center, squeeze, *row["positions"]]).all():
            return scene.Frame({}, [], trail, readouts)
        poses = self._poses(row["positions"]) | {"load": pin.SE3(np.eye(3), center).homogeneous}
        length = min(self._arrow * squeeze, self.scene.size / 2)
        inward = [side * actual["normal"] for side in (-1, 1)] if length > 1e-3 else []
        arrows = [scene.Arrow(center - self._radius * n, length * n) for n in inward]
        return scene.Frame(poses, arrows, trail, readouts)

    def film(self, run: Run) -> scene.Film:
        """The whole run, beside a plot of the squeeze."""
        actual = actual_rows(run)

        def at(index: int) -> scene.Frame:
            trail = actual["position"][index :: -(index // TRAIL_POINTS + 1)]
            return self.frame(run.telemetry[index], actual[index], trail)

        return scene.Film(elapsed(run), at, "Squeeze (N)", actual["force"], caption(run))

    def _poses(self, positions: Array) -> dict[str, Any]:
        grasp = self._grasp
        poses: dict[str, Any] = {}
        q = positions[np.argsort(grasp.order)]
        for i, model in enumerate(grasp.models):
            bodies = body_poses(model, q[i * model.nq : (i + 1) * model.nq])
            bodies["0"] = grasp.bases[i].homogeneous
            poses |= {f"{i}.{body}": pose for body, pose in bodies.items()}
        for side in (-1, 0, 1) if len(grasp.arms) == 1 else ():
            shift = pin.SE3(np.eye(3), np.array([0, side * (q[-1] + FINGER) / 2, 0]))
            poses[f"finger {side}"] = (grasp.arm.tool_pose(q[:-1]) * shift).homogeneous
        return poses
