"""What all plants share."""

import numpy as np
import pytest

from compliant_control import Controller
from compliant_control.applications import joint_names, make_plant
from compliant_control.errors import CompliantControlError
from compliant_control.scenario import load_scenario

on_every_plant = pytest.mark.parametrize(
    "name", ["default", "gripped_load", "shared_load", "stewart_platform", "juggling"]
)


def readings(plant):
    arrays = plant.positions, plant.velocities, plant.wrench, plant.motion, plant.truth
    return plant.time_ns, np.concatenate(arrays).tobytes()


@on_every_plant
def test_a_torque_that_is_no_number_is_refused_and_changes_nothing(name):
    plant, untouched = (make_plant(load_scenario(name)) for _ in range(2))
    torque = np.zeros(len(plant.joint_names))
    for bad in (np.nan, -np.inf, 1e13):
        with pytest.raises(CompliantControlError, match="Send finite numbers"):
            plant.advance([*torque[1:], bad])
    for _ in range(3):
        plant.advance(torque)
        untouched.advance(torque)
    assert plant.time == pytest.approx(3 * plant.period)
    assert readings(plant) == readings(untouched)


@on_every_plant
def test_plant_and_controller_have_the_scenarios_joints(name):
    scenario = load_scenario(name)
    names = joint_names(scenario)
    assert make_plant(scenario).joint_names == tuple(Controller(scenario).joint_names) == names
