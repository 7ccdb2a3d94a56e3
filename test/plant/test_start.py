"""The first pose, where the scenario gives none."""

from dataclasses import replace

import numpy as np
import pytest
from support.arms import ARMS, TOOL_RADIUS, arm_scenario

from compliant_control.errors import ScenarioError
from compliant_control.kernels import as_vec, norm
from compliant_control.model.arm import Arm
from compliant_control.plant.plant import Plant
from compliant_control.plant.start import start_positions
from compliant_control.scenario import load_scenario
from compliant_control.scenario.through import Spline
from compliant_control.task.described import make_surface
from compliant_control.task.laying import make_path
from compliant_control.task.path import sample
from compliant_control.task.surface import probe


def placed(scenario):
    """The arm, its first pose, and the tool's height over and distance from the path's start."""
    arm, surface = Arm(scenario), make_surface(scenario)
    q = start_positions(scenario, arm)
    start, axis = sample(make_path(scenario, surface), 0.0)
    pose = arm.tool_pose(q)
    assert np.all((arm.lower < q) & (q < arm.upper))
    if arm.aligns_tool:
        assert pose.rotation[:, 2] == pytest.approx(axis, abs=1e-3)
    position = as_vec(pose.translation)
    return arm, q, probe(surface, position)[0] - TOOL_RADIUS, norm(position - start)


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("surface", ["plane", "sphere"])
def test_every_arm_starts_above_and_beside_the_path_with_its_elbow_up(name, surface):
    arm, q, height, distance = placed(arm_scenario(name, surface))
    assert height == pytest.approx(0.03, abs=1e-4)
    assert distance == pytest.approx(0.105, abs=0.01)
    assert np.abs(q - arm.middle).max() <= np.pi
    beyond_shoulder = arm.joint_origins(q)[2:]
    assert beyond_shoulder[:, 2].min() > ARMS[name].top[2] + 0.05


@pytest.mark.parametrize("name", ["default", "six_joint"])
def test_the_shipped_scenarios_have_a_start(name):
    assert placed(load_scenario(name))[2] == pytest.approx(0.03, abs=1e-4)


def test_the_posture_chooses_the_branch():
    arm, q, _, _ = placed(arm_scenario("three_joint", overrides={"robot.posture": [0, -1, 0]}))
    assert arm.joint_origins(q)[2, 2] < 0.5


def test_in_a_tight_bowl_the_start_is_nearer():
    bowl = {"type": "sphere", "center": [0.8, 0, 0.55], "radius": 0.05, "concave": True}
    settings = {"surface": bowl, "path.center": [0.8, 0, 0.5], "path.radius": 0.01}
    _, _, height, distance = placed(arm_scenario("three_joint", overrides=settings))
    assert 0.002 < height < distance < 0.02


def test_the_tool_starts_clear_of_a_surface_that_is_far_too_high():
    plant = Plant(arm_scenario("three_joint", overrides={"plant.surface_offset": [0, 0, 0.05]}))
    assert not plant.wrench.any()


@pytest.mark.parametrize(
    ("start", "end", "problem"), [(3, 0.8, "reach the start of the path"), (0.8, 3, "follow")]
)
def test_a_path_out_of_reach_is_refused_with_the_fix(start, end, problem):
    line = {"type": "line", "start": [start, 0, 0.5], "end": [end, 0, 0.5]}
    with pytest.raises(ScenarioError, match=f"cannot {problem}.*Move the surface"):
        Plant(arm_scenario("three_joint", "plane", {"path": line}))


def test_a_path_of_many_turns_has_a_start():
    scenario = arm_scenario("panda")
    circle, angle = scenario.path, np.linspace(0, 2 * np.pi * 100, 2001)
    radius = circle.radius * np.linspace(1, 0.9, len(angle))
    points = circle.center + (radius * [np.cos(angle), np.sin(angle), 0 * angle]).T
    spiral = replace(scenario, path=Spline(waypoints=tuple(map(tuple, points.tolist()))))
    arm = Arm(spiral)
    tool = arm.tool_pose_and_jacobian(start_positions(spiral, arm))[0].translation
    assert np.linalg.norm(tool - points[0]) < 0.15
