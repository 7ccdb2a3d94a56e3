"""`sim --offline` from end to end. The tests of the nodes run it over DDS."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from compliant_control import Controller
from compliant_control.applications import make_plant
from compliant_control.cli.main import main
from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.control.history import save_cycles
from compliant_control.scenario import load_scenario

SHORT = ["sim", "--offline", "--set", "path.laps=0.1"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_has_the_contracts_keys(capfd):
    assert main([*SHORT, "--json", "--set", "force.target=12"]) == 0
    out, err = capfd.readouterr()
    result = json.loads(out)
    assert (result["completed"], result["fault"], result["missed_cycles"]) == (True, None, 0)
    assert result["passed"] and len(result["strokes"]) == 1
    assert result["force_rms_error"] < 0.3 and result["path_rms_error"] < 1e-3
    assert result["overshoot"] < 0.5 and result["cycles"] > 1000
    assert result["peak_force"] == pytest.approx(12, rel=0.3)
    assert "% slide" in err
    (page,) = Path.cwd().glob("runs/default-*/report.html")
    assert result.pop("report") == str(page)
    assert json.loads(page.with_name("summary.json").read_text()) == result


def test_only_a_stated_tolerance_decides_the_exit_status(capfd):
    assert main([*SHORT, "--json", "--set", "force.tolerance=0.001"]) == 1
    result = json.loads(capfd.readouterr().out)
    assert (result["completed"], result["passed"], result["coverage"]) == (True, False, None)
    assert [stroke["tolerance"] for stroke in result["strokes"]] == [0.001]


def test_a_refused_task_has_the_keys_too(capfd):
    assert main([*SHORT, "--json", "--set", "limits.torque=[0.1, 0.1, 0.1]"]) == 1
    result = json.loads(capfd.readouterr().out)
    assert (result["cycles"], result["passed"]) == (0, False)
    assert (result["coverage"], result["strokes"]) == (None, [])


def test_earlier_results_are_kept(capfd):
    Path("my results").mkdir()
    Path("my results/report.html").write_text("mine")
    assert main([*SHORT, "--out", "my results"]) == 0
    lines = capfd.readouterr().out.splitlines()
    assert lines[0].startswith("Completed") and "Force error" in lines[1]
    assert lines[-1] == "Report: my results/report-2.html"
    assert Path("my results/report.html").read_text() == "mine"


def test_a_fault_gives_status_1_its_fix_and_a_report(capfd):
    assert main([*SHORT, "--out", "out", "--set", "plant.surface_offset=[0, 0, -0.1]"]) == 1
    out = capfd.readouterr().out
    assert out.startswith("Fault: contact_not_found.") and "limits.search_depth" in out
    assert Path("out/report.html").is_file()
    (file,) = Path("out").glob("*_contact_not_found.csv")
    assert out.splitlines()[-1] == f"Cycles before the fault: {file}"


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("default", "plant.surface_offset", [0, 0, -0.1]),
        ("gripped_load", "application.plant.friction", 0.01),
    ],
)
def test_a_faults_csv_is_what_the_controller_kept(capfd, name, key, value):
    assert main(["sim", name, "--offline", "--json", "--set", f"{key}={value}"]) == 1
    saved = Path(json.loads(capfd.readouterr().out)["fault_cycles"])
    scenario = load_scenario(name, {key: value})
    plant, controller = make_plant(scenario), Controller(scenario)
    while not len(controller.fault_cycles):
        command = controller.step(plant.time, plant.positions, plant.velocities, plant.wrench)
        plant.advance(command.torque)
    save_cycles(controller.fault_cycles, controller.joint_names, "kept.csv")
    assert saved.read_text().splitlines() == Path("kept.csv").read_text().splitlines()


def test_a_faults_csv_that_cannot_be_written_only_warns(capfd, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("compliant_control.control.history.save_cycles", full)
    assert main([*SHORT, "--json", "--set", "plant.surface_offset=[0, 0, -0.1]"]) == 1
    out, err = capfd.readouterr()
    assert "fault_cycles" not in json.loads(out) and "No space left" in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gone.yaml"], "no such file"),
        (["--set", "force.targt=3"], "Did you mean target"),
        (["--set", "robot.tool_frame=tol"], "Did you mean tool"),
        (["--set", "robot.tool_frame=tol", "--out", "a/b"], "Did you mean tool"),
        (["--out", "file"], "it is a file"),
        (["--out", "file/below"], "Give --out a folder"),
        (["--out", ""], "--out is empty"),
    ],
)
def test_bad_input_gets_one_line_before_the_run_and_leaves_nothing(capfd, words, message):
    Path("file").touch()
    assert main(["sim", "--offline", *words]) == 2
    out, err = capfd.readouterr()
    (line,) = err.splitlines()
    assert message in line and not out
    assert list(Path().iterdir()) == [Path("file")]


def test_ctrl_c():
    words = ["sim", "--offline", "--json", "--set", "path.laps=1000"]
    command = [sys.executable, "-m", "compliant_control", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs ignore it.
    with subprocess.Popen(command, **pipes) as process:
        signal.signal(signal.SIGINT, usual)
        next(line for line in process.stderr if "slide" in line)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)) == (130, {"error": "Interrupted."})
    assert "Traceback" not in err


def test_runs_of_the_same_second_get_their_own_folders(monkeypatch):
    monkeypatch.setattr("time.strftime", lambda _: "now")
    with output_folder(None, "task") as first, output_folder(None, "task") as second:
        assert (first, second) == (Path("runs/task-now"), Path("runs/task-now-2"))


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with Progress() as progress:
        progress(0.0, "move_to_start")
    assert "\rmove to start   0 % |" in capsys.readouterr().err
