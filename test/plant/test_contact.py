"""The tool on the surface: stiffness, damping, friction and the wrench."""

import numpy as np
import pytest
from support.arms import TOOL_RADIUS
from support.bench import Bench, needs_mujoco, on_both_engines

DOWN = np.array([0, 0, -20.0])
CURVED = {
    "dome": {"type": "sphere", "center": [0.8, 0, 0.2], "radius": 0.3},
    "bowl": {"type": "sphere", "center": [0.8, 0, 0.8], "radius": 0.3, "concave": True},
    "pipe": {"type": "cylinder", "center": [0.8, 0, 0.3], "radius": 0.2, "axis": [1, 0, 0]},
    "ring": {"type": "torus", "center": [0.6, 0, 0.4], "radius": 0.2, "tube_radius": 0.1},
}


def depth(bench):
    return bench.top[2] + TOOL_RADIUS - bench.truth["position"][2]


@on_both_engines
@pytest.mark.parametrize("stiffness", [1e3, 1e5, 1e6])
def test_at_rest_the_surface_bears_the_push_with_its_stiffness(engine, stiffness):
    bench = Bench(engine=engine, stiffness=stiffness, friction=0)
    bench.push(2.0, DOWN, damping=20)
    assert bench.truth["force"] == pytest.approx(20, abs=0.01)
    assert bench.truth["force"] / depth(bench) == pytest.approx(stiffness, rel=1e-3)
    assert bench.contact_force() == pytest.approx(-DOWN, abs=0.01)


@on_both_engines
def test_damping_adds_to_the_spring(engine):
    bench = Bench(engine=engine, stiffness=1e3, damping=50, friction=0)
    bench.push(0.15, DOWN)
    sinking = (
        -bench.arm.tool_pose_and_jacobian(bench.plant.positions)[1][2] @ bench.plant.velocities
    )
    assert 50 * sinking > 2
    assert bench.truth["force"] == pytest.approx(1e3 * depth(bench) + 50 * sinking, rel=0.005)


@on_both_engines
def test_the_surface_never_pulls(engine):
    bench = Bench(height=-0.0005, engine=engine, damping=5000)
    force = bench.push(0.2, -5 * DOWN)["force"]
    assert force[0] > 0
    assert force.min() == 0
    assert not bench.plant.wrench.any()


def test_damping_makes_no_jump_at_first_touch():
    bench = Bench(height=0.002, damping=1e4, overrides={"control.rate": 10000})
    truth = bench.push(0.1, DOWN)
    spring = 1e5 * np.maximum(bench.top[2] + TOOL_RADIUS - truth["position"][:, 2], 0)
    assert truth["force"].max() > 50
    assert np.all(truth["force"] <= 2 * spring + 0.01)


def test_an_undamped_bounce_conserves_energy():
    bench = Bench(height=0.01, damping=0, friction=0, stiffness=1e6)
    before = bench.energy()
    truth = bench.drive(0.09, lambda: np.zeros(3))
    assert truth["peak_force"].max() > 500
    assert truth["force"][-1] == 0
    assert bench.energy() == pytest.approx(before, abs=0.002)


@on_both_engines
def test_the_peak_force_sees_between_the_samples(engine):
    settings = {"height": 0.005, "engine": engine, "stiffness": 1e6}
    coarse = Bench(**settings, overrides={"control.rate": 100}).drive(0.06, lambda: np.zeros(3))
    fine = Bench(**settings, overrides={"control.rate": 10000}).drive(0.06, lambda: np.zeros(3))
    assert coarse["peak_force"].max() == pytest.approx(fine["force"].max(), rel=0.01)
    assert coarse["peak_force"].max() > 1.02 * coarse["force"].max()


@on_both_engines
def test_the_tool_sticks_inside_the_friction_cone(engine):
    bench, force = Bench(engine=engine), DOWN + np.array([3, 4.5, 0])
    bench.push(0.5, DOWN, damping=50)
    bench.push(0.5, force, damping=50)
    position = bench.push(1.0, force, damping=50)["position"]
    assert position[-1] == pytest.approx(position[0], abs=1e-7)
    pose, jacobian = bench.arm.tool_pose_and_jacobian(bench.plant.positions)
    wrench = [*bench.contact_force(), *pose.rotation @ bench.plant.wrench[3:]]
    assert jacobian.T @ wrench == pytest.approx(-jacobian[:3].T @ force, abs=1e-4)


