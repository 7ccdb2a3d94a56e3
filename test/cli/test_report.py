"""`report` and `view` on bags."""

import json
from pathlib import Path

import pytest
from support.bags import EPOCH, MS, Messages, ramp

from compliant_control.cli.main import main
from compliant_control.offline import run_offline
from compliant_control.scenario import load_scenario


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reported(capfd, *words):
    assert main(["report", "bag", "--json", *words]) == 0
    result = json.loads(capfd.readouterr().out)
    return result, Path(result["report"]).read_text("utf-8")


def test_any_bag_has_a_report_that_says_what_a_scenario_adds(capfd):
    ramp().save(Path("bag"))
    result, page = reported(capfd)
    assert (result["cycles"], result["peak_force"], result["force_rms_error"]) == (50, 49, None)
    assert "With --scenario" in page and 'id="wrench-force"' in page


def test_a_scenario_scores_another_controllers_force(capfd):
    rows = run_offline(load_scenario("default", {"path.laps": 0.1, "force.target": 17})).telemetry
    messages = Messages()
    for i, row in enumerate(rows[rows["speed"] > 0][-200:]):
        messages.state(EPOCH + i * MS, ["joint_1", "joint_2", "joint_3"], row["positions"])
        messages.wrench(EPOCH + i * MS, row["wrench"].tolist())
    messages.save(Path("bag"))
    result, page = reported(capfd, "--scenario", "default")
    assert result["force_rms_error"] == pytest.approx(20 - 17, abs=0.2)
    assert "With --scenario" not in page and 'id="path"' in page


def test_view_asks_for_the_arm_of_another_controllers_bag(capfd):
    pytest.importorskip("viser")
    ramp().save(Path("bag"))
    assert main(["view", "bag"]) == 2
    assert "Give --scenario" in capfd.readouterr().err


def test_a_corrupt_bag_is_refused_and_leaves_nothing(capfd):
    Path("bag.mcap").write_text("no bag")
    assert main(["report", "bag.mcap"]) == 2
    assert "bag.mcap" in capfd.readouterr().err and not Path("runs").exists()
