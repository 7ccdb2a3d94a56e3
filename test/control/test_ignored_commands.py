"""An arm that its driver holds, or another controller moves, stores nothing to be thrown by."""

import logging

import numpy as np
import pytest
from support.mishaps import TARGET, Mishap, cell_of

pytestmark = pytest.mark.parametrize("arm", ["rigid", "franka", "ur", "iiwa"])


def surplus(cell):
    """What the last command holds besides the model's weight, over the torque limits."""
    gravity = cell.controller.system.pipeline.estimate.gravity
    return np.abs((cell.command.torque - gravity) / cell.controller.arm.torque_limit).max()


def travel_once_obeyed(cell):
    cell.mishaps.clear()
    cell.plant.obey()
    return cell.forget().run(2).travel()


def jog(cell, seconds=1.0):
    cell.plant.hold()
    cell.plant.jog(np.resize([0.2, -0.1, 0.1], len(cell.plant.positions)))
    cell.run(seconds).plant.jog(np.zeros(len(cell.plant.positions)))
    return cell.run(1.0)


def test_a_start_before_the_switch(arm):
    cell = cell_of(arm).begin(Mishap("driver", "ignores"))
    assert cell.run(5).command.fault == "not_following"
    assert cell.controller.needs_driver
    assert surplus(cell) < 0.01
    assert travel_once_obeyed(cell) < 0.025
    cell.until_rest().controller.clear_fault()
    cell.controller.start()
    assert cell.until_rest().controller.completed


@pytest.mark.parametrize("phase", ["move_to_start", "approach", "slide", "retract"])
@pytest.mark.parametrize("seconds", [0.5, 3])
def test_a_program_that_stops_and_resumes(arm, phase, seconds):
    cell = cell_of(arm, {"path.laps": 0.3}).until_phase(phase).run(0.3)
    cell.begin(Mishap("driver", "ignores")).run(seconds)
    if seconds > 1:
        assert "does not follow" in f"{cell.controller.fault_message} {cell.controller.warning}"
    if cell.command.fault or cell.command.phase == "hold":
        assert travel_once_obeyed(cell) < 0.025
    else:
        travel_once_obeyed(cell)
    assert cell.truth["speed"].max() < 0.5
    assert cell.peak_force < 3 * TARGET


@pytest.mark.parametrize("wait", [0, 1], ids=["from the first state", "at rest"])
def test_another_controller_moves_the_arm_while_ours_holds(arm, wait, caplog):
    cell = cell_of(arm, {"plant.mass_scale": 1.0}, autostart=False).run(wait)
    with caplog.at_level(logging.WARNING):
        assert jog(cell).command.fault is None
    assert "does not follow" in caplog.text
    assert surplus(cell) < 0.005
    assert travel_once_obeyed(cell) < 0.002
    assert cell.controller.warning is None or cell.truth["speed"].max() < 0.002
    cell.controller.start()
    assert cell.until_rest().controller.completed


def test_the_weight_that_was_learnt_is_kept_through_a_jog(arm):
    cell = cell_of(arm, {"path.laps": 0.1}).until_rest()
    assert jog(cell, 0.5).command.fault is None
    assert travel_once_obeyed(cell) < 0.002


def test_a_dry_run_commands_the_weight_wherever_the_arm_is_moved(arm):
    cell = cell_of(arm, autostart=False, shadow=True)
    cell.plant.hold()
    assert surplus(jog(cell.run(1))) < 0.002
    assert not cell.controller.would_be_faults


def test_an_arm_that_was_moved_while_ours_stood_by_is_taken_where_it_is(arm):
    cell = cell_of(arm, autostart=False)
    cell.controller.stand_by()
    jog(cell).controller.take_over(None)
    assert travel_once_obeyed(cell) < 0.002
