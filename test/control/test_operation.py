"""Requests to a running controller."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.loop import Loop, rough

from compliant_control import CompliantControlError
from compliant_control.control.requests import prepare

SQUARE = [[0.75, -0.03, 0.5], [0.8, -0.03, 0.5], [0.8, 0.03, 0.5], [0.75, 0.03, 0.5]]


def three_joint(**options):
    return Loop(arm_scenario("three_joint", "plane"), **options)


def ask(loop, name, value=None):
    prepare(loop.controller, name, value)()
    return loop.forget()


def largest_step(loop):
    return np.abs(np.diff(loop.telemetry["torque"], axis=0)).max()


def test_it_holds_still_until_started():
    loop = Loop(rough("six_joint"), autostart=False).run(2)
    assert loop.phases == ["hold"]
    assert np.ptp(loop.truth["position"], axis=0).max() < 0.003
    assert ask(loop, "start").until_rest().controller.completed


@pytest.mark.parametrize("phase", ["move_to_start", "approach", "press", "slide"])
def test_a_stop_in_any_phase_retracts_and_holds(phase):
    loop = ask(three_joint().until_phase(phase).run(0.15), "stop").until_rest()
    assert (loop.command.phase, loop.controller.completed) == ("hold", False)
    assert loop.peak_force < 21
    loop.assert_unloaded_and_still()
    assert ask(loop, "start").into_slide().force_error() < 0.1


def test_force_speed_and_gains_blend_in():
    changes = {"force.target": 35, "path.speed": 0.2, "control.motion_bandwidth": 20}
    loop = ask(three_joint().into_slide(), "set", changes).run(1.0)
    assert loop.truth["force"][-1] == pytest.approx(35, abs=0.1)
    assert loop.truth["speed"][-1] == pytest.approx(0.2, abs=0.002)
    assert loop.controller.system.pipeline.mode.gains.motion == pytest.approx(20, abs=0.1)
    assert loop.peak_force < 35.5
    assert largest_step(loop) < 1.0


def test_a_streamed_force_is_followed():
    loop = three_joint().into_slide()
    for target in np.linspace(20, 4, 100):
        ask(loop, "force", float(target)).run(0.02)
        assert loop.truth["force"][-1] == pytest.approx(target, abs=1.0)
    assert loop.command.phase == "slide"


def test_a_target_replaces_a_profile():
    scenario = arm_scenario("three_joint", overrides={"force.profile": [[0, 10], [1, 30]]})
    loop = ask(Loop(scenario).into_slide(), "force", 12).run(2)
    assert loop.truth["force"][-1] == pytest.approx(12, abs=0.05)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("force", float("nan"), "force.target"),
        ("force", -3, "force.target"),
        ("force", 45, "Keep to 40 N"),
        ("set", {"force.target": 10, "path.speed": 2}, "limits.speed"),
        ("set", {"control.normal_damping": 2000}, "300 at most"),
        ("set", {"control.rate": 500}, "cannot change"),
        ("set", {"force.taget": 5}, "Did you mean force.target"),
        ("path", [[0.8, 0, 0.5]], "The new path"),
        ("path", [[0.8, 0, 0.5], [0.8, 0, 0.5]], "different points"),
        ("path", [[0.8, 0, 0.5], [0.8, float("nan"), 0.5]], "The new path"),
        ("start", None, "already running"),
        ("stat", None, "Did you mean start"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(name, value, message):
    loop = three_joint().run(0.5)
    before = loop.controller.scenario
    with pytest.raises(CompliantControlError, match=message):
        ask(loop, name, value)
    assert loop.controller.scenario is before


def test_a_new_path_in_mid_slide_is_reached_through_the_air():
    loop = ask(three_joint().into_slide(), "path", SQUARE).until_rest()
    assert loop.phases[:4] == ["slide", "retract", "hold", "move_to_start"]
    assert loop.controller.completed
    assert loop.truth["position"][-1, :2] == pytest.approx(SQUARE[-1][:2], abs=1e-3)
    assert loop.peak_force < 21.5


def test_a_new_path_does_not_start_an_arm_that_holds():
    loop = ask(three_joint(autostart=False).until_rest(), "path", SQUARE).run(1)
    assert loop.phases == ["hold"]
    first = ask(loop, "start").until_phase("slide").truth["position"][-1]
    assert first[:2] == pytest.approx(SQUARE[0][:2], abs=1e-3)
