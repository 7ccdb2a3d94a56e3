"""The log of an identification, from our own recording or from any bag."""

from typing import Any

import numpy as np

from compliant_control.control.phases import IDENTIFY
from compliant_control.identification.log import COLUMNS, log_dtype, require_alike
from compliant_control.identification.procedure import LONGEST
from compliant_control.model.arm import Arm
from compliant_control.recording.bag import Bag, BagError
from compliant_control.recording.own import batches, joint_places, own_recording
from compliant_control.recording.reader import Recording
from compliant_control.recording.sources import open_source
from compliant_control.recording.topics import Choice
from compliant_control.scenario import Scenario

LONGEST_BAG = 3 * LONGEST
"""Seconds of another's bag, in which no phase marks the identification."""


def recorded_scenario(bag: Bag, choice: Choice) -> Scenario | None:
    """That of our own recording."""
    recording = own_recording(bag, choice, truth=False)
    return recording.manifest.scenario if recording else None


def read_identification(bag: Bag, scenario: Scenario, choice: Choice) -> Any:
    """Rows by `log_dtype`. Of several identifications in a recording, the last."""
    names = Arm(scenario).joint_names
    if (recording := own_recording(bag, choice, truth=False)) is not None:
        return _own(bag, recording, scenario, names)
    parts = []
    with open_source(bag, scenario, {}, choice, None) as source:
        if not source.has_commands:
            raise BagError(
                f"{bag.path}: no commands were found. Record the controller's command topic too, "
                f"or name it with --command-topic. {bag.contents()}"
            )
        for stretch in source.stretches:
            parts.append(np.column_stack(stretch.samples))
            if parts[-1][-1, 0] - parts[0][0, 0] > LONGEST_BAG:
                raise BagError(
                    f"{bag.path}: this bag lasts over {LONGEST_BAG:.0f} s. Record only the "
                    "identification, or use the node's own recording."
                )
    return np.concatenate(parts).view(log_dtype(len(names)))[:, 0]


def _own(bag: Bag, recording: Recording, scenario: Scenario, names: tuple[str, ...]) -> Any:
    driver = recording.manifest.scenario.driver
    require_alike(f"{bag.path}: the recording", driver.interface, driver.adds_gravity, scenario)
    places = joint_places(bag, recording, names)
    parts: list[Any] = []
    under_way = False
    for batch in batches(bag, recording):
        marked = batch.telemetry["phase"] == IDENTIFY
        begins = np.flatnonzero(marked & ~np.append(under_way, marked[:-1]))
        under_way = bool(marked[-1])
        if len(begins):
            parts.clear()
            marked[: begins[-1]] = False
        kept = batch.telemetry[marked]
        part = np.empty(len(kept), log_dtype(len(names)))
        for name in COLUMNS:
            part[name] = kept[name] if name in ("time", "wrench") else kept[name][:, places]
        parts.append(part)
    rows = np.concatenate(parts)
    if not len(rows):
        raise BagError(
            f"{bag.path}: no identification was recorded. Call the service identify of a node that "
            "records."
        )
    return rows
