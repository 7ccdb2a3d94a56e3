from dataclasses import replace

import numpy as np
import pytest

from compliant_control.offline import run_offline
from compliant_control.scenario import load_scenario

trimesh = pytest.importorskip("trimesh")
from compliant_control.report.task_scene import TaskScene  # noqa: E402


def test_the_drawn_tool_touches_where_the_arrow_starts():
    settings = {"path.laps": 0.1, "robot.joints": ["joint_3", "joint_1", "joint_2"]}
    run = run_offline(load_scenario("default", settings))
    task, index = TaskScene(run.scenario), run.telemetry["speed"].argmax()
    frame, truth = task.film(run).frame(index), run.truth[index]
    tip = [shape for shape in task.scene.shapes if shape.body][-1]
    center = (frame.poses[tip.body] @ [*tip.vertices.mean(axis=0), 1])[:3]
    assert center == pytest.approx(truth["position"], abs=1e-4)
    ((start, vector),) = frame.arrows
    assert np.linalg.norm(task.scene.paths[0] - start, axis=1).min() < 3e-3
    assert vector / np.linalg.norm(vector) == pytest.approx(-truth["normal"])
    assert frame.trail[0] == pytest.approx(start)
    assert task.film(run).frame(0).arrows == []


@pytest.fixture
def meshed(tmp_path):
    """The three-joint arm, with a 7 m mesh on its base."""
    visual = '<visual><geometry><mesh filename="package://kit/base.stl" scale="7 1 1"/></geometry>'
    head, tail = load_scenario("default").robot.urdf.read_text().split("<visual>", 1)
    (tmp_path / "kit/urdf").mkdir(parents=True)
    (tmp_path / "kit/urdf/arm.urdf").write_text(f"{head}{visual}</visual><visual>{tail}")
    trimesh.creation.box([1, 1, 1]).export(tmp_path / "kit/base.stl")
    return load_scenario("default", {"robot.urdf": str(tmp_path / "kit/urdf/arm.urdf")})


def widest(scene):
    return max(np.ptp(shape.vertices[:, 0]) for shape in scene.shapes)


def test_a_mesh_is_found_in_its_package(meshed):
    scene = TaskScene(meshed).scene
    assert (widest(scene), scene.notes) == (pytest.approx(7), ())


def test_a_broken_mesh_becomes_a_stick(meshed, tmp_path):
    (tmp_path / "kit/base.stl").write_text("no mesh")
    scene = TaskScene(meshed).scene
    assert widest(scene) < 2 and "sticks" in scene.notes[0]


def test_a_urdf_from_a_bag_reads_no_file(meshed):
    scene = TaskScene(replace(meshed, description=meshed.robot.urdf.read_text())).scene
    assert widest(scene) < 2 and "--scenario" in scene.notes[0]
