"""The main job on arms with gearboxes, on the defaults, in every phase."""

import logging

import numpy as np
import pytest
from support.arms import ARMS, arm_scenario
from support.geared import CLASSES, SIDES, geared, score, told
from support.loop import Loop, rough

from compliant_control import load_scenario
from compliant_control.offline import run_offline
from compliant_control.scenario import changed

UNDAMPED = {"damping_time": 0.0001, "friction": 0.1}
MILD_RIPPLE = {"plant.gearbox.transmission_error": 4e-5}
"""More would hide the law's own error. benchmarks/geared.py runs the whole range."""


def on_every_class(test):
    return pytest.mark.parametrize("side", SIDES)(pytest.mark.parametrize("kind", CLASSES)(test))


def arm_of(kind, side, overrides=None):
    arm_scenario(CLASSES[kind][0])  # Skips the test if the URDF is not installed.
    return geared(kind, side, overrides)


@on_every_class
def test_told_only_the_rate_it_does_the_job(kind, side):
    run = run_offline(arm_of(kind, side, MILD_RIPPLE))
    figures = score(run)
    assert figures["completed"], figures["fault_message"]
    assert figures["force_rms_error"] < 1.5
    assert figures["path_rms_error"] < 1.5e-3
    assert figures["peak"] < 1.5
    assert run.telemetry["soft"].all()
    assert not run.telemetry["backoff"].any()


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("kind", ["franka", "ur"])
def test_told_the_rotors_and_the_delay_it_holds_a_tighter_bound(kind, side):
    figures = score(run_offline(told(arm_of(kind, side, MILD_RIPPLE))))
    assert figures["completed"], figures["fault_message"]
    assert figures["force_rms_error"] < 0.8


@pytest.mark.parametrize(
    "overrides",
    [
        {"plant.engine": "mujoco"},
        {"plant.stiffness": 1e6},
        {"plant.stiffness": 1e3},
        {"path.speed": 0.01, "path.laps": 0.15},
        {"control.rate": 250, "plant.delay": 0.004},
        {"plant.sensor.filter": 10},
        {"plant.sensor.rate": 100},
        {"plant.surface_offset": [0, 0, 0.006], "plant.surface_rpy": [0.05, 0, 0]},
        {"plant.relief.waves": 0.0002},
    ],
    ids=str,
)
def test_other_parts_sensors_and_rates(overrides):
    figures = score(run_offline(arm_of("franka", "link", overrides)))
    assert figures["completed"], figures["fault_message"]
    assert figures["force_rms_error"] < 1.5
    assert figures["peak"] < 1.5


@pytest.mark.parametrize("name", ["geared", "geared_six_joint"])
def test_the_shipped_scenarios(name):
    figures = score(run_offline(load_scenario(name)))
    assert figures["completed"], figures["fault_message"]
    assert figures["force_rms_error"] < 1.5


@on_every_class
def test_it_holds_before_it_knows_the_arm_and_settles_after_a_push(kind, side):
    loop = Loop(arm_of(kind, side), autostart=False).run(1)
    loop.push = 0.08 * loop.controller.arm.torque_limit
    loop.run(0.1).push = 0.0
    assert loop.truth["speed"].max() > 0.02
    loop.run(2).forget().run(1)
    assert loop.phases == ["hold"]
    assert loop.truth["speed"].max() < 0.002
    assert loop.controller.gearing == "unknown"


@on_every_class
def test_a_fault_unloads_the_tool_and_the_job_runs_again(kind, side):
    loop = Loop(arm_of(kind, side, {"path.laps": 0.4})).into_slide()
    assert loop.controller.gearing == "geared"
    loop.controller.trip("overrun")
    assert loop.until_fault() == "overrun"
    loop.controller.clear_fault()
    loop.controller.start()
    assert loop.until_rest().controller.completed
    assert loop.peak_force < 1.6 * 15


@on_every_class
def test_the_guard_takes_over_in_mid_slide(kind, side):
    loop = Loop(arm_of(kind, side)).into_slide().hand_to_guard().forget()
    assert loop.until_fault() == "guard_takeover"
    assert loop.peak_force < 1.6 * 15


@pytest.mark.parametrize("kind", ["franka", "ur"])
@pytest.mark.parametrize(
    ("factor", "fault"), [(-1, "wrench_sign"), (np.nan, "non_finite_input"), (0, "sensor_mismatch")]
)
def test_a_wrench_that_goes_bad_is_still_named(kind, factor, fault):
    loop = Loop(arm_of(kind, "link")).into_slide()
    loop.meddle = lambda t, q, v, w: (t, q, v, factor * w)
    assert loop.until_fault() == fault
    assert loop.peak_force < 3 * 15


@pytest.mark.parametrize("kind", ["franka", "ur"])
def test_a_mistake_about_who_adds_gravity_is_still_named(kind):
    loop = Loop(arm_of(kind, "link", {"plant.adds_gravity": False, "driver.adds_gravity": True}))
    loop.until(lambda: loop.command.fault).run(2)
    assert loop.command.fault == "gravity_mismatch"
    assert np.ptp(loop.truth["position"], axis=0).max() < 0.04
    assert loop.truth["speed"][-1] < 0.002


