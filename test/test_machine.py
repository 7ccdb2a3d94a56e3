"""The findings of `doctor`, on facts that the tests give."""

import json
import os

import pytest

from compliant_control import machine
from compliant_control.cli.main import main


@pytest.mark.parametrize(
    ("version", "level"),
    [("#1 SMP PREEMPT_RT Debian", "good"), ("#1 SMP PREEMPT_DYNAMIC Debian", "advice")],
)
def test_the_kernel(version, level):
    assert machine.kernel(version).level == level


@pytest.mark.parametrize(
    ("names", "level"),
    [([], "good"), (["performance"] * 2, "good"), (["performance", "powersave"], "advice")],
)
def test_the_governor(tmp_path, names, level):
    for number, name in enumerate(names):
        (folder := tmp_path / f"cpu{number}" / "cpufreq").mkdir(parents=True)
        (folder / "scaling_governor").write_text(f"{name}\n")
    finding = machine.governor(tmp_path)
    assert (finding.level, "cpupower" in finding.change) == (level, level == "advice")


def test_the_priority_is_given_back_and_a_refusal_says_what_to_change(monkeypatch):
    usual = os.sched_getscheduler(0)
    with machine.real_time_priority() as granted:
        assert os.sched_getscheduler(0) == (os.SCHED_FIFO if granted else usual)
    assert os.sched_getscheduler(0) == usual

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", refuse)
    with machine.real_time_priority() as granted:
        assert "rtprio" in machine.scheduling(granted).change


def test_a_bare_loop_never_wakes_early():
    late = machine.lateness(1000, 0.02)
    assert len(late) == 20 and min(late) > -1e-6


@pytest.mark.parametrize(("late_cycles", "status"), [(1, 0), (2, 1)])
def test_doctor_fails_a_machine_that_misses_over_one_cycle_in_a_hundred(
    monkeypatch, capfd, tmp_path, late_cycles, status
):
    late = [0.02] * late_cycles + [1e-5] * (100 - late_cycles)
    monkeypatch.setattr(machine, "lateness", lambda *_: late)
    monkeypatch.setattr("compliant_control.cli.doctor.perf_counter", lambda: 0.0)
    assert main(["doctor", "--json", "--out", str(tmp_path)]) == status
    said = json.loads(capfd.readouterr().out)
    assert said == json.loads((tmp_path / "doctor.json").read_text())
    assert said["ready"] == (status == 0)
    names = [finding["name"] for finding in said["findings"]]
    assert names == ["scheduling", "kernel", "governor", "kernels", "jitter"]
