"""The 3D view, as a user starts it, in a browser."""

import json
import re
import signal
import socket
import subprocess
import sys

import pytest
from support.browser import visited

from compliant_control.cli.main import main
from compliant_control.offline import run_offline
from compliant_control.scenario import load_scenario

pytest.importorskip("viser")
SIM = ["sim", "--offline", "--view"]


def test_a_run_plays_and_can_be_sought(tmp_path):
    scenario = tmp_path / "<img src=x>.yaml"
    scenario.write_text(f"extends: {load_scenario('default').source}\npath: {{laps: 0.1}}")
    rows = run_offline(load_scenario(scenario)).telemetry
    sliding = rows["time"][rows["speed"].argmax()]
    command = [sys.executable, "-m", "compliant_control", *SIM, scenario, "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--out", tmp_path], **pipes) as process:
        try:
            ready = next(line for line in process.stderr if "Ctrl-C" in line)
            url = re.search(r"http://127\.0\.0\.1:\d+", ready)[0]
            with visited(url, viewport={"width": 600, "height": 420}) as page:
                page.get_by_text("Pause").wait_for()
                page.get_by_text("Play", exact=True).wait_for()  # It has played to its end.
                assert page.get_by_text(scenario.name).count() == 1
                assert page.locator("img[src=x]").count() == 0
                field = page.locator("input[inputmode]").first
                field.fill(f"{sliding:.2f}")
                page.get_by_text("slide", exact=True).wait_for()
                assert page.locator("canvas").count() > 0
            process.send_signal(signal.SIGINT)
            assert json.loads(process.communicate(timeout=120)[0])["completed"]
            assert process.returncode == 0
        finally:
            process.kill()


def test_a_port_in_use_is_refused_before_the_run(tmp_path, capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main([*SIM, "--port", port, "--out", str(tmp_path)]) == 2
    assert f"--port {port} cannot be used" in capfd.readouterr().err
    assert not list(tmp_path.iterdir())


def test_without_viser_it_names_the_extra(tmp_path, monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "viser", None)
    assert main([*SIM, "--out", str(tmp_path)]) == 2
    assert "compliant-control[view]" in capfd.readouterr().err