@on_both_engines
def test_sliding_friction_opposes_the_contact_point_and_has_its_moment(engine):
    bench = Bench(engine=engine)
    bench.push(0.5, DOWN + np.array([8, 6, 0]), damping=20)
    pose, jacobian = bench.arm.tool_pose_and_jacobian(bench.plant.positions)
    twist, lever = jacobian @ bench.plant.velocities, np.array([0, 0, -TOOL_RADIUS])
    slip = (twist[:3] + np.cross(twist[3:], lever))[:2]
    force, moment = bench.contact_force(), pose.rotation @ bench.plant.wrench[3:]
    assert np.linalg.norm(slip) > 0.01
    assert force[:2] == pytest.approx(-0.3 * force[2] * slip / np.linalg.norm(slip), abs=0.005)
    assert moment == pytest.approx(np.cross(lever, force), abs=1e-6)


@on_both_engines
@pytest.mark.parametrize("name", ["three_joint", "six_joint", "ur5", "panda", "xarm7"])
@pytest.mark.parametrize("stiffness", [1e6, 1e7])
def test_a_hard_surface_settles_under_any_wrist(engine, name, stiffness):
    bench = Bench(name, 0.0002, engine=engine, stiffness=stiffness, joint_friction=0.5)
    torque = bench.arm.gravity_torque(bench.start)
    torque += bench.arm.tool_pose_and_jacobian(bench.start)[1][:3].T @ DOWN
    force = bench.drive(0.8, lambda: torque)["force"][-100:]
    assert np.ptp(force) < 0.1
    assert force.mean() == pytest.approx(20, abs=5)  # Joint friction bears some of it.


@on_both_engines
def test_the_surface_is_where_the_plant_puts_it(engine):
    bench = Bench(engine=engine, surface_offset=[0, 0, -0.002], surface_rpy=[0, 0.1, 0])
    normal = np.array([np.sin(0.1), 0, np.cos(0.1)])
    truth = bench.push(1.5, -20 * normal, damping=30)[-1]
    height = (truth["position"] - bench.top + [0, 0, 0.002]) @ normal
    assert truth["normal"] == pytest.approx(normal)
    assert truth["force"] == pytest.approx(20, abs=0.01)
    assert height == pytest.approx(TOOL_RADIUS - truth["force"] / 1e5, abs=1e-7)


@on_both_engines
def test_a_ceiling_can_be_pressed(engine):
    ceiling = {"type": "plane", "point": [0.8, 0, 0.52], "normal": [0.1, 0.1, -1]}
    bench = Bench(height=-0.001, overrides={"surface": ceiling}, engine=engine)
    force = 20 * np.array(ceiling["normal"])
    bench.push(1.0, -force, damping=30)
    assert bench.contact_force() == pytest.approx(force, abs=0.01)


@needs_mujoco
@pytest.mark.parametrize("shape", CURVED)
def test_the_engines_agree_on_a_slide_over_a_curve(shape):
    def slide(engine):
        bench = Bench(overrides={"surface": CURVED[shape]}, engine=engine, joint_friction=0.3)
        return bench.push(0.8, DOWN + np.array([3, 12, 0]), damping=8)

    ours, theirs = slide("pinocchio"), slide("mujoco")
    assert np.linalg.norm(ours["position"][-1] - ours["position"][0]) > 0.02
    assert theirs["position"] == pytest.approx(ours["position"], abs=1e-4)
    assert theirs["force"][300:] == pytest.approx(ours["force"][300:], abs=0.1)


@needs_mujoco
@pytest.mark.parametrize("name", ["six_joint", "ur5", "panda", "xarm7"])
def test_the_engines_agree_on_every_arm(name):
    def slide(engine):
        bench = Bench(name, 0.001, engine=engine, joint_friction=0.1, mass_scale=1.01)
        bench.push(0.4, DOWN + np.array([2, 9, 0]), damping=60)
        return bench

    ours, theirs = slide("pinocchio"), slide("mujoco")
    assert np.abs(ours.plant.positions - ours.start).max() > 0.005
    assert theirs.plant.positions == pytest.approx(ours.plant.positions, abs=1e-3)
    assert theirs.plant.wrench == pytest.approx(ours.plant.wrench, abs=0.1)
