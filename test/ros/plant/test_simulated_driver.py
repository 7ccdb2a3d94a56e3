"""plant_node's driver, without the node."""

import numpy as np
import pytest

from compliant_control import CompliantControlError, load_scenario
from compliant_control.applications import make_plant
from compliant_control.ros.plant.simulated_driver import COMMANDED, HOLDING, SimulatedDriver

CLEAR = {"plant.surface_offset": [0, 0, -10], "plant.start": [0, 0.5, 1]}


def moves(driver):
    """How far a joint gets in 0.2 s of zero torque, in radians."""
    before = driver.plant.positions.copy()
    for _ in range(200):
        driver.command(np.zeros(len(before)))
        driver.advance()
    return np.abs(driver.plant.positions - before).max()


def test_only_an_active_effort_controller_lets_the_arm_fall():
    driver = SimulatedDriver(make_plant(load_scenario("default", CLEAR)), active=False)
    assert moves(driver) < 1e-4
    driver.switch(COMMANDED)
    driver.run_program(False)
    assert driver.active is None and moves(driver) < 1e-4
    driver.run_program(True)
    assert driver.active == COMMANDED and moves(driver) > 0.1


def test_frozen_states_stand_while_the_arm_is_jogged():
    driver = SimulatedDriver(make_plant(load_scenario("default", CLEAR)), active=False)
    driver.freeze_states(True)
    driver.jog([0.5, 0, 0])
    assert moves(driver) > 0.05 and driver.joint_state[0][0] == pytest.approx(0, abs=1e-4)
    driver.freeze_states(False)
    assert driver.joint_state[0][0] > 0.05


def test_a_trajectory_sets_out_from_the_arm_and_is_dropped_at_a_switch():
    plant = make_plant(load_scenario("position"))
    driver = SimulatedDriver(plant, active=True, interface="position")
    start = plant.positions.copy()
    driver.follow(np.array([1.0]), start[None] + [0.1, 0, 0, 0, 0, 0])
    for controller in (COMMANDED, HOLDING, COMMANDED):
        driver.switch(controller)
        for _ in range(250):
            driver.advance()
        assert plant.positions[0] - start[0] == pytest.approx(0.047, abs=0.003)


@pytest.mark.parametrize(
    ("scenario", "active", "velocities", "words"),
    [
        ("default", COMMANDED, [0.1, 0, 0], "Switch to it first"),
        ("default", HOLDING, [0.1], "Give 3 numbers"),
        ("default", HOLDING, [np.nan, 0, 0], "Give 3 numbers"),
        ("stewart_platform", HOLDING, [0.0] * 6, "cannot be jogged"),
    ],
)
def test_a_bad_jog_is_refused(scenario, active, velocities, words):
    driver = SimulatedDriver(make_plant(load_scenario(scenario)), active=active == COMMANDED)
    with pytest.raises(CompliantControlError, match=words):
        driver.jog(velocities)
