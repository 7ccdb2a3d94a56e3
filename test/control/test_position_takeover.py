"""A second controller, used as the guard uses it, takes an arm that was left pressing."""

import numpy as np
import pytest
from support.position import ROWS, positioned

from compliant_control import Controller
from compliant_control.applications import make_plant
from compliant_control.offline import run_offline
from compliant_control.plant.truth import TRUTH_DTYPE


def take_over(scenario, slid):
    """The first falls silent after sliding so many seconds. The guard's commands, and the truth."""
    rate = round(scenario.control.rate)
    plant = make_plant(scenario)
    first = Controller(scenario)
    guard = Controller(scenario, autostart=False)
    guard.stand_by()
    sliding = 0
    silent = 0
    while silent < max(3, rate // 100):
        measured = (plant.time, plant.positions, plant.velocities, plant.wrench)
        if sliding < slid * rate:
            last = first.step(*measured)
            assert last.fault is None
            sliding += last.phase == "slide"
        else:
            silent += 1
        guard.step(*measured)
        guard.note_applied(last.positions)
        plant.advance(last.positions)
    guard.take_over()
    commands = [last.positions] * 3
    truth = []
    for _ in range(3 * rate):
        command = guard.step(plant.time, plant.positions, plant.velocities, plant.wrench)
        commands.append(command.positions)
        plant.advance(command.positions)
        truth.append(plant.truth.copy())
    assert guard.at_rest
    return np.array(commands), np.array(truth).view(TRUTH_DTYPE)[:, 0]


@pytest.mark.parametrize("row", ROWS)
def test_the_lift_sets_out_gently_from_the_last_command(row):
    scenario = positioned(row)
    commands, truth = take_over(scenario, 1.0)
    accelerations = np.diff(commands, 2, axis=0) * scenario.control.rate**2
    assert np.abs(accelerations).max() < 2
    assert truth["peak_force"].any()
    assert not truth["peak_force"][round(0.6 * scenario.control.rate) :].any()


def test_an_arm_that_is_quicker_than_it_was_told_is_not_taken_for_stuck():
    overrides = {"driver.delay": 0.1, "plant.servo.lag": 0.02, "path.laps": 0.3}
    assert run_offline(positioned("ur_125", overrides=overrides)).completed
