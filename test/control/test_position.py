"""The task under position commands."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support.geared import score
from support.loop import Loop
from support.position import WAVES, derivatives, positioned

from compliant_control import Controller, load_scenario
from compliant_control.comparison.tuning import cost, first_gains
from compliant_control.errors import Refused, ScenarioError
from compliant_control.kernels import run as run_kernel
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import make_dynamics
from compliant_control.model.kinematics import make_chain, place_tool
from compliant_control.offline import run_offline
from compliant_control.plant.plant import Plant
from compliant_control.scenario import changed

POSITIONS = {
    "control.rate": 250,
    "driver.interface": "position",
    "driver.delay": 0.05,
    "plant.arm": "ur",
}


def completed(scenario):
    run = run_offline(scenario)
    assert run.completed, run.fault_message
    assert max(derivatives(run)) < 1 + 1e-6
    return run


@pytest.mark.parametrize(("row", "most"), [("ur_500", 0.7), ("ur_125", 1.6), ("panda_100", 1.9)])
def test_each_row_of_the_benchmark_keeps_its_force(row, most):
    figures = score(completed(positioned(row)))
    assert figures["force_rms_error"] < most
    assert figures["peak"] < 1.5


@pytest.mark.parametrize("row", ["ur_500", "panda_100"])
@pytest.mark.parametrize(("stiffness", "force"), [(300, 8), (3000, 15)])
def test_the_gains_follow_a_soft_part(row, stiffness, force):
    run = completed(
        positioned(row, overrides={"plant.stiffness": stiffness, "force.target": force})
    )
    assert run.telemetry["stiffness"][-1] == pytest.approx(stiffness, rel=0.3)
    assert score(run)["force_rms_error"] < 0.4
    assert score(run)["peak"] < 1.15


def test_an_arm_that_foam_does_not_damp_is_not_made_to_ring():
    run = completed(positioned("panda_100", "link", {"plant.stiffness": 1000}, draw=2))
    assert score(run)["peak"] < 1.15


def test_a_stiff_arm_touches_steel_gently():
    stiff = {"stiffness": 1e6, "transmission_error": 1e-6}
    plant = {"gearbox": stiff, "rotor_inertia": 30, "stiffness": 1e6}
    run = completed(positioned("ur_500", overrides={"plant": plant}))
    assert run.telemetry["stiffness"][-1] > 4e5
    assert score(run)["peak"] < 1.5


@pytest.mark.parametrize("name", ["unknown", "misplaced", "mesh", "breathing", "sander", "default"])
def test_the_shipped_scenarios_run_with_positions(name):
    figures = score(completed(load_scenario(name, POSITIONS)))
    assert figures["force_rms_error"] < 2.5


@pytest.mark.parametrize(
    "overrides",
    [
        {"control.rate": 100, "driver.delay": 0.15},
        {"plant.servo.lag": 0.05, "plant.servo.dead_time": 1},
        {"driver.delay": None, "plant.servo.lag": 0.04},
        {"plant.servo.dead_band": 1e-4, "plant.servo.repeats": 0.3},
        {"plant.servo.echoes": True, "plant.encoders.velocities": "none"},
        {"limits.joint_acceleration": 2, "limits.joint_jerk": 20},
        {"limits.joint_acceleration": 2, "limits.joint_jerk": 20, "plant.stiffness": 2000},
        {"plant.surface_offset": [0, 0, 0.003], "plant.force_noise": 0.6},
    ],
    ids=str,
)
def test_drivers_as_they_come(overrides):
    figures = score(completed(positioned("ur_500", overrides=overrides)))
    assert figures["force_rms_error"] < 2.0
    assert figures["duration"] < 25
    assert figures["peak"] < 1.5


def test_foreseeing_the_waves_beats_the_same_loop_without():
    wavy = positioned("ur_125", overrides=WAVES)
    ours = score(completed(wavy))["force_rms_error"]
    for law in ("velocity_pi", "admittance"):
        assert ours < 0.7 * score(completed(changed(wavy, {"control.law": law})))["force_rms_error"]


@pytest.mark.parametrize("periods", [160, 200])
def test_the_gearboxes_ripple_is_found_and_cancelled(periods):
    scenario = positioned("ur_125", overrides={"plant.gearbox.ripples": periods})
    loops = [Loop(scenario), Loop(scenario)]
    loops[1].controller.system.pipeline.law.canceller.quickest = 1e-3
    ours, without = (loop.into_slide().run(1).forget().run(3).force_error() for loop in loops)
    estimate = loops[0].controller.system.pipeline.estimate
    assert estimate.ripple_periods == periods
    assert np.hypot(*estimate.ripple[1]) == pytest.approx(5e-5, rel=0.35)
    assert ours < 0.7 * without


def test_the_admittance_law_settles_where_its_spring_balances_the_error():
    gains = {"mass": 20, "damping": 2000, "stiffness": 2000}
    settings = {"control": {"law": "admittance", "admittance": gains}, "plant.stiffness": 2000}
    loop = Loop(positioned("ur_500", overrides=settings | {"plant.arm": "rigid"}))
    touch = loop.until_phase("press").truth["force"][-1]
    assert loop.run(2.5).truth["force"][-1] == pytest.approx((15 + touch) / 2, abs=0.6)


def test_tuning_sets_out_from_the_gains_that_a_baseline_has_by_default():
    scenario = positioned("ur_500", overrides={"control.law": "velocity_pi"})
    given = changed(scenario, {"control.velocity_pi": first_gains("velocity_pi", scenario)})
    errors = [score(completed(each))["force_rms_error"] for each in (scenario, given)]
    assert errors[1] == pytest.approx(errors[0], rel=0.05)


def test_tuning_takes_no_run_for_a_fault_whose_whole_retreat_falls_within_one_chunk():
    for speed in (0.08, 0.09, 0.1):
        assert cost(positioned("panda_100", overrides={"path.speed": speed})) < 10


def test_a_urdf_without_inertias_or_efforts_is_enough():
    scenario = load_scenario("position")
    bare = re.sub(r"<inertial>.*?</inertial>", "", Arm(scenario).description, flags=re.DOTALL)
    bare = re.sub(r'effort="[^"]*"', 'effort="0"', bare)
    told = replace(changed(scenario, {"robot.rotor_inertia": 0}), description=bare)
    assert "inertia" not in bare
    loop = Loop(told, truth=scenario).into_slide().forget().run(2)
    assert loop.force_error() < 1.0


def test_commands_start_where_the_arm_is_and_not_at_a_placeholder():
    scenario = positioned("panda_100")
    plant = Plant(scenario)
    controller = Controller(scenario)
    assert controller.step(0.0, np.zeros(7), None, plant.wrench).positions is None
    command = controller.step(0.01, plant.positions, None, plant.wrench)
    assert command.positions == pytest.approx(plant.positions, abs=1e-12)
    assert not command.torque.any()


def test_the_slider_slows_the_path_and_keeps_the_force():
    loop = Loop(positioned("ur_500")).into_slide().run(0.5).forget()
    for share in (0.0, 0.4):
        loop.controller.scale_speed(share)
        assert loop.run(1.5).truth["speed"][-200:].mean() == pytest.approx(0.1 * share, abs=0.003)
    assert loop.force_error() < 0.8
    with pytest.raises(Refused, match="from 0 to 1"):
        loop.controller.scale_speed(50)


@pytest.mark.parametrize("row", ["ur_500", "panda_100"])
def test_the_reference_arm_has_the_kinematics_of_pinocchio(row):
    arm = Arm(positioned(row))
    q = np.random.default_rng(0).uniform(-2, 2, arm.size)
    placed = make_dynamics(arm)[0]
    run_kernel(place_tool, make_chain(arm), q, placed)
    pose, jacobian = arm.tool_pose_and_jacobian(q)
    assert tuple(placed.position) == pytest.approx(pose.translation, abs=1e-12)
    assert placed.rotation == pytest.approx(pose.rotation, abs=1e-12)
    assert placed.jacobian == pytest.approx(jacobian, abs=1e-12)


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"sensor.present": False}, "needs a force sensor"),
        ({"control.law": "hybrid"}, "admittance, velocity_pi"),
        ({"control.normal_damping": 50}, "control.force_bandwidth"),
        ({"control.force_bandwidth": 100}, "cannot keep stable"),
        ({"robot.coordinates": "joints"}, "driver.interface: effort"),
    ],
)
def test_what_positions_cannot_do_is_refused_with_the_fix(overrides, words):
    with pytest.raises(ScenarioError, match=words):
        Controller(load_scenario("position", overrides))
