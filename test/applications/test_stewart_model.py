"""The platform's kinematics and dynamics, each by an independent route."""

import numpy as np
import pinocchio as pin
import pytest

from compliant_control import load_scenario
from compliant_control.applications.stewart_platform.dynamics import STILL, PlatformDynamics
from compliant_control.applications.stewart_platform.mechanism import Mechanism, Unreachable
from compliant_control.applications.stewart_platform.physics import Physics, in_base_axes
from compliant_control.applications.stewart_platform.tuning import tune
from compliant_control.errors import ScenarioError
from compliant_control.plant.swell import Swell

SCENARIO = load_scenario(
    "stewart_platform", {"plant.joint_friction": 0, "application.payload_center": [0.1, -0.05, 0.3]}
)


def somewhere(mechanism, seed):
    random = np.random.default_rng(seed)
    pose, twist = (
        mechanism.home * pin.exp6(random.uniform(-0.15, 0.15, 6)),
        random.normal(0, 0.5, 6),
    )
    mechanism.place(pose, twist)
    return pose, twist


@pytest.mark.parametrize("seed", range(3))
def test_the_legs_close_their_loops_and_forward_kinematics_undoes_inverse(seed):
    m = Mechanism(SCENARIO)
    pose, twist = somewhere(m, seed)
    closure = m.closure
    for foot, ball, q in zip(
        closure.feet, closure.balls, closure.positions.reshape(6, 3), strict=True
    ):
        assert foot + m.leg.tool_pose(q).translation == pytest.approx(pose.act(ball), abs=1e-12)
    found = m.solve(m.strokes.copy(), m.rates.copy(), guess=m.home)
    assert found.homogeneous == pytest.approx(pose.homogeneous, abs=1e-9)
    assert m.twist == pytest.approx(twist, abs=1e-8)


def test_rates_and_drift_match_finite_differences():
    m, h = Mechanism(SCENARIO), 1e-4
    pose, twist = somewhere(m, 0)
    rates, drift, angles = m.closure.velocities.copy(), m.closure.drift.copy(), []
    for time in (-h, 0, h):
        m.place(pose * pin.exp6(time * twist))
        angles.append(m.closure.positions.copy())
    assert (angles[2] - angles[0]) / (2 * h) == pytest.approx(rates, abs=1e-7)
    assert np.diff(angles, 2, axis=0)[0] / h**2 == pytest.approx(drift, abs=1e-6)


def test_strokes_of_no_pose_are_refused():
    m = Mechanism(SCENARIO)
    with pytest.raises(Unreachable, match="No pose"):
        m.solve(np.array([5.0, 0, 0, 0, 0, 0]))
    assert m.pose == m.home


def test_forward_dynamics_undoes_inverse():
    dynamics, wanted = PlatformDynamics(SCENARIO), np.arange(6.0) - 2
    base, m = in_base_axes(Swell(SCENARIO).at(3.0)), dynamics.mechanism
    somewhere(m, 1)
    acceleration = dynamics.acceleration(base, dynamics.forces(base, wanted))
    assert m.jacobian @ acceleration + m.drift == pytest.approx(wanted, abs=1e-9)


def test_energy_grows_by_the_work_of_the_legs_and_the_base():
    physics, swell, dt = Physics(SCENARIO), Swell(SCENARIO), 5e-4
    dynamics, m = physics.dynamics, physics.mechanism
    forces = physics.weight + np.array([60, -20, 40, 80, -30, 10])
    powers, energies = [], []

    def base_at(time):
        return in_base_axes(swell.at(time))

    for time in 3 + dt * np.arange(500):
        base = base_at(time)
        carried = dynamics.base_wrench(base, dynamics.acceleration(base, forces))
        powers.append([(forces - dynamics.damping * m.rates) @ m.rates, carried @ base.twist])
        energies.append(dynamics.energy(base))
        physics.advance(forces, base_at, time, dt)
    work = dt * (np.sum(powers, axis=0) - np.add(powers[0], powers[-1]) / 2)
    assert abs(work).min() > 1
    assert energies[-1] - energies[0] == pytest.approx(work.sum(), abs=1e-3)


