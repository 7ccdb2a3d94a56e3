"""The plant's interface: its clock, delay, noise, joint order and refusals."""

import sys

import numpy as np
import pytest
from support.bench import Bench, on_both_engines

from compliant_control.errors import ScenarioError
from compliant_control.plant.plant import Plant
from compliant_control.scenario import changed

NOISY = {"force_noise": 0.1, "velocity_noise": 0.002, "joint_friction": 1.0}


def readings(cycles, **plant):
    """The wrench and the velocities of an arm that stands still in free space."""
    bench = Bench(height=0.1, **plant)
    weight, rows = bench.arm.gravity_torque(bench.start), []
    for _ in range(cycles):
        rows.append([*bench.plant.wrench, *bench.plant.velocities])
        bench.plant.advance(weight)
    assert bench.truth["force"] == 0
    assert bench.truth["speed"] < 1e-12
    return np.array(rows)


def test_time_counts_whole_nanoseconds():
    bench = Bench(overrides={"control.rate": 300})
    bench.push(1.0, np.zeros(3))
    assert bench.plant.time_ns == 300 * 3_333_333
    assert bench.plant.time == bench.truth["time"] == 300 * 3_333_333 * 1e-9


@on_both_engines
@pytest.mark.parametrize(("delay", "cycles"), [(None, 1), (0, 0), (0.002, 2), (0.0049, 5)])
def test_a_command_acts_after_the_delay(engine, delay, cycles):
    bench = Bench(height=0.1, engine=engine, delay=delay)
    torque = bench.arm.gravity_torque(bench.start) + 5
    moving = bench.drive(0.01, lambda: torque)["speed"] > 1e-9
    assert moving.tolist() == [False] * cycles + [True] * (10 - cycles)


def test_noise_has_its_size_and_never_repeats():
    rows = readings(3000, **NOISY)
    assert rows.std(axis=0) == pytest.approx([0.1] * 3 + [0.003] * 3 + [0.002] * 3, rel=0.06)
    assert np.abs(np.corrcoef(rows.T) - np.eye(9)).max() < 0.08
    assert len(np.unique(rows[:, 0])) == len(rows)


def test_the_seed_decides_the_noise():
    assert np.array_equal(readings(20, seed=3, **NOISY), readings(20, seed=3, **NOISY))
    assert not np.any(readings(20, seed=3, **NOISY) == readings(20, seed=4, **NOISY))


@on_both_engines
def test_joints_are_in_the_order_that_the_scenario_names(engine):
    names, order = ["joint_3", "joint_1", "joint_2"], [2, 0, 1]
    friction, torque = np.array([0.1, 2.0, 0.7]), np.array([3.0, 50, -4])
    usual = Bench(engine=engine, joint_friction=friction.tolist())
    shuffled = Bench(
        overrides={"robot.joints": names}, engine=engine, joint_friction=friction[order].tolist()
    )
    usual.drive(0.05, lambda: torque)
    shuffled.drive(0.05, lambda: torque[order])
    assert shuffled.plant.joint_names == tuple(names)
    assert np.array_equal(shuffled.plant.positions, usual.plant.positions[order])
    assert np.array_equal(shuffled.plant.velocities, usual.plant.velocities[order])


def test_a_start_of_the_wrong_length_names_the_joints():
    with pytest.raises(ScenarioError, match=r"plant\.start has 2 values.*joint_3"):
        Plant(changed(Bench().scenario, {"plant.start": [0, 1]}))


def test_a_missing_mujoco_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(ScenarioError, match=r"compliant-control\[mujoco\]"):
        Bench(engine="mujoco")
