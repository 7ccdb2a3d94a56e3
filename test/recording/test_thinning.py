import numpy as np
import pytest

from compliant_control.control.phases import FAULT, SLIDE
from compliant_control.control.telemetry import row_dtype
from compliant_control.plant.run import TIMING_DTYPE
from compliant_control.recording.thinning import Thinner
from compliant_control.scenario import load_scenario

CYCLES, MOST = 30_000, 2000


def noisy():
    random = np.random.default_rng(0)
    rows = np.zeros(CYCLES, row_dtype(3))
    rows["time"], rows["phase"], rows["force_target"] = np.arange(CYCLES) / 1000, SLIDE, 20
    rows["speed"] = np.minimum(np.arange(CYCLES) // 5000 + 1, 4) / 10
    rows["force"], rows["torque"] = random.normal(20, 1, CYCLES), random.normal(size=(CYCLES, 3))
    return rows, random.uniform(1e-4, 2e-3, (CYCLES, 2)).view(TIMING_DTYPE)[:, 0]


def thinned(rows, timing, chunk=777):
    thinner = Thinner(load_scenario("default"), 3, MOST)
    for start in range(0, len(rows), chunk):
        thinner.add(rows[start : start + chunk], timing=timing[start : start + chunk])
    return thinner.run()


def test_peaks_and_changes_stay_as_whole_rows():
    rows, timing = noisy()
    rows["force"][1235], rows["torque"][20_001, 2], timing["period"][7777] = 77, -55, 0.03
    rows["phase"][9001:9003], rows["force"][1240] = FAULT, np.nan
    run = thinned(rows, timing)
    cycles = (run.telemetry["time"] * 1000).round().astype(int)
    assert MOST / 4 < len(cycles) <= MOST
    assert {0, 1235, 7777, 9000, 9001, 9002, 9003, 20_001, CYCLES - 1} <= set(cycles)
    assert run.telemetry.tobytes() == rows[cycles].tobytes()
    assert run.timing.tobytes() == timing[cycles].tobytes()


def test_figures_are_those_of_all_cycles():
    rows, timing = noisy()
    totals, error = thinned(rows, timing).totals, rows["force"][15_000:] - 20
    assert totals.figures["cycles"] == CYCLES
    assert totals.figures["force_rms_error"] == pytest.approx(np.sqrt(np.mean(error**2)))
    assert totals.figures["force_max_error"] == np.abs(error).max()
    expected = np.percentile(timing["latency"], [50, 99, 100])
    assert totals.timing["latency"] == pytest.approx(expected, rel=1e-3)


def test_a_phase_that_changes_every_cycle_stays_bounded():
    rows, timing = noisy()
    rows["phase"][::2] = FAULT
    assert len(thinned(rows, timing).telemetry) <= MOST


@pytest.mark.parametrize("cycles", [0, 1, MOST])
def test_a_short_run_stays_whole(cycles):
    rows, timing = noisy()
    assert thinned(rows[:cycles], timing[:cycles]).telemetry.tobytes() == rows[:cycles].tobytes()
