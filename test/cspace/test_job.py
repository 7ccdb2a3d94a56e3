"""The check follows whole jobs, and a planned path is cut to what the arm can work."""

import json

import numpy as np
import pytest
from support.blocks import FLOOR, PART, job_on, line

from compliant_control import load_scenario
from compliant_control.cli.check import checked
from compliant_control.cspace import job as planning
from compliant_control.cspace.chain import Chain
from compliant_control.cspace.check import Check
from compliant_control.errors import ScenarioError
from compliant_control.model.arm import Arm
from compliant_control.scenario import changed
from compliant_control.task.described import make_surface

BALL = {"type": "ball", "radius": 0.01}
SHORT = line([0, -0.03, 0], [0, 0.03, 0])
STRIP = {"type": "cover", "spacing": 0.04, "region": [[-0.1, -0.06, -1], [0.7, 0.06, 1]]}


def planned(scenario):
    return planning.plan_job(scenario, Arm(scenario), make_surface(scenario))


def origins(job):
    return np.vstack([stroke.path.rows[1:-1, :3] for stroke in job.strokes])


def test_many_poses_at_once_are_those_of_pinocchio():
    arm = Arm(load_scenario("six_joint", {"robot.joint_offsets": 0.1}))
    poses = np.random.default_rng(0).uniform(-2, 2, (3, 6))
    chain = Chain(arm)
    for q, frames, rows in zip(
        poses, chain.frames(poses), chain.jacobians(poses, True), strict=True
    ):
        pose, jacobian = arm.tool_pose_and_jacobian(q)
        assert frames[-1] == pytest.approx(pose.homogeneous)
        assert rows == pytest.approx(
            np.vstack([jacobian[:3], 0.3 * pose.rotation.T @ jacobian[3:]])
        )


@pytest.mark.parametrize(
    ("kind", "step"),
    [
        ("reach", {"path": line([0, 0, 0], [0.9, 0, 0]), "force": {"target": 10}}),
        ("torque", {"path": SHORT, "force": {"target": 600}}),
    ],
)
def test_a_problem_in_a_later_step_is_named(kind, step):
    problems = Check(job_on(FLOOR, BALL, SHORT, step | {"name": "last"})).verdict().problems
    assert {problem.kind for problem in problems} == {kind}
    assert problems[0].message.startswith("Step 2 (last), stroke 2, ")


@pytest.mark.parametrize("side", [1, -1])
def test_the_wrist_starts_so_wound_that_a_heading_lasts(side):
    def around(laps):
        circle = {"type": "circle", "center": [0, 0, 0], "radius": 0.05, "normal": [0, 0, side]}
        return Check(job_on(FLOOR, BALL, SHORT, circle | {"heading": "path", "laps": laps}))

    verdict = around(0.4).verdict()
    assert verdict.feasible
    turning = verdict.course[np.array([which.step == 1 for which in verdict.course.which])]
    assert np.ptp(turning.q[:, -1]) == pytest.approx(0.8 * np.pi, abs=0.2)
    assert [problem.kind for problem in around(3).verdict().problems] == ["joint_limit"]


def test_a_cover_is_cut_at_the_end_of_reach_and_around_an_obstacle():
    center = PART + np.array([0.05, 0.08, 0.02])
    post = {"type": "sphere", "center": center.tolist(), "radius": 0.02}
    check = Check(job_on(FLOOR, BALL, STRIP, settings={"obstacles.post": post}))
    left = {part.reason: part.points for part in check.job.left_out}
    kept = origins(check.job)
    assert 0.8 < kept[:, 0].max() < left["out of the arm's reach"][:, 0].min() + 0.002
    assert np.linalg.norm(kept - center, axis=1).min() > 0.02 + 0.01 + 0.03
    assert len(left["where the arm comes too near an obstacle"])
    verdict = check.verdict()
    assert verdict.feasible
    (warning,) = (found.message for found in verdict.warnings if found.kind == "left_out")
    beyond = 100 * (1.25 - kept[:, 0].max()) / 0.8
    assert beyond - 3 < float(warning.split("leaves out ")[1].split()[0]) < beyond + 15


def test_a_plan_depends_on_neither_the_plant_nor_live_settings():
    scenario = job_on(FLOOR, BALL, STRIP)
    job = planned(scenario)
    assert planned(changed(scenario, {"plant.stiffness": 5000})) is job
    other = planned(job_on(FLOOR, BALL, {"path": STRIP, "speed": 0.3, "force": {"target": 5}}))
    assert np.array_equal(origins(other), origins(job))


def test_with_nothing_in_reach_the_page_still_shows_the_part(tmp_path):
    scenario = job_on(FLOOR, BALL, STRIP, settings={"part.position": [2, 0, 0]})
    with pytest.raises(ScenarioError, match=r"step 1: nothing .* 100% out of the arm's reach"):
        planned(scenario)
    outcome = checked(Check(scenario), tmp_path)
    (problem,) = json.loads(json.dumps(outcome.data))["problems"]
    assert (problem["kind"], problem["step"], problem["stroke"]) == ("reach", 1, None)
    assert "Left out: out of the arm's reach" in (tmp_path / "check.html").read_text("utf-8")


def test_what_a_file_holds_in_vain_is_a_warning():
    (warning,) = Check(load_scenario("deburring")).verdict().warnings
    assert warning.kind == "unused" and "plate.nc" in warning.message
