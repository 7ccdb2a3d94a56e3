"""Seconds from a command to the first torque, with the kernels and Python's bytecode cached."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import monotonic, sleep

from conditions import build_scenario  # noqa: F401 (it puts the tests' support on the path)
from support.nodes import node_bench

from compliant_control.ros.record.trace import read_trace

RUNS = 9
ANNOUNCEMENTS = 3.0
"""Seconds between those of a Fast DDS participant."""


def start_times(start: Callable[[Path, int], float]) -> list[float]:
    """One more run comes first, to fill the caches."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    times = []
    for run in range(1 + RUNS):
        with tempfile.TemporaryDirectory() as folder:
            times.append(start(Path(folder), run))
    return times[1:]


def node(folder: Path, run: int) -> float:
    """controller_node, beside a driver that runs already.

    Fast DDS often finds the driver only at its next announcement, so runs start at all phases.
    """
    with node_bench(folder) as bench:
        bench.start("plant_node")
        bench.newest("plant_node")
        sleep(ANNOUNCEMENTS * run / RUNS)
        began = monotonic()
        child = bench.start("controller_node", {"autostart": True})
        return _until_torque(child.process, folder, "controller_node.trace") - began


def sim(folder: Path, run: int) -> float:
    """compliant-control sim, which checks the task and then starts both nodes."""
    command = [sys.executable, "-m", "compliant_control", "sim", "--out", folder / "out"]
    environment, began = os.environ | {"TMPDIR": str(folder)}, monotonic()
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            return _until_torque(process, folder, "*/controller.trace") - began
        finally:
            process.terminate()


def _until_torque(process: subprocess.Popen, folder: Path, trace: str) -> float:
    """When a trace got its first row, which is up to 30 ms after the torque went out."""
    while not any(read_trace(file, last=1) is not None for file in folder.glob(trace)):
        if process.poll() is not None:
            raise RuntimeError(f"{process.args} ended before its first torque.")
        sleep(0.01)
    return monotonic()
