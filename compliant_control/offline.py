"""The controller and the plant in one loop, as fast as it goes."""

import math
from collections.abc import Callable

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
    """Run the task until it is done, or has faulted and come to rest, or has taken too long."""
    return run_loop(scenario, make_plant(scenario), Controller(scenario), progress, sink)


def run_loop(
    scenario: Scenario,
    plant: AbstractPlant,
    controller: Controller,
    progress: Progress | None,
    sink: Sink | None,
) -> Run:
    """`run_offline`, with a plant and a controller that the caller has made."""
    dtype = row_dtype(len(plant.joint_names))
    telemetry = []
    truth = []
    over = False
    remaining = math.ceil(controller.longest_run / plant.period)
    while remaining > 0 and not over:
        rows, true_rows, over = _run_chunk(controller, plant, min(CHUNK, remaining))
        telemetry.append(rows)
        truth.append(true_rows)
        remaining -= len(rows)
        if sink is not None:
            sink(rows, true_rows)
        if progress is not None:
            last = rows[-1].view(dtype)[0]
            progress(float(last["progress"]), PHASES[int(last["phase"])])

    run = Run(
        scenario=scenario,
        telemetry=np.concatenate(telemetry).view(dtype)[:, 0],
        truth=np.concatenate(truth).view(TRUTH_DTYPE)[:, 0],
        completed=controller.completed,
        fault_message=controller.fault_message,
    )
    if scenario.application is None and controller.touch_off:
        run.notes = (controller.touch_off.summary,)
    run.fault = FAULTS[int(run.telemetry["fault"][-1])]
    if run.fault is None and not run.completed:
        run.fault = "timeout"
        run.fault_message = (
            f"The task was not done after {plant.time:.0f} s; it stood in the phase "
            f"{PHASES[int(run.telemetry['phase'][-1])]}. See in the report what held the tool up."
        )
    return run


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
