import numpy as np
import pinocchio as pin
import pytest

from compliant_control import Controller, load_scenario
from compliant_control.applications import make_plant
from compliant_control.applications.shared_load.report import sections
from compliant_control.applications.shared_load.scene import Scene
from compliant_control.errors import Refused, ScenarioError
from compliant_control.model.arm import Arm
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.report.timeline import Timeline

BOTH = pytest.mark.parametrize("name", ["gripped_load", "shared_load"])
SHORT = {"path.laps": 0.15}
EXACT = {"control.rate": 1000, "plant.delay": 0, "application.plant.jaw_efficiency": 1}


class Loop:
    def __init__(self, name, settings=None):
        scenario = load_scenario(name, {"control.rate": 250, **(settings or {})})
        self.plant, self.controller = make_plant(scenario), Controller(scenario)

    def run(self, seconds, meddle=lambda *inputs: inputs):
        """The true squeeze in each cycle."""
        plant, squeezes = self.plant, []
        for _ in range(round(seconds / plant.period)):
            inputs = meddle(plant.time, plant.positions, plant.velocities, plant.wrench)
            self.command = self.controller.step(*inputs)
            plant.advance(self.command.torque)
            squeezes.append(plant.truth[1])
        return np.array(squeezes)


@pytest.mark.parametrize(("name", "scale"), [("gripped_load", 0.9), ("shared_load", 1.1)])
def test_path_and_squeeze_hold_with_the_mass_off(name, scale):
    profile = {"force.profile": [[0, 40], [1, 50]], "application.plant.mass_scale": scale}
    run = run_offline(load_scenario(name, SHORT | profile))
    summary = summarize(run)
    assert (summary["completed"], summary["fault"], summary["dropped"]) == (True, None, False)
    assert summary["path_rms_error"] < 1e-3
    assert summary["force_rms_error"] < 0.02 * 40
    assert summary["load_mass"] == pytest.approx(2 * scale, rel=0.01)
    assert run.truth["force"][-1] == pytest.approx(50, abs=1)
    assert "squeeze-error" in "".join(sections(Timeline(run)))
    scene = Scene(run.scenario)
    assert set(scene.film(run).frame(100).poses) == {shape.body for shape in scene.scene.shapes}


def swing(name, cycles=30):
    """Positions, true squeezes and the torque, with the plant pushed off its balance."""
    scenario = load_scenario(name, EXACT)
    plant = make_plant(scenario)
    push = np.random.default_rng(1).uniform(-1, 1, len(plant.q))
    torque = plant.grasp.holding_torque(2.2, 80.0) + push
    torque[0] += 15
    states = []
    for _ in range(cycles):
        plant.advance(torque)
        states.append((plant.q.copy(), plant.v.copy(), plant.truth[1]))
    assert plant.held
    return Arm(scenario), torque, *map(np.array, zip(*states, strict=True))


def newton_euler(arm, torque, q, v):
    """A tool's position, acceleration and force on the load, in mid-period, from its arm alone."""
    a, middle = (v[-1] - v[-2]) / 1e-3, (q[-1] + q[-2]) / 2
    needed = pin.rnea(arm.model, arm.model.createData(), middle, (v[-1] + v[-2]) / 2, a)
    pose, jacobian = arm.tool_pose_and_jacobian(middle)
    left = torque - needed - arm.rotor_inertia * a
    force = np.linalg.lstsq(jacobian[:3].T, left, rcond=None)[0]
    assert jacobian[:3].T @ force == pytest.approx(left, abs=2e-3)
    before, after = (arm.tool_pose_and_jacobian(q[i])[1][:3] @ v[i] for i in (-2, -1))
    return np.array([pose.translation, (after - before) / 1e-3, force])


def test_one_arm_and_its_load_obey_newton_apart():
    arm, torque, q, v, squeeze = swing("gripped_load")
    _, acceleration, force = newton_euler(arm, torque[:6], q[:, :6], v[:, :6])
    assert np.linalg.norm(acceleration) > 1
    assert force == pytest.approx(2.2 * (acceleration + np.array([0, 0, 9.81])), abs=0.01)
    assert squeeze[-1] == pytest.approx(-torque[6])


