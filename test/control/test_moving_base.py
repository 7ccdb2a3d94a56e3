"""The task on a base that sways."""

import numpy as np
import pinocchio as pin
import pytest
from support.free_flyer import floating, floating_state
from support.loop import Loop

from compliant_control import load_scenario
from compliant_control.errors import ScenarioError
from compliant_control.plant.swell import Swell
from compliant_control.report.task_scene import TaskScene

SHORT = {"path.length": 0.05, "path.width": 0.03, "plant.swell.rise_time": 1}


def swaying(overrides=None):
    return load_scenario("swaying_base", SHORT | (overrides or {}))


@pytest.fixture(scope="module")
def finished():
    loop = Loop(swaying({"plant.swell.rate": 100}))
    return loop.until(lambda: loop.controller.completed or loop.command.fault).run(1.0)


def test_it_holds_the_force_and_then_stays_clear_and_still(finished):
    assert finished.controller.completed, finished.controller.fault_message
    assert finished.force_error() < 0.5
    assert finished.peak_force < 1.3 * 15
    last = finished.truth[-1000:]
    assert last["peak_force"].max() == 0
    assert np.ptp(last["position"], axis=0).max() < 0.003


def test_the_view_draws_the_tool_where_it_truly_is(finished):
    arm, row = finished.controller.arm, finished.telemetry[-1]
    poses = TaskScene(finished.controller.scenario).frame(row).poses
    tool = (poses[str(arm.size)] @ arm.tool_in_joint.homogeneous)[:3, 3]
    assert np.linalg.norm(poses["0"][:3, 3]) > 0.01
    assert tool == pytest.approx(finished.truth["position"][-1], abs=3e-4)


def test_the_deck_sways_above_the_floor(finished):
    view = TaskScene(finished.controller.scenario)
    corners = np.vstack([shape.vertices for shape in view.scene.shapes if shape.body == "0"])
    bases = [view.frame(row).poses["0"] for row in finished.telemetry[::100]]
    assert view.scene.floor < min((corners @ base[2, :3] + base[2, 3]).min() for base in bases) < 0


def test_the_plant_obeys_the_dynamics_of_a_free_flyer_while_it_slides():
    exact = {"plant.mass_scale": 1, "plant.velocity_noise": 0, "plant.force_noise": 0}
    scenario = swaying(exact | {"plant.swell.lowest": 0.5, "plant.swell.translation": 0.01})
    loop = Loop(scenario).until_phase("slide").run(0.3).forget().run(0.2)
    arm, rows, swell = loop.controller.arm, loop.telemetry, Swell(scenario)
    model, tool = floating(arm)
    data, misses = model.createData(), []
    for before, now, after, truth in zip(
        rows[1:], rows[2:], rows[3:], loop.truth[2:], strict=False
    ):
        a = (after["velocities"] - before["velocities"]) / 0.002
        full = floating_state(swell.at(now["time"]), now["positions"], now["velocities"], a)
        needed = pin.rnea(model, data, *full)[6:] + arm.rotor_inertia * a
        jacobian = pin.computeFrameJacobian(model, data, full[0], tool, pin.LOCAL)
        misses.append(needed - (jacobian.T @ now["wrench"])[6:])
        pin.forwardKinematics(model, data, full[0])
        pose = pin.updateFramePlacement(model, data, tool)
        assert truth["position"] == pytest.approx(pose.translation, abs=1e-7)
        slip = jacobian @ full[1]
        slip = slip[:3] + np.cross(slip[3:], -0.01 * pose.rotation.T @ truth["normal"])
        assert now["wrench"][:3] @ slip == pytest.approx(
            -0.3 * truth["force"] * np.linalg.norm(slip), rel=0.05
        )
    applied = (rows["torque"][:-3] + rows["torque"][1:-2]) / 2
    assert np.abs(np.mean(misses - applied, axis=0)).max() < 0.005


def spoil(where, value):
    def measure(motion):
        motion[where] += value
        return motion

    return measure


@pytest.mark.parametrize(
    "measure",
    [lambda _: None, spoil(slice(13, 16), np.inf), spoil(2, 0.05), spoil(6, -0.5)],
    ids=["silent", "no accelerometer", "a jump", "no unit quaternion"],
)
def test_a_bad_measurement_is_a_fault_that_leaves_the_tool_clear(measure):
    loop = Loop(swaying()).until_phase("slide").run(0.3).forget()
    loop.measure = measure
    loop.run(0.06)
    assert loop.command.fault == "base_lost"
    assert loop.until_rest(5).peak_force < 2 * 15
    assert loop.forget().run(1.0).peak_force == 0


def test_one_wild_measurement_is_bridged():
    loop = Loop(swaying()).until_phase("slide").forget()
    loop.measure = spoil(slice(0, 3), 0.1)
    loop.run(0.02).measure = lambda motion: motion
    assert loop.run(0.3).command.fault is None
    assert loop.force_error() < 0.5


@pytest.mark.parametrize(
    "key, value", [("plant.engine", "mujoco"), ("robot.coordinates", "joints")]
)
def test_what_cannot_move_its_base_is_refused(key, value):
    with pytest.raises(ScenarioError, match=f"robot.base_moves needs {key}"):
        swaying({key: value})
