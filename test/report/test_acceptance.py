"""Pass or fail, and each stroke's figures, on made-up jobs whose errors are known."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.flawless import cycles, flawless, press

from compliant_control.control.phases import FAULT, PRESS, RETRACT, SLIDE
from compliant_control.recording.thinning import Thinner
from compliant_control.report.headline import verdict
from compliant_control.report.metrics import at_full_speed, breaks_stated_tolerance, summarize
from compliant_control.report.page import write_report
from compliant_control.scenario import changed, load_scenario

LINE = {"type": "line", "start": [0, -0.05, 0], "end": [0, 0.05, 0]}
JOB = [
    {"name": "firm", "path": LINE | {"speed": 0.1, "heading": [1, 0, 0]}, "force": {"target": 30}},
    {"path": LINE | {"speed": 0.05, "axis": [0, 0, -1]}, "force": {"target": 10, "tolerance": 0.5}},
    {"path": {"type": "point", "point": [0.02, 0, 0], "duration": 1}, "force": {"target": 2}},
]
SETTINGS = {
    "part": {"position": [0.55, 0, 0.2], "rpy": [0, 0, np.pi / 2]},
    "surface": {"type": "plane", "point": [0, 0, 0], "normal": [0, 0, 1]},
    "job": JOB,
}


@pytest.fixture(scope="module")
def scenario():
    return load_scenario("six_joint", SETTINGS)


@pytest.fixture
def run(scenario):
    return flawless(scenario)


def column(run, key):
    return [stroke[key] for stroke in summarize(run)["strokes"]]


def test_a_flawless_job_passes_and_lists_its_strokes(run):
    summary = json.loads(json.dumps(summarize(run), allow_nan=False))
    assert (summary["passed"], summary["coverage"], summary["overshoot"]) == (True, None, 0)
    assert column(run, "name") == ["firm", "line", "point"]
    assert column(run, "step") == [1, 2, 3]
    assert column(run, "target") == pytest.approx([30, 10, 2])
    assert column(run, "tolerance") == pytest.approx([7.5, 0.5, 1])
    assert column(run, "duration") == pytest.approx([1, 2, 1])
    assert column(run, "length") == pytest.approx([0.1, 0.1, 0])
    assert not summarize(replace(run, completed=False))["passed"]


def test_an_error_in_a_slow_corner_fails_and_the_banner_says_where(run, tmp_path):
    corner = cycles(run, 0)[750]
    run.telemetry["speed"][corner] = 0.01
    press(run, corner, 42)
    summary = summarize(run)
    assert (summary["force_max_error"], summary["passed"]) == (0, False)
    assert summary["peak_over_target"] == pytest.approx(0.4)
    assert column(run, "passed") == [False, True, True]
    assert verdict(run) == (
        "Completed, but failed: in stroke 1 (firm) the force was 12.00 N over its target of "
        "30.0 N, 0.8 s into the run, at [0, 25, 0] mm on the part. The tolerance is 7.50 N. "
        "1 of 3 strokes failed."
    )
    page = write_report(run, tmp_path).read_text("utf-8")
    assert 'class="banner bad"' in page and "failed by 4.50 N" in page
    assert "up to 40.0 % over the target" in page
    assert not breaks_stated_tolerance(run)


@pytest.mark.parametrize("phase", [PRESS, SLIDE, RETRACT])
@pytest.mark.parametrize(("peak", "passes"), [(10.49, True), (10.51, False)])
def test_a_peak_within_a_cycle_counts_from_touchdown_to_lift_off(run, phase, peak, passes):
    run.truth["peak_force"][cycles(run, 1, phase)[3]] = peak
    assert column(run, "passed") == [True, passes, True]
    assert breaks_stated_tolerance(run) is not passes


def test_too_little_force_on_a_point_fails(run):
    press(run, cycles(run, 2)[-1], 0.9)
    assert summarize(run)["strokes"][2]["worst"]["error"] == pytest.approx(-1.1)
    assert column(run, "passed") == [True, True, False]


def test_each_touchdown_has_its_own_overshoot(run):
    press(run, cycles(run, 1, PRESS)[5], 13)
    assert summarize(run)["overshoot"] == pytest.approx(0.3)


def test_every_step_is_scored_at_its_own_speed_and_so_is_a_point(run):
    press(run, cycles(run, 1), 10.4)
    press(run, cycles(run, 2), 2.8)
    squares = 2001 * 0.4**2 + 1001 * 0.8**2
    assert summarize(run)["force_rms_error"] == pytest.approx(np.sqrt(squares / 4003))
    assert column(run, "force_rms_error") == pytest.approx([0, 0.4, 0.8])
    assert at_full_speed(run).sum() == 4003


def test_vibration_is_averaged_only_if_the_tool_vibrates(run):
    slide = cycles(run, 0)
    press(run, slide, 30 + 9 * np.sin(2 * np.pi * 120 * run.telemetry["time"][slide]))
    assert not column(run, "passed")[0]
    run.scenario = changed(run.scenario, {"plant.tool.vibration": 20})
    assert column(run, "passed")[0]
    assert column(run, "peak_force")[0] == pytest.approx(39, abs=0.1)
    press(run, slide[500:550], 39)
    assert not column(run, "passed")[0]


def test_the_tools_angles_are_compared_with_the_planned_ones(run):
    turn = Rotation.from_euler("z", 0.03)
    run.truth["heading"][cycles(run, 0)] = turn.apply(run.truth["heading"][cycles(run, 0)])
    run.truth["axis"][cycles(run, 1)] = Rotation.from_euler("x", 0.02).apply([0, 0, -1])
    run.truth["normal"][cycles(run, 2)] = Rotation.from_euler("y", 0.05).apply([0, 0, 1])
    assert column(run, "axis_max_error") == pytest.approx([0, 0.02, 0.05], abs=1e-9)
    assert column(run, "heading_max_error") == [pytest.approx(0.03), None, None]


def test_a_stroke_that_a_fault_cuts_short_does_not_pass(run):
    run.telemetry["phase"][cycles(run, 2)[100] :] = FAULT
    assert column(run, "passed") == [True, True, False]


def test_an_approach_that_is_withdrawn_does_not_fail_the_run(run):
    run.telemetry["phase"][cycles(run, 0)] = RETRACT
    assert column(run, "duration")[0] is None
    assert summarize(run)["passed"]


def test_a_live_change_of_force_moves_the_target(run):
    slide = cycles(run, 0)
    run.telemetry["force_target"][slide] = np.linspace(30, 45, len(slide))
    press(run, slide, run.telemetry["force_target"][slide])
    press(run, cycles(run, 0, RETRACT), 44)
    assert summarize(run)["passed"]
    assert summarize(run)["peak_over_target"] == 0


def thinned(run, chunk, streamed_at=None):
    thinner = Thinner(run.scenario, 6, 500)
    for start in range(0, len(run.telemetry), chunk):
        if streamed_at is not None and start <= streamed_at < start + chunk:
            thinner.note_request(streamed_at - start, "path")
        thinner.add(run.telemetry[start : start + chunk], run.truth[start : start + chunk])
    return thinner.run(completed=True)


def leaves(data):
    if isinstance(data, dict | list):
        values = data.values() if isinstance(data, dict) else data
        return [leaf for value in values for leaf in leaves(value)]
    return [data]


def test_the_figures_are_the_same_in_chunks_and_thinned(run):
    run.scenario = changed(run.scenario, {"plant.tool.vibration": 5, "control.learn": True})
    press(run, slice(None), run.truth["force"] * np.random.default_rng(0).normal(1, 0.1, 4363))
    short = thinned(run, 97)
    assert len(short.telemetry) <= 500
    assert leaves(summarize(short)) == pytest.approx(leaves(summarize(run)))


def test_a_streamed_path_is_no_stroke_of_the_job(run, tmp_path):
    run.telemetry["stroke"][cycles(run, 0, RETRACT)[-1] + 1 :] = 0
    streamed = thinned(run, 1000, streamed_at=500)
    assert column(streamed, "name") == ["firm", "streamed path", "streamed path"]
    assert column(streamed, "step") == [1, None, None]
    assert column(streamed, "axis_max_error")[1:] == [None, None]
    assert "A streamed path replaced the job" in write_report(streamed, tmp_path).read_text("utf-8")


def test_a_pass_is_one_lap_of_one_step():
    job = [JOB[0], {"path": LINE | {"laps": 2, "speed": 0.1}, "force": {"target": 10}}]
    run = flawless(load_scenario("six_joint", SETTINGS | {"job": job, "control.learn": True}))
    press(run, cycles(run, 0), 30.5)
    press(run, cycles(run, 1)[:1000], 10.4)
    press(run, cycles(run, 1)[1000:], 10.1)
    assert summarize(run)["pass_errors"] == pytest.approx([0.5, 0.4, 0.1], rel=0.01)
