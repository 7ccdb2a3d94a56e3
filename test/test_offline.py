"""The closed loop in one process."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.bench import on_both_engines

from compliant_control import Controller, offline
from compliant_control.offline import run_offline

SHORT = {"path.laps": 0.1}


@on_both_engines
def test_a_run_completes_with_its_truth_in_line(engine):
    reports = []
    scenario = arm_scenario("three_joint", overrides=SHORT | {"plant.engine": engine})
    run = run_offline(scenario, lambda *report: reports.append(report))
    assert (run.completed, run.fault, run.fault_message) == (True, None, None)
    assert np.array_equal(run.telemetry["time"], run.truth["time"])
    assert np.diff(run.truth["time"]) == pytest.approx(0.001)
    assert run.telemetry["position"] == pytest.approx(run.truth["position"], abs=1e-6)
    assert run.truth["force"].max() == pytest.approx(20, rel=0.25)
    assert run.truth["force"][-1] == 0
    assert "slide" in [phase for _, phase in reports]
    assert reports[-1] == (pytest.approx(1.0, abs=0.01), "hold")


def test_a_noisy_run_repeats_exactly():
    scenario = arm_scenario("three_joint", overrides=SHORT | {"plant.force_noise": 0.1})
    first, second = run_offline(scenario), run_offline(scenario)
    assert first.telemetry.tobytes() == second.telemetry.tobytes()


def test_a_fault_ends_the_run_with_the_arm_at_rest():
    run = run_offline(arm_scenario("three_joint", overrides={"plant.surface_offset": [0, 0, -0.2]}))
    assert not run.completed
    assert run.fault not in (None, "timeout")
    assert run.fault_message
    assert run.truth["speed"][-1] < 0.005


def test_a_run_that_takes_too_long_is_a_fault(monkeypatch):
    class Impatient(Controller):
        longest_run = 0.3

    monkeypatch.setattr(offline, "Controller", Impatient)
    run = run_offline(arm_scenario("three_joint"))
    assert (run.completed, run.fault, len(run.telemetry)) == (False, "timeout", 300)
