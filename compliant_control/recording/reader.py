"""Reads back what only our own recordings hold: the manifest, the cycles and the requests."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from rosbags.serde import SerdeError

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.control.telemetry import FAULT, PHASE, row_dtype
from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Matrix
from compliant_control.messages.cdr import SECOND_NS, Cursor
from compliant_control.plant.run import TIMING_DTYPE
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.recording import format as fmt
from compliant_control.recording.encoding import text_of
from compliant_control.recording.format import Manifest, Outcome, Request
from compliant_control.scenario import scenario_from_dict

TOPICS = (fmt.MANIFEST, fmt.REQUESTS, fmt.TRUTH, fmt.TELEMETRY, fmt.OUTCOME)
"""Those that a Recording reads."""
BATCH = 1000
"""Cycles that are decoded together, which bounds the memory that a long recording takes."""
_NUMBERS_START = 20
_INPUTS = ("time", "wrench.", "positions.", "velocities.")


@dataclass
class Batch:
    """The arrays have a row for each cycle."""

    cycles: Any
    """Their numbers. These skip where rows were lost."""
    stamps_ns: Any
    telemetry: Any
    """Rows of `row_dtype`. A column that the recording lacks is NaN."""
    truth: Any | None
    timing: Any | None
    requests: list[Request]
    """Those that came before one of these cycles, in order."""


class Recording:
    """Takes (topic, data) in the bag's order, and goes through them once."""

    def __init__(self, messages: Iterable[tuple[str, bytes]], name: str) -> None:
        self.outcome: Outcome | None = None
        """Known after the last batch, unless the run or its recording was cut short."""
        self.lost_cycles = self.missed_cycles = 0
        """So far: the cycles that the recording lacks, and the deadlines that the loop missed."""
        self._messages = iter(messages)
        self._name = name
        self._next = 0
        with self._checking():
            found = next((data for topic, data in self._messages if topic == fmt.MANIFEST), None)
            if found is None:
                raise ValueError(f"nothing on {fmt.MANIFEST}")
            self._read_manifest(_json(found))

    def batches(self) -> Iterator[Batch]:
        """The cycles, BATCH at a time. Raises CompliantControlError where they are damaged."""
        rows: list[bytes] = []
        truths: list[bytes] = []
        requests: list[Request] = []
        with self._checking():
            for topic, data in self._messages:
                if topic == fmt.TELEMETRY:
                    rows.append(data)
                    if len(rows) == BATCH:
                        yield self._batch(rows, truths, requests)
                        rows = []
                        truths = []
                        requests = []
                elif topic == fmt.TRUTH:
                    truths.append(data)
                elif topic == fmt.REQUESTS:
                    said = _json(data)
                    requests.append(Request(int(said["cycle"]), str(said["name"]), said["value"]))
                elif topic == fmt.OUTCOME:
                    self.outcome = _outcome(_json(data))
            if rows:
                yield self._batch(rows, truths, requests)

    def _read_manifest(self, data: dict[str, Any]) -> None:
        if data["format"] != fmt.FORMAT:
            raise CompliantControlError(
                f"{self._name}: is a recording of format {data['format']!r:.20}, and this release "
                f"reads format {fmt.FORMAT}. Upgrade compliant_control."
            )
        settings = data["scenario"]
        names = [str(name) for name in data["joint_names"]]
        settings["robot"].update(urdf=None, xacro_args=None)  # A bag may name no file of ours.
        settings["control"]["learn_file"] = None
        paths = [step["path"] for step in (settings, *(settings.get("job") or ()))]
        for part in (settings["surface"], *paths, settings["plant"].get("surface")):
            if part and "file" in part:
                part.update(file=None)
        scenario = scenario_from_dict(settings, str(data["name"]), str(data["urdf"]))
        scenario = replace(scenario, learnt=base64.b64decode(data.get("learnt") or "") or None)
        self.manifest = Manifest(scenario, names, bool(data["autostart"]), bool(data["dry_run"]))
        self._columns = list(data["telemetry_columns"])
        self._truth_columns = list(data["truth_columns"])
        inputs = (*_INPUTS, f"{scenario.driver.commands.column}.")
        needed = [name for name in self.manifest.columns if name.startswith(inputs)]
        if missing := {*fmt.CYCLE_COLUMNS, *needed} - {*self._columns}:
            raise ValueError(f"no column {min(missing)}")
        self._phases = _renumbering(data["phases"], PHASES, "hold")
        self._faults = _renumbering(data["faults"], FAULTS, "internal_error")

    def _batch(self, rows: list[bytes], truths: list[bytes], requests: list[Request]) -> Batch:
        names = self.manifest.joint_names
        own = _select(rows, self._columns, self.manifest.columns)
        loop = _select(rows, self._columns, fmt.CYCLE_COLUMNS)
        cycles, seconds, nanoseconds = _whole(loop[:, :3]).T
        own[:, PHASE] = self._phases[_whole(own[:, PHASE])]
        own[:, FAULT] = self._faults[_whole(own[:, FAULT])]
        if (np.diff(cycles, prepend=self._next - 1) < 1).any():
            raise ValueError("its cycles are out of order")
        self.lost_cycles += int(cycles[-1]) + 1 - self._next - len(cycles)
        self._next = int(cycles[-1]) + 1
        self.missed_cycles = int(np.nan_to_num(loop[-1, 5]))
        timing = loop[:, 3:5].copy()
        return Batch(
            cycles=cycles,
            stamps_ns=seconds * SECOND_NS + nanoseconds,
            telemetry=own.view(row_dtype(len(names)))[:, 0],
            truth=self._truth(truths, cycles) if truths else None,
            timing=None if np.isnan(timing).all() else timing.view(TIMING_DTYPE)[:, 0],
            requests=requests,
        )

    def _truth(self, messages: list[bytes], cycles: Any) -> Any:
        """NaN for a cycle that has none."""
        rows = _select(messages, self._truth_columns, ["cycle", *fmt.TRUTH_COLUMNS])
        rows = rows[np.searchsorted(rows[:, 0], cycles).clip(max=len(rows) - 1)]
        rows[rows[:, 0] != cycles] = np.nan
        return rows[:, 1:].copy().view(TRUTH_DTYPE)[:, 0]

    @contextmanager
    def _checking(self) -> Iterator[None]:
        malformed = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
        try:
            yield
        except (*malformed, RecursionError, SerdeError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else str(error)
            raise CompliantControlError(
                f"{self._name}: is a damaged recording ({cause:.200}). Copy it again from where "
                "it was made."
            ) from None


def _json(data: bytes) -> Any:
    return json.loads(text_of(data))


def _outcome(data: dict[str, Any]) -> Outcome:
    fault, message = (
        None if data[key] is None else str(data[key]) for key in ("fault", "fault_message")
    )
    return Outcome(bool(data["completed"]), fault, message, int(data["missed_cycles"]))


def _select(messages: list[bytes], columns: list[str], wanted: Sequence[str]) -> Matrix:
    """The wanted columns of Float64MultiArrays that have no layout."""
    end = _NUMBERS_START + 8 * len(columns)
    if any(not end <= len(data) < end + 8 for data in messages):
        raise ValueError(f"a row does not have {len(columns)} numbers")
    joined = b"".join(data[_NUMBERS_START:end] for data in messages)
    numbers = np.frombuffer(joined, f"{Cursor(messages[0]).order}f8")
    padded = np.column_stack([numbers.reshape(len(messages), -1), np.full(len(messages), np.nan)])
    places = {name: i for i, name in enumerate(columns)}
    return np.ascontiguousarray(padded[:, [places.get(name, -1) for name in wanted]])


def _whole(numbers: Any) -> Any:
    if not (np.abs(numbers) < 2**53).all():
        raise ValueError("a count is not a number")
    return numbers.astype(np.int64)


def _renumbering(theirs: Sequence[Any], ours: Sequence[Any], unknown: str) -> Any:
    return np.array([ours.index(name if name in ours else unknown) for name in theirs], float)
