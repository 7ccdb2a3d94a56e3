import json

import numpy as np
import pytest
from support.bags import EPOCH, MS, Messages
from support.loop import Loop
from support.poses import BIAS, MASS, MOUNTING, POSES, TRUTH, readings, scenario_with

from compliant_control import load_scenario
from compliant_control.cli.main import main
from compliant_control.model.arm import Arm

HEADER = [*Arm(load_scenario("six_joint")).joint_names, "fx", "fy", "fz", "mx", "my", "mz"]


@pytest.fixture(scope="module")
def rows():
    return np.hstack([POSES, readings(scenario_with({"plant.force_noise": 0.02}))])


@pytest.fixture
def calibrate(tmp_path, capfd):
    def run(rows, *words):
        file, header = tmp_path / "poses.csv", ",".join(HEADER[: rows.shape[1]])
        np.savetxt(file, rows, delimiter=",", header=header)
        words += tuple(f"--set={key}={value}" for key, value in MOUNTING.items())
        where = ["--scenario", "six_joint", "--out", str(tmp_path / "out")]
        status = main(["calibrate", str(file), *where, *words])
        out, err = capfd.readouterr()
        return status, json.loads(out) if "--json" in words else out + err

    return run


def test_the_fragment_removes_the_phantom_force(calibrate, rows, tmp_path):
    status, data = calibrate(rows, "--json")
    assert (status, data["poses"], data["problems"]) == (0, 8, [])
    (tmp_path / "task.yaml").write_text("extends: [six_joint, out/calibration.yaml]")
    settings = TRUTH | MOUNTING | {"robot.payload_mass": MASS, "sensor.tare": False}
    before = Loop(load_scenario("six_joint", settings), autostart=False).run(0.1)
    after = Loop(load_scenario(tmp_path / "task.yaml", settings)).into_slide().run(1)
    assert abs(before.telemetry["force"][-1]) > 10 and not before.truth["force"].any()
    assert np.abs(after.telemetry["force"][:100]).max() < 0.05
    assert after.command.fault is None and after.force_error() < 0.2


def test_an_earlier_fragment_is_kept(calibrate, rows, tmp_path):
    calibrate(rows)
    first = (tmp_path / "out" / "calibration.yaml").read_text()
    assert "calibration-2.yaml" in calibrate(rows[:5])[1]
    assert (tmp_path / "out" / "calibration.yaml").read_text() == first


def test_forces_alone_give_the_mass_and_rows_with_gaps_are_counted(calibrate, rows):
    forces = rows[:, :9].copy()
    forces[2, 7] = np.nan
    status, data = calibrate(forces, "--json")
    assert (status, data["poses"], data["skipped_rows"], data["moment_residual"]) == (0, 7, 1, None)
    assert [data["tool_mass"], *data["bias"][:3]] == pytest.approx([MASS, *BIAS[:3]], abs=0.05)


def test_nothing_is_written_for_a_result_that_must_not_be_used(calibrate, rows, tmp_path):
    status, text = calibrate(rows, "--set=sensor.sign=by_tool")
    assert status == 1 and "sensor.sign: on_tool" in text
    status, text = calibrate(rows[[0, 0, 1]])
    assert status == 2 and "too alike" in text
    status, text = calibrate(np.degrees(rows))
    assert status == 2 and "(deg)" in text
    assert not (tmp_path / "out").exists()


def test_a_bag_calibrates_as_a_csv_file_does(calibrate, rows, tmp_path, capfd):
    expected, messages = calibrate(rows, "--json")[1], Messages()
    for i, row in enumerate(np.repeat(rows, 20, axis=0)):
        messages.state(EPOCH + 100 * MS * i, HEADER[:6], row[:6])
        messages.wrench(EPOCH + 100 * MS * i, row[6:])
    words = [f"--set={key}={value}" for key, value in MOUNTING.items()]
    words += ["--scenario=six_joint", f"--out={tmp_path}", "--json"]
    assert main(["calibrate", str(messages.save(tmp_path / "bag")), *words]) == 0
    data = json.loads(capfd.readouterr().out)
    assert all(data[key] == expected[key] for key in ("tool_mass", "tool_center", "bias", "poses"))
    assert data["residuals"][1]["time"] == pytest.approx(2.5)
