"""A run of any length as a bounded number of whole rows, with its peaks and its figures."""

from contextlib import suppress
from typing import Any

import numpy as np

from compliant_control.control.telemetry import row_dtype
from compliant_control.kernels import Array, Indices
from compliant_control.plant.run import Run
from compliant_control.recording.cycles import force_error, path_error
from compliant_control.recording.tally import Tally
from compliant_control.scenario import Scenario
from compliant_control.task.locating import Fit

MOST_ROWS = 40_000
"""Rows that a Run keeps, which bounds its memory and the size of its report."""
MOST_APPLICATION_ROWS = 200_000
"""Those of a simulated application, which works out its own figures from them."""
BATCH = 4000
"""Cycles that are tallied at once, as each call has a cost of its own."""
EVEN_ROWS = 32
"""Evenly spaced rows that each stretch keeps, so that the motion stays smooth."""
PEAKED = (
    "phase",
    "fault",
    "force",
    "wrench",
    "velocities",
    "torque",
    "force_torque",
    "motion_torque",
)
"""Columns of the telemetry whose lowest and highest rows are kept."""


class Thinner:
    """Give it every cycle with `add`, in chunks of any size, then ask for the `run`.

    A run of up to `most` cycles stays whole. A longer one is cut into equal stretches, and each
    keeps the rows in which a force, an error, a command or the timing is lowest and highest, and
    those on both sides of a change of phase or fault.
    """

    def __init__(self, scenario: Scenario | None, joints: int, most: int = MOST_ROWS) -> None:
        self._scenario = scenario
        self._most = most
        self._tally = Tally(scenario)
        self._dtype = row_dtype(joints)
        self._chunks: list[dict[str, Any]] = []
        self._cycles = self._held = 0
        self._stretch = EVEN_ROWS
        self._touch_off: tuple[str, ...] = ()
        self._waiting: list[dict[str, Any]] = []
        self._last_second = np.empty(0, self._dtype)

    @staticmethod
    def of_simulation(scenario: Scenario, joints: int) -> "Thinner":
        """With the bound that suits the scenario's kind."""
        most = MOST_APPLICATION_ROWS if scenario.application else MOST_ROWS
        return Thinner(scenario, joints, most)

    def note_request(self, row: int, name: str, value: Any = None) -> None:
        """The controller accepted a request before that row of the next chunk."""
        self._take_waiting()
        self._tally.note_request(row, name, value)
        if name == "located":
            with suppress(LookupError, TypeError, ValueError):  # A bag may hold anything.
                self._touch_off = (Fit(**value["fit"]).summary,)

    def add(self, rows: Any, truth: Any | None = None, timing: Any | None = None) -> None:
        """Structured arrays of one length, which are copied. Give the same ones every time."""
        given = {"telemetry": rows, "truth": truth, "timing": timing}
        chunk = {name: array.copy() for name, array in given.items() if array is not None}
        if self._scenario and self._scenario.force and not self._scenario.force.profile:
            target = chunk["telemetry"]["force_target"]  # Another controller's bag has none.
            target[np.isnan(target)] = self._scenario.force.peak
        self._waiting.append(chunk)
        if sum(len(chunk["telemetry"]) for chunk in self._waiting) >= BATCH:
            self._take_waiting()

    def run(self, **fields: Any) -> Run:
        """The run so far. `fields` are the Run's others, such as `completed` and `title`."""
        self._take_waiting()
        arrays: dict[str, Any] = {"telemetry": np.empty(0, self._dtype)}
        if self._chunks:
            self._thin()
            arrays = {name: array for name, array in self._chunks[0].items() if name != "cycle"}
        fields["notes"] = (*fields.get("notes", ()), *self._touch_off)
        fields["last_second"] = self._last_second
        return Run(self._scenario, totals=self._tally.totals(), **(fields | arrays))

    def _take_waiting(self) -> None:
        if not self._waiting:
            return
        chunk = _drained(self._waiting)
        rows = chunk["telemetry"]
        self._tally.add(rows, chunk.get("truth"), chunk.get("timing"))
        self._keep_last_second(rows)
        self._chunks.append(chunk | {"cycle": self._cycles + np.arange(len(rows))})
        self._cycles += len(rows)
        self._held += len(rows)
        if self._held > 1.5 * self._most:
            self._thin()

    def _keep_last_second(self, rows: Any) -> None:
        if self._scenario is None or (self._last_second["fault"][-1:] > 0).any():
            return
        end = next(iter(np.flatnonzero(rows["fault"] > 0)), len(rows)) + 1
        joined = np.concatenate([self._last_second, rows[:end]])
        self._last_second = joined[-round(self._scenario.control.rate) :].copy()

    def _thin(self) -> None:
        held = _drained(self._chunks)
        while len(held["cycle"]) > self._most:
            kept = self._choose(held)
            held = {name: array[kept] for name, array in held.items()}
            if len(kept) > self._most:
                self._stretch *= 2  # Stretches merge in pairs, so no peak of the new one is gone.
        self._chunks = [held]
        self._held = len(held["cycle"])

    def _choose(self, held: dict[str, Any]) -> Indices:
        cycle = held["cycle"]
        kept = cycle % (self._stretch // EVEN_ROWS * 2) == 0
        kept[[0, -1]] = True
        changes = _changes(held["telemetry"], self._most // 16)
        kept[changes] = kept[changes + 1] = True
        starts = np.flatnonzero(np.diff(cycle // self._stretch, prepend=-1))
        lengths = np.diff(starts, append=len(cycle))
        positional = self._scenario is not None and self._scenario.driver.takes_positions
        for signal in _signals(held, positional):
            for extreme in (np.fmin, np.fmax):
                hits = np.flatnonzero(signal == extreme.reduceat(signal, starts).repeat(lengths))
                if len(hits):
                    kept[hits[np.searchsorted(hits, starts).clip(max=len(hits) - 1)]] = True
        return np.flatnonzero(kept)


def _drained(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    """The chunks as one. The list is left empty."""
    whole = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
    chunks.clear()
    return whole


def _signals(held: dict[str, Any], positional: bool) -> list[Array]:
    rows = held["telemetry"]
    truth = held.get("truth")
    with np.errstate(invalid="ignore", over="ignore"):
        columns = [
            force_error(rows, truth),
            path_error(rows, truth),
            np.linalg.norm(rows["wrench"][:, :3], axis=1),
            *(rows[name] for name in PEAKED),
        ]
        if positional:
            columns.append(rows["torque"] - rows["positions"])
    if truth is not None:
        columns += [truth["force"], truth["peak_force"]]
    if "timing" in held:
        columns += [held["timing"]["period"], held["timing"]["latency"]]
    return [s.copy() for column in columns for s in column.reshape(len(rows), -1).T]


def _changes(rows: Any, most: int) -> Indices:
    """The rows before a change of phase or fault. Of very many, the first and the last."""
    state = np.nan_to_num(np.column_stack([rows["phase"], rows["fault"]]), nan=-1)
    changes = np.flatnonzero((state[1:] != state[:-1]).any(axis=1))
    return np.concatenate([changes[:most], changes[most:][-most:]])
