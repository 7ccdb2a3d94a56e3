"""An offline simulation that is recorded as it runs."""

from pathlib import Path

from compliant_control.applications import make_plant
from compliant_control.controller import Controller
from compliant_control.offline import Progress, run_loop
from compliant_control.plant.run import Run
from compliant_control.recording.format import Manifest, Outcome
from compliant_control.recording.writer import Recorder
from compliant_control.scenario import Scenario


def record_offline(scenario: Scenario, folder: Path, progress: Progress | None = None) -> Run:
    """Simulate the scenario in this process, and write every cycle to a bag in `folder`."""
    # Built first, so that a scenario which they refuse leaves no recording behind.
    plant = make_plant(scenario)
    controller = Controller(scenario)
    with Recorder(folder, Manifest(scenario, plant.joint_names)) as recorder:
        run = run_loop(
            scenario,
            plant,
            controller,
            progress,
            lambda rows, truth: recorder.write(rows, truth=truth),
        )
        recorder.close(Outcome(run.completed, run.fault, run.fault_message, run.missed_cycles))
    return run
