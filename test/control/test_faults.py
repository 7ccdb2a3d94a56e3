"""Faults of the task: each is named, latches, and ends with the tool unloaded and the arm still."""

import csv

import numpy as np
import pytest
from support.arms import arm_scenario
from support.loop import Loop

from compliant_control.control.faults import FAULTS, explain
from compliant_control.control.history import save_cycles
from compliant_control.errors import Refused
from compliant_control.share import share_directory


def three_joint(overrides=None, **options):
    return Loop(arm_scenario("three_joint", "plane", overrides), **options)


def pushed(loop, force):
    """Push on the tool, past the sensor."""
    jacobian = loop.controller.arm.tool_pose_and_jacobian(loop.plant.positions)[1]
    loop.push = jacobian[:3].T @ force
    loop.until(lambda: loop.command.fault, 5).push = 0.0
    return loop


@pytest.mark.parametrize(
    ("fault", "overrides"),
    [
        ("contact_not_found", {"plant.surface_offset": [0, 0, -0.1]}),
        ("unexpected_contact", {"plant.surface_offset": [0, 0, 0.025]}),
        ("speed_limit", {"limits.joint_speed": 0.3, "path.speed": 0.4}),
        ("unreachable", {"path.center": [3, 0, 0.5], "plant.start": [0, 0.5, -2]}),
        ("saturation", {"limits.torque": [5, 200, 200], "plant.friction": 0.6, "path.speed": 0.01}),
    ],
)
def test_a_task_that_cannot_be_done(fault, overrides):
    loop = three_joint(overrides)
    assert loop.until_fault() == fault
    assert loop.peak_force < 3 * 20


def test_a_surface_that_ends_is_contact_lost():
    truth = arm_scenario("three_joint", "plane", {"plant.surface_offset": [0, 0, -0.2]})
    loop = three_joint().into_slide()
    loop.plant._rig.world.surface.center = Loop(truth).plant._rig.world.surface.center
    assert loop.until_fault() == "contact_lost"
    assert loop.truth["position"][:, 2].min() > 0.48


def test_a_bump_is_too_much_force():
    loop = three_joint().into_slide()
    surface = loop.plant._rig.world.surface
    surface.center = surface.center._replace(z=surface.center.z + 0.001)
    assert loop.until_fault() == "force_limit"


def test_being_pushed_off_the_path():
    loop = three_joint({"limits.path_error": 0.001}).into_slide()
    assert pushed(loop, [0, 90, 0]).until_fault() == "path_error"


def test_a_collision_on_the_way_that_only_the_joints_feel():
    loop = three_joint().until_phase("move_to_start").run(0.2)
    assert pushed(loop, [0, 70, 0]).until_fault() == "unexpected_contact"


def test_missed_cycles_are_an_overrun():
    loop = three_joint().into_slide()
    for _ in range(1000):
        loop.step()
        loop.plant.advance(loop.command.torque)
    assert loop.until_fault() == "overrun"
    assert loop.peak_force < 25


def test_an_exception_in_the_step_ends_in_a_safe_torque(caplog):
    loop = three_joint().into_slide()
    evaluate, loop.controller.system.evaluate = loop.controller.system.evaluate, None
    loop.run(0.005).controller.system.evaluate = evaluate
    assert loop.until_fault() == "internal_error"
    assert loop.peak_force < 22
    assert caplog.text.count("The control step failed") == 1


def test_a_fault_latches_until_it_is_cleared_at_rest():
    loop = three_joint().into_slide()
    loop.controller.trip("overrun")
    with pytest.raises(Refused, match="not at rest"):
        loop.run(0.1).controller.clear_fault()
    assert loop.until_fault() == "overrun"
    with pytest.raises(Refused, match="overrun is latched"):
        loop.controller.start()
    loop.forget().controller.clear_fault()
    assert loop.run(0.2).phases == ["hold"]
    assert np.ptp(loop.telemetry["torque"], axis=0).max() < 0.01
    loop.controller.start()
    assert loop.until_rest().controller.completed


def test_a_fault_keeps_the_cycles_that_led_to_it(tmp_path):
    loop = three_joint().into_slide()
    assert len(loop.controller.fault_cycles) == 0
    loop.controller.trip("overrun")
    expected = loop.run(0.001).telemetry[-1000:]
    cycles = loop.until_rest().controller.fault_cycles
    assert np.array_equal(cycles, expected)
    file = tmp_path / "cycles.csv"
    save_cycles(cycles, loop.controller.joint_names, file)
    *_, before, last = csv.DictReader(file.read_text().splitlines())
    assert (before["phase"], before["fault"], last["fault"]) == ("slide", "", "overrun")
    assert float(last["torque.joint_2"]) == expected["torque"][-1, 1]
    with pytest.raises(FileExistsError):
        save_cycles(cycles, loop.controller.joint_names, file)


@pytest.mark.parametrize("fault", FAULTS[1:])
def test_every_fault_has_a_message_and_a_row_in_the_manual(fault):
    assert "{" not in explain(fault, 1.0)
    assert f"| `{fault}` |" in (share_directory() / "docs" / "faults.md").read_text("utf-8")
