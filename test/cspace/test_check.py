"""The check passes what an arm can do, and names what it cannot."""

import re

import numpy as np
import pytest
from support.arms import ARMS, arm_scenario
from support.planted import PLANTED, POST, TABLE, line

from compliant_control.cspace.check import Check
from compliant_control.cspace.findings import KINDS
from compliant_control.offline import run_offline
from compliant_control.scenario import load_scenario
from compliant_control.share import share_directory

NAMES = sorted(file.stem for file in (share_directory() / "config").glob("*.yaml"))
SHIPPED = [name for name in NAMES if load_scenario(name).application is None]


def verdict_on(settings, name="default"):
    return Check(load_scenario(name, settings)).verdict()


def kinds(findings):
    return {found.kind for found in findings}


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_scenarios_pass(name):
    assert verdict_on({}, name).problems == []


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("surface", ["plane", "sphere"])
def test_every_arm_passes_on_the_table_that_it_stands_on(name, surface):
    table = {"type": "box", "center": [0, 0, -0.05], "size": [3, 3, 0.1]}
    verdict = Check(arm_scenario(name, surface, {"obstacles.table": table})).verdict()
    assert verdict.problems == verdict.warnings == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_problem_is_found_with_its_place(kind):
    problems = verdict_on(PLANTED[kind]).problems
    assert kinds(problems) == {kind}
    assert re.match(r"\d\.\d{3} m along the path, at \[.*\]: .*\. [A-Z].*\.$", problems[0].message)


def test_reach_ends_where_the_arm_is_stretched():
    (problem,) = verdict_on(PLANTED["reach"]).problems
    assert problem.place.point[0] == pytest.approx(np.sqrt(1.2**2 - 0.29**2), abs=1e-3)


def test_the_speed_that_it_suggests_passes():
    message = verdict_on(PLANTED["speed"]).problems[0].message
    speed = re.search(r"path.speed to ([\d.]+)", message)[1]
    assert verdict_on({**PLANTED["speed"], "path.speed": speed}).feasible


def test_torques_and_speeds_are_those_of_the_simulation():
    scenario = load_scenario("default", {"force.target": 60, "path.speed": 0.2})
    demands, rows = Check(scenario).verdict().demands, run_offline(scenario).telemetry
    rows = rows[(rows["progress"] > 0.1) & (rows["progress"] < 0.9)]
    most = np.maximum(np.abs(rows["torque"]).max(axis=0), demands.unloaded.max(axis=0))
    assert demands.torques.max(axis=0) == pytest.approx(most, rel=0.1)
    fastest = np.abs(rows["velocities"]).max(axis=0)
    assert np.abs(demands.velocities).max(axis=0) == pytest.approx(fastest, rel=0.05)


def test_a_brief_peak_of_the_force_counts():
    profile = [[0, 20], [0.5, 20], [0.501, 600], [0.502, 20]]
    assert kinds(verdict_on({"force.profile": profile}).problems) == {"torque"}


def test_a_high_condition_number_only_warns():
    ceiling = {**PLANTED["singularity"], "path": line([0.2, 0, 1.6], [0.01, 0, 1.6])}
    verdict = verdict_on(ceiling)
    assert verdict.feasible and kinds(verdict.warnings) == {"singularity"}


def test_a_constraint_that_no_joint_can_press_on_is_not_allowable():
    wall = {"type": "plane", "point": [0, -0.01, 0], "normal": [0, 1, 0]}
    settings = {"surface": wall, "path": line([0.2, -0.01, 1.6], [0, -0.01, 1.6])}
    assert any("not allowable" in problem.message for problem in verdict_on(settings).problems)


def test_the_margins_add_up():
    beside = {"obstacles.post": {**POST, "center": [0.8, 0.2, 0.6]}}
    for margins, feasible in (({"sensor": 0.04}, True), ({"sensor": 0.04, "thermal": 0.04}, False)):
        assert verdict_on({**beside, "margins": margins}).feasible == feasible


def test_an_elbow_in_the_workpiece_is_a_collision_that_another_pose_mends():
    check = Check(load_scenario("default", {"robot.posture": [0, -1, 0]}))
    assert "hits the workpiece" in check.verdict().problems[0].message
    assert check.verdict(check.other_start()).feasible


def test_an_arm_that_starts_inside_an_obstacle_is_refused():
    ball = {"type": "sphere", "center": [0, 0.7, 0.8], "radius": 0.05}
    (problem,) = verdict_on({"obstacles.ball": ball, "plant.start": [1.57, 0, -3]}).problems
    assert problem.message.startswith("Where the arm starts")


def test_a_joint_that_winds_runs_out_in_a_later_lap(tmp_path):
    urdf = load_scenario().robot.urdf.read_text().replace('"-3.1" upper="3.1"', '"-1" upper="14"')
    (tmp_path / "arm.urdf").write_text(urdf)
    circle = {"type": "circle", "center": [0, 0, 0.5], "radius": 0.8}
    settings = {"robot.urdf": tmp_path / "arm.urdf", "surface": TABLE, "path": circle}
    settings["plant.start"] = [0, 0.3, -2.5]
    assert verdict_on({**settings, "path.laps": 2}).feasible
    assert "Lower path.laps to 2" in verdict_on({**settings, "path.laps": 3}).problems[0].message
