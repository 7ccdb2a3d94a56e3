import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.arms import arm_scenario
from support.bags import DATA, EPOCH, MS, Messages, needs_data, ramp

from compliant_control import Controller, load_scenario
from compliant_control.cli.main import main
from compliant_control.control.history import save_cycles
from compliant_control.control.requests import prepare
from compliant_control.control.telemetry import row_dtype
from compliant_control.model.urdf import read_description
from compliant_control.plant.plant import Plant
from compliant_control.recording.format import Manifest, Request
from compliant_control.recording.load import load_run
from compliant_control.recording.writer import Recorder

REQUESTS = [Request(30, "start"), Request(4000, "force", 12.0), Request(4500, "stop")]


def record(folder, scenario, cycles, requests):
    plant, controller, rows = Plant(scenario), Controller(scenario, autostart=False), []
    for cycle in range(cycles):
        for request in (request for request in requests if request.cycle == cycle):
            prepare(controller, request.name, request.value)()
        plant.advance(
            controller.step(plant.time, plant.positions, plant.velocities, plant.wrench).torque
        )
        rows.append(controller.telemetry.copy())
    with Recorder(folder, Manifest(scenario, controller.joint_names, autostart=False)) as recorder:
        recorder.write(np.array(rows), requests=requests)
    return folder, np.array(rows).view(row_dtype(3))[:, 0], controller.joint_names


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return record(tmp_path_factory.mktemp("ours") / "bag", load_scenario(), 5000, REQUESTS)


@pytest.fixture
def replay(tmp_path, capfd):
    def run(bag, *words):
        status = main(["replay", str(bag), "--json", "--out", str(tmp_path / "out"), *words])
        return status, json.loads(capfd.readouterr().out)

    return run


def torques(data):
    return np.loadtxt(data["csv"], delimiter=",", skiprows=1, usecols=(2, 3, 4))


def test_our_recording_gives_its_torques_back_with_or_without_its_scenario(replay, ours):
    bag, rows, _ = ours
    results = [replay(bag), replay(bag, "--scenario", "default")]
    for status, data in results:
        assert (status, data["cycles"], data["fault"]) == (0, 5000, None)
        assert data["max_torque_difference"] == 0
        assert np.array_equal(torques(data), rows["torque"])
    assert results[0][1]["csv"] != data["csv"]
    assert np.array_equal(load_run(data["bag"]).telemetry["torque"], rows["torque"])
    assert "open-loop" in Path(data["report"]).read_text()


def test_a_recorded_fault_comes_back(replay, tmp_path):
    record(tmp_path / "bag", load_scenario(), 200, [Request(100, "trip", "stale_input")])
    status, data = replay(tmp_path / "bag")
    assert (status, data["fault"], data["max_torque_difference"]) == (1, "stale_input", 0)


def test_a_changed_gain_shows_as_a_difference_in_proportion(replay, ours):
    bag, rows, _ = ours
    slight, large = (replay(bag, f"--set=control.motion_bandwidth={w}")[1] for w in (40.01, 20))
    assert 0 < slight["max_torque_difference"] < 0.05 * large["max_torque_difference"]
    assert large["max_torque_difference"] == np.abs(torques(large) - rows["torque"]).max()
    assert "They first differ at" in Path(large["report"]).read_text()


def foreign(ours, path, every=1, wrench=True):
    """Our run as a driver would publish it, with the joints the other way round."""
    _, rows, names = ours
    messages = Messages()
    for i in range(0, 4000, every):
        row, at = rows[i], EPOCH + i * MS
        messages.state(at, names[::-1], row["positions"][::-1], row["velocities"][::-1])
        if wrench:
            messages.wrench(at, row["wrench"])
            messages.command(at + MS // 4, row["torque"])
    return messages.save(path)


def test_a_foreign_bag_replays_to_its_end_and_lists_would_be_faults(replay, ours, tmp_path):
    bag = foreign(ours, tmp_path / "bag")
    status, data = replay(bag, "--scenario=default", "--set=force.target=4", "--set=limits.force=8")
    assert (status, data["cycles"], data["fault"]) == (0, 4000, None)
    assert "force_limit" in [fault["fault"] for fault in data["would_be_faults"]]
    assert data["max_torque_difference"] == np.abs(torques(data) - ours[1]["torque"][:4000]).max()

    known, bare = load_run(bag, load_scenario()), load_run(bag)
    assert known.telemetry["position"] == pytest.approx(ours[1]["position"][:4000])
    assert known.telemetry["force"][-200:].mean() == pytest.approx(20, abs=0.5)
    assert bare.scenario is None and bare.joint_names == tuple(ours[2][::-1])


def test_a_slower_bag_with_no_wrench_replays_at_its_own_rate(replay, ours, tmp_path):
    status, data = replay(foreign(ours, tmp_path / "bag", 5, False), "--scenario=default")
    assert (status, data["cycles"], data["max_torque_difference"]) == (0, 800, None)
    assert "200 Hz" in str(data["notes"]) and "no wrench" in str(data["notes"])
    assert not {"slow_input", "non_finite_input"} & {f["fault"] for f in data["would_be_faults"]}


def test_bad_input_is_refused_and_leaves_nothing(replay, ours, tmp_path):
    other = ramp().save(tmp_path / "other")
    [file] = shutil.copytree(ours[0], tmp_path / "damaged").glob("*.mcap")
    whole = file.read_bytes()
    middle = len(whole) // 2
    file.write_bytes(whole[:middle] + bytes(50_000) + whole[middle + 50_000 :])
    for words, said in [
        ([other], "Give --scenario"),
        ([other, "--scenario=default"], "It has a, b"),
        ([ours[0], "--set=force.targt=3"], "Did you mean target"),
        ([file], "corrupt"),
    ]:
        status, data = replay(*words)
        assert status == 2 and said in data["error"]
        assert not (tmp_path / "out").exists()


def test_a_joints_name_stays_text_in_both_csv_files(replay, ours, tmp_path):
    name, scenario = "=1+1;@x,y", load_scenario()
    urdf = read_description(scenario).replace(f'name="{ours[2][0]}"', f'name="{name}"')
    _, rows, names = record(tmp_path / "bag", replace(scenario, description=urdf), 5, [])
    save_cycles(rows, names, tmp_path / "cycles.csv")
    for file in (replay(tmp_path / "bag")[1]["csv"], tmp_path / "cycles.csv"):
        titles = next(csv.reader(Path(file).read_text().splitlines()))
        assert f"torque.{name}" in titles and all(title[0].isalpha() for title in titles)


@needs_data
def test_a_real_arms_bag_replays(replay, tmp_path):
    urdf = read_description(arm_scenario("panda")).replace("panda_", "fer_")
    (tmp_path / "fer.urdf").write_text(urdf)
    robot = "{urdf: fer.urdf, tool_frame: fer_hand_tcp, rotor_inertia: 0}"
    (tmp_path / "fer.yaml").write_text(f"extends: six_joint\nrobot: {robot}")
    status, data = replay(DATA / "panda_trajectory", "--scenario", str(tmp_path / "fer.yaml"))
    assert (status, data["cycles"], data["fault"]) == (0, 727, None)
    assert data["duration"] == pytest.approx(24.2, abs=0.01) and np.isfinite(torques(data)).all()
