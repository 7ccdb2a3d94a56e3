"""The time of `Controller.step` while sliding, and of a TSID step at the same states."""

import json
import subprocess
from pathlib import Path
from time import perf_counter_ns

import numpy as np
from conditions import build_scenario

from compliant_control import Controller
from compliant_control.control.phases import SLIDE
from compliant_control.plant.offline import run_offline

ROUNDS = 5
"""The two take turns, so that a slow spell of the machine falls on both."""


def step_times(arm: str, tsid_python: str | None) -> tuple[list[float], list[float]]:
    """Ours and TSID's, in µs. Without an interpreter for TSID, there are none of its."""
    scenario = build_scenario(arm, overrides={"path.laps": 2})
    rows, ours, theirs = run_offline(scenario).telemetry, [], []
    sliding = rows["phase"] == SLIDE
    for _ in range(ROUNDS):
        controller = Controller(scenario)
        ours += _ours(controller, rows)[sliding].tolist()
        theirs += _tsid(tsid_python, controller, rows[sliding]) if tsid_python else []
    return ours, theirs


def _ours(controller: Controller, rows: np.ndarray) -> np.ndarray:
    columns = (rows[name].copy() for name in ("positions", "velocities", "wrench"))
    times = []
    for inputs in zip(rows["time"].tolist(), *columns, strict=True):
        start = perf_counter_ns()
        controller.step(*inputs)
        times.append((perf_counter_ns() - start) / 1e3)
    return np.array(times)


def _tsid(python: str, controller: Controller, rows: np.ndarray) -> list[float]:
    task = {
        "urdf": str(controller.scenario.robot.urdf),
        "frame": controller.scenario.robot.tool_frame,
        "joints": controller.joint_names,
        "limits": controller.arm.torque_limit.tolist(),
        "q": rows["positions"].tolist(),
        "v": rows["velocities"].tolist(),
    }
    command = [python, "-I", str(Path(__file__).with_name("peers") / "tsid_step.py")]
    return json.loads(subprocess.check_output(command, input=json.dumps(task), text=True, env={}))
