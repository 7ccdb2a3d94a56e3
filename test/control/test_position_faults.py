"""A driver that pauses, and inputs that are false, under position commands."""

import numpy as np
import pytest
from support.mishaps import Cell, Mishap
from support.position import positioned
from support.position_mishaps import FALSE_INPUTS, gap, pause

from compliant_control.scenario import changed

ARMS = ("ur_500", "panda_100")


@pytest.mark.parametrize("row", ARMS)
@pytest.mark.parametrize("phase", ["move_to_start", "approach", "slide", "retract"])
def test_a_paused_driver_resumes_without_a_jump(row, phase):
    cell = Cell(positioned(row)).until_phase(phase).run(1.2 if phase == "slide" else 0.4)
    cell.plant.hold()
    assert gap(cell.run(1.0)) < 0.002
    assert gap(cell.run(2.0)) < 0.002
    cell.plant.obey()
    before = cell.truth["force"][-1]
    cell.forget().run(2.0)
    assert cell.command.fault
    assert cell.peak_force < before + 1
    assert cell.truth["speed"].max() < 0.1
    cell.until_rest(2).assert_unloaded_and_still()


@pytest.mark.parametrize("braking", [0.0, 0.3])
@pytest.mark.parametrize(
    ("row", "side", "draw"),
    [
        ("ur_500", "motor", 1),
        ("ur_500", "link", 11),
        ("ur_125", "link", 8),
        ("panda_100", "link", 1),
    ],
)
def test_nor_does_it_jump_after_the_arm_has_rung_or_braked(row, side, draw, braking):
    cell = Cell(positioned(row, side, draw=draw)).into_slide().run(0.2)
    left, rise = pause(cell, 1.0, braking)
    assert left < 0.002
    assert rise < 1


def test_a_paused_arm_that_is_jogged_off_a_soft_part_takes_the_command_along():
    cell = Cell(positioned("ur_125", overrides={"plant.stiffness": 1000})).into_slide()
    cell.plant.hold()
    pressed = cell.run(1).truth["force"][-1]
    cell.plant.jog([0, -0.05, 0, 0, 0, 0])
    cell.run(0.4).plant.jog([0] * 6)
    assert gap(cell.run(1.5)) < 0.002
    assert cell.truth["force"][-1] < pressed / 2


def test_the_command_does_not_chase_its_own_late_echo():
    mishap = Mishap("positions", "late", 0.2)
    cell = Cell(positioned("ur_125", "link", draw=11), [mishap]).into_slide().run(1.25)
    assert cell.forget().begin(mishap).run(4).peak_force < 2 * 15


@pytest.mark.parametrize("row", ARMS)
def test_the_command_goes_along_with_an_arm_that_is_jogged(row):
    cell = Cell(positioned(row), autostart=False).run(1)
    velocities = np.full(len(cell.plant.positions), -0.05)
    velocities[0] = 0.2
    cell.plant.hold()
    cell.plant.jog(velocities)
    assert gap(cell.run(1.4)) < 0.015
    cell.plant.jog(0 * velocities)
    assert gap(cell.run(1)) < 0.002
    cell.plant.obey()
    assert cell.forget().run(1).travel() < 0.003
    cell.controller.start()
    cell.into_slide()


@pytest.mark.parametrize("row", ARMS)
@pytest.mark.parametrize(("spoilt", "faults"), FALSE_INPUTS.values(), ids=FALSE_INPUTS)
def test_a_false_input_never_drags_the_arm_into_the_part(row, spoilt, faults):
    mishap = Mishap(*spoilt)
    cell = Cell(positioned(row), [mishap]).into_slide().run(0.5).forget().begin(mishap).run(4)
    assert cell.command.fault in faults
    assert cell.peak_force < 2 * 15
    assert cell.truth["force"][-1] == 0
    assert cell.travel() < 0.12


def test_late_readings_are_not_probed_for_good():
    mishap = Mishap("positions", "late", 0.2)
    cell = Cell(positioned("ur_125", "link", draw=8), [mishap]).until_phase("slide").run(1.8)
    assert cell.forget().begin(mishap).run(2.5).peak_force < 2 * 15
    assert cell.forget().run(1).travel() < 1e-4


def test_steps_that_are_taken_back_do_not_walk_into_the_part():
    mishap = Mishap("positions", "late", 0.3)
    cell = Cell(positioned("ur_500", draw=10), [mishap]).until_phase("slide").run(2.1)
    assert cell.forget().begin(mishap).run(6).peak_force < 2 * 15


def test_a_joint_that_was_shaken_and_has_rested_is_not_taken_for_stuck_as_it_sets_off():
    scenario = positioned("panda_100", "link", draw=1)
    cell = Cell(changed(scenario, {"driver.delay": None}), autostart=False)
    cell.controller.identify()
    assert cell.run(8).command.fault is None


def test_a_single_false_sample_is_bridged():
    mishap = Mishap("positions", "offset", 0.3, length=0.004, channel=1)
    cell = Cell(positioned("ur_500"), [mishap]).into_slide().forget().begin(mishap).run(1)
    assert cell.phases == ["slide"]
    assert cell.force_error() < 1.0


def test_a_sensor_that_dies_in_the_approach_stops_it():
    mishap = Mishap("wrench", "frozen")
    cell = Cell(positioned("ur_500"), [mishap]).until_phase("approach").run(0.5).begin(mishap)
    assert cell.until_fault() == "sensor_mismatch"
    assert cell.peak_force == 0