def in_mujoco(mujoco, m):
    """The same platform from its numbers alone, with a free base and six `connect` constraints."""

    def body(name, at, joint, mass, centre, inertia):
        return (
            f'<body name="{name}" pos="{" ".join(map(str, at))}">{joint}'
            f'<inertial mass="{mass}" pos="{centre}" diaginertia="{inertia}"/>'
        )

    origin, legs, loops = (0, 0, 0), "", ""
    stroke = '<joint type="slide" axis="0 0 1" armature="30" damping="100"/>'
    for k, foot in enumerate(m.closure.feet):
        legs += body(f"cross{k}", foot, '<joint axis="1 0 0"/>', 0.5, "0 0 0", "4e-4 4e-4 6e-4")
        legs += body(f"barrel{k}", origin, '<joint axis="0 1 0"/>', 10, "0 0 .35", ".54 .54 .012")
        legs += body(f"rod{k}", (0, 0, 1.2), stroke, 4, "0 0 -.39", ".2 .2 .001")
        legs += f'<site name="tip{k}"/></body></body></body>'
        loops += (
            f'<connect site1="tip{k}" site2="ball{k}" solimp=".9999 .9999 .001" solref=".002 1"/>'
        )
    balls = "".join(
        f'<site name="ball{k}" pos="{x} {y} 0"/>' for k, (x, y, _) in enumerate(m.closure.balls)
    )
    return mujoco.MjModel.from_xml_string(
        '<mujoco><option timestep="1e-4"/><worldbody>'
        + body("base", origin, "<freejoint/>", 1e9, "0 0 0", "1e9 1e9 1e9").replace(
            "<body", '<body gravcomp="1"'
        )
        + f"{legs}</body>"
        + body("top", m.home.translation, "<freejoint/>", 40, "0 0 0", "3.6 3.6 7.2")
        + f'{balls}<geom type="box" size=".25 .25 .25" pos=".1 -.05 .3" mass="0"/>'
        + body("payload", (0.1, -0.05, 0.3), "", 220, "0 0 0", f"{220 / 24} " * 3)
        + f"</body></body></worldbody><equality>{loops}</equality></mujoco>"
    )


def test_the_top_moves_as_in_mujoco_on_a_base_that_turns_and_speeds_up():
    mujoco = pytest.importorskip("mujoco")
    physics = Physics(SCENARIO)
    m, forces = physics.mechanism, physics.weight + np.array([60, -20, 40, 80, -30, 10])
    model = in_mujoco(mujoco, m)
    data = mujoco.MjData(model)
    data.qpos[7:25], data.qfrc_applied[8:24:3] = m.closure.positions, forces
    push, axis, turn = np.array([1.0, -0.5, 0.4]), np.array([2, -1, 2]) / 3, 1.5
    data.qfrc_applied[:6] = 1e9 * np.r_[push, turn * axis]

    def base_at(time):
        pose = pin.SE3(pin.exp3(turn * axis * time**2 / 2), push * time**2 / 2)
        linear, spin = push @ pose.rotation, turn * axis
        rate = np.r_[linear - np.cross(spin * time, linear * time), spin]
        return STILL._replace(pose=pose, twist=time * np.r_[linear, spin], acceleration=rate)

    mujoco.mj_step(model, data, 4000)
    physics.advance(forces, base_at, 0.0, 0.4)
    assert abs(m.strokes).max() > 0.05
    assert m.strokes == pytest.approx(data.qpos[9:25:3], abs=1e-4)
    assert (base_at(0.4).pose * m.pose).translation == pytest.approx(data.qpos[25:28], abs=1e-4)


@pytest.mark.parametrize("masses", [[1.0], [40.0, 400.0], [1.0, 1000.0]])
def test_tuned_gains_are_stable_with_the_delay(masses):
    kp, ki, kd = tune(masses, 0.0, 0.004, 1.5)
    late, early = [0.004**2 / 12, 0.002, 1], [0.004**2 / 12, -0.002, 1]  # Padé's approximation.
    for mass in masses:
        loop = np.polyadd(np.polymul([mass, 0, 0, 0], late), np.polymul([kd, kp, ki], early))
        assert np.roots(loop).real.max() < 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"application.base_radius": 3}, "too short"),
        ({"application.base_gap": 1.047, "application.top_gap": 1.047}, "every direction"),
        ({"robot.tool_offset": [0.1, 0, 0]}, "no platform leg"),
        ({"driver.adds_gravity": True}, "Remove the key"),
    ],
)
def test_a_platform_that_cannot_work_is_refused(settings, message):
    with pytest.raises(ScenarioError, match=message):
        Mechanism(load_scenario("stewart_platform", settings))
