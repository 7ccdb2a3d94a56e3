"""Whatever is wrong with the joint states, their stamps or the driver, the arm does not slam."""

import logging

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.arms import arm_scenario
from support.loop import Loop, rough

from compliant_control import Controller, load_scenario
from compliant_control.control.phases import SLIDE


def sliding(overrides=None, arm="three_joint"):
    return Loop(arm_scenario(arm, overrides=overrides)).into_slide()


@pytest.mark.parametrize("arm", ["three_joint", "six_joint", "ur5", "panda", "xarm7"])
@pytest.mark.parametrize("adds", [True, False])
def test_a_mistake_about_who_adds_gravity_is_named_within_2_cm(arm, adds):
    loop = Loop(rough(arm, {"plant.adds_gravity": adds, "driver.adds_gravity": not adds}))
    loop.until(lambda: loop.command.fault).run(1.5)
    assert loop.command.fault == "gravity_mismatch"
    position = loop.truth["position"]
    assert np.linalg.norm(position - position[0], axis=1).max() < 0.02
    assert loop.truth["speed"][-1] < 0.002


def test_a_driver_that_adds_gravity_is_sent_none():
    loop = sliding({"driver.adds_gravity": True})
    assert np.abs(loop.telemetry["torque"][0]).max() < 1e-6
    assert loop.force_error() < 0.1


def test_another_joint_order_gives_the_same_torques():
    usual, order = sliding(arm="six_joint"), [4, 0, 5, 2, 1, 3]
    names = [usual.controller.joint_names[i] for i in order]
    rotors = [usual.controller.scenario.robot.rotor_inertia[i] for i in order]
    shuffled = sliding({"robot.joints": names, "robot.rotor_inertia": rotors}, "six_joint")
    assert np.array_equal(shuffled.telemetry["torque"], usual.telemetry["torque"][:, order])


@pytest.mark.parametrize("junk", [None, [], [np.nan] * 6, [0.0] * 6])
def test_missing_velocities_are_estimated_with_one_warning(junk, caplog):
    loop = Loop(rough("six_joint"))
    loop.meddle = lambda t, q, v, w: (t, q, junk, w)
    with caplog.at_level(logging.WARNING):
        assert loop.into_slide().run(1).force_error() < 0.3
    assert caplog.text.count("estimated from positions") == 1


def test_good_velocities_bring_no_warning():
    assert not Loop(rough("three_joint")).until_rest().controller.estimates_velocities


@pytest.mark.parametrize("junk", [np.nan, np.inf, -1e300])
@pytest.mark.parametrize("which", range(4), ids=["time", "positions", "velocities", "wrench"])
def test_one_bad_sample_is_bridged(which, junk):
    loop = sliding().forget()
    loop.meddle = lambda *inputs: [x + junk if i == which else x for i, x in enumerate(inputs)]
    loop.step()
    loop.meddle = None
    assert loop.run(0.5).phases == ["slide"]
    assert np.abs(loop.truth["force"] - 20).max() < 0.5


@pytest.mark.parametrize("arm", ["three_joint", "six_joint"])
@pytest.mark.parametrize("junk", [np.nan, np.inf])
def test_a_run_of_bad_positions_is_a_fault_and_poisons_nothing(arm, junk):
    loop = sliding(arm=arm)
    loop.meddle = lambda t, q, v, w: (t, q + junk, v + junk, w)
    assert loop.run(0.5).command.fault == "non_finite_input"
    assert loop.peak_force < 40
    loop.meddle = None
    loop.run(0.1).until_rest().controller.clear_fault()
    loop.controller.start()
    assert loop.forget().into_slide().force_error() < 0.1


def test_an_encoder_that_jumps_is_a_fault_and_no_lunge():
    loop = sliding()
    loop.meddle = lambda t, q, v, w: (t, np.add(q, [0, 0.3, 0]), v, w)
    assert loop.until_fault() == "position_jump"
    assert loop.peak_force < 40


def test_angles_that_wrap_are_no_jump():
    loop = sliding().forget()
    loop.meddle = lambda t, q, v, w: (t, q - 4 * np.pi * (q > 0), v, w)
    assert loop.run(3).phases == ["slide"]
    assert loop.force_error() < 0.05


