"""The rigid contact, the perturbed one, and example 2's constraint in joint space."""

import numpy as np
import pinocchio as pin
import pytest
from support.arms import TOOL_RADIUS
from support.bench import Bench
from support.loop import Loop

from compliant_control import load_scenario
from compliant_control.control.phases import SLIDE
from compliant_control.errors import ScenarioError

DOWN = np.array([0, 0, -20.0])


def gap_over_the_dome(loop):
    arm, rows = loop.controller.arm, loop.telemetry
    tools = np.array([arm.tool_pose(q).translation for q in rows["positions"][::50]])
    sliding = rows["phase"][::50] == SLIDE
    return (np.linalg.norm(tools - [0.8, 0, 0.2], axis=1) - 0.3 - TOOL_RADIUS)[sliding]


def test_a_rigid_contact_does_not_drift_in_five_fast_laps():
    overrides = {"plant.contact": "rigid", "path.speed": 0.3, "path.laps": 5}
    loop = Loop(load_scenario("default", overrides)).until_rest()
    assert loop.controller.completed
    assert np.abs(gap_over_the_dome(loop)).max() < 1e-7
    assert loop.force_error() < 0.2


def test_the_rigid_force_is_the_multiplier_of_the_constrained_system():
    bench = Bench(contact="rigid", friction=0)
    bench.push(0.2, DOWN + np.array([5, 15, 0]))
    arm, q, v = bench.arm, bench.plant.positions.copy(), bench.plant.velocities.copy()
    torque = arm.gravity_torque(q) + np.array([3, -25, 2])
    bench.plant.advance(torque)
    q, v = (q + bench.plant.positions) / 2, (v + bench.plant.velocities) / 2
    row = arm.tool_pose_and_jacobian(q)[1][2]
    drift = (arm.tool_pose_and_jacobian(q + 1e-7 * v)[1][2] - row) @ v / 1e-7
    response = np.linalg.solve(arm.mass_matrix(q), row)
    bias = pin.nonLinearEffects(arm.model, arm.model.createData(), q, v)
    multiplier = -(response @ (torque - bias) + drift) / (row @ response)
    assert multiplier > 5 and abs(drift) > 0.01
    assert bench.truth["force"] == pytest.approx(multiplier, abs=0.01)


def test_a_rigid_surface_stops_a_fall_dead_and_lets_the_tool_go():
    bench = Bench(height=0.002, contact="rigid", friction=0)
    height = bench.push(0.2, DOWN)["position"][:, 2] - bench.top[2] - TOOL_RADIUS
    assert np.abs(height[np.argmax(height < 1e-6) + 5 :]).max() < 1e-6
    assert not bench.push(0.05, -DOWN)["force"].any()


def test_the_bare_perturbed_contact_obeys_its_equation_and_chatters():
    bench = Bench(contact="perturbed", epsilon=1e-5, stiffness=0, friction=0)
    truth = bench.push(0.6, DOWN, damping=20)
    depth, force = bench.top[2] + TOOL_RADIUS - truth["position"][:, 2], truth["force"]
    loaded = (force[1:] > 0) & (force[:-1] > 0)
    rate, middle = np.diff(force) / 1e-3, (depth[1:] + depth[:-1]) / 2
    assert 1e-5 * rate[loaded] == pytest.approx(middle[loaded], abs=0.02 * np.abs(depth).max())
    assert force[np.argmax(force > 20) :].min() == 0


def test_beside_a_spring_the_perturbed_contact_closes_on_the_constraint():
    overrides = {"plant.contact": "perturbed", "plant.epsilon": 3e-6}
    loop = Loop(load_scenario("default", overrides)).until_rest()
    assert loop.controller.completed and loop.force_error() < 0.2
    assert abs(gap_over_the_dome(loop)[-10]) < 1e-6  # The spring alone gives way by 2e-4.


def test_example_2_follows_its_joint_path_with_the_force_control_of_the_dissertation():
    loop = Loop(load_scenario("example_2")).until_rest()
    assert loop.controller.completed
    cruising = loop.telemetry["speed"] > 0.02236
    rows = loop.telemetry[cruising][500:]
    assert rows["velocities"] == pytest.approx(np.tile([0.02, 0, 0.01], (len(rows), 1)), abs=1e-5)
    assert loop.truth["force"][cruising][500:] == pytest.approx(0.02, abs=1e-4)
    # What holds joint 2 is A⁻¹J M⁻¹τ = −û₁ − 2λ*: there λ* pulls, and here it presses.
    end = loop.telemetry[loop.telemetry["phase"] == SLIDE][-1]
    row = np.linalg.inv(loop.controller.arm.mass_matrix(end["positions"]))[1]
    assert row @ end["torque"] / row[1] + 0.04 == pytest.approx(81.77421, abs=0.02)


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("default", {"plant.contact": "rigid", "plant.engine": "mujoco"}, "needs plant.engine"),
        ("default", {"plant.stiffness": 0}, "10 N/m at least"),
        ("six_joint", {"robot.coordinates": "joints"}, "takes three joints, not 6"),
    ],
)
def test_what_cannot_be_combined_is_refused(name, overrides, message):
    with pytest.raises(ScenarioError, match=message):
        Loop(load_scenario(name, overrides))
