"""Under position commands, the controller takes an arm that another has commanded."""

import numpy as np
import pytest
from support.position import ROWS, positioned
from support.takeover import take_over

from compliant_control import Controller
from compliant_control.applications import make_plant
from compliant_control.offline import run_offline


@pytest.mark.parametrize("row", ROWS)
def test_the_lift_sets_out_gently_from_the_last_command(row):
    scenario = positioned(row)
    commands, truth = take_over(scenario, 1.0)
    accelerations = np.diff(commands, 2, axis=0) * scenario.control.rate**2
    assert np.abs(accelerations).max() < 2
    assert truth["peak_force"].any()
    assert not truth["peak_force"][round(0.6 * scenario.control.rate) :].any()


def test_an_arm_that_is_jogged_does_not_rest_and_one_taken_as_it_stops_stays_there():
    scenario = positioned("ur_125")
    plant = make_plant(scenario)
    controller = Controller(scenario, autostart=False)

    def run(cycles):
        for _ in range(cycles):
            command = controller.step(plant.time, plant.positions, None, plant.wrench)
            plant.advance(command.positions)
        return command

    controller.stand_by()
    plant.hold()
    plant.jog([0.3, 0, 0, 0, 0, 0])
    run(50)
    assert not controller.at_rest
    plant.jog([0] * 6)
    taken_at = run(10).positions
    controller.take_over(None)
    plant.obey()
    assert np.abs(run(250).positions - taken_at).max() < 1e-3
    assert controller.at_rest and controller.warning is None


def test_an_arm_that_is_quicker_than_it_was_told_is_not_taken_for_stuck():
    overrides = {"driver.delay": 0.1, "plant.servo.lag": 0.02, "path.laps": 0.3}
    assert run_offline(positioned("ur_125", overrides=overrides)).completed
