"""The controller and the plant in one loop, as fast as it goes."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from compliant_control.applications import make_plant
from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.control.telemetry import row_dtype
from compliant_control.controller import Controller
from compliant_control.identification.procedure import LONGEST, Identification
from compliant_control.kernels import Matrix
from compliant_control.plant.abstract import AbstractPlant
from compliant_control.plant.run import Run
from compliant_control.plant.truth import TRUTH_DTYPE, TRUTH_WIDTH
from compliant_control.scenario import Scenario

Progress = Callable[[float, str], None]
"""Takes the fraction of the path that is done, and the phase."""
Sink = Callable[[Matrix, Matrix], None]
"""Takes each chunk of telemetry, and of truth."""

CHUNK = 250
"""Cycles between two reports of progress."""


def run_offline(
    scenario: Scenario, progress: Progress | None = None, sink: Sink | None = None
) -> Run:
    """Run the task until it is done, or has faulted and come to rest, or has taken too long.

    It keeps every cycle, at 1.4 kB each. `recording.offline.simulate_offline` does not.
    """
    return run_loop(scenario, make_plant(scenario), Controller(scenario), progress, sink)


def run_loop(
    scenario: Scenario,
    plant: AbstractPlant,
    controller: Controller,
    progress: Progress | None,
    sink: Sink | None,
) -> Run:
    """`run_offline`, with a plant and a controller that the caller has made."""
    loop = Loop(scenario, plant, controller)
    chunks = []
    for chunk in loop.chunks(progress):
        chunks.append(chunk)
        if sink is not None:
            sink(*chunk)
    telemetry, truth = loop.structured(*map(np.concatenate, zip(*chunks, strict=True)))
    return Run(scenario, telemetry, truth, *loop.outcome(), notes=loop.notes)


class Loop:
    """One run, chunk by chunk. It keeps none of them."""

    def __init__(self, scenario: Scenario, plant: AbstractPlant, controller: Controller) -> None:
        self._scenario = scenario
        self._plant = plant
        self._controller = controller
        self._dtype = row_dtype(len(plant.joint_names))

    def chunks(self, progress: Progress | None) -> Iterator[tuple[Matrix, Matrix]]:
        """Flat rows of telemetry and of truth, until the run is over."""
        over = False
        remaining = math.ceil(self._controller.longest_run / self._plant.period)
        while remaining > 0 and not over:
            rows, truth, over = _run_chunk(self._controller, self._plant, min(CHUNK, remaining))
            remaining -= len(rows)
            yield rows, truth
            if progress is not None:
                progress(float(self._last["progress"]), PHASES[int(self._last["phase"])])

    def structured(self, rows: Matrix, truth: Matrix) -> tuple[Any, Any]:
        """Both with named columns."""
        return rows.view(self._dtype)[:, 0], truth.view(TRUTH_DTYPE)[:, 0]

    def outcome(self) -> tuple[bool, str | None, str | None]:
        """Whether the task is complete, and the fault with its message."""
        controller = self._controller
        fault = FAULTS[int(self._last["fault"])]
        if fault is not None or controller.completed:
            return controller.completed, fault, controller.fault_message
        message = (
            f"The task was not done after {self._plant.time:.0f} s; it stood in the phase "
            f"{PHASES[int(self._last['phase'])]}. See in the report what held the tool up."
        )
        return False, "timeout", message

    @property
    def notes(self) -> tuple[str, ...]:
        """What a touch-off has found."""
        fit = self._scenario.application is None and self._controller.touch_off
        return (fit.summary,) if fit else ()

    @property
    def _last(self) -> Any:
        return self._controller.telemetry.view(self._dtype)[0]


def _run_chunk(
    controller: Controller, plant: AbstractPlant, cycles: int
) -> tuple[Matrix, Matrix, bool]:
    """The telemetry and the truth of up to `cycles` cycles, and whether the run is over."""
    rows = np.empty((cycles, len(controller.telemetry)))
    true_rows = np.empty((cycles, TRUTH_WIDTH))
    watches = controller.scenario.watches
    switched = controller.scenario.plant.tool.switched
    for i in range(cycles):
        if watches:
            controller.note_motion(plant.motion)
        command = controller.step(plant.time, plant.positions, plant.velocities, plant.wrench)
        rows[i] = controller.telemetry
        true_rows[i] = plant.truth
        if (
            controller.at_rest
            if command.fault
            else command.phase == "hold" and controller.completed
        ):
            return rows[: i + 1], true_rows[: i + 1], True
        if switched:
            plant.switch_tool(controller.tool_on)
        plant.advance(command.sent)
    return rows, true_rows, False


def identify_offline(scenario: Scenario, progress: Progress | None = None) -> Identification:
    """Identify the simulated arm from where it starts, until it holds again or has faulted."""
    controller = Controller(scenario, autostart=False)
    controller.identify()
    identification = controller.identification
    assert identification is not None
    plant = make_plant(scenario)
    while not controller.at_rest and plant.time < 2 * LONGEST:
        if scenario.watches:
            controller.note_motion(plant.motion)
        command = controller.step(plant.time, plant.positions, plant.velocities, plant.wrench)
        plant.advance(command.sent)
        if progress is not None and plant.cycle % CHUNK == 0:
            progress(identification.progress, command.phase)
    return identification