@pytest.mark.parametrize("watched", [True, False], ids=["while it runs", "while it is off"])
def test_an_arm_moved_by_hand_starts_from_where_it_is(watched):
    loop = sliding()
    loop.controller.stop()
    before = loop.until_rest().plant.positions.copy()
    if watched:
        loop.push = np.array([45.0, 45.0, 0.0])
        loop.until(
            lambda: np.abs(loop.plant.positions - before).min(initial=1, where=[1, 1, 0]) > 0.02
        )
        loop.push = 0.0
    else:
        moved = {"plant.start": np.add(before, [0.3, 0.1, 0.1]).tolist()}
        loop.plant = Loop(arm_scenario("three_joint", overrides=moved)).plant
    there = loop.run(1.0).until_rest().plant.positions.copy()
    assert np.abs(there - before).max() > 0.01
    loop.forget().controller.start()
    loop.until_phase("move_to_start").run(0.02)
    assert loop.plant.positions == pytest.approx(there, abs=1e-3)
    assert np.abs(np.diff(loop.telemetry["torque"], axis=0)).max() < 0.5
    assert loop.into_slide().force_error() < 0.1


def test_slow_states_are_refused_by_their_rate():
    scenario = arm_scenario("three_joint")
    controller, q = Controller(scenario), Loop(scenario).plant.positions
    commands = [controller.step(i / 30, q, np.zeros(3), np.zeros(6)) for i in range(30)]
    assert {command.phase for command in commands} == {"hold", "fault"}
    assert commands[-1].fault == "slow_input"
    assert "30 Hz" in controller.fault_message


@pytest.mark.parametrize(
    ("stamp", "fault"),
    [(lambda t: t - 3, "time_jump"), (lambda t: t + 100, "stale_input"), (None, "stale_input")],
    ids=["back", "forward", "still"],
)
def test_time_that_jumps_in_mid_slide_stops_the_arm(stamp, fault):
    loop = sliding()
    stuck = loop.plant.time
    loop.meddle = lambda t, *rest: (stamp(t) if stamp else stuck, *rest)
    assert loop.until_fault() == fault
    assert loop.peak_force < 22


@pytest.mark.parametrize("name", ["default", "geared"])
def test_a_caller_may_step_at_eight_times_the_rate(name):
    scenario = load_scenario(name, {"control.rate": 500, "path.laps": 0.3})
    loop = Loop(scenario, load_scenario(name, {"control.rate": 4000})).until_rest()
    assert loop.controller.completed, loop.controller.fault_message
    assert loop.truth["speed"][loop.telemetry["phase"] == SLIDE].max() < 1.5 * scenario.path.speed


def test_time_that_jumps_while_the_arm_holds_changes_nothing():
    loop = Loop(arm_scenario("three_joint"), autostart=False)
    loop.meddle = lambda t, *rest: (t % 0.4 + 1000 * (t > 1), *rest)
    assert loop.run(2).phases == ["hold"]
    assert loop.truth["speed"].max() < 1e-6


NUMBER = st.one_of(st.floats(-3, 3), st.floats(), st.sampled_from([0.0, 1e5, -1e5, 1e-300]))


def vector(size):
    return st.one_of(st.lists(NUMBER, min_size=size, max_size=size), st.lists(NUMBER), st.none())


@pytest.mark.parametrize("overrides", [{}, {"driver.adds_gravity": True, "sensor.present": False}])
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_input_gets_a_finite_torque_within_the_limits(overrides, data):
    loop = Loop(arm_scenario("six_joint", overrides=overrides))
    loop.run(data.draw(st.sampled_from([0, 0.001, 0.6, 2, 3.8])))
    plant, controller = loop.plant, loop.controller
    limit, last = controller.arm.torque_limit, loop.command
    good = plant.positions, plant.velocities, plant.wrench
    for _ in range(data.draw(st.integers(1, 12))):
        inputs = [data.draw(st.one_of(st.just(x), vector(6))) for x in good]
        time = data.draw(st.one_of(st.just(plant.time), NUMBER, st.none()))
        pace = data.draw(st.sampled_from([0.001, 0.0, 1e-6, 0.04]))
        for repeat in range(data.draw(st.sampled_from([1, 4, 80]))):
            command = controller.step(time and time + pace * repeat, *inputs)
            assert np.all(np.abs(command.torque) <= limit)
            assert command.fault != "internal_error"
            if last is not None and last.torque.any():
                assert np.all(np.abs(command.torque - last.torque) <= 0.0501 * limit)
            last = command
