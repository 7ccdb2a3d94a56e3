"""The time of `Controller.step` while sliding, and of a TSID step at the same states."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter_ns

import numpy as np

from compliant_control import Controller
from compliant_control.control.phases import SLIDE
from compliant_control.offline import run_offline
from compliant_control.scenario import Scenario

TURNS = 100
"""The two take turns on one core, so that a slow spell of the machine falls on both."""


def step_times(scenario: Scenario, tsid_python: str | None) -> tuple[list[float], list[float]]:
    """Ours and TSID's, in µs. Without an interpreter for TSID, there are none of its."""
    rows, controller, ours, theirs = run_offline(scenario).telemetry, Controller(scenario), [], []
    with _one_core(), _tsid(tsid_python, controller, rows) as tsid_times:
        for turn in np.array_split(np.arange(len(rows)), TURNS):
            sliding = rows["phase"][turn] == SLIDE
            ours += _times(controller, rows[turn])[sliding].tolist()
            theirs += tsid_times(turn[sliding].tolist())
    return ours, theirs


def _times(controller: Controller, rows: np.ndarray) -> np.ndarray:
    columns = (rows[name].copy() for name in ("positions", "velocities", "wrench"))
    times = []
    for inputs in zip(rows["time"].tolist(), *columns, strict=True):
        start = perf_counter_ns()
        controller.step(*inputs)
        times.append((perf_counter_ns() - start) / 1e3)
    return np.array(times)


@contextmanager
def _tsid(
    python: str | None, controller: Controller, rows: np.ndarray
) -> Iterator[Callable[[list[int]], list[float]]]:
    if python is None:
        yield lambda _: []
        return
    task = {
        "urdf": str(controller.scenario.robot.urdf),
        "frame": controller.scenario.robot.tool_frame,
        "joints": controller.joint_names,
        "limits": controller.arm.torque_limit.tolist(),
        "q": rows["positions"].tolist(),
        "v": rows["velocities"].tolist(),
    }
    command = [python, "-I", str(Path(__file__).with_name("peers") / "tsid_step.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={}, **pipes) as peer:

        def times(chosen: list[int]) -> list[float]:
            print(json.dumps(chosen), file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        print(json.dumps(task), file=peer.stdin)
        yield times


@contextmanager
def _one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
