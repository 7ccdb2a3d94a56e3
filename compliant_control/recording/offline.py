"""An offline simulation that is recorded as it runs."""

from pathlib import Path

from compliant_control.applications import joint_names
from compliant_control.applications.offline import simulate
from compliant_control.plant.offline import Progress
from compliant_control.plant.run import Run
from compliant_control.recording.format import Manifest, Outcome
from compliant_control.recording.writer import Recorder
from compliant_control.scenario import Scenario


def record_offline(scenario: Scenario, folder: Path, progress: Progress | None = None) -> Run:
    with Recorder(folder, Manifest(scenario, joint_names(scenario))) as recorder:
        run = simulate(scenario, progress, lambda rows, truth: recorder.write(rows, truth=truth))
        recorder.close(Outcome(run.completed, run.fault, run.fault_message, run.missed_cycles))
    return run
