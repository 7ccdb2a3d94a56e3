"""With only the packages that rosdep installs, and numba."""

import json
import signal
import subprocess
import sys

import pytest
from support.absent import without_optional_packages
from support.guarded import guarded_arm_in_lockstep
from support.nodes import node_bench


@pytest.fixture(autouse=True)
def bare(tmp_path, monkeypatch):
    without_optional_packages(tmp_path, monkeypatch)


def verb(folder, *words):
    command = [sys.executable, "-m", "compliant_control", *words, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode, json.loads(done.stdout), done.stderr


def test_the_controller_presses_and_the_guard_takes_over(tmp_path):
    with guarded_arm_in_lockstep(tmp_path, {}) as arm:
        arm.start_controller()
        arm.slide(0.1)
        arm.hit(signal.SIGKILL)
        assert arm.until(lambda: arm.engaged)


def test_a_node_that_is_to_record_names_what_it_lacks(tmp_path):
    with node_bench(tmp_path) as bench:
        node = bench.start("controller_node", {"record": str(tmp_path / "run")})
        bench.until(lambda: "pip install mcap" in node.output.read_text())
        assert "Traceback" not in node.output.read_text()


def test_a_simulation_gives_its_figures_without_a_report(tmp_path):
    status, result, said = verb(tmp_path, "sim", "--offline", "--set", "path.laps=0.1")
    assert (status, result["passed"], result["report"]) == (0, True, None)
    assert "pip install plotly" in said


@pytest.mark.parametrize(
    ("words", "package"), [(["check", "mesh"], "trimesh"), (["report", "."], "zstandard")]
)
def test_a_feature_names_the_package_that_it_lacks(tmp_path, words, package):
    status, result, _ = verb(tmp_path, *words)
    assert status == 2
    assert f"pip install {package}" in result["error"]
