"""Any bag as a Run for the report and the 3D view, in bounded memory."""

import os
from dataclasses import asdict
from typing import Any

import numpy as np

from compliant_control.applications import joint_names
from compliant_control.control.faults import FAULTS
from compliant_control.control.telemetry import PER_JOINT
from compliant_control.plant.run import TIMING_DTYPE, Run
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.recording import format as fmt
from compliant_control.recording.bag import Bag, BagError, open_bag
from compliant_control.recording.description import with_description
from compliant_control.recording.foreign import foreign_run
from compliant_control.recording.own import (
    batches,
    joint_places,
    own_recording,
    recording_notes,
    require_interface,
)
from compliant_control.recording.reader import Recording
from compliant_control.recording.streams import Progress
from compliant_control.recording.thinning import Thinner
from compliant_control.recording.topics import Choice
from compliant_control.scenario import Scenario

SHADOW = "This is a dry run or a replay: the arm did not follow these commands."


def load_run(
    path: str | os.PathLike[str],
    scenario: Scenario | None = None,
    *,
    state_topic: str | None = None,
    wrench_topic: str | None = None,
    progress: Progress | None = None,
) -> Run:
    """Our recordings bring their scenario. Without one, another's Run has None, and much NaN."""
    choice = Choice(state_topic, wrench_topic)
    with open_bag(path) as bag:
        recording = own_recording(bag, choice, truth=True)
        if recording is None:
            return foreign_run(bag, scenario, choice, progress)
        scenario = with_description(bag, scenario or recording.manifest.scenario)
        return _own_run(bag, recording, scenario, progress)


def _own_run(bag: Bag, recording: Recording, scenario: Scenario, progress: Progress | None) -> Run:
    names = joint_names(scenario)
    require_interface(bag, recording, scenario)
    places = joint_places(bag, recording, names)
    if len(places) != len(recording.manifest.joint_names):
        raise BagError(f"{bag.path}: the scenario lacks recorded joints. Leave --scenario out.")
    thinner = Thinner(scenario, len(names))
    done = 0
    timed = False
    for batch in batches(bag, recording):
        rows = batch.telemetry
        for name in PER_JOINT:
            rows[name] = rows[name][:, places]
        timed = timed if done else batch.timing is not None
        truth = _padded(batch.truth, len(rows), TRUTH_DTYPE) if bag.count([fmt.TRUTH]) else None
        for request in batch.requests:
            thinner.note_request(int(batch.cycles.searchsorted(request.cycle)), *request[1:])
        thinner.add(rows, truth, _padded(batch.timing, len(rows), TIMING_DTYPE) if timed else None)
        done += len(rows)
        if progress is not None:
            progress(done / bag.count([fmt.TELEMETRY]), "reading")
    last_fault = FAULTS[int(rows["fault"][-1])]
    outcome = recording.outcome or fmt.Outcome(False, last_fault, None, recording.missed_cycles)
    notes = [SHADOW] * recording.manifest.dry_run + recording_notes(bag, recording)
    return thinner.run(**asdict(outcome), joint_names=names, notes=tuple(notes))


def _padded(rows: Any | None, count: int, dtype: Any) -> Any:
    return np.full(count, np.nan, dtype) if rows is None else rows
