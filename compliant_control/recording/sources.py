"""What a replay is fed: the controller to make, and each cycle's inputs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from compliant_control.applications import joint_names
from compliant_control.control.gains import make_gains
from compliant_control.errors import ScenarioError
from compliant_control.messages.commands import CommandCodec
from compliant_control.model.arm import Arm
from compliant_control.model.urdf import read_description
from compliant_control.recording import format as fmt
from compliant_control.recording.bag import Bag, BagError, printable
from compliant_control.recording.description import with_description
from compliant_control.recording.format import Manifest, Request
from compliant_control.recording.own import (
    batches,
    joint_places,
    own_recording,
    recording_notes,
    require_interface,
)
from compliant_control.recording.reader import Recording
from compliant_control.recording.streams import Progress, Samples, Streams, read_streams
from compliant_control.recording.topics import Choice, find_topics
from compliant_control.scenario import Scenario, changed, flatten
from compliant_control.task.mesh_file import self_contained

RATES = (100.0, 10_000.0)
"""The range of control.rate."""
OTHER_RATE = 0.1
"""The share by which a bag's rate must differ from control.rate to take its place."""
NOT_THE_LAWS = ("application.plant.", "plant.", "robot.urdf", "robot.xacro_args", "driver.lockstep")
"""Settings that the controller's commands do not depend on, given the URDF's text."""


class Stretch(NamedTuple):
    """Consecutive cycles of a bag: their measurements, stamps and the operator's requests."""

    samples: Samples
    stamps_ns: Any
    requests: Sequence[tuple[int, Request]] = ()
    """Each with the index of the sample that it comes before."""
    motion: Any = None
    """A row for each sample, if the controller watches a base or a ball."""


@dataclass
class Source:
    """A bag, opened for replay. Its stretches can be read once."""

    manifest: Manifest
    """`dry_run` says whether the controller is a shadow."""
    cycles: int
    stretches: Iterator[Stretch]
    informs: bool
    """Whether the observer is told of the recorded commands."""
    notes: list[str]
    """Whole after the last stretch."""
    as_recorded: bool = False
    """Whether this is the very controller that made the bag."""
    has_commands: bool = True


@contextmanager
def open_source(
    bag: Bag,
    scenario: Scenario | None,
    overrides: Mapping[str, Any],
    choice: Choice,
    progress: Progress | None,
) -> Iterator[Source]:
    """`overrides` change the scenario of one of our recordings, if `scenario` is None."""
    scenario = scenario and with_description(bag, scenario)
    if (recording := own_recording(bag, choice, truth=False)) is not None:
        yield _own(bag, recording, scenario or changed(recording.manifest.scenario, overrides))
        return
    if scenario is None:
        names = find_topics(bag, choice).joint_names
        raise BagError(
            f"{bag.path}: this bag does not describe its arm and task. Give --scenario FILE, for "
            f"an arm with the joints {printable(', '.join(names))}."
        )
    if "surface" not in scenario.kind.needs or scenario.watches:
        raise BagError(
            f"{bag.path}: an application or a moving base replays only from its own recording. "
            "Make one with --record."
        )
    names = tuple(Arm(scenario).joint_names)
    found = find_topics(bag, choice, names, scenario.driver)
    period = 1 / scenario.control.rate
    order = CommandCodec(scenario, names).names
    with read_streams(bag, found, period=period, command_order=order, progress=progress) as streams:
        if streams.has_commands and found.command:
            streams.notes.append(f"The commands are those on {printable(found.command)}.")
        yield _foreign(bag, streams, scenario, names)


def _own(bag: Bag, recording: Recording, scenario: Scenario) -> Source:
    recorded = recording.manifest
    control = replace(scenario.control, learn_file=None)
    scenario = replace(scenario, control=control, learnt=recorded.scenario.learnt)
    names = joint_names(scenario)
    require_interface(bag, recording, scenario)
    places = joint_places(bag, recording, names)
    changes = _changes(recorded.scenario, scenario)
    notes = [f"Changed from the recording: {', '.join(changes)}."] if changes else []

    def stretches() -> Iterator[Stretch]:
        for batch in batches(bag, recording):
            rows = batch.telemetry
            q, v, torque = (rows[name][:, places] for name in ("positions", "velocities", "torque"))
            requests = [(int(batch.cycles.searchsorted(r.cycle)), r) for r in batch.requests]
            yield Stretch(
                Samples(rows["time"], q, v, rows["wrench"], torque),
                batch.stamps_ns,
                requests,
                rows["motion"] if scenario.watches else None,
            )
        notes.extend(recording_notes(bag, recording))
        if recording.lost_cycles:
            notes.append("After such a gap the commands cannot come back exactly.")

    manifest = Manifest(scenario, names, recorded.autostart, recorded.dry_run or bool(changes))
    informs = bool(changes) and not recorded.dry_run and _has_observer(scenario)
    return Source(manifest, bag.count([fmt.TELEMETRY]), stretches(), informs, notes, not changes)


def _changes(recorded: Scenario, scenario: Scenario) -> list[str]:
    old = flatten(recorded)
    new = flatten(self_contained(scenario))
    keys = [key for key in new if new[key] != old.get(key) and not key.startswith(NOT_THE_LAWS)]
    return keys + ["the URDF"] * (read_description(recorded) != read_description(scenario))


def _foreign(bag: Bag, streams: Streams, scenario: Scenario, names: Sequence[str]) -> Source:
    rate = 1 / streams.period
    if abs(rate / scenario.control.rate - 1) > OTHER_RATE:
        asked = scenario.control.rate
        scenario = _at_rate(scenario, rate)
        streams.notes.append(
            f"The joint states come at {rate:.4g} Hz, not {asked:g} Hz. Each is one cycle, with "
            f"the gains for {scenario.control.rate:g} Hz."
        )
    if not streams.has_wrench and scenario.sensor.present:
        if scenario.driver.takes_positions:
            raise BagError(
                f"{bag.path}: this bag has no wrench, and position commands need one. Record the "
                "force sensor's topic too."
            )
        scenario = replace(scenario, sensor=replace(scenario.sensor, present=False))
        streams.notes.append("The bag has no wrench, so the controller runs without a sensor.")
    stretches = (
        Stretch(samples, streams.start_ns + np.rint(samples.time * 1e9).astype(np.int64))
        for samples in streams.chunks(scenario.limits.timeout)
    )
    manifest = Manifest(scenario, names, dry_run=True)
    commanded = streams.has_commands
    informs = commanded and _has_observer(scenario)
    return Source(
        manifest, streams.count, stretches, informs, streams.notes, has_commands=commanded
    )


def _has_observer(scenario: Scenario) -> bool:
    """Under position commands there is none, and so no use for the recorded ones."""
    return not scenario.driver.takes_positions


def _at_rate(scenario: Scenario, rate: float) -> Scenario:
    """The rate stays if the scenario's own gains are too high for the new one."""
    timeout = min(max(scenario.limits.timeout, 3 / rate), 10.0)
    scenario = replace(scenario, limits=replace(scenario.limits, timeout=timeout))
    nearest = float(np.clip(round(rate), *RATES))
    adapted = replace(scenario, control=replace(scenario.control, rate=nearest))
    with suppress(ScenarioError):
        make_gains(adapted)
        return adapted
    return scenario
