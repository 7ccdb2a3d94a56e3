"""Joint offsets from a calibration."""

import numpy as np
import pytest

from compliant_control.model.arm import Arm
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import load_scenario


def test_the_model_takes_reported_positions():
    offsets, q = np.linspace(-0.1, 0.2, 6), np.linspace(0.3, 0.9, 6)
    plain = Arm(load_scenario("six_joint"))
    shifted = Arm(load_scenario("six_joint", {"robot.joint_offsets": offsets}))
    assert shifted.tool_pose(q).isApprox(plain.tool_pose(q + offsets))
    assert shifted.gravity_torque(q) == pytest.approx(plain.gravity_torque(q + offsets))
    assert shifted.upper == pytest.approx(plain.upper - offsets)


def test_they_bring_the_true_tool_back_on_its_path():
    def error(told):
        settings = {"plant.joint_offsets": [0.01, 0, 0], "robot.joint_offsets": [told, 0, 0]}
        run = run_offline(load_scenario("default", {**settings, "path.laps": 0.2}))
        return summarize(run)["path_rms_error"]

    assert error(0.01) < 5e-4 < 4e-3 < error(0)
