"""A controller beside an arm that another one commands."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.loop import Loop, rough

from compliant_control import Controller, load_scenario


def replayed(controller, rows, informed=True):
    commands = []
    for row in rows:
        commands.append(
            controller.step(row["time"], row["positions"], row["velocities"], row["wrench"])
        )
        if informed:
            controller.note_applied(row["torque"])
    return commands


@pytest.mark.parametrize("geared", [False, True])
def test_a_shadow_that_is_told_the_commands_agrees_with_them(geared):
    scenario = load_scenario("geared_six_joint") if geared else rough("three_joint")
    rows = Loop(scenario).into_slide().telemetry
    shadow = Controller(scenario, shadow=True)
    torques = [command.torque for command in replayed(shadow, rows)]
    assert np.abs(torques - rows["torque"]).max() < 1e-6
    assert shadow.would_be_faults == []


def test_a_dry_run_lists_faults_and_goes_on():
    scenario = arm_scenario("three_joint")
    rows = Loop(scenario, autostart=False).run(3).telemetry
    shadow = Controller(scenario, shadow=True)
    commands = replayed(shadow, rows, informed=False)
    assert {command.fault for command in commands} == {None}
    assert commands[-1].phase == "approach"
    time, name, message = shadow.would_be_faults[0]
    assert (0 < time < 1, name, "off its path" in message) == (True, "path_error", True)


def test_a_shadow_starts_over_when_time_goes_back():
    scenario = arm_scenario("three_joint")
    rows = Loop(scenario).into_slide().telemetry
    shadow = Controller(scenario, shadow=True)
    first, second = replayed(shadow, rows), replayed(shadow, rows)
    assert [second[0].phase, second[500].phase, second[-1].phase] == [
        "hold",
        "move_to_start",
        "slide",
    ]
    assert second[-1].torque == pytest.approx(first[-1].torque, abs=3)


@pytest.mark.parametrize("arm", ["three_joint", "six_joint", "panda"])
@pytest.mark.parametrize("sensor", [True, False])
def test_a_stand_by_takes_over_in_mid_slide(arm, sensor):
    scenario = rough(arm, {"sensor.present": sensor, "plant.mass_scale": 1.1})
    loop, guard = Loop(scenario).into_slide(), Controller(scenario, autostart=False)
    guard.stand_by()
    rows = loop.telemetry
    replayed(guard, rows)
    guard.take_over()
    loop.forget().controller = guard
    assert loop.until_fault() == "guard_takeover"
    assert loop.peak_force < 28
    assert np.abs(loop.telemetry["torque"][0] - rows["torque"][-1]).max() < 4
