"""URDFs as makers write them."""

import re

import numpy as np
import pytest

from compliant_control import load_scenario
from compliant_control.cspace.check import Check
from compliant_control.model.arm import Arm
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.share import share_directory

SIX = (share_directory() / "urdf/six_joint_arm.urdf").read_text()


def six_joint(tmp_path, text, settings=None):
    assert text != SIX
    (tmp_path / "arm.urdf").write_text(text)
    return load_scenario("six_joint", {"robot.urdf": tmp_path / "arm.urdf"} | (settings or {}))


def test_an_axis_may_have_further_attributes(tmp_path):
    assert Arm(six_joint(tmp_path, SIX.replace("<axis ", '<axis rpy="0 0 0" '))).size == 6


def test_a_placeholder_effort_does_not_bound_an_arm_that_takes_positions(tmp_path):
    text = re.sub(r'effort="[^"]*"', 'effort="1"', SIX)
    assert Check(six_joint(tmp_path, text, {"driver.interface": "position"})).verdict().feasible
    assert not Check(six_joint(tmp_path, text)).verdict().feasible


def test_the_default_servo_carries_a_heavy_arm(tmp_path):
    text = re.sub(r'(mass value|effort)="([^"]*)"', lambda m: f'{m[1]}="{10 * float(m[2])}"', SIX)
    scenario = six_joint(tmp_path, text, {"driver.interface": "position", "path.speed": 0.05})
    summary = summarize(run_offline(scenario))
    assert summary["completed"]
    assert summary["force_rms_error"] < 1


def test_tool_rpy_turns_a_flange_whose_x_points_out():
    plain = Arm(load_scenario("six_joint")).tool_pose(np.ones(6))
    settings = {"robot.tool_offset": [0.1, 0, 0], "robot.tool_rpy": [0, np.pi / 2, 0]}
    turned = Arm(load_scenario("six_joint", settings)).tool_pose(np.ones(6))
    assert turned.rotation[:, 2] == pytest.approx(plain.rotation[:, 0])
    assert turned.translation == pytest.approx(plain.translation + 0.1 * plain.rotation[:, 0])
