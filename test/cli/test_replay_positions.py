"""Recordings, replays and reports of an arm that takes positions."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.bags import EPOCH, MS, Messages

from compliant_control import load_scenario
from compliant_control.cli.main import main
from compliant_control.recording.bag import open_bag
from compliant_control.recording.format import MANIFEST
from compliant_control.recording.load import load_run

SHORT = ["--set=control.rate=125", "--set=path.laps=0.1"]
PERIOD = 8 * MS


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ours")
    assert main(["sim", "position", "--offline", "--record", "--out", str(folder), *SHORT]) == 0
    return folder / "recording"


@pytest.fixture
def replay(tmp_path, capfd):
    def run(bag, *words):
        capfd.readouterr()
        status = main(["replay", str(bag), "--json", "--out", str(tmp_path / "out"), *words])
        return status, json.loads(capfd.readouterr().out)

    return run


def test_our_recording_gives_its_positions_back_under_their_own_name(replay, ours):
    status, data = replay(ours)
    assert (status, data["max_position_difference"], data["max_torque_difference"]) == (0, 0, None)
    file = Path(data["csv"])
    assert file.name == "positions.csv"
    assert file.read_text().startswith("time,phase,commanded_position.shoulder_pan,")
    rows = load_run(ours).telemetry
    assert np.array_equal(np.genfromtxt(file, delimiter=",")[1:, 2:], rows["torque"])
    assert np.abs(rows["torque"] - rows["positions"]).max() < 0.05
    with open_bag(ours) as bag:
        manifest = bytes(next(bag.messages([MANIFEST]))[2])
    assert b'"commanded_position.elbow"' in manifest and b'"torque.elbow"' not in manifest


def test_a_changed_gain_shows_in_radians(replay, ours):
    _, data = replay(ours, "--set=control.force_bandwidth=3")
    assert 0 < data["max_position_difference"] < 0.01
    page = Path(data["report"]).read_text()
    assert "Largest (rad)" in page and "Position commands" in page
    assert "Largest (N·m)" not in page and "Torque (N·m)" not in page


def foreign(ours, path, kind, ros1=False):
    """Our run as a driver would publish it, beside commands of other kinds."""
    run = load_run(ours)
    names = run.joint_names
    messages = Messages(ros1)
    messages.trajectory(EPOCH, names, [0] * 6, [1] * 6, topic="/planned/joint_trajectory")
    for i, row in enumerate(run.telemetry):
        at = EPOCH + i * PERIOD
        messages.state(at, names, row["positions"], efforts=[7.0] * 6)
        messages.command(at + MS, [7.0] * 6, topic="/effort_controller/commands")
        if kind:
            messages.wrench(at, row["wrench"])
        if kind == "array":
            messages.command(at + MS, row["torque"], topic="/position_controller/commands")
        elif kind == "joint_trajectory":
            messages.trajectory(at + MS, names[::-1], row["torque"][::-1])
        elif kind == "joint_state":
            messages.state(at + MS, names, row["torque"], topic="/position_commands")
    return messages.save(path), run.telemetry


@pytest.mark.parametrize("kind", ["array", "joint_trajectory", "joint_state", "ros1"])
def test_the_positions_of_a_foreign_bag_are_found_among_other_commands(kind, ours, tmp_path):
    if kind == "ros1":
        bag, rows = foreign(ours, tmp_path / "old.bag", "joint_trajectory", ros1=True)
    else:
        bag, rows = foreign(ours, tmp_path / "bag", kind)
    found = load_run(bag, load_scenario("position")).telemetry
    assert np.array_equal(found["torque"], rows["torque"])
    assert np.array_equal(found["positions"], rows["positions"])


def test_a_foreign_bag_replays_close_to_its_commands(replay, ours, tmp_path):
    bag, _ = foreign(ours, tmp_path / "bag", "joint_trajectory")
    status, data = replay(bag, "--scenario=position", *SHORT)
    assert (status, data["would_be_faults"]) == (0, [])
    assert data["max_position_difference"] < 0.01


def test_a_bag_without_a_wrench_or_a_scenario_for_torques_is_refused(replay, ours, tmp_path):
    bag, _ = foreign(ours, tmp_path / "bag", None)
    for words, said in [
        ([bag, "--scenario=position"], "position commands need one"),
        ([ours, "--scenario=six_joint"], "Set driver.interface to position"),
    ]:
        status, data = replay(*words)
        assert status == 2 and said in data["error"]
