import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from support.recordings import gives_its_torques_back, noise, read_whole

from compliant_control import CompliantControlError, load_scenario
from compliant_control.cli.main import main
from compliant_control.messages.cdr import CommandEncoder
from compliant_control.recording import format as fmt
from compliant_control.recording import rosbag
from compliant_control.recording.encoding import text_message
from compliant_control.recording.reader import Recording
from compliant_control.recording.writer import Recorder

JOINTS = ["joint_1", "joint_2", "joint_3"]
MANIFEST = fmt.Manifest(load_scenario("default"), JOINTS)


def test_an_offline_run_is_recorded_once_and_replays_exactly(tmp_path, capfd):
    words = ["sim", "--offline", "--record", "--json", "--out", str(tmp_path)]
    words += ["--set", "path.laps=0.05", "--set", "plant.force_noise=0.1"]
    assert main(words) == 0
    result = json.loads(capfd.readouterr().out)
    before = {file: file.read_bytes() for file in Path(result["recording"]).iterdir()}
    assert main(words) == 2 and "overwrites nothing" in capfd.readouterr().err
    assert before == {file: file.read_bytes() for file in (tmp_path / "recording").iterdir()}
    whole = read_whole(result["recording"])
    assert len(whole.cycles) == result["cycles"] and whole.outcome.completed
    assert whole.truth["peak_force"].max() == pytest.approx(result["peak_force"])
    assert whole.timing is None and gives_its_torques_back(whole)


def test_another_library_reads_the_messages_of_a_split_bag(tmp_path, monkeypatch):
    monkeypatch.setattr(rosbag, "FLUSHES_PER_FILE", 1)
    rows, stamps = noise(6), np.array([5, 6, 6, 0, 1, 2]) * 1_000_000_001
    rows["positions"][1], rows["wrench"][4] = np.nan, np.nan
    with Recorder(tmp_path, MANIFEST) as recorder:
        for part in (slice(3), slice(3, 6)):
            recorder.write(rows[part], stamps_ns=stamps[part])
            recorder.flush()
    heard, times = {topic: [] for topic in fmt.TYPES}, []
    with AnyReader([tmp_path]) as reader:
        for connection, time_ns, data in reader.messages():
            heard[connection.topic].append(reader.deserialize(data, connection.msgtype))
            times += [time_ns] * (connection.topic == fmt.TELEMETRY)
        assert {c.topic: c.msgcount for c in reader.connections} == {
            topic: len(messages) for topic, messages in heard.items()
        }
    state, wrench = heard[fmt.STATES][1], heard[fmt.WRENCH][4].wrench
    assert (state.name, state.header.stamp.sec, state.header.stamp.nanosec) == (JOINTS, 6, 6)
    assert [*state.position, *state.velocity] == [*rows["positions"][2], *rows["velocities"][2]]
    assert [wrench.force.x, wrench.torque.z] == rows["wrench"][5, [0, 5]].tolist()
    assert np.array_equal([message.data for message in heard[fmt.COMMANDS]], rows["torque"])
    assert len(heard[fmt.MANIFEST]) == len(list(tmp_path.glob("*.mcap"))) == 2
    assert len(set(times)) == 6
    whole = read_whole(tmp_path)
    assert whole.telemetry.tobytes() == rows.tobytes() and (whole.stamps_ns == stamps).all()


def test_ctrl_c_in_the_middle_of_a_write_leaves_a_whole_bag(tmp_path, monkeypatch):
    def add(self, *message, usual=rosbag.BagWriter.add):
        os.kill(os.getpid(), signal.SIGINT)
        usual(self, *message)

    monkeypatch.setattr(rosbag.BagWriter, "add", add)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), Recorder(tmp_path, MANIFEST) as recorder:
        recorder.write(noise(5))
    signal.signal(signal.SIGINT, usual)
    whole = read_whole(tmp_path)
    assert (len(whole.cycles), whole.notes, whole.outcome) == (5, [], None)


def test_a_run_that_never_began_leaves_its_folder_free(tmp_path):
    Recorder(tmp_path, MANIFEST).close()
    assert not list(tmp_path.iterdir())


def test_a_recording_of_format_1_opens():
    whole = read_whole(Path(__file__).parent / "format_1")
    assert (len(whole.cycles), whole.manifest.joint_names) == (100, JOINTS)
    assert whole.requests == [(20, "start", None), (50, "set", {"force.target": 12.0})]
    assert whole.manifest.scenario.force.target == 20 and not whole.manifest.autostart
    lacking = [
        name for name in whole.telemetry.dtype.names if np.isnan(whole.telemetry[name]).any()
    ]
    added = [
        "friction",
        "stiffness",
        "motion",
        "extra",
        "part",
        "soft",
        "backoff",
        "vibration",
        "stroke",
    ]
    assert lacking == added  # This file has no such columns.
    assert np.allclose(whole.truth["position"], whole.telemetry["position"], atol=1e-3)
    assert whole.outcome == fmt.Outcome(False, "shutdown", "Stopped early.", 0)


def with_manifest(edit, *messages):
    data = json.loads(MANIFEST.to_json())
    edit(data)
    return Recording([(fmt.MANIFEST, text_message(json.dumps(data))), *messages], "bag")


def test_columns_and_faults_go_by_name():
    def edit(data):
        data["telemetry_columns"].insert(0, "later")
        data["faults"].insert(1, "later")
        data["scenario"]["robot"]["urdf"] = "no/such.xacro"

    rows = noise(1)
    rows["fault"] = 2
    numbers = np.hstack([[[7, 0, 0, 0, 0, 0, 0]], rows.view(float)[None]])
    message = CommandEncoder(numbers.size).fill(numbers)
    recording = with_manifest(edit, (fmt.TELEMETRY, message))
    rows["fault"] = 1
    assert next(recording.batches()).telemetry.tobytes() == rows.tobytes()
    assert recording.manifest.scenario.robot.urdf is None


@pytest.mark.parametrize(
    ("changes", "messages", "words"),
    [
        ({"format": 2}, [], "Upgrade"),
        ({"scenario": 3}, [], "damaged"),
        ({"telemetry_columns": []}, [], "no column"),
        ({}, [(fmt.TELEMETRY, b"\0\1\0\0")], "a row does not have"),
        ({}, [(fmt.REQUESTS, b"")], "damaged"),
        ({}, [(fmt.OUTCOME, text_message("{}"))], "damaged"),
    ],
)
def test_a_damaged_recording_gets_a_message(changes, messages, words):
    with pytest.raises(CompliantControlError, match=words):
        list(with_manifest(lambda data: data.update(changes), *messages).batches())
