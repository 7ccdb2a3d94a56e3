"""The frame that all verbs share, tried with a verb of the test's own."""

import json
import os
import signal
import subprocess
import sys

import pytest

from compliant_control.cli import parser
from compliant_control.cli.main import main
from compliant_control.cli.verb import Outcome, Verb
from compliant_control.errors import ScenarioError


@pytest.fixture
def call(monkeypatch, capfd):
    """Runs a function as a verb, and returns the status, standard output and standard error."""

    def call(run, *words):
        monkeypatch.setitem(parser.VERBS, "probe", Verb("probe", "", lambda _: None, run))
        return main(["probe", *words]), *capfd.readouterr()

    return call


def noisy(_):
    print("from Python")
    subprocess.run(["echo", "from a child"], check=True)
    return Outcome(True, {"answer": 1}, "One.")


def test_standard_output_holds_the_outcome_alone(call):
    assert call(noisy)[:2] == (0, "One.\n")
    status, out, err = call(noisy, "--json")
    assert (status, json.loads(out)) == (0, {"answer": 1})
    assert sorted(err.splitlines()) == ["from Python", "from a child"]


@pytest.mark.parametrize(
    ("error", "status"), [(ScenarioError("Wrong."), 2), (KeyboardInterrupt(), 130), (KeyError(), 1)]
)
def test_an_error_is_one_object_and_only_a_bug_has_a_traceback(call, error, status):
    def fail(_):
        raise error

    got, out, err = call(fail, "--json")
    assert got == status
    assert f"error: {json.loads(out)['error']}\n" in err
    assert ("Traceback" in err) == (status == 1)


def test_sigterm_unwinds(call):
    assert call(lambda _: os.kill(os.getpid(), signal.SIGTERM))[0] == 143


@pytest.mark.parametrize(
    ("words", "message"),
    [(["smi"], "Did you mean sim"), (["sim", "--fast"], "--fast"), (["sim", "--set"], "--set")],
)
def test_bad_words_are_bad_input(capfd, words, message):
    assert main([*words, "--json"]) == 2
    assert message in json.loads(capfd.readouterr().out)["error"]


@pytest.mark.parametrize(
    ("words", "shown"),
    [([], "sim"), (["sim", "--help"], "--offline"), (["--version"], "compliant-control 0.")],
)
def test_help_needs_no_numpy(words, shown):
    command = [sys.executable, "-X", "importtime", "-m", "compliant_control", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert shown in done.stdout
    assert "numpy" not in done.stderr


def test_blas_is_on_one_thread(call, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    assert call(lambda _: Outcome(True, {}, os.environ["OPENBLAS_NUM_THREADS"]))[1] == "1\n"
