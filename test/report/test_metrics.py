"""The metrics, on made-up runs whose errors are known."""

import json

import numpy as np
import pytest

from compliant_control.control.phases import PHASES
from compliant_control.control.telemetry import row_dtype
from compliant_control.plant.run import Run
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed, load_scenario


@pytest.fixture
def run():
    """A flawless run at 100 Hz: contact at 1 s, sliding from 2 s, at full speed from 2.5 s."""
    telemetry, truth = np.zeros(400, row_dtype(3)), np.zeros(400, TRUTH_DTYPE)
    telemetry["time"] = truth["time"] = np.arange(400) / 100
    phases = [PHASES.index(name) for name in ("approach", "press", "slide", "slide")]
    telemetry["phase"] = np.repeat(phases, 100)
    telemetry["speed"][200:250], telemetry["speed"][250:] = 0.097, 0.1
    telemetry["normal"] = truth["normal"] = [0, 0.6, 0.8]
    telemetry["force_target"][100:] = telemetry["force"][100:] = 20
    truth["force"][100:] = truth["peak_force"][100:] = 20
    return Run(load_scenario("default"), telemetry, truth, completed=True)


def test_the_true_force_is_scored_and_only_at_full_speed(run):
    run.truth["force"][200:250] += 9
    run.truth["force"][250:] += np.tile([0.1, -0.7], 75)
    run.telemetry["force"] += 3
    summary = summarize(run)
    assert summary["force_rms_error"] == pytest.approx(0.5)
    assert summary["force_max_error"] == pytest.approx(0.7)
    assert summary["scored_on"] == "truth"


def test_speed_outside_the_slide_does_not_count(run):
    run.telemetry["speed"][:100] = 0.25
    assert summarize(run)["force_rms_error"] == 0


def test_path_error_is_along_the_surface(run):
    run.truth["position"] = np.array([3e-4, 0, 0]) + 4e-4 * np.array([0, 0.8, -0.6])
    run.truth["position"] += 0.002 * run.telemetry["normal"]
    assert summarize(run)["path_rms_error"] == pytest.approx(5e-4)


def test_overshoot_is_the_peak_in_the_half_second_after_contact(run):
    run.truth["peak_force"][[140, 160]] = 23, 40
    summary = summarize(run)
    assert summary["overshoot"] == pytest.approx(0.15)
    assert summary["peak_force"] == 40


def test_a_slow_rise_has_no_overshoot(run):
    run.truth["force"][100:180] = run.truth["peak_force"][100:180] = 10
    summary = summarize(run)
    assert summary["overshoot"] == 0
    assert summary["time_to_full_force"] == pytest.approx(1.8)


def test_overshoot_is_over_the_start_of_a_profile(run):
    run.scenario = changed(run.scenario, {"force.profile": [[0, 16], [1, 30]]})
    assert summarize(run)["overshoot"] == pytest.approx(0.25)


def test_without_truth_the_measurements_are_scored(run):
    run.truth = None
    run.telemetry["force"][:100] = 0.3
    run.telemetry["force"][100:] = 21
    run.telemetry["force"][300] = np.nan
    run.telemetry["position"][:, 0] = 0.001
    summary = summarize(run)
    assert summary["scored_on"] == "measurement"
    assert summary["force_rms_error"] == pytest.approx(1)
    assert summary["path_rms_error"] == pytest.approx(0.001)
    assert summary["overshoot"] == pytest.approx(0.05)


@pytest.mark.parametrize("cycles", [0, 1, 50])
def test_a_run_that_never_touched_has_no_errors_to_report(run, cycles):
    short = Run(run.scenario, run.telemetry[:cycles], run.truth[:cycles], fault="stale_input")
    summary = json.loads(json.dumps(summarize(short), allow_nan=False))
    assert (summary["completed"], summary["fault"]) == (False, "stale_input")
    assert (summary["cycles"], summary["missed_cycles"]) == (cycles, 0)
    assert summary["force_rms_error"] is summary["path_rms_error"] is summary["overshoot"] is None
