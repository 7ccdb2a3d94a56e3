"""`compare` from end to end."""

import json
from pathlib import Path

import pytest

from compliant_control.cli.main import main
from compliant_control.scenario import load_scenario
from compliant_control.scenario.baselines import BASELINES, LAWS

SHORT = ["--set", "path.laps=0.1"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def result(capfd, *words):
    assert main([*words, *SHORT, "--json"]) == 0
    return json.loads(capfd.readouterr().out)


def test_each_law_has_the_figures_that_sim_gives_it(capfd):
    compared = result(capfd, "compare")
    alone = result(capfd, "sim", "--offline", "--set", "control.law=hybrid")
    del alone["report"]
    assert tuple(compared["laws"]) == LAWS and compared["laws"]["hybrid"] == alone
    assert len({law["force_rms_error"] for law in compared["laws"].values()}) == len(LAWS)
    page = Path(compared["report"]).read_text()
    assert page.count('class="plot"') == 3 and "our law, hamiltonian" in page


def test_a_baseline_that_faults_is_a_row(capfd):
    assert main(["compare", *SHORT, "--set", "control.hybrid={force_gain: 100, damping: 0}"]) == 0
    rows = {line.split()[0]: line for line in capfd.readouterr().out.splitlines()}
    assert [law for law in LAWS if not rows[law].endswith("completed")] == ["hybrid"]


def test_a_fault_of_the_scenarios_law_is_status_1():
    assert main(["compare", *SHORT, "--set", "plant.surface_offset=[0, 0, -0.05]"]) == 1


def test_tuning_improves_poor_gains_and_saves_a_file_to_extend(capfd):
    poor = ["compare", "--set", "control.hybrid.force_integral=3", "--set", "plant.mass_scale=1.1"]
    before, after = result(capfd, *poor), result(capfd, *poor, "--tune", "6", "--out", "tuned")
    errors = [run["laws"]["hybrid"]["force_rms_error"] for run in (before, after)]
    assert errors[1] < errors[0] and tuple(after["gains"]) == BASELINES
    assert after["laws"]["hamiltonian"] == before["laws"]["hamiltonian"]
    Path("mine.yaml").write_text("extends: [default, tuned/gains.yaml]")
    assert vars(load_scenario("mine.yaml").control.hybrid) == after["gains"]["hybrid"]


@pytest.mark.parametrize("budget", ["0", "-3", "many"])
def test_a_bad_budget_is_refused(budget, capfd):
    assert main(["compare", "--tune", budget]) == 2
    assert "--tune" in capfd.readouterr().err and not Path("runs").exists()
