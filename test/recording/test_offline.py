"""A simulation in bounded memory."""

import numpy as np
import pytest

from compliant_control import load_scenario
from compliant_control.offline import run_offline
from compliant_control.recording import thinning
from compliant_control.recording.offline import simulate_offline
from compliant_control.report.metrics import summarize


@pytest.fixture(autouse=True)
def few_rows(monkeypatch):
    monkeypatch.setattr(thinning, "MOST_ROWS", 2000)


def test_a_long_run_keeps_few_rows_and_the_figures_of_all():
    scenario = load_scenario("default", {"path.laps": 2, "plant.force_noise": 0.2})
    thinned = simulate_offline(scenario)
    whole = run_offline(scenario)
    assert len(thinned.telemetry) <= 2000 < len(whole.telemetry) / 5
    for key in ("cycles", "force_rms_error", "force_max_error", "path_rms_error", "passed"):
        assert summarize(thinned)[key] == pytest.approx(summarize(whole)[key])


def test_the_second_before_a_fault_stays_whole():
    scenario = load_scenario("default", {"plant.surface_offset": [0, 0, -0.08]})
    rows = run_offline(scenario).telemetry
    end = np.flatnonzero(rows["fault"])[0] + 1
    assert simulate_offline(scenario).last_second.tobytes() == rows[end - 1000 : end].tobytes()
