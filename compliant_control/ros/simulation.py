"""A simulation over real ROS 2: the plant node and the controller node, as two processes."""

import importlib.util
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from compliant_control.control.phases import PHASES
from compliant_control.errors import CompliantControlError
from compliant_control.plant.run import TIMING_DTYPE, Run
from compliant_control.recording.format import Outcome
from compliant_control.recording.thinning import Thinner
from compliant_control.ros.children import Child, Sandbox
from compliant_control.ros.record.trace import read_outcome, read_trace, trace_chunks
from compliant_control.ros.runtime.ring import Cycles
from compliant_control.scenario import Scenario, to_dict
from compliant_control.scenario.toolpath.handed import hand_over

Progress = Callable[[float, str], None]
Watch = Callable[[Any], None]
"""Takes the newest row of telemetry. It runs in this process, apart from the nodes."""

POLL_PERIOD = 0.05
"""Seconds between looks at the nodes, and so between frames of a live view."""
DISCOVERY_TIMEOUT = 30.0
"""Seconds that both nodes may be up without a first command."""


def run_nodes(
    scenario: Scenario,
    progress: Progress | None = None,
    *,
    watch: Watch | None = None,
    record: Path | None = None,
) -> Run:
    """Run the task to its end. `progress(fraction, phase)` is called now and then.

    The figures are of all cycles. The rows of a long run are thinned.
    """
    if importlib.util.find_spec("rclpy") is None:
        raise CompliantControlError(
            "The nodes need ROS 2, and rclpy is not installed. Source your ROS installation, or "
            "pip install 'compliant-control[ros]', or simulate without ROS: add --offline."
        )
    with _exit_on_sigterm(), tempfile.TemporaryDirectory(prefix="compliant_control_") as folder:
        return _Simulation(scenario, Sandbox(Path(folder))).run(progress, watch, record)


class _Simulation:
    def __init__(self, scenario: Scenario, sandbox: Sandbox) -> None:
        self._scenario = scenario
        self._sandbox = sandbox
        self._file = _save(scenario, sandbox.folder)
        self._telemetry = sandbox.folder / "controller.trace"
        self._truth = sandbox.folder / "plant.trace"

    def run(self, progress: Progress | None, watch: Watch | None, record: Path | None) -> Run:
        shared = {"scenario": str(self._file)}
        if record:
            shared["record"] = str(record.absolute())
        with ExitStack() as stack:  # The controller stops first: it needs the plant to do so.
            plant = self._sandbox.start("plant_node", {**shared, "trace": str(self._truth)})
            stack.callback(plant.stop)
            own = {"trace": str(self._telemetry), "autostart": True, "exit_when_done": True}
            own["claim_after"] = 0  # Nothing else is in its namespace.
            controller = self._sandbox.start("controller_node", shared | own)
            stack.callback(controller.stop)
            self._watch(plant, controller, progress, watch)
            first_to_end = controller if plant.running else plant
        for child in (plant, controller):
            self._sandbox.relay(child)
            if child.refusal:
                message = child.refusal.replace(str(self._file), self._scenario.source)
                raise CompliantControlError(message)
        return self._assemble(first_to_end, early=first_to_end is plant)

    def _watch(
        self, plant: Child, controller: Child, progress: Progress | None, watch: Watch | None
    ) -> None:
        waited = 0.0
        while plant.running and controller.running:
            time.sleep(POLL_PERIOD)
            self._sandbox.relay(plant)
            self._sandbox.relay(controller)
            newest = read_trace(self._telemetry, last=1)
            if newest is None:
                waited += POLL_PERIOD * (self._telemetry.exists() and self._truth.exists())
            elif progress:
                row = newest[0]["row"]
                progress(float(row["progress"]), PHASES[int(row["phase"])])
            if watch and newest is not None:
                watch(newest[0]["row"])
            if waited > DISCOVERY_TIMEOUT:
                raise CompliantControlError(
                    "The nodes run, but do not hear each other. Check that the loopback interface "
                    "is up and no firewall blocks UDP on it, or add --offline."
                )

    def _assemble(self, first_to_end: Child, *, early: bool) -> Run:
        last = read_trace(self._telemetry, last=1)
        advice = "Its messages, if any, are above. --offline runs without the nodes."
        if last is None or read_trace(self._truth, last=1) is None:
            raise CompliantControlError(f"{first_to_end.ending} before the first cycle. {advice}")
        outcome = read_outcome(self._telemetry)
        if outcome is None or early:
            message = f"{first_to_end.ending} in the middle of the run. {advice}"
            outcome = Outcome(False, "node_died", message, int(last["missed"][-1]))
        thinner = Thinner.of_simulation(self._scenario, last["row"]["positions"].shape[1])
        later = trace_chunks(self._truth)
        truth = next(later)
        for cycles in trace_chunks(self._telemetry):
            stamps = cycles["stamp_ns"]
            while truth["stamp_ns"][-1] < stamps[-1] and (more := next(later, None)) is not None:
                passed = np.searchsorted(truth["stamp_ns"], stamps[0])
                truth = np.concatenate([truth[passed:], more])
            timing = cycles[["period", "latency"]].astype(TIMING_DTYPE)
            thinner.add(cycles["row"], align(truth, cycles), timing)
        return thinner.run(**vars(outcome))


def align(truth: Cycles, cycles: Cycles) -> Cycles:
    """The plant's row for each of the controller's, on the controller's time.

    Where the plant has none, as it had ended, its last row stands in.
    """
    index = np.searchsorted(truth["stamp_ns"], cycles["stamp_ns"]).clip(max=len(truth) - 1)
    aligned: Cycles = truth["row"][index]
    aligned["time"] = cycles["row"]["time"]
    return aligned


def _save(scenario: Scenario, folder: Path) -> Path:
    """The resolved scenario, as a file that the nodes load to the same values."""
    if scenario.description is not None:
        urdf = folder / "robot.urdf"
        urdf.write_text(scenario.description, "utf-8")
        scenario = replace(scenario, robot=replace(scenario.robot, urdf=urdf))
    data = to_dict(scenario)
    for topic in ("state_topic", "wrench_topic", "command_topic", "speed_topic", "tool_topic"):
        if name := data["driver"][topic]:
            data["driver"][topic] = name.lstrip("/")  # Stay in the namespace.
    data["driver"].update(controller=None, holding_controller=None)  # And ask no manager.
    if data["job"]:
        data["path"] = None
    for index, step in enumerate(data["job"] or [data]):
        if "waypoints" in (step["path"] or ()):
            hand_over(step["path"], folder / f"path_{index}")
    file = folder / "scenario" / f"{Path(scenario.source).stem}.yaml"  # A recording keeps the name.
    file.parent.mkdir()
    text = yaml.safe_dump(data, default_flow_style=True, width=1 << 30)
    file.write_text(text, "utf-8")
    return file


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Make SIGTERM unwind the stack as Ctrl-C does, so that the children and the folder go."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
