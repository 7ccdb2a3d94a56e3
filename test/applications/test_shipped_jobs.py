import numpy as np
import pytest
from support.jobs import PAD, by_stroke, degrees, line, on_table, sliding_truth

from compliant_control import load_scenario
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize


@pytest.mark.parametrize("name", ["sanding", "sanding_position"])
def test_a_running_sander_covers_the_panel_at_two_forces(name):
    run = run_offline(load_scenario(name))
    summary = summarize(run)
    errors, peaks = by_stroke(run).T
    assert summary["passed"]
    assert summary["coverage"] >= 0.95
    assert errors.max() <= 1.0
    assert peaks.max() <= 1.5
    sliding = run.telemetry[run.telemetry["speed"] > 0.05]
    assert set(sliding["force_target"].round()) == {15, 25}
    assert np.median(sliding["vibration"]) == pytest.approx(120, abs=2)


def test_a_cutter_follows_the_closed_contour_sideways_and_upright():
    run = run_offline(load_scenario("deburring"))
    truth = sliding_truth(run)
    assert summarize(run)["passed"]
    assert by_stroke(run)[0, 0] <= 1.0
    assert degrees(truth["axis"], [0, 0, -1]).max() < 1.0
    assert np.abs(truth["normal"][:, 2]).max() < 0.02
    around = np.unwrap(np.arctan2(truth["normal"][:, 1], truth["normal"][:, 0]))
    assert around[-1] - around[0] == pytest.approx(2 * np.pi, abs=0.05)


def test_a_probe_holds_its_force_and_its_heading_on_breathing_tissue():
    run = run_offline(load_scenario("ultrasound"))
    truth = sliding_truth(run)
    assert summarize(run)["passed"]
    assert by_stroke(run)[:, 0].max() <= 0.3
    assert degrees(truth["heading"], [-1, 0, 0]).max() < 1.0
    assert np.ptp(truth["position"][:, 2]) > 0.009


def test_a_noisy_sensor_passes_neither_for_a_touch_nor_for_a_stiff_surface():
    run = run_offline(load_scenario("ultrasound", {"plant.force_noise": 0.5}))
    rows = run.telemetry
    touchdowns = np.flatnonzero((rows["phase"][1:] == 3) & (rows["phase"][:-1] == 2))
    assert len(touchdowns) == 2
    assert run.truth["force"][touchdowns].min() > 0
    assert rows["stiffness"][rows["phase"] == 4].max() < 4000


@pytest.mark.parametrize("base", ["geared_six_joint", "position"])
@pytest.mark.parametrize("aligns", [True, False])
def test_a_pad_settles_on_a_part_that_is_two_degrees_off(base, aligns):
    plant = {"stiffness": 16000, "surface_rpy": [0.0247, 0.0247, 0]}
    plant["tool"] = {"vibration": 20, "rim_speed": 5}
    tool = PAD | {"aligns": aligns}
    run = run_offline(on_table(line(-0.06, 0.06, speed=0.04), base, tool=tool, plant=plant))
    truth = sliding_truth(run)
    tilt = degrees(truth["axis"], -truth["normal"])[len(truth) // 2 :]
    assert run.completed
    assert tilt.max() < 0.3 if aligns else tilt.min() > 1.5
