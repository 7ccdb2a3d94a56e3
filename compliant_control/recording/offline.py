"""An offline simulation of any length in bounded memory, which may be recorded as it runs."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from compliant_control.applications import make_plant
from compliant_control.controller import Controller
from compliant_control.offline import Loop, Progress
from compliant_control.plant.run import Run
from compliant_control.recording.format import Manifest, Outcome
from compliant_control.recording.thinning import Thinner
from compliant_control.scenario import Scenario


def simulate_offline(
    scenario: Scenario, progress: Progress | None = None, folder: Path | None = None
) -> Run:
    """The figures are of all cycles, and the rows are thinned. A `folder` gets a bag of all."""
    # Built first, so that a scenario which they refuse leaves no recording behind.
    plant = make_plant(scenario)
    loop = Loop(scenario, plant, Controller(scenario))
    thinner = Thinner.of_simulation(scenario, len(plant.joint_names))
    with ExitStack() as stack:
        recorder = None
        if folder is not None:
            from compliant_control.recording.writer import Recorder  # Only this needs mcap.

            recorder = stack.enter_context(Recorder(folder, Manifest(scenario, plant.joint_names)))
        for rows, truth in loop.chunks(progress):
            thinner.add(*loop.structured(rows, truth))
            if recorder:
                recorder.write(rows, truth=truth)
        outcome = Outcome(*loop.outcome(), 0)
        if recorder:
            recorder.close(outcome)
    return thinner.run(**asdict(outcome), notes=loop.notes)
