"""Distances, and what stands in for shapes that a URDF lacks."""

import re

import numpy as np
import pytest

from compliant_control.cspace.check import Check
from compliant_control.errors import ScenarioError
from compliant_control.scenario import changed, load_scenario

STRETCHED = np.array([0, 0, -np.pi / 2])


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "sphere", "radius": 0.05},
        {"type": "box", "size": [0.1, 0.02, 0.02], "rpy": [0, 0, np.pi / 2]},
        {"type": "cylinder", "radius": 0.01, "length": 0.1, "axis": [0, 2, 0]},
    ],
)
def test_clearance_is_the_distance_less_the_margins(shape):
    margins = {"sensor": 0.001, "thermal": 0.002, "latency": 0.004}
    settings = {"obstacles.thing": {**shape, "center": [0.35, 0.12, 0.8]}, "margins": margins}
    scenario = load_scenario("default", settings)
    assert changed(scenario, {}) == scenario
    clearance = Check(scenario).collision.clearance(STRETCHED)
    assert clearance == pytest.approx(0.12 - 0.05 - 0.045 - 0.007, abs=1e-4)


def test_an_arm_can_hit_itself():
    nearest = Check(load_scenario()).collision.nearest(np.array([0, -1.2, -3.3]))
    assert nearest.distance < 0 and (nearest.part.body, nearest.other.body) == (1, 3)


def test_capsules_stand_in_for_missing_meshes(tmp_path):
    mesh = '<geometry><mesh filename="package://gone/link.stl"/></geometry>'
    urdf = re.sub("<geometry>.*?</geometry>", mesh, load_scenario().robot.urdf.read_text())
    (tmp_path / "arm.urdf").write_text(urdf)
    ball = {"type": "sphere", "center": [0, 0.35, 0.8], "radius": 0.01}
    settings = {"robot.urdf": tmp_path / "arm.urdf", "obstacles.ball": ball}
    check = Check(load_scenario("default", settings))
    verdict = check.verdict()
    assert verdict.feasible and "capsules stand in" in verdict.warnings[0].message
    assert not check.collision.is_free(np.array([np.pi / 2, 0, -np.pi / 2]))


@pytest.mark.parametrize(
    ("obstacles", "message"),
    [
        ([{"type": "box"}], "Give each a name"),
        ({"a": {"radius": 1}}, "a without a type"),
        ({"a": {"type": "bx"}}, "Did you mean box"),
        ({"a": {"type": "sphere", "center": [0, 0, 0]}}, "whose radius is missing"),
        ({"a": {"type": "sphere", "centre": [0, 0, 0]}}, "Did you mean center"),
        ({"a": {"type": "box", "size": [1, -1, 1]}}, "whose size item 2 must be"),
    ],
)
def test_a_bad_obstacle_is_named(obstacles, message):
    with pytest.raises(ScenarioError, match=message):
        load_scenario("default", {"obstacles": obstacles})
