"""The whole task, in closed loop."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.loop import ROUGH, Loop

from compliant_control import Controller, load_scenario
from compliant_control.control.phases import MOVE
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed

LINE = {"type": "line", "start": [0.75, -0.08, 0.5], "end": [0.85, 0.08, 0.5]}
SURFACES = {
    "plane": {"type": "plane", "point": [0.8, 0, 0.5], "normal": [-0.3, 0.1, 1]},
    "bowl": {"type": "sphere", "center": [0.8, 0, 0.9], "radius": 0.4, "concave": True},
    "pipe": {"type": "cylinder", "center": [0.8, 0, 0.3], "radius": 0.2, "axis": [1, 0, 0]},
    "trough": {
        "type": "cylinder",
        "center": [0.8, 0, 0.7],
        "radius": 0.2,
        "axis": [1, 0, 0],
        "concave": True,
    },
    "torus": {"type": "torus", "center": [0.5, 0, 0.38], "radius": 0.3, "tube_radius": 0.12},
}


def figures(overrides):
    summary = summarize(run_offline(load_scenario("default", overrides)))
    assert summary["completed"], summary["fault_message"]
    return summary["force_rms_error"], summary["path_rms_error"], summary["overshoot"]


def test_the_phases_run_in_order_with_no_step_in_torque():
    loop = Loop(load_scenario()).until_rest()
    assert loop.controller.completed
    assert loop.phases == ["hold", "move_to_start", "approach", "press", "slide", "retract", "hold"]
    rows = loop.telemetry
    steps = np.abs(np.diff(rows["torque"], axis=0)).max(axis=1)
    assert steps[np.diff(rows["phase"]) != 0].max() < 0.3
    assert steps.max() < 3.0  # The most is in the tones that test the gearing.
    assert steps[rows["phase"][1:] != MOVE].max() < 2.0  # The answer to 6 N of friction.
    loop.assert_unloaded_and_still()


def test_the_force_term_presses_and_the_two_terms_make_the_torque():
    loop = Loop(load_scenario("default", {"plant.friction": 0})).into_slide()
    row = loop.telemetry[-1]
    jacobian = loop.controller.arm.tool_pose_and_jacobian(row["positions"])[1][:3]
    assert np.linalg.solve(jacobian.T, row["force_torque"]) == pytest.approx(
        -20 * row["normal"], abs=0.5
    )
    assert row["force_torque"] + row["motion_torque"] == pytest.approx(row["torque"])


@pytest.mark.parametrize("engine", ["pinocchio", "mujoco"])
@pytest.mark.parametrize(
    ("overrides", "required"),
    [
        ({}, (0.05, 1e-4, 0.1)),
        ({"path.speed": 0.3}, (0.1, 3e-4, 0.1)),
        (ROUGH, (0.3, 1e-4, 0.1)),
        (ROUGH | {"plant.mass_scale": 0.8, "plant.stiffness": 1e3}, (0.8, 4e-4, 0.1)),
        (ROUGH | {"plant.stiffness": 1e6}, (0.6, 1e-4, 0.25)),
    ],
    ids=["nominal", "fast", "rough", "soft", "hard"],
)
def test_accuracy(engine, overrides, required):
    assert np.all(np.less(figures(overrides | {"plant.engine": engine}), required))


@pytest.mark.parametrize("name", SURFACES)
def test_every_surface(name):
    assert np.all(np.less(figures({"surface": SURFACES[name], "path": LINE}), (0.05, 1e-4, 0.1)))


def test_corners_keep_the_force():
    loop = Loop(load_scenario("six_joint")).until_rest()
    assert loop.controller.completed
    assert loop.force_error() < 0.1


def test_a_profile_sets_the_force_along_the_path():
    loop = Loop(load_scenario("default", {"force.profile": [[0, 10], [0.5, 30], [1, 15]]}))
    rows = loop.until_phase("retract").telemetry
    moving = rows["speed"] > 0.05
    wanted = np.interp(rows["progress"], [0, 0.5, 1], [10, 30, 15])
    assert np.abs(loop.truth["force"] - wanted)[moving].max() < 0.3


def test_the_observer_is_what_cancels_a_mass_error():
    heavy = load_scenario("default", {"plant.mass_scale": 1.2})
    loop = Loop(heavy).into_slide()
    row = loop.telemetry[-1]
    weight = loop.controller.arm.gravity_torque(row["positions"])
    assert row["disturbance"] == pytest.approx(-0.2 * weight, abs=0.3)


def test_joint_friction_costs_less_once_it_is_learnt():
    loop = Loop(load_scenario("default", {"plant.joint_friction": [1, 3, 2], "path.laps": 2}))
    pipeline = loop.controller.system.pipeline
    loop.until_phase("slide").until(lambda: pipeline.generator.source.scaling.s > 0.62)
    first = loop.force_error()
    assert pipeline.estimate.friction == pytest.approx([1, 3, 2], rel=0.05)
    assert loop.forget().run(6).force_error() < first / 2


def test_the_way_to_the_start_goes_round_the_workpiece():
    loop = Loop(load_scenario("default", {"plant.start": [0.75, -0.25, -2.9], "path.laps": 0.1}))
    loop.until_phase("approach")
    assert loop.truth["peak_force"].max() == 0


def test_a_start_in_contact_lifts_off_first_and_is_not_tared():
    first = Loop(load_scenario()).into_slide()
    again = Loop(load_scenario("default", {"plant.start": first.plant.positions.tolist()}))
    again.into_slide()
    assert again.truth["peak_force"].max() < 22
    assert again.force_error() < 0.1


def test_steps_are_deterministic_and_blind_to_the_plant():
    scenario = arm_scenario("three_joint", overrides=ROUGH)
    rows = Loop(scenario).into_slide().telemetry
    step = Controller(changed(scenario, {"plant.mass_scale": 3, "plant.stiffness": 50})).step
    again = [step(r["time"], r["positions"], r["velocities"], r["wrench"]).torque for r in rows]
    assert np.array_equal(again, rows["torque"])


def test_torque_and_its_rate_stay_within_their_limits():
    limits = {"limits.torque": [200, 95, 200], "limits.torque_rate": 150, "force.target": 60}
    torque = Loop(load_scenario("default", limits)).run(6).telemetry["torque"]
    assert np.abs(np.diff(torque, axis=0)).max() == pytest.approx(0.15)
    assert np.abs(torque[:, 1]).max() <= 95
