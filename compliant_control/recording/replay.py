"""Runs the controller over a bag, open-loop, and writes its commands as a bag and as CSV."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.control.faults import FAULTS
from compliant_control.control.requests import prepare
from compliant_control.control.telemetry import row_dtype
from compliant_control.controller import Controller
from compliant_control.errors import CompliantControlError
from compliant_control.plant.run import Run
from compliant_control.recording.command_file import CommandFile
from compliant_control.recording.difference import Difference
from compliant_control.recording.format import Outcome, Request
from compliant_control.recording.sources import Source, Stretch
from compliant_control.recording.streams import Progress
from compliant_control.recording.thinning import Thinner
from compliant_control.recording.writer import Recorder
from compliant_control.scenario.driver import Commands

OPEN_LOOP = (
    "Replay is open-loop: the measurements are the recorded ones, and the arm does not answer "
    "these {}. Forces and errors are those of the recorded motion."
)
INFORMED = "The observer is fed the recorded commands."
UNINFORMED = "The observer is off, as the torques that the arm got are not known."
HANDOVERS = ("stand_by", "take_over")
"""Requests about who has the arm, which a shadow never does."""


@dataclass(frozen=True)
class Replay:
    """The replayed run, how it differs from the recording, and the two files of its commands."""

    run: Run
    difference: Difference
    bag: Path
    csv: Path


def replay(source: Source, folder: Path, progress: Progress | None = None) -> Replay:
    """Step a new controller through the source. Its commands go to new names in `folder`."""
    manifest = source.manifest
    stepper = _Stepper(source)
    names = tuple(manifest.joint_names)
    thinner = Thinner(manifest.scenario, len(names))
    commands = manifest.scenario.driver.commands
    difference = Difference(len(names), source.cycles, commands)
    with (
        _outputs(folder, commands) as (bag, csv),
        csv.open("w", encoding="utf-8", newline="") as file,
    ):
        table = CommandFile(file, names, commands)
        with Recorder(bag, manifest, complain=_stop, measurements=False) as recorder:
            for stretch in source.stretches:
                rows, accepted = stepper.run(stretch)
                recorder.write(rows, stamps_ns=stretch.stamps_ns, requests=accepted)
                table.write(rows)
                for request in accepted:
                    thinner.note_request(request.cycle - stepper.cycles + len(rows), *request[1:])
                thinner.add(rows)
                difference.add(rows["time"], rows["torque"], stretch.samples.command)
                if progress is not None:
                    progress(stepper.cycles / source.cycles, "replaying")
            recorder.close(outcome := stepper.outcome())
    run = thinner.run(
        **asdict(outcome),
        joint_names=names,
        notes=(_open_loop_note(source), *source.notes, *stepper.notes()),
        would_be_faults=stepper.would_be_faults(),
    )
    return Replay(run, difference, bag, csv)


def _open_loop_note(source: Source) -> str:
    driver = source.manifest.scenario.driver
    note = OPEN_LOOP.format(driver.commands.plural)
    if driver.takes_positions or not (source.informs or source.manifest.dry_run):
        return note
    return f"{note} {INFORMED if source.informs else UNINFORMED}"


class _Stepper:
    def __init__(self, source: Source) -> None:
        self._source = source
        manifest = source.manifest
        self._controller = Controller(manifest.scenario, manifest.autostart, manifest.dry_run)
        self._dtype = row_dtype(len(manifest.joint_names))
        self.cycles = self._refused = 0
        self._start = 0.0
        self._completed = False

    def run(self, stretch: Stretch) -> tuple[Any, list[Request]]:
        """The telemetry, and the requests that were accepted."""
        samples = stretch.samples
        rows = np.empty((len(samples.time), len(self._controller.telemetry)))
        motions = [None] * len(rows) if stretch.motion is None else stretch.motion
        inputs = zip(
            rows,
            samples.time.tolist(),
            *samples[1:4],
            samples.command.tolist(),
            motions,
            strict=True,
        )
        accepted = []
        done = 0
        for index, request in stretch.requests:
            self._step(islice(inputs, max(index - done, 0)))
            done = max(index, done)
            if self._ask(request):
                accepted.append(request._replace(cycle=self.cycles + done))
        self._step(inputs)
        self._start = self._start if self.cycles else float(samples.time[0])
        self.cycles += len(rows)
        return rows.view(self._dtype)[:, 0], accepted

    def outcome(self) -> Outcome:
        """A shutdown is how a node's recording ends, and no fault of the run."""
        controller = self._controller
        fault = FAULTS[int(controller.telemetry.view(self._dtype)["fault"][0])]
        if fault in (None, "shutdown"):
            return Outcome(self._completed if fault else controller.completed, None, None, 0)
        return Outcome(False, fault, controller.fault_message, 0)

    def would_be_faults(self) -> tuple[tuple[float, str, str], ...]:
        faults = self._controller.would_be_faults
        return tuple((time - self._start, name, message) for time, name, message in faults)

    def notes(self) -> list[str]:
        refused = f"This controller refused {self._refused} of the operator's requests."
        return [refused] if self._refused else []

    def _step(self, inputs: Iterator[Any]) -> None:
        controller = self._controller
        for row, time, positions, velocities, wrench, command, motion in inputs:
            if motion is not None:
                controller.note_motion(motion)
            controller.step(time, positions, velocities, wrench)
            row[:] = controller.telemetry
            if self._source.informs:
                controller.note_applied(command)

    def _ask(self, request: Request) -> bool:
        if request.name in HANDOVERS and not self._source.as_recorded:
            return False
        self._completed = self._controller.completed
        try:
            prepare(self._controller, request.name, request.value)()
        except (CompliantControlError, AttributeError, TypeError, ValueError):
            self._refused += 1  # The value comes from a bag, and may be anything.
            return False
        return True


@contextmanager
def _outputs(folder: Path, commands: Commands) -> Iterator[tuple[Path, Path]]:
    """A new folder for the bag and a name for the CSV file. A replay that fails leaves neither."""
    suffixes = ("" if number == 1 else f"-{number}" for number in count(1))
    pairs = ((folder / f"replay{end}", folder / f"{commands.plural}{end}.csv") for end in suffixes)
    bag, csv = next(pair for pair in pairs if not any(map(os.path.lexists, pair)))
    try:
        bag.mkdir()
        try:
            yield bag, csv
        except BaseException:
            shutil.rmtree(bag, ignore_errors=True)
            csv.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise CompliantControlError(
            f"{folder}: cannot hold the {commands.plural} ({error.strerror}). Free some space, or "
            "give --out another folder."
        ) from None


def _stop(_: str) -> None:
    """A recorder outlives a full disk. A replay, which exists for its output, does not."""
    raise OSError(0, "the disk took no more")
