"""A second controller, used as the guard uses it, takes an arm that was left pressing."""

import numpy as np

from compliant_control import Controller
from compliant_control.applications import make_plant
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
