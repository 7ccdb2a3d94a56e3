"""Joint states that freeze, or that contradict each other, are not fed back."""

from dataclasses import replace

import numpy as np
import pytest
from support.mishaps import TARGET, Mishap, cell_of

pytestmark = pytest.mark.parametrize("arm", ["rigid", "franka", "ur", "iiwa"])


def assert_gentle(cell):
    assert cell.peak_force < 3 * TARGET
    assert cell.truth["speed"].max() < 0.5


@pytest.mark.parametrize("seconds", [0.1, 0.4])
@pytest.mark.parametrize(
    ("input", "joint", "fault"),
    [
        ("states", None, "frozen_joints"),
        ("states", 1, "frozen_joints"),
        ("all", None, "stale_input"),
    ],
)
def test_a_freeze_is_named_and_outlived_without_a_driver(arm, input, joint, fault, seconds):
    cell = cell_of(arm).into_slide().forget()
    cell.begin(Mishap(input, "frozen", length=seconds, channel=joint))
    assert cell.run(seconds).until_fault() == fault
    assert "oint states" in cell.controller.fault_message
    assert_gentle(cell)
    assert not cell.controller.needs_driver
    cell.controller.clear_fault()
    cell.controller.start()
    assert cell.into_slide().command.fault is None


def test_a_freeze_inside_the_response_to_another_fault(arm):
    cell = cell_of(arm).into_slide().forget()
    cell.controller.trip("overrun")
    cell.run(0.02).begin(Mishap("states", "frozen", length=0.4)).run(0.4)
    assert cell.until_fault() == "overrun"
    assert "Since then: The joint states" in cell.controller.fault_message
    assert_gentle(cell)


@pytest.mark.parametrize("joint", [None, 1])
def test_a_long_freeze_hands_the_arm_back(arm, joint):
    cell = cell_of(arm, manager=True).into_slide().forget()
    cell.begin(Mishap("states", "frozen", channel=joint)).run(0.4)
    assert cell.handed_back
    cell.run(1).assert_unloaded_and_still()
    assert_gentle(cell)


@pytest.mark.parametrize(("input", "joint"), [("all", None), ("states", None), ("states", 2)])
@pytest.mark.parametrize("phase", ["approach", "slide"])
def test_a_freeze_that_begins_while_the_arm_stands(arm, input, joint, phase):
    cell = cell_of(arm, manager=True).until_phase(phase).forget()
    cell.begin(Mishap(input, "frozen", channel=joint)).run(3)
    assert cell.handed_back
    assert_gentle(cell)


def test_stamps_that_crawl(arm):
    cell = cell_of(arm).into_slide().forget()
    assert cell.begin(Mishap("time", "drift", -0.95)).run(1).peak_force < 2 * TARGET


@pytest.mark.parametrize("period", [2, 4])
def test_states_that_a_slow_driver_repeats_are_no_freeze(arm, period):
    cell = cell_of(arm, {"driver.delay": 0.008, "path.laps": 0.3})
    held = []

    def repeat(time, *states):
        if cell.plant.cycle % period == 0:
            held[:] = states[:2]
        return time, *held, states[2]

    cell.meddle = repeat
    assert cell.until_rest().controller.completed, cell.controller.fault_message


@pytest.mark.parametrize(
    "before", [Mishap("time", "offset", -5), Mishap("states", "missing", 0, 0.1)]
)
def test_the_zeros_of_a_driver_that_restarts_are_no_position(arm, before):
    cell = cell_of(arm, manager=True).into_slide().forget()
    cell.begin(Mishap("states", "zero"), replace(before))
    assert cell.run(0.4).handed_back
    assert_gentle(cell.run(1))


def test_velocities_that_come_back_false_from_a_short_gap(arm):
    cell = cell_of(arm, manager=True).into_slide().forget()
    cell.begin(Mishap("states", "missing", length=0.008), Mishap("velocities", "offset", -3))
    reports_none = arm == "iiwa"
    assert cell.run(1).command.fault == (None if reports_none else "joint_mismatch")
    assert_gentle(cell)


def test_a_position_that_runs_off(arm):
    cell = cell_of(arm, manager=True).into_slide().forget()
    cell.begin(Mishap("positions", "drift", 1.0, channel=1))
    assert cell.run(1).command.fault == "joint_mismatch"
    assert "joint 2" in cell.controller.fault_message
    assert_gentle(cell)


def test_an_arm_that_was_driven_into_the_part_unloads_once_the_states_are_back(arm):
    cell = cell_of(arm).until_phase("slide")
    jacobian = cell.controller.arm.tool_pose_and_jacobian(cell.plant.positions)[1]
    cell.begin(Mishap("states", "missing", length=0.5)).plant.hold()
    cell.plant.jog(np.linalg.pinv(jacobian) @ [0, 0, -0.01, 0, 0, 0])
    cell.run(0.4).plant.jog(np.zeros(len(jacobian.T)))
    assert cell.run(0.1).peak_force > 4 * TARGET
    cell.plant.obey()
    assert cell.run(2).until_fault() == "non_finite_input"
    cell.controller.clear_fault()


def test_an_arm_that_the_part_presses_on_after_a_fault_backs_off(arm):
    cell = cell_of(arm).into_slide()
    cell.controller.trip("overrun")
    surface = cell.until_rest().plant._rig.world.surface
    while cell.forget().run(0.01).peak_force < TARGET:
        surface.center = surface.center._replace(z=surface.center.z + 2e-4)
    assert cell.run(3).until_fault() == "overrun"
