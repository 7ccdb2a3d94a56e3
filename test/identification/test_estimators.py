"""Each estimator on signals that the plant did not make."""

import numpy as np
import pinocchio as pin
import pytest
from support.bags import DATA
from support.identified import TX40_COULOMB, TX40_VISCOUS, tx40_friction

from compliant_control import load_scenario
from compliant_control.identification.force_sensor import fit_force_sensor
from compliant_control.identification.log import Log, NotIdentified, log_dtype
from compliant_control.identification.margins import read_margins
from compliant_control.model.arm import Arm
from compliant_control.plant.start import start_positions

TX40 = DATA / "staubli_tx40"


@pytest.mark.skipif(not TX40.is_dir(), reason="needs the log in ../shared/data/staubli_tx40")
def test_the_friction_of_a_real_arm_is_the_published_one():
    coulomb, viscous = tx40_friction(TX40)
    assert coulomb == pytest.approx(TX40_COULOMB, rel=0.1)
    assert viscous == pytest.approx(TX40_VISCOUS, rel=0.1)


@pytest.mark.parametrize("weighs", [True, False])
def test_a_turned_and_late_sensor_that_feels_the_tools_inertia(weighs):
    scenario = load_scenario("six_joint")
    arm = Arm(scenario)
    tool = arm.model.addFrame(pin.Frame("probe", 6, 0, arm.tool_in_joint, pin.OP_FRAME))
    data = arm.model.createData()
    home = start_positions(scenario, arm)
    rates = np.array([3.0, 4.1, 5.3, 6.7, 2.2, 7.9])
    time = np.arange(0, 20, 0.004)[:, None]
    rpy = [0.3, -0.2, 2.0]
    forces = []
    for angle in rates * (time - 0.012):
        state = home + 0.1 * np.sin(angle), 0.1 * rates * np.cos(angle)
        pin.forwardKinematics(arm.model, data, *state, -0.1 * rates**2 * np.sin(angle))
        pull = -pin.getFrameClassicalAcceleration(arm.model, data, tool).linear
        pull += weighs * arm.tool_pose(state[0]).rotation.T @ scenario.robot.gravity
        forces.append(0.8 * pull @ pin.rpy.rpyToMatrix(*rpy))
    forces += np.random.default_rng(0).normal([2, 0, -1], 0.1, (len(time), 3))
    q = home + 0.1 * np.sin(rates * time)
    log = Log(0.004, q, q, np.pad(forces, [(0, 0), (0, 3)], constant_values=np.nan), q)
    sensor = fit_force_sensor(log, [slice(None)], scenario, arm)
    assert sensor.sign == "on_tool" and sensor.center is None
    assert sensor.mass == pytest.approx(0.8 * weighs, abs=0.01)
    assert sensor.rpy == pytest.approx(rpy, abs=0.01)
    assert sensor.delay == pytest.approx(0.012, abs=0.001)
    assert sensor.bias[:3] == pytest.approx([2, 0, -1], abs=0.1)


def test_margins_of_coupled_loops_are_those_of_the_closed_form():
    hertz = np.geomspace(0.2, 100, 500)
    s = 2j * np.pi * hertz[:, None, None]
    mixing = np.array([[1.0, 0.7], [-0.4, 1.0]])
    loop = mixing @ np.diag([5.0, 20.0]) @ np.linalg.inv(mixing) * np.exp(-0.03 * s) / s
    margins = read_margins("loop", {}, hertz, loop)
    assert margins.gain == pytest.approx(np.pi / 2 / 0.03 / 20, rel=0.01)
    assert margins.phase == pytest.approx(90 - np.degrees(20 * 0.03), abs=0.3)
    assert not margins.are_slim and read_margins("loop", {}, hertz, 3 * loop).are_slim


def test_a_log_bridges_gaps_and_repeats_and_refuses_too_few_rows():
    arm = Arm(load_scenario("default"))
    rows = np.zeros(200, log_dtype(3))
    rows["time"] = np.arange(200) * 0.002
    rows["positions"] = rows["time"][:, None]
    rows["positions"][50] = rows["positions"][49]
    rows["positions"][80] = np.nan
    log = Log.of(np.delete(rows, [120, 121]), arm)
    assert log.q[:, 0] == pytest.approx(rows["time"])
    with pytest.raises(NotIdentified, match="has 5 joint states"):
        Log.of(rows[:5], arm)
