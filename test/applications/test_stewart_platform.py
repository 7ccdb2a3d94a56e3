"""The platform in closed loop."""

import numpy as np
import pytest

from compliant_control import Controller, load_scenario
from compliant_control.applications import make_plant
from compliant_control.applications.stewart_platform.report import residual, sections
from compliant_control.applications.stewart_platform.scene import Scene
from compliant_control.errors import ScenarioError
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.report.timeline import Timeline
from compliant_control.ros.simulation import run_nodes

QUICK = {"control.rate": 200, "application.duration": 2, "plant.swell.rise_time": 1}


def platform(settings):
    return load_scenario("stewart_platform", settings)


def drive(controller, plant, seconds, motion=lambda m: m, strokes=lambda q: q):
    for _ in range(round(seconds / plant.period)):
        controller.note_motion(motion(plant.motion))
        command = controller.step(
            plant.time, strokes(plant.positions), plant.velocities, plant.wrench
        )
        assert abs(command.torque).max() <= 4000
        plant.advance(command.torque)
    return command


def test_the_top_stays_still_and_beats_the_baseline():
    run = run_offline(platform({"application.duration": 4}))
    summary = summarize(run)
    assert (summary["completed"], summary["fault"]) == (True, None)
    assert summary["base_rms_motion"] > 0.03
    assert summary["residual_motion"] <= min(0.02, summary["baseline_residual_motion"] / 3)
    assert summary["baseline_residual_motion"] < 0.05
    assert "baseline" in "".join(sections(Timeline(run)))

    view = Scene(run.scenario)
    poses = view.film(run).frame(900).poses
    assert poses.keys() == {shape.body for shape in view.scene.shapes}
    balls = [np.linalg.solve(poses["top"], poses[f"leg{k}_3"])[:3, 3] for k in range(6)]
    assert np.linalg.norm(balls, axis=1) == pytest.approx(0.6)
    film, disc = view.film(run), next(s for s in view.scene.shapes if s.body == "base")
    assert [film.frame(i).readouts["Phase"] for i in (900, -1)] == ["work", "hold"]
    bases = [film.frame(i).poses["base"] for i in range(0, len(film.times), 50)]
    lowest = min((disc.vertices @ base[2, :3] + base[2, 3]).min() for base in bases)
    assert view.scene.floor < lowest < 0


@pytest.mark.parametrize("law", ["inverse_dynamics", "inverse_kinematics"])
def test_it_faults_and_stops_before_the_stroke_runs_out(law):
    rough = {"plant.swell.translation": 0.25, "application.duration": 10, "application.law": law}
    run = run_offline(platform(rough | {"control.rate": 250}))
    assert (run.completed, run.fault) == (False, "stroke_limit")
    assert 0.25 < abs(run.telemetry["positions"]).max() < 0.33
    assert abs(run.telemetry["velocities"][-1]).max() < 0.02


@pytest.mark.parametrize("part", [slice(0, 13), slice(13, 16)], ids=["odometry", "imu"])
def test_a_silent_sensor_stops_the_legs_and_the_task_can_start_again(part):
    scenario = platform(QUICK)
    controller, plant = Controller(scenario), make_plant(scenario)
    silence = np.zeros(16)
    silence[part] = np.nan
    assert drive(controller, plant, 1.1).fault is None
    assert drive(controller, plant, 1.0, lambda motion: motion + silence).fault == "stale_input"
    controller.clear_fault()
    controller.start()
    assert drive(controller, plant, 1.2).phase == "work"


def test_strokes_of_no_pose_are_a_fault():
    scenario = platform(QUICK)
    controller, plant = Controller(scenario), make_plant(scenario)
    assert (
        drive(controller, plant, 0.1, strokes=lambda q: q + 5 * np.eye(6)[2]).fault
        == "stroke_limit"
    )
    assert "Leg 3" in controller.fault_message


def test_a_calm_sea_has_no_residual():
    calm = {"plant.swell.translation": 0, "plant.swell.rotation": 0}
    run = run_offline(platform(QUICK | calm))
    assert (run.completed, residual(run)) == (True, None)


def test_a_payload_beyond_the_legs_is_refused():
    with pytest.raises(ScenarioError, match="payload_mass"):
        Controller(platform({"application.payload_mass": 3000}))


def test_the_nodes_in_lockstep_equal_offline():
    scenario = platform(QUICK | {"driver.lockstep": True})
    offline, nodes = run_offline(scenario), run_nodes(scenario)
    assert (nodes.completed, nodes.fault) == (True, None)
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()
