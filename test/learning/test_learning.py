"""Each pass corrects the next."""

import json
import logging
import math

import numpy as np
import pytest
from support.geared import geared, told
from support.loop import Loop
from support.position import EXACT_SENSOR, WAVES, derivatives, lap_errors, positioned

from compliant_control import Controller, load_scenario
from compliant_control.cli.main import main
from compliant_control.errors import ScenarioError
from compliant_control.learning import file
from compliant_control.learning.rule import Rule
from compliant_control.learning.table import LEAST_TRUST, TRUST, Table
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed

LEARNING = WAVES | EXACT_SENSOR | {"control.learn": True}


def errors_of(scenario, laps=1):
    run = run_offline(changed(scenario, {"path.laps": laps}))
    assert run.completed, run.fault_message
    return lap_errors(run)


@pytest.fixture
def saving(tmp_path):
    return positioned("panda_100", overrides=LEARNING | {"control.learn_file": tmp_path / "a.npz"})


@pytest.mark.parametrize(("row", "factor"), [("ur_500", 9), ("ur_125", 5), ("panda_100", 5)])
def test_the_eighth_pass_is_far_better_with_positions(row, factor):
    run = run_offline(positioned(row, overrides=LEARNING | {"path.laps": 8}))
    errors = lap_errors(run)
    assert errors[-1] < errors[0] / factor
    assert max(derivatives(run)) < 1 + 1e-6
    assert summarize(run)["pass_errors"] == pytest.approx(errors, rel=0.15)


def test_it_is_twice_as_good_with_torques():
    errors = errors_of(told(geared("ur", overrides=LEARNING)), 8)
    assert errors[-1] < errors[0] / 2


def test_a_rigid_arm_learns_too():
    errors = errors_of(load_scenario("default", LEARNING), 4)
    assert errors[-1] < errors[0] / 2


def test_an_open_path_is_learnt_there_and_back():
    line = {"type": "line", "start": [0.5, -0.1, 0.14], "end": [0.5, 0.1, 0.14], "speed": 0.1}
    errors = errors_of(positioned("ur_125", overrides=LEARNING | {"path": line}), 10)
    assert errors[-2:].max() < errors[:2].min() / 3


def test_a_lap_that_is_shorter_than_a_block_does_not_diverge():
    errors = errors_of(positioned("ur_125", overrides=LEARNING | {"path.radius": 0.012}), 40)
    assert errors[-5:].max() < errors[1:4].mean() / 2


def test_one_part_teaches_the_next_through_the_file(tmp_path):
    scenario = positioned("ur_500", overrides=LEARNING | {"control.learn_file": tmp_path / "a.npz"})
    errors = [errors_of(changed(scenario, {"plant.seed": seed}))[0] for seed in range(6)]
    assert errors[-1] < errors[0] / 6
    assert len(file.load(scenario)["errors"]) == 6


def test_another_part_is_not_made_worse_for_long(saving):
    errors_of(saving, 5)
    other = changed(saving, {"plant.relief.wavelength": 0.05})
    unlearnt = errors_of(changed(other, {"control.learn": False}))[0]
    errors = errors_of(other, 7)
    assert errors[3:].max() < unlearnt
    assert errors[-1] < unlearnt / 2


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"force.target": 12}, "job"),
        ({"path.radius": 0.0701}, "job"),
        ({"robot.tool_radius": 0.012}, "tool"),
        ({"robot.joint_offsets": 0.001}, "arm"),
    ],
)
def test_what_was_learnt_is_dropped_after_a_change_and_kept_aside(saving, caplog, change, what):
    errors_of(saving)
    old = file.frozen(saving).learnt
    assert Controller(saving).system.learner.table.slopes.any()
    other = changed(saving, change)
    assert not Controller(other).system.learner.table.slopes.any()
    assert f"The {what} has changed" in caplog.text
    errors_of(other)
    assert len(file.load(other)["errors"]) == 1
    assert saving.control.learn_file.with_suffix(".npz.old").read_bytes() == old


def test_a_live_change_drops_it_and_learning_goes_on(caplog):
    loop = Loop(positioned("panda_100", overrides=LEARNING | {"path.laps": 9})).into_slide().run(11)
    loop.controller.change({"force.target": 12})
    assert "The job has changed" in caplog.text
    unlearnt = loop.run(0.6).forget().run(3.5).force_error()
    assert loop.run(18).forget().run(4.4).force_error() < unlearnt / 2


