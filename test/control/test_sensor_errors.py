"""A force sensor that drifts, or is scaled, turned or late, is named. So is a step in the part."""

import logging

import numpy as np
import pytest
from support.mishaps import TARGET, Mishap, cell_of


@pytest.fixture(params=["rigid", "franka", "ur", "iiwa"])
def arm(request):
    return request.param


def said(cell):
    return f"{cell.controller.fault_message} {cell.controller.warning}"


@pytest.mark.parametrize("rate", [0.5, -0.5, 10, -10])
def test_a_drift_is_a_fault_before_twice_the_target_or_40_mm(arm, rate):
    cell = cell_of(arm, {"path.laps": 20}).into_slide().forget()
    cell.begin(Mishap("wrench", "drift", rate, channel=2))
    assert cell.until_fault() == "sensor_drift"
    assert cell.peak_force < 2 * TARGET
    position = cell.truth["position"][:, 2]
    assert position.max() - position[0] < 0.04


# benchmarks/drift.py has all geared arms.
@pytest.mark.parametrize("arm", [pytest.param("rigid", marks=pytest.mark.thorough), "iiwa"])
def test_a_drift_of_1_n_a_minute_on_every_axis_is_named_and_shakes_nothing_before(arm):
    cell = cell_of(arm, {"path.laps": 1000, "plant.sensor.drift": 1 / 60}).into_slide()
    force, climb = cell.worst_until_fault()
    assert cell.command.fault == "sensor_drift" and cell.plant.time > 300
    assert force < 2 * TARGET and climb < 0.04


@pytest.mark.parametrize("rate", [10, -10])
def test_a_drift_of_10_n_a_minute_on_every_axis_is_a_fault_before_twice_the_target(arm, rate):
    cell = cell_of(arm, {"path.laps": 1000, "plant.sensor.drift": rate / 60}).into_slide()
    force, climb = cell.worst_until_fault()
    # The rigid arm's wrist is nearly singular on this path, so a slight false tilt makes it race.
    expected = "speed_limit" if (arm, rate) == ("rigid", 10) else "sensor_drift"
    assert cell.command.fault == expected
    assert force < 2 * TARGET and climb < 0.04


def test_joints_that_stick_and_slip_under_the_press_are_no_drift(arm):
    limit = cell_of(arm).controller.arm.torque_limit
    share = 0.01 if arm == "iiwa" else 0.02
    key = "plant.joint_friction" if arm == "rigid" else "plant.gearbox.friction"
    cell = cell_of(arm, {key: (share * limit).tolist(), "plant.encoders.noise": 0})
    assert cell.until_rest().controller.completed, said(cell)


def test_a_sensor_that_reads_half(arm):
    cell = cell_of(arm).begin(Mishap("wrench", "gain", 0.5))
    assert cell.until_fault() == "sensor_drift"
    assert cell.peak_force < 2.2 * TARGET


@pytest.mark.parametrize("rpy", [[0.52, 0, 0], [0, -0.52, 0]])
def test_a_sensor_that_is_turned_by_30_degrees(arm, rpy, caplog):
    cell = cell_of(arm, {"sensor.rpy": rpy})
    cell.plant = cell_of(arm).plant
    with caplog.at_level(logging.WARNING):
        assert "sensor.rpy" in said(cell.until_rest())
    assert cell.command.fault or "sensor.rpy" in caplog.text


def test_a_sensor_that_is_100_ms_late(arm):
    cell = cell_of(arm, {"plant.sensor.delay": 0.1})
    assert "force sensor" in said(cell.until_rest())
    assert cell.peak_force < 3 * TARGET


def test_a_sensor_that_falls_100_ms_behind_in_mid_slide(arm):
    late = Mishap("wrench", "late", 0.1)
    cell = cell_of(arm, {"path.laps": 2}, [late]).into_slide().begin(late).until_rest()
    assert "force sensor" in said(cell) or (cell.controller.completed and cell.force_error() < 1.5)
    assert cell.peak_force < 3 * TARGET


@pytest.mark.parametrize("relief", [{"step": 0.002}, {"step": -0.002}, {"bead": 0.002}], ids=str)
def test_a_step_or_a_bead_is_not_taken_for_the_edge(arm, relief):
    seam = {f"plant.relief.{key}": value for key, value in relief.items()}
    cell = cell_of(arm, seam | {"plant.relief.seam": 0.03, "limits.force": 300})
    cell.until_rest()
    assert cell.command.fault == "surface_step" or cell.controller.completed
    assert np.all(cell.truth["speed"] < 0.5)
