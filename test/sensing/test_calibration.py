import re
from itertools import pairwise

import numpy as np
import pytest
import yaml
from support.poses import BIAS, CENTER, MASS, POSES, readings, scenario_with

from compliant_control.errors import CompliantControlError
from compliant_control.model.arm import Arm
from compliant_control.scenario import changed
from compliant_control.sensing.calibration import calibrate
from compliant_control.sensing.poses import still_poses

NOISY = {"plant.force_noise": 0.05}


def fit(scenario, poses=POSES, wrenches=None):
    wrenches = readings(scenario, poses) if wrenches is None else wrenches
    return calibrate(scenario, Arm(scenario), poses, wrenches)


@pytest.mark.parametrize("sign", ["on_tool", "by_tool"])
def test_exact_readings_give_the_truth(sign):
    result = fit(scenario_with({"sensor.sign": sign}))
    found = [result.tool_mass, *result.tool_center, *result.bias]
    assert found == pytest.approx([MASS, *CENTER, *BIAS], abs=1e-9)
    assert result.problem is None


def test_the_residual_is_the_noise():
    result = fit(scenario_with(NOISY))
    assert result.problem is None and result.tool_mass == pytest.approx(MASS, abs=0.01)
    assert result.force_residual == pytest.approx(0.05 * 3**0.5, rel=0.4)


def test_a_driver_that_takes_off_the_weight_leaves_only_a_bias():
    result = fit(scenario_with(NOISY | {"plant.tool_mass": 0}))
    assert result.problem is None and result.tool_mass < 0.01 and not result.tool_center.any()
    assert result.bias == pytest.approx(BIAS, abs=0.1)


@pytest.mark.parametrize(
    ("poses", "cause"),
    [
        (POSES[:2], "there are 2"),
        (POSES[0] + 0.03 * POSES, "hardly tilts"),
        (POSES[0] + POSES * [1, 0, 0, 0, 0, 0], "hardly tilts"),
        (POSES * [0, 0, 0, 0, 0.25, 0], "one line"),
    ],
)
def test_poses_that_are_too_alike_are_refused_with_advice(poses, cause):
    with pytest.raises(CompliantControlError, match=f"{cause}.*45°"):
        fit(scenario_with(), poses)


@pytest.mark.parametrize(
    ("truth", "kind"),
    [
        ({"plant.sensor_sign": "by_tool"}, "wrong_sign"),
        ({"plant.sensor_rpy": [0.3, -0.5, 1.3]}, "wrong_frame"),
        ({"plant.sensor_rpy": [3, 0.2, -1]}, "wrong_frame"),
        ({"plant.sensor_rpy": [0, 0, 0], "plant.sensor_sign": "by_tool"}, "wrong_frame"),
    ],
)
def test_a_wrong_sign_or_frame_is_named_and_the_advice_mends_it(truth, kind):
    scenario = scenario_with(NOISY | truth)
    wrenches = readings(scenario)
    problem = fit(scenario, wrenches=wrenches).problem
    assert problem.kind == kind
    advice = re.findall(r"(sensor\.\w+): (\[.*\]|\w+)", problem.message)
    mended = fit(changed(scenario, {k: yaml.safe_load(v) for k, v in advice}), wrenches=wrenches)
    assert mended.problem is None and mended.tool_mass == pytest.approx(MASS, abs=0.01)


def test_a_pose_in_contact_spoils_the_fit_and_stands_out():
    wrenches = readings(scenario_with(NOISY))
    wrenches[5, 2] += 8
    result = fit(scenario_with(), wrenches=wrenches)
    assert result.problem.kind == "poor_fit"
    assert np.linalg.norm(result.residuals, axis=1).argmax() == 5


@pytest.mark.parametrize("rate", [20, 500])
def test_a_log_gives_its_still_poses_and_nothing_between(rate):
    blend = (1 - np.cos(np.linspace(0, np.pi, 2 * rate)))[:, None] / 2
    legs = [[np.tile(a, (2 * rate, 1)), a + blend * (b - a)] for a, b in pairwise(POSES[:5])]
    log = np.vstack([part for leg in legs for part in leg])
    noisy = log + np.random.default_rng(0).normal(0, 5e-5, log.shape)
    stays = still_poses(noisy)
    assert len(stays) == 4
    for pose, rows in zip(POSES, stays, strict=False):
        assert np.abs(log[rows] - pose).max() < 1e-9


def test_an_arm_that_never_stops_has_no_still_pose():
    assert not still_poses(np.sin(np.linspace(0, 20, 10_000))[:, None] * POSES[0])
