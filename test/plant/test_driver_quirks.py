"""The controller in closed loop with what Isaac Sim and Franka do to their measurements."""

import numpy as np
from support.arms import arm_scenario
from support.loop import Loop

from compliant_control.plant.plant import Plant
from compliant_control.scenario import changed


def test_a_position_that_wraps_changes_nothing(tmp_path):
    scenario = arm_scenario("three_joint", "plane", {"control.rate": 500, "path.laps": 0.7})
    urdf = tmp_path / "endless.urdf"
    urdf.write_text(scenario.robot.urdf.read_text().replace('"revolute"', '"continuous"', 1))
    start = Plant(scenario).positions + np.array([2 * np.pi, 0, 0])
    scenario = changed(scenario, {"robot.urdf": urdf, "plant.start": start})
    usual, wrapping = (
        Loop(changed(scenario, {"plant.wraps_positions": wraps})).into_slide().run(3).telemetry
        for wraps in (False, True)
    )
    assert np.abs(np.diff(wrapping["positions"][:, 0])).max() > 12
    assert not wrapping["fault"].any()
    assert np.abs(wrapping["torque"] - usual["torque"]).max() < 0.01


def test_a_wrench_that_goes_blind_near_a_singularity_is_a_fault_and_no_lunge():
    franka = {"driver.adds_gravity": True, "sensor.sign": "by_tool", "limits.torque_rate": 900}
    line = {"type": "line", "start": [0.6, 0, 0.2], "end": [0.78, 0, 0.2]}
    blind = {"path": line, "plant.sensor_blind_below": 0.1}
    loop = Loop(arm_scenario("panda", "plane", franka | blind)).until_phase("slide")
    loop.until(lambda: not loop.plant.wrench.any(), 5)
    assert loop.command.phase == "slide" and loop.truth["force"][-1] > 15
    loop.until(lambda: loop.command.fault, 1).until_rest().assert_unloaded_and_still()
    assert loop.truth["peak_force"].max() < 3 * 20
    assert np.abs(np.diff(loop.telemetry["torque"], axis=0)).max() < 1.0
