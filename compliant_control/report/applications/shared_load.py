"""The figures, plots and 3D scene of a gripped load."""

from typing import Any

import numpy as np
import pinocchio as pin
import trimesh

from compliant_control.applications.shared_load import controller, plant
from compliant_control.applications.shared_load.grasp import make_grasp, settings_of
from compliant_control.applications.shared_load.task import load_path
from compliant_control.control.phases import PHASES
from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.report import frame, scene
from compliant_control.report.arm_shapes import DARK, arm_shapes
from compliant_control.report.charts import BLUE, GREEN, INK, ORANGE, SKY, axis, level, line
from compliant_control.report.frame import Html
from compliant_control.report.headline import NONE, Figure, verdict
from compliant_control.report.task_scene import TRAIL_POINTS, WORKPIECE
from compliant_control.report.timeline import Timeline, elapsed
from compliant_control.scenario import Scenario
from compliant_control.task.outline import path_points

FINGER = 0.008
"""The thickness of a jaw's finger, in metres."""


def figures(run: Run) -> dict[str, Any]:
    """Errors count from the moment that the load sets off along its path until it stops."""
    rows, result = run.telemetry, dict[str, Any]()
    moving = rows["speed"] > 0
    for name, error in zip(("force", "path"), _errors(run), strict=True):
        scored = np.abs(error[moving & np.isfinite(error)])
        result[f"{name}_rms_error"] = float(np.sqrt(np.mean(scored**2))) if len(scored) else None
        result[f"{name}_max_error"] = float(scored.max()) if len(scored) else None
    known = run.truth is not None and len(rows) > 0
    result["dropped"] = bool((_actual(run)["extra"][:, plant.HELD] == 0).any()) if known else None
    result["load_mass"] = float(rows["extra"][-1, controller.MASS]) if len(rows) else None
    return result


def headline(run: Run, summary: dict[str, Any]) -> list[Figure]:
    def error(label: str, name: str, unit: str, scale: float) -> Figure:
        rms, worst = summary[f"{name}_rms_error"], summary[f"{name}_max_error"]
        if rms is None:
            return Figure(label, NONE, "the load never set off")
        return Figure(label, f"{rms * scale:.3f} {unit}", f"at most {worst * scale:.3f} {unit}")

    mass, fate = summary["load_mass"], {True: "dropped", False: "held", None: NONE}
    return [
        error("Squeeze error, RMS", "force", "N", 1.0),
        error("Path error, RMS", "path", "mm", 1e3),
        Figure("Load", fate[summary["dropped"]], f"estimated at {mass:.2f} kg" if mass else ""),
        Figure("Cycles", str(summary["cycles"])),
    ]


def sections(timeline: Timeline) -> list[Html]:
    run, time, rows = timeline.run, timeline.time, timeline.run.telemetry
    assert run.scenario is not None
    settings, (force_error, path_error) = settings_of(run.scenario), _errors(run)
    squeeze = [line("measured", time, rows["force"], SKY)]
    friction = [line("measured", time, rows["extra"][:, controller.FRICTION_USED].clip(0, 2), SKY)]
    mass = [line("estimated", time, rows["extra"][:, controller.MASS], BLUE)]
    if run.truth is not None:
        squeeze.append(line("true", time, run.truth["force"], BLUE))
        used = run.truth["extra"][:, plant.FRICTION_USED].clip(0, 2)
        friction.append(line("true", time, used, BLUE))
        mass.append(level("true", time, [settings.mass * settings.plant.mass_scale], GREEN))
    squeeze.append(line("target", time, rows["force_target"], INK, dash="dash", width=1))
    friction.append(level("counted on", time, [settings.friction]))
    mass.append(level("given", time, [settings.mass], INK))
    moved = 1e3 * (_actual(run)["position"] - rows["position_target"][0])
    colours = (BLUE, ORANGE, GREEN)
    position = [line(name, time, moved[:, i], colours[i]) for i, name in enumerate("xyz")]

    def plot(name: str, traces: list[Any], title: str) -> Html:
        return timeline.plot(name, traces, axis(title), height=240)

    return [
        frame.section(
            "Squeeze",
            "The part of the fingers' forces that does not move the load.",
            plot("squeeze", squeeze, "Squeeze (N)"),
            plot("squeeze-error", [line("error", time, force_error, BLUE)], "Error (N)"),
        ),
        frame.section(
            "Path",
            "The error is the distance from the load's centre to where it should be at that time.",
            plot("position", position, "From the start (mm)"),
            plot("path-error", [line("error", time, 1e3 * path_error, BLUE)], "Error (mm)"),
        ),
        frame.section(
            "Grip",
            "The friction used is a finger's sliding force over its pressing force.",
            plot("friction", friction, "Friction used"),
            plot("mass", mass, "Load's mass (kg)"),
        ),
    ]