def test_two_arms_and_their_load_obey_newton_and_euler_apart():
    arm, torque, q, v, squeeze = swing("shared_load")
    x1, a1, f1 = newton_euler(arm, torque[:6], q[:, :6], v[:, :6])
    x2, a2, f2 = newton_euler(arm, torque[6:], q[:, 6:], v[:, 6:]) * [-1, -1, 1]
    span = x2 + np.array([1.5, 0, 0]) - x1
    assert np.linalg.norm(a1) > 1
    assert np.linalg.norm(span) == pytest.approx(0.18, abs=2e-5)
    assert f1 + f2 == pytest.approx(2.2 * ((a1 + a2) / 2 + np.array([0, 0, 9.81])), abs=0.01)
    turning = 0.4 * 2.2 * 0.08**2 * np.cross(span, a2 - a1) / 0.18**2
    assert np.cross(span / 2, f2 - f1) == pytest.approx(turning, abs=1e-3)
    assert squeeze[-1] == pytest.approx((f1 - f2) @ span / 0.36, abs=0.02)


def test_a_stop_keeps_the_grip_and_the_task_starts_again():
    loop = Loop("shared_load", {"path.laps": 0.2})
    loop.run(0.8)
    loop.controller.stop()
    assert loop.run(0.8) == pytest.approx(40, abs=2)
    assert loop.controller.at_rest and not loop.controller.completed
    loop.controller.start()
    loop.controller.change({"force.target": 30, "path.speed": 0.3})
    assert loop.run(2.6)[-1] == pytest.approx(30, abs=1)
    assert loop.controller.completed and loop.plant.held
    with pytest.raises(Refused, match="would drop the load"):
        loop.controller.change({"force.target": 5})


@pytest.mark.parametrize(
    ("name", "gain", "fault"),
    [
        ("shared_load", 0, "grip_lost"),
        ("gripped_load", -1, "wrench_sign"),
        ("gripped_load", np.nan, "non_finite_input"),
        ("shared_load", 5, "force_limit"),
        ("shared_load", 0.4, "sensor_mismatch"),
    ],
)
def test_a_failed_sensor_neither_drops_nor_crushes_the_load(name, gain, fault):
    loop = Loop(name)
    loop.run(0.6)
    squeeze = loop.run(1.0, lambda time, q, v, wrench: (time, q, v, gain * wrench))
    assert loop.command.fault == fault
    assert loop.plant.held and loop.controller.at_rest
    assert 25 < squeeze.min() < squeeze.max() < 80
    assert squeeze[-1] == pytest.approx(40, abs=4)


@pytest.mark.parametrize(("name", "seconds"), [("gripped_load", 1.0), ("shared_load", 0.1)])
def test_a_gap_in_the_joint_states_keeps_the_grip(name, seconds):
    loop = Loop(name)
    loop.run(0.6)
    blind = loop.run(seconds, lambda time, q, v, wrench: (time, q * np.nan, v, wrench))
    assert np.append(blind, loop.run(1.6)) == pytest.approx(40, abs=8)
    assert loop.command.fault == "non_finite_input"
    assert loop.plant.held and loop.controller.at_rest


@BOTH
def test_the_fingers_stop_short_when_the_load_slips_out(name):
    loop = Loop(name)
    loop.run(0.6)
    loop.plant.friction = 0.1
    loop.run(1.0)
    assert (loop.command.fault, loop.plant.held) == ("grip_lost", False)
    assert loop.controller.at_rest
    assert loop.plant.grasp.gap > loop.plant.grasp.grip_gap - 0.03


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"force.target": 10}, "would drop the load"),
        ({"application.second_base": [3, 0, 0]}, "arm 2 cannot hold the load"),
        ({"application.second_base": [0, 0, 1]}, "on top of the first arm"),
        ({"plant.engine": "mujoco"}, "does not work with plant.engine"),
    ],
)
def test_an_impossible_task_is_refused(settings, message):
    with pytest.raises(ScenarioError, match=message):
        Loop("shared_load", settings)


def test_the_nodes_equal_offline():
    pytest.importorskip("rclpy")
    from compliant_control.ros.simulation import run_nodes

    settings = {"driver.lockstep": True, "control.rate": 250, "path.laps": 0.05}
    scenario = load_scenario("shared_load", settings)
    offline, nodes = run_offline(scenario), run_nodes(scenario)
    assert (nodes.completed, nodes.fault) == (True, None)
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()