@pytest.mark.parametrize("mass_scale", [0.85, 1.15])
def test_a_wrong_weight_does_not_shake_light_rotors(mass_scale):
    light = {"plant.rotor_inertia": [0.2] * 4 + [0.07] * 3, "plant.delay": 0.004}
    scenario = arm_of("franka", "motor", light | {"plant.mass_scale": mass_scale})
    loop = Loop(scenario, autostart=False).run(2)
    assert loop.phases == ["hold"]
    assert not loop.telemetry["backoff"].any()
    assert np.ptp(loop.truth["position"], axis=0).max() < 0.01


@pytest.mark.parametrize("arm", ARMS)
def test_a_rigid_arm_shows_it_and_gets_the_rigid_law(arm):
    loop = Loop(rough(arm)).until_phase("approach")
    assert loop.controller.gearing == "rigid"
    assert loop.telemetry["soft"][[0, -1]].tolist() == [1, 0]


def test_a_declared_gearing_is_not_tested():
    def roughness(gearing):
        loop = Loop(load_scenario("geared", {"robot.gearing": gearing})).until_phase("approach")
        return np.ptp(np.diff(loop.telemetry["torque"][:, 0]))

    assert roughness("geared") < roughness("unknown") / 3


def test_both_laws_give_a_rigid_arm_the_same_two_terms():
    def terms(gearing):
        settings = {"robot.gearing": gearing, "robot.rotor_inertia": 1, "plant.friction": 0}
        loop = Loop(load_scenario("default", settings)).until_phase("slide").run(3)
        return loop.telemetry[-1]

    rigid, elastic = terms("rigid"), terms("geared")
    assert (rigid["soft"], elastic["soft"]) == (0, 1)
    assert elastic["force_torque"] == pytest.approx(rigid["force_torque"], abs=0.1)
    assert elastic["motion_torque"] == pytest.approx(rigid["motion_torque"], abs=0.1)


@pytest.mark.parametrize("velocities", ["measured", "differenced", "none"])
def test_encoders_of_14_bits(velocities):
    encoders = {"step": 2 * np.pi / 2**14, "velocities": velocities}
    figures = score(run_offline(rough("three_joint", {"plant.encoders": encoders})))
    assert figures["completed"], figures["fault_message"]
    assert figures["force_rms_error"] < (0.25 if velocities == "measured" else 0.9)


@pytest.mark.parametrize(
    ("kind", "side", "mistake"),
    [
        ("franka", "motor", {"robot.gearing": "rigid"}),
        ("ur", "link", {"robot.gearing": "rigid"}),
        ("franka", "motor", {"plant.delay": 0.02}),
        ("ur", "link", {"plant.gearbox": UNDAMPED, "robot.rotor_inertia": 3, "plant.delay": 0.008}),
    ],
    ids=str,
)
def test_an_oscillation_is_named_and_the_gains_back_off_before_anything_trips(
    kind, side, mistake, caplog
):
    with caplog.at_level(logging.WARNING):
        loop = Loop(arm_of(kind, side, mistake)).until_rest()
    assert "The arm oscillates" in caplog.text
    assert loop.controller.completed, loop.controller.fault_message


def test_an_oscillation_that_lower_gains_do_not_stop_is_a_fault_of_that_name():
    loop = Loop(arm_of("franka", "link"), autostart=False).run(1)
    limit = loop.controller.arm.torque_limit
    while not loop.command.fault and loop.plant.time < 5:
        loop.push = 0.3 * limit * np.sin(2 * np.pi * 8 * loop.plant.time) * (limit > 50)
        loop.step()
    assert loop.command.fault == "oscillation"
    assert "about 8 Hz" in loop.controller.fault_message
    loop.push = 0.0
    assert loop.until_fault() == "oscillation"


@pytest.mark.parametrize("draw", [7, 12])
def test_joints_that_stuck_in_the_press_do_not_throw_the_tool_off(draw):
    run = run_offline(told(geared("iiwa", "motor", {"path.laps": 0.3}, draw)))
    assert run.completed, run.fault_message


def test_the_scenarios_gains_scale_the_servo():
    usual = told(arm_of("ur", "motor", {"path.laps": 0.5}))
    slack = changed(usual, {"control.motion_bandwidth": 1})
    errors = [score(run_offline(scenario))["path_rms_error"] for scenario in (usual, slack)]
    assert errors[1] > 1.4 * errors[0]


@pytest.mark.parametrize(("side", "draw"), [("motor", 5), ("link", 6)])
def test_the_friction_of_an_upright_joint_is_not_taken_for_weight(side, draw):
    arm_scenario("ur5")  # Skips the test if the URDF is not installed.
    loop = Loop(geared("ur", side, draw=draw)).into_slide()
    loop.controller.trip("overrun")
    position = loop.until_rest().forget().run(3).truth["position"]
    assert np.linalg.norm(position - position[0], axis=1).max() < 0.002
