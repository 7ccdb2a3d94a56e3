"""Powered tools and breathing tissue, on the defaults, on rigid and on geared arms."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.geared import SANDER, geared, score, told
from support.loop import Loop, rough

from compliant_control import load_scenario
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.offline import run_offline
from compliant_control.sensing.vibration import make_vibration, quieten


def tilt(run):
    """The largest angle of the estimated normal from the true one while sliding, in degrees."""
    alike = np.sum(run.telemetry["normal"] * run.truth["normal"], axis=1)
    return np.degrees(np.arccos(alike[run.telemetry["phase"] == SLIDE].min()))


@pytest.mark.parametrize(("rate", "hertz"), [(1000, 67), (1000, 167), (500, 150), (250, 167)])
def test_the_notch_finds_a_tone_and_its_harmonic_and_keeps_the_force(rate, hertz):
    vibration, passed = make_vibration(0), []
    for time in np.arange(0, 0.6, 1 / rate):
        phase = 2 * np.pi * hertz * time
        wrench = np.array([20 * np.cos(phase), 20 * np.sin(phase), 15 + np.cos(2 * phase), 0, 0, 0])
        quieten(vibration, wrench, 1 / rate)
        passed.append(wrench[:3])
    assert vibration.frequency / (2 * np.pi) == pytest.approx(min(hertz, rate - hertz), rel=0.01)
    assert np.abs(np.array(passed[-50:]) - [0, 0, 15]).max() < 0.6


def test_noise_and_a_contact_that_rings_are_no_vibration():
    noisy, ringing = make_vibration(0), make_vibration(0)
    ringing.normal = ringing.normal._replace(z=1.0)
    for step, noise in enumerate(np.random.default_rng(0).normal(0, 1, (1000, 6))):
        quieten(noisy, noise, 0.001)
        quieten(ringing, 10 * np.sin(0.45 * step) * np.array([0.3, 0, 1, 0, 0, 0]), 0.001)
        assert not (noisy.present or ringing.present)


@pytest.mark.parametrize(("kind", "side", "hertz"), [("franka", "link", 67), ("ur", "motor", 167)])
def test_a_sander_is_no_touch_and_tilts_no_normal(kind, side, hertz):
    arm_scenario("panda")
    run = run_offline(told(geared(kind, side, SANDER | {"plant.tool.frequency": hertz})))
    figures = score(run)
    assert figures["completed"], figures["fault_message"]
    assert figures["force_rms_error"] < 0.8
    assert run.truth["force"][run.telemetry["phase"] == PRESS][0] > 0
    assert tilt(run) < 2
    assert run.telemetry["vibration"][-1] == pytest.approx(hertz, rel=0.03)


@pytest.mark.parametrize(
    "tool",
    [
        {"vibration": 20, "axial": 1},
        {"vibration": 20, "rim_speed": 5, "start_time": 5},
        {"rim_speed": 5, "pull": 1},
    ],
    ids=["shakes along its axis", "starts in mid-slide", "only spins"],
)
def test_a_powered_tool_on_a_rigid_arm(tool):
    run = run_offline(rough("six_joint", {"plant.tool": tool, "plant.stiffness": 1.6e4}))
    assert run.completed, run.fault_message
    assert score(run)["force_rms_error"] < 0.8
    assert tilt(run) < (6 if "start_time" in tool else 2)  # Its run-up is too slow for the notch.


def test_the_shipped_sander_tares_and_comes_to_rest_while_it_runs():
    loop = Loop(load_scenario("sander", {"plant.sensor_bias": [0, 0, 3, 0, 0, 0]}), autostart=False)
    loop.run(1).until_rest().controller.tare()
    assert abs(loop.run(0.1).telemetry["force"][-1]) < 0.1


@pytest.mark.parametrize("arm", ["rigid", "ur"])
@pytest.mark.parametrize("rate", [0.17, 0.25, 0.3])
def test_tissue_that_breathes(arm, rate):
    settings = {"plant.arm": arm, "plant.relief.breathing_rate": rate, "driver.delay": None}
    run = run_offline(load_scenario("breathing", settings))
    figures = score(run)
    assert figures["completed"], figures["fault_message"]
    assert np.ptp(run.truth["position"][run.telemetry["phase"] == SLIDE, 2]) > 0.018
    assert figures["force_rms_error"] < 1.0
    assert figures["peak"] < 1.6  # The tissue rises into the tool at up to 19 mm/s.
    assert tilt(run) < 2