class Scene:
    def __init__(self, scenario: Scenario) -> None:
        grasp = self._grasp = make_grasp(scenario)
        width, reach = settings_of(scenario).width, grasp.arm.reach
        self._radius, self._arrow = width / 2, 0.4 * width / scenario.force.peak
        self._data = [model.createData() for model in grasp.models]
        one, _ = arm_shapes(grasp.arm, None if scenario.description else scenario.robot.urdf)
        shapes = [s._replace(body=f"{i}.{s.body}") for i in range(len(grasp.arms)) for s in one]
        ball = _shape(trimesh.creation.icosphere(3, width / 2), WORKPIECE, "load")
        shapes.append(ball._replace(opacity=0.5))
        if len(grasp.arms) == 1:
            finger = trimesh.creation.box([0.3 * width, FINGER, 0.8 * width])
            finger.apply_translation([0, 0, -0.2 * width])
            palm = trimesh.creation.box([0.3 * width, 1.3 * width, FINGER])
            palm.apply_translation([0, 0, -0.6 * width])
            shapes += [_shape(finger, DARK, f"finger {side}") for side in (-1, 1)]
            shapes.append(_shape(palm, DARK, "finger 0"))
        points = path_points(load_path(scenario), 0.0)
        size = max(reach, 1.1 * float(np.linalg.norm(grasp.bases[-1].translation)))
        center = np.mean([points.mean(axis=0), *(b.translation for b in grasp.bases)], axis=0)
        self.scene = scene.Scene(shapes, [points], np.add(center, [0, 0, 0.2 * reach]), size)

    def frame(self, row: Any, actual: Any | None = None, trail: Any | None = None) -> scene.Frame:
        actual = row if actual is None else actual
        center, squeeze, phase = np.array(actual["position"]), actual["force"], row["phase"]
        readouts = {
            "Phase": PHASES[int(phase)] if 0 <= phase < len(PHASES) else NONE,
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
        actual = _actual(run)

        def at(index: int) -> scene.Frame:
            trail = actual["position"][index :: -(index // TRAIL_POINTS + 1)]
            return self.frame(run.telemetry[index], actual[index], trail)

        caption = " ".join([verdict(run), *run.notes])
        return scene.Film(elapsed(run), at, "Squeeze (N)", actual["force"], caption)

    def _poses(self, positions: Array) -> dict[str, Any]:
        grasp, poses, n = self._grasp, dict[str, Any](), self._grasp.arm.size
        q = positions[np.argsort(grasp.order)]
        for i, (model, data) in enumerate(zip(grasp.models, self._data, strict=True)):
            pin.forwardKinematics(model, data, q[i * n : (i + 1) * n])
            placed = [grasp.bases[i], *list(data.oMi)[1:]]
            poses |= {f"{i}.{body}": np.array(pose.homogeneous) for body, pose in enumerate(placed)}
        for side in (-1, 0, 1) if len(grasp.arms) == 1 else ():
            shift = pin.SE3(np.eye(3), np.array([0, side * (q[-1] + FINGER) / 2, 0]))
            tool = self._data[0].oMi[n] * grasp.arm.tool_in_joint
            poses[f"finger {side}"] = np.array((tool * shift).homogeneous)
        return poses


def _actual(run: Run) -> Any:
    return run.telemetry if run.truth is None else run.truth


def _errors(run: Run) -> tuple[Array, Array]:
    rows, actual = run.telemetry, _actual(run)
    distance = np.linalg.norm(actual["position"] - rows["position_target"], axis=1)
    return actual["force"] - rows["force_target"], distance


def _shape(mesh: Any, colour: scene.Colour, body: str) -> scene.Shape:
    return scene.Shape(np.array(mesh.vertices), np.array(mesh.faces), colour, body)
