"""The step and the loop beside their peers, in one run. Give it an idle machine.

    python benchmarks/speed.py [TSID_PYTHON]

TSID_PYTHON is the interpreter of an environment made with
    pip install tsid==1.7.1 pin==3.4.0 'cmeel-urdfdom<5' 'cmeel-tinyxml2<11'
Without it, the step has no peer. Exit status 1 if a required figure is missed.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter, perf_counter_ns

import numpy as np
from conditions import build_scenario
from loop_driver import SECONDS, measure

from compliant_control import Controller, machine
from compliant_control.control.phases import SLIDE
from compliant_control.plant.offline import run_offline

Row = tuple[str, str, float, float]
"""A measure, its figures, a ratio, and the most that the ratio may be."""


def spread(values: np.ndarray) -> str:
    values = np.asarray(values)
    return "/".join(f"{x:.3g}" if x < 100 else f"{x:.0f}" for x in percentiles(values))


def percentiles(values: np.ndarray) -> np.ndarray:
    return np.percentile(values[np.isfinite(values)], [50, 99, 100])


def step(arm: str, tsid_python: str | None) -> Row:
    scenario = build_scenario(arm, overrides={"path.laps": 3})
    rows, controller, ours = run_offline(scenario).telemetry, Controller(scenario), []
    for inputs in zip(
        rows["time"].tolist(), rows["positions"], rows["velocities"], rows["wrench"], strict=True
    ):
        start = perf_counter_ns()
        controller.step(*inputs)
        ours.append((perf_counter_ns() - start) / 1e3)
    sliding = rows["phase"] == SLIDE
    name, times = f"step, {arm}, µs", np.array(ours)[sliding]
    if tsid_python is None:
        return name, f"{spread(times)}, TSID not given", np.nan, 3
    task = {
        "urdf": str(scenario.robot.urdf),
        "frame": scenario.robot.tool_frame,
        "joints": controller.joint_names,
        "limits": controller.arm.torque_limit.tolist(),
        "q": rows["positions"][sliding].tolist(),
        "v": rows["velocities"][sliding].tolist(),
    }
    command = [tsid_python, "-I", str(Path(__file__).with_name("peers") / "tsid_step.py")]
    peer = np.array(
        json.loads(subprocess.check_output(command, input=json.dumps(task), text=True, env={}))
    )
    return name, f"{spread(times)}, TSID {spread(peer)}", np.median(times) / np.median(peer), 3


def loop() -> Iterator[Row]:
    ours, callback, timer = (measure(node, 1000) for node in ("ours", "callback", "timer"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # The writer lingers.
        recording = measure("ours", 1000, record=f"{folder}/run")
    with machine.real_time_priority():
        bare = np.abs(np.diff(machine.lateness(1000, SECONDS))) * 1e6
    for name, own in (("", ours), (", recording", recording)):
        figures = f"{spread(own.latency)}, echo {spread(callback.latency)}"
        ratio = np.median(own.latency) / np.median(callback.latency)
        yield f"state to command{name}, µs", figures, ratio, 1
    yield "node's start to first torque, over 3 s", f"{ours.start:.2f} s", ours.start / 3, 1
    yield "CPU", f"{ours.cpu:.0%}, echo on a timer {timer.cpu:.0%}", ours.cpu / timer.cpu, 0.5
    ratio = percentiles(ours.jitter)[1] / percentiles(bare)[1]
    yield "period jitter, µs", f"{spread(ours.jitter)}, bare loop {spread(bare)}", ratio, 3
    for rate, most in ((2000, 1.0), (4000, np.inf)):
        try:
            late = 100 * np.mean(~(measure("ours", rate).latency < 1e6 / rate))
        except RuntimeError:
            late = 100.0
        yield f"late at {rate} Hz, over 1 %", f"{late:.2f} % of cycles", late, most


def offline() -> Row:
    scenario = build_scenario("three_joint", overrides={"path.laps": 3})
    start = perf_counter()
    simulated = run_offline(scenario).telemetry["time"][-1]
    speed = simulated / (perf_counter() - start)
    return "offline, time over real time", f"{speed:.0f} times as fast", 1 / speed, 1 / 15


def rows(tsid_python: str | None) -> Iterator[Row]:
    for arm in ("three_joint", "six_joint", "panda"):
        yield step(arm, tsid_python)
    yield offline()
    yield from loop()


if __name__ == "__main__":
    print(f"{'':<42}{'median/99 %/max':<52}ratio")
    missed = False
    for name, figures, ratio, most in rows(sys.argv[1] if sys.argv[1:] else None):
        missed |= ratio > most
        print(f"{name:<42}{figures:<52}{ratio:.2f}{' MISSED' * bool(ratio > most)}", flush=True)
    sys.exit(int(missed))