@pytest.mark.parametrize("content", [b"", b"path: {speed: 0.1}\n", b"PK\x03\x04 cut short"])
def test_another_file_is_refused_and_left_alone(saving, content):
    saving.control.learn_file.write_bytes(content)
    with pytest.raises(ScenarioError, match="Delete it to learn anew"):
        Controller(saving)
    assert saving.control.learn_file.read_bytes() == content


def test_a_file_needs_the_table_and_not_the_sums_of_the_fits(saving):
    errors_of(saving)
    stored = dict(file.load(saving))
    del stored["recalled"], stored["ripple_cross"]
    np.savez(saving.control.learn_file, **stored)
    assert (Controller(saving).system.learner.table.slopes == stored["slopes"]).all()
    del stored["slopes"]
    np.savez(saving.control.learn_file, **stored)
    with pytest.raises(ScenarioError, match="is damaged"):
        Controller(saving)


def test_a_later_format_is_refused(saving):
    np.savez(saving.control.learn_file, **{file.VERSION: file.FORMAT + 1})
    with pytest.raises(ScenarioError, match="later release"):
        Controller(saving)


def test_a_recording_holds_what_it_set_out_from_and_its_replay_writes_nothing(tmp_path, capsys):
    learnt = tmp_path / "learnt.npz"
    settings = ("control.learn=true", f"control.learn_file={learnt}", "control.rate=125")
    words = ["position", *(word for setting in settings for word in ("--set", setting))]
    assert main(["sim", *words, "--offline", "--out", str(tmp_path / "first")]) == 0
    assert main(["sim", *words, "--offline", "--record", "--out", str(tmp_path / "second")]) == 0
    assert "as the sensor read them" in (tmp_path / "second" / "report.html").read_text()
    scenario = load_scenario("position", {"control.learn": True, "control.learn_file": learnt})
    content = file.frozen(scenario).learnt
    capsys.readouterr()
    recording = str(tmp_path / "second" / "recording")
    assert main(["replay", recording, "--json", "--out", str(tmp_path / "third")]) == 0
    assert json.loads(capsys.readouterr().out)["max_position_difference"] == 0
    assert file.frozen(scenario).learnt == content


def make_pass(table, error, change=0.0):
    count = 50
    distance = np.linspace(0, 0.999 * table.lap, count + 1)
    table.add(distance, np.full(count, change), np.full(count, error), np.ones(count, bool))
    table.end(False)


def test_a_step_that_made_a_pass_worse_is_undone_and_the_next_is_smaller(caplog):
    caplog.set_level(logging.INFO)
    table = Table(1, 100, 0.001, 1.0, 1.0)
    make_pass(table, 2.0, 1e-4)
    best = table.slopes.copy()
    make_pass(table, 1.0, 1e-4)
    step = table.slopes - best
    make_pass(table, 1.5, 1e-4)
    assert np.array_equal(table.slopes, best)
    assert "undone" in caplog.text
    make_pass(table, 1.0, 1e-4)
    assert table.slopes - best == pytest.approx(step / 2)
    for _ in range(5):
        make_pass(table, 1.5)
        make_pass(table, 1.0, 1e-4)
    assert table.standing[0, TRUST] == LEAST_TRUST


def test_a_table_that_is_worse_than_none_is_dropped_and_none_passes_its_bound():
    table = Table(1, 100, 0.001, 0.25, 1.0)
    make_pass(table, 2.0, 1.0)
    assert table.slopes.max() == 0.25
    for error in (1.0, 3.0, 3.0):
        make_pass(table, error, -1e-4)
    assert not table.slopes.any()


def test_a_fault_at_the_very_start_of_a_pass_undoes_the_step_too():
    table = Table(1, 100, 0.001, 1.0, 1.0)
    make_pass(table, 2.0, 1e-4)
    assert table.slopes.any()
    table.end(True)
    assert not table.slopes.any()


def test_the_rule_measures_the_inverse_of_a_resonance():
    period = 0.004
    rule = Rule(period, 0.02, 0.0, 1)
    hertz = np.fft.rfftfreq(20 * rule.hop, period)

    def inverse(f):
        return 1e-4 * (1 - (f / 15) ** 2 + 0.4j * f / 15)

    given = np.random.default_rng(0).normal(0, 1e-5, 20 * rule.hop)
    answer = np.fft.irfft(np.fft.rfft(given) / inverse(hertz))
    for hop in np.split(np.array([0 * given, answer, given, answer, answer]), 20, axis=1):
        rule.take(hop, 0)
    measured = rule.inverse(1e-4)
    for f in (12, 15, 18):
        assert abs(np.angle(measured[f] / inverse(f))) < math.pi / 6
        assert abs(measured[f] / inverse(f)) == pytest.approx(1, abs=0.4)
