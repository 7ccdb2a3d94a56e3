"""`reproduce`, as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.browser import opened

from compliant_control.cli.main import main
from compliant_control.kernels import COMPILED


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chapter8")
    (folder / "chapter8.html").write_text("earlier")
    command = [sys.executable, "-m", "compliant_control", "reproduce", "--json", "--out", folder]
    return subprocess.run(command, capture_output=True, text=True, check=True)


@pytest.fixture
def data(done):
    return json.loads(done.stdout)


def test_it_gives_the_check_values_and_shows_progress(done, data):
    assert data["example_2"]["force_control_start"] == pytest.approx(-82.42388, abs=5e-6)
    assert data["example_2"]["force_control_end"] == pytest.approx(-81.77421, abs=5e-6)
    assert data["example_2"]["final_position_error"] < 1e-10
    assert [check["agrees"] for check in data["checks"]] == [True] * 11
    assert "% no feedback" in done.stderr


def test_an_earlier_page_is_kept(data):
    assert Path(data["report"]).with_name("chapter8.html").read_text() == "earlier"


@pytest.mark.skipif(not COMPILED, reason="100 000 steps a second need numba.")
def test_only_single_precision_drifts(data):
    assert data["example_2"]["steps_per_second"] == 100_000
    assert data["example_2"]["drift"] < 1e-9
    assert data["example_2"]["drift_single_precision"] > 1e-3


def test_the_page_draws_every_figure_under_its_number(data):
    with opened(Path(data["report"])) as page:
        captions = page.locator("figcaption").all_inner_texts()
        assert [text.split()[1] for text in captions] == [f"8.{n}." for n in range(1, 27)]
        for number, subject in {4: "q̇¹", 7: "û₁", 14: "λ₂", 15: "q¹", 21: "û₁", 26: "ũ₄"}.items():
            assert subject in captions[number - 1]
        assert page.locator(".plot:has(.js-line)").count() == 26
        force = page.evaluate("document.getElementById('figure-8-7').data[0].y")
        assert (force[0], force[-1]) == pytest.approx((-82.4239, -81.7742))
        assert page.get_by_text("An inference").first.is_visible()


def test_a_bad_folder_is_refused_before_any_work(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["reproduce", "--out", str(tmp_path / "file")]) == 2
    assert capsys.readouterr().err.startswith("error:")
