"""One of our own recordings in a bag."""

from collections.abc import Iterator

from compliant_control.recording import format as fmt
from compliant_control.recording.bag import Bag, BagError
from compliant_control.recording.reader import TOPICS, Batch, Recording
from compliant_control.recording.topics import Choice, require_joints
from compliant_control.scenario import Scenario


def own_recording(bag: Bag, choice: Choice, *, truth: bool) -> Recording | None:
    """None for another's bag, and if the user has named topics to read instead."""
    if choice != Choice() or not (bag.count([fmt.MANIFEST]) and bag.count([fmt.TELEMETRY])):
        return None
    topics = {topic for topic in TOPICS if truth or topic != fmt.TRUTH}
    return Recording(((topic, data) for topic, _, data in bag.messages(topics)), str(bag.path))


def batches(bag: Bag, recording: Recording) -> Iterator[Batch]:
    """The recording's batches. Raises BagError if there is none."""
    batch = None
    for batch in recording.batches():
        yield batch
    if batch is None:
        raise BagError(f"{bag.path}: the recording is corrupt: no cycle follows its manifest.")


def joint_places(bag: Bag, recording: Recording, joint_names: tuple[str, ...]) -> list[int]:
    """Where each of a scenario's joints is among the recorded ones."""
    recorded = list(recording.manifest.joint_names)
    require_joints(f"{bag.path}: the recording", recorded, joint_names)
    return [recorded.index(name) for name in joint_names]


def require_interface(bag: Bag, recording: Recording, scenario: Scenario) -> None:
    """Raise BagError, unless the scenario's commands are of the recorded kind."""
    recorded = recording.manifest.scenario.driver
    if scenario.driver.interface != recorded.interface:
        raise BagError(
            f"{bag.path}: the recording's commands are {recorded.commands.plural}, and the "
            f"scenario's are {scenario.driver.commands.plural}. Set driver.interface to "
            f"{recorded.interface}, or add --state-topic {fmt.STATES} to read only the "
            "measurements."
        )


def recording_notes(bag: Bag, recording: Recording) -> list[str]:
    """For after the last batch."""
    notes = list(bag.notes)
    if recording.outcome is None:
        notes.append("The recording has no outcome: it, or the run, was cut short.")
    if recording.lost_cycles:
        notes.append(f"The recording lacks {recording.lost_cycles} of the run's cycles.")
    return notes
