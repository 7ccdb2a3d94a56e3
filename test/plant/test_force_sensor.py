"""The true sensor and driver, against numbers worked out by hand."""

import numpy as np
import pytest
from support.bench import Bench, on_both_engines

from compliant_control.plant.plant import Plant
from compliant_control.scenario import changed

BIAS = [1.0, -2.0, 3.0, 0.1, -0.2, 0.3]


def reading(overrides=None, **plant):
    """Of a six-joint arm whose tool hangs straight down, so that gravity is along its +z."""
    return Bench("six_joint", 0.1, overrides, **plant).plant.wrench


@on_both_engines
def test_it_reads_the_weight_and_its_moment(engine):
    wrench = reading(engine=engine, tool_mass=2, tool_center=[0.1, 0, 0])
    assert wrench == pytest.approx([0, 0, 19.62, 0, -1.962, 0], abs=0.01)


def test_sign_mounting_and_bias():
    mounting = {"sensor_position": [0, 0.1, 0], "sensor_rpy": [np.pi / 2, 0, np.pi / 2]}
    wrench = reading(tool_mass=2, sensor_sign="by_tool", sensor_bias=BIAS, **mounting)
    assert wrench - BIAS == pytest.approx([0, -19.62, 0, 0, 0, 1.962], abs=0.01)


def test_the_truth_is_what_the_controller_is_told_unless_set():
    told = {"sign": "by_tool", "position": [0, 0.1, 0], "rpy": [1, 2, 3], "bias": BIAS}
    tool = {"tool_mass": 2, "tool_center": [0.1, 0, 0]}
    true = {f"sensor_{key}": value for key, value in told.items()}
    assert reading({"sensor": told | tool}) == pytest.approx(reading(**true, **tool))
    assert not reading({"sensor": told | tool}, tool_mass=0, sensor_bias=[0] * 6).any()


@on_both_engines
def test_contact_is_read_in_the_sensors_frame(engine):
    mounting = {"sensor_position": [0.1, 0, -0.08], "sensor_rpy": [np.pi, 0, 0]}
    bench = Bench("six_joint", engine=engine, friction=0, **mounting)
    bench.push(0.5, np.array([0, 0, -10.0]), damping=60)
    assert bench.plant.wrench == pytest.approx([0, 0, 10, 0, 1, 0], abs=0.1)


@on_both_engines
@pytest.mark.parametrize("truly", [False, True])
def test_the_driver_adds_gravity_whatever_the_controller_is_told(engine, truly):
    told = {"driver.adds_gravity": not truly}
    bench = Bench(height=0.1, overrides=told, engine=engine, adds_gravity=truly, tool_mass=2)
    speed = bench.drive(0.02, lambda: np.zeros(3))["speed"][-1]
    assert speed < 1e-9 if truly else speed > 0.05


def test_it_is_blind_near_a_singularity_only():
    def force(wrist):
        overrides = {"plant.sensor_bias": BIAS, "plant.sensor_blind_below": 0.02}
        scenario = Bench("six_joint", 0.1, overrides).scenario
        start = [*scenario.plant.start[:4], wrist, 0]
        plant = Plant(changed(scenario, {"plant.start": start}))
        plant.advance(np.zeros(6))
        return plant.wrench.any()

    assert force(1.0) and not force(0.01)
