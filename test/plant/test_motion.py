"""The arm in free space: energy, equilibrium and joint friction."""

import numpy as np
import pinocchio as pin
import pytest
from scipy.integrate import solve_ivp
from support.bench import FAR_BELOW, Bench, needs_mujoco, on_both_engines

from compliant_control.plant.plant import Plant
from compliant_control.scenario import load_scenario


def swing(bench, seconds):
    """Let the arm fall, and return its energy and tool speed along the way."""
    slack = np.zeros(bench.arm.size)
    energies, speeds = [bench.energy()], []
    for _ in range(20):
        speeds.append(bench.drive(seconds / 20, lambda: slack)["speed"].max())
        energies.append(bench.energy())
    return np.array(energies), max(speeds)


@pytest.mark.parametrize("name", ["three_joint", "six_joint"])
@pytest.mark.parametrize(
    ("engine", "joules"), [("pinocchio", 0.005), pytest.param("mujoco", 0.15, marks=needs_mujoco)]
)
def test_a_falling_arm_conserves_energy(name, engine, joules):
    energies, top_speed = swing(Bench(name, overrides=FAR_BELOW, engine=engine), 2.0)
    assert top_speed > 2
    assert np.ptp(energies) < joules


def fall_error(rate):
    """How far the joints are from an accurate integration, after a fall of half a second."""
    bench = Bench(overrides=FAR_BELOW | {"control.rate": rate})
    model, torque = bench.arm.model, np.array([10.0, 0, 0])
    data = model.createData()

    def slope(_, state):
        return np.append(state[3:], pin.aba(model, data, state[:3], state[3:], torque))

    exact = solve_ivp(slope, (0, 0.5), np.append(bench.start, [0, 0, 0]), rtol=1e-11, atol=1e-12)
    bench.drive(0.5, lambda: torque)
    return np.abs(bench.plant.positions - exact.y[:3, -1]).max()


def test_the_integration_is_of_second_order():
    assert fall_error(1000) < 2e-5
    assert fall_error(1000) / fall_error(2000) == pytest.approx(4, rel=0.15)


def test_a_slow_control_rate_is_integrated_as_finely():
    assert fall_error(100) == pytest.approx(fall_error(1000), rel=1e-3)


@on_both_engines
def test_the_truth_follows_from_the_joints(engine):
    bench = Bench("six_joint", overrides=FAR_BELOW, engine=engine)
    bench.drive(0.2, lambda: np.ones(6))
    pose, jacobian = bench.arm.tool_pose_and_jacobian(bench.plant.positions)
    assert bench.truth["position"] == pytest.approx(pose.translation, abs=1e-8)
    speed = np.linalg.norm(jacobian[:3] @ bench.plant.velocities)
    assert bench.truth["speed"] == pytest.approx(speed, rel=2e-3)


@on_both_engines
@pytest.mark.parametrize("scale", [0.8, 1.0, 1.2])
def test_the_true_weight_holds_the_arm_still(engine, scale):
    bench = Bench(height=0.1, engine=engine, mass_scale=scale, delay=0.005)
    weight = scale * bench.arm.gravity_torque(bench.start)
    assert bench.drive(0.3, lambda: weight)["speed"].max() < 1e-9


@on_both_engines
def test_a_driver_that_adds_gravity_adds_the_true_weight(engine):
    settings = {"driver.adds_gravity": True}
    bench = Bench(height=0.1, overrides=settings, engine=engine, mass_scale=1.2, delay=0.005)
    assert bench.drive(0.3, lambda: np.zeros(3))["speed"].max() < 1e-9


@on_both_engines
def test_the_mass_scale_spares_the_rotors(engine):
    bench = Bench("six_joint", 0.1, engine=engine, mass_scale=1.5)
    arm, extra = bench.arm, np.array([3.0, -2, 1, 0.5, -0.5, 0.2])
    mass = 1.5 * arm.mass_matrix(bench.start) - 0.5 * np.diag(arm.rotor_inertia)
    bench.plant.advance(1.5 * arm.gravity_torque(bench.start) + extra)
    assert mass @ bench.plant.velocities / 0.001 == pytest.approx(extra, abs=1e-3)


@on_both_engines
@pytest.mark.parametrize("name", ["three_joint", "xarm7"])
def test_joints_stick_below_their_friction(engine, name):
    bench = Bench(name, 0.1, engine=engine, joint_friction=1.0)
    torque = bench.arm.gravity_torque(bench.start) + 0.9 * (-1.0) ** np.arange(bench.arm.size)
    bench.drive(1.0, lambda: torque)
    assert bench.plant.positions == pytest.approx(bench.start, abs=1e-4)


@on_both_engines
def test_a_slipping_joint_loses_its_friction_and_stops_dead(engine):
    bench = Bench(height=0.1, engine=engine, joint_friction=[1.0, 5.0, 5.0])
    weight, inertia = (
        bench.arm.gravity_torque(bench.start),
        bench.arm.mass_matrix(bench.start)[0, 0],
    )
    bench.drive(0.2, lambda: weight + np.array([3.0, 0, 0]))
    assert bench.plant.velocities == pytest.approx([2 * 0.2 / inertia, 0, 0], abs=1e-5)
    speed = bench.drive(0.5, lambda: weight)["speed"]
    assert speed[390] > 1e-4
    assert speed[410:].max() < 1e-7


ODD_ARM = """<robot name="odd">
  <link name="base"/><link name="carriage"/><link name="cross"/>
  <link name="tool">
    <inertial>
      <origin xyz="0.1 0.05 0.2" rpy="0.3 0.2 0.1"/><mass value="2"/>
      <inertia ixx="0.01" iyy="0.02" izz="0.09" ixy="0.002" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="slide" type="prismatic">
    <parent link="base"/><child link="carriage"/><axis xyz="0.6 0 0.8"/><limit effort="99"/>
  </joint>
  <joint name="swivel" type="continuous">
    <parent link="carriage"/><child link="cross"/><origin xyz="0 0.1 0" rpy="0.4 0 0"/>
    <axis xyz="0 0 -1"/><limit effort="99"/>
  </joint>
  <joint name="tilt" type="continuous">
    <parent link="cross"/><child link="tool"/><axis xyz="0 0.8 0.6"/><limit effort="99"/>
  </joint>
</robot>"""


@needs_mujoco
def test_the_engines_agree_on_a_slider_massless_links_and_an_impossible_inertia(tmp_path):
    (tmp_path / "odd.urdf").write_text(ODD_ARM)
    settings = {"robot.urdf": str(tmp_path / "odd.urdf"), "plant.start": [0.1, 0.2, 0.3]}

    def fall(engine):
        plant = Plant(load_scenario("default", settings | FAR_BELOW | {"plant.engine": engine}))
        for _ in range(200):
            plant.advance([5.0, 0.1, -0.1])
        return plant.positions

    assert np.abs(fall("pinocchio") - [0.1, 0.2, 0.3]).min() > 0.02
    assert fall("mujoco") == pytest.approx(fall("pinocchio"), abs=2e-3)
