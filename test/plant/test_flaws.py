"""The flaws of the encoders, the force sensor, the tool and the surface, each by itself."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.loop import Loop

from compliant_control.plant.plant import Plant

ENGINES = pytest.mark.parametrize("engine", ["pinocchio", "mujoco"])
SHAKING = {"plant.tool.vibration": 10, "plant.tool.frequency": 50}


def readings(overrides, torque=(0, 0, 0), cycles=1000):
    """Positions, velocities and wrenches of a weightless arm in free space."""
    free = {"robot.gravity": [0, 0, 0], "plant.surface_offset": [0, 0, -5]}
    plant = Plant(arm_scenario("three_joint", overrides=free | overrides))
    rows = []
    for _ in range(cycles):
        plant.advance(torque)
        rows.append(np.r_[plant.positions, plant.velocities, plant.wrench])
    return np.split(np.array(rows), [3, 6], axis=1)


def test_positions_come_in_steps_and_velocities_may_be_their_differences():
    coarse = {"plant.encoders": {"step": 0.001, "velocities": "differenced"}}
    q, v, _ = readings(coarse, (2, 0, 0))
    assert np.abs(q - readings({}, (2, 0, 0))[0]).max() == pytest.approx(0.0005, rel=0.02)
    assert np.unique(v[:, 0].round(9)).tolist() == [0, 1]
    assert v[1:] == pytest.approx(np.diff(q, axis=0) / 0.001)


def test_positions_are_noisy_and_velocities_may_be_zero_at_rest_or_missing():
    q, v, _ = readings(
        {"plant.encoders": {"noise": 1e-5, "standstill": 1e-4}, "plant.velocity_noise": 0.01}
    )
    assert q.std(axis=0) == pytest.approx(1e-5, rel=0.1)
    assert not v.any()
    assert np.isnan(readings({"plant.encoders.velocities": "none"}, cycles=3)[1]).all()


def test_positions_and_velocities_lag():
    q, v, _ = readings({}, (2, 0, 0))
    late_q, late_v, _ = readings(
        {"plant.encoders": {"lag": 0.002, "velocity_lag": 0.003}}, (2, 0, 0)
    )
    assert late_q[-1, 0] == pytest.approx(q[-3, 0], abs=2e-6)
    assert late_v[-1, 0] == pytest.approx(v[-4, 0], abs=2e-6)


def test_the_sensor_has_its_gain_drift_delay_and_rate():
    exact = readings(SHAKING)[2][:, 0]
    flawed = {"plant.sensor": {"gain": 1.1, "drift": 2, "delay": 0.003, "rate": 250}}
    sampled = (np.arange(500, 1000) + 1 - 3) // 4 * 4
    expected = 1.1 * exact[sampled - 1] + 2 * 0.001 * sampled
    assert readings(SHAKING | flawed)[2][500:, 0] == pytest.approx(expected)


def test_the_sensors_filter_passes_half_the_power_at_its_cut_off():
    force = readings(SHAKING | {"plant.sensor.filter": 50})[2][500:, 0]
    assert force.var() == pytest.approx(10**2 / 2 / 2, rel=0.02)


@ENGINES
def test_a_vibrating_tool_shakes_the_sensor_and_the_arm(engine):
    scenario = SHAKING | {"plant.engine": engine, "plant.tool.axial": 0.5}
    _, v, wrench = readings(scenario)
    assert np.hypot(*wrench[500:, :2].T) == pytest.approx(10)
    assert wrench[500:, 2].max() == pytest.approx(5, rel=0.02)
    arm = Loop(arm_scenario("three_joint")).controller.arm
    q = readings(scenario, cycles=1)[0][0]
    pose, jacobian = arm.tool_pose_and_jacobian(q)
    force = pose.rotation @ [10, -10j, 5]
    amplitude = np.abs(np.linalg.solve(arm.mass_matrix(q), jacobian[:3].T @ force)) / (100 * np.pi)
    assert np.sqrt(2) * v[900:].std(axis=0) == pytest.approx(amplitude, rel=0.03)


@ENGINES
def test_a_spinning_pad_turns_friction_into_torque(engine):
    settings = {"plant.engine": engine, "plant.tool": {"rim_speed": 6, "pull": 0}}
    wrench = Loop(arm_scenario("six_joint", "plane", settings)).into_slide().plant.wrench
    assert np.hypot(*wrench[:2]) == pytest.approx(0.3 * 20 * 0.1 / 4, abs=0.03)
    assert abs(wrench[5]) == pytest.approx(0.3 * 20 * 2 / 3 * 0.0625, rel=0.03)


@ENGINES
@pytest.mark.parametrize("relief", [{"waves": 0.0005}, {"breathing": 0.001}])
def test_the_tool_rides_on_waves_and_breathing(engine, relief):
    settings = {"plant.engine": engine, "plant.relief": relief}
    truth = Loop(arm_scenario("three_joint", "plane", settings)).into_slide().forget().run(4).truth
    x = truth["position"]
    height = x[:, 2] + truth["force"] / 1e5 - 0.51
    waves = np.sin(2 * np.pi / 0.08 * (x[:, 0] + x[:, 1] + 0.5) / np.sqrt(2))
    breath = np.sin(2 * np.pi * 0.25 * truth["time"])
    expected = relief.get("waves", 0) * waves + relief.get("breathing", 0) * breath
    assert height == pytest.approx(expected, abs=3e-5)
