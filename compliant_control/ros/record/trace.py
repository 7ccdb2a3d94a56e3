"""A node's cycles on disk: one line of JSON that gives their dtype, then the rows as they come.

When the controller ends, it writes the outcome beside them, with `.json` added to the name.
"""

import json
import logging
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.recording.format import Outcome
from compliant_control.ros.runtime.ring import Cycles

CHUNK = 4000

log = logging.getLogger(__name__)


class TraceWriter:
    """A sink. If the disk fails, the trace ends and the node goes on."""

    def __init__(self, path: str, dtype: "np.dtype[Any]") -> None:
        self._path = Path(path).expanduser().resolve()
        self._failed = False
        self._dtype = dtype
        try:
            if _outcome_path(self._path).exists():
                raise FileExistsError(0, "File exists")
            with self._path.open("x") as file:
                file.write(json.dumps(dtype.descr) + "\n")
        except OSError as error:
            raise CompliantControlError(
                f"The trace {path} cannot be made ({error.strerror}). Name a new file, in a folder "
                "that you can write to."
            ) from None

    def __call__(self, cycles: Cycles) -> None:
        if cycles.dtype != self._dtype and not self._failed:
            self._failed = True
            log.warning("The trace %s ends here: the number of joints has changed.", self._path)
        self._append(self._path, cycles.tobytes())

    def conclude(self, outcome: Outcome) -> None:
        """Write the outcome beside the trace."""
        self._append(_outcome_path(self._path), json.dumps(asdict(outcome)).encode())

    def _append(self, path: Path, data: bytes) -> None:
        if self._failed:
            return
        try:
            with path.open("ab") as file:
                file.write(data)
        except OSError as error:
            self._failed = True
            log.error("The trace %s ends here: %s.", path, error.strerror)


def read_trace(path: Path, last: int | None = None) -> Cycles | None:
    """The whole rows written so far, or the `last` few. None if there are none."""
    if (layout := _layout(path)) is None:
        return None
    start, dtype, count = layout
    skipped = max(0, count - last) if last else 0
    return np.fromfile(path, dtype, count - skipped, offset=start + skipped * dtype.itemsize)


def trace_chunks(path: Path) -> Iterator[Cycles]:
    """The same rows, a few at a time."""
    if (layout := _layout(path)) is not None:
        start, dtype, count = layout
        for first in range(0, count, CHUNK):
            offset = start + first * dtype.itemsize
            yield np.fromfile(path, dtype, min(CHUNK, count - first), offset=offset)


def _layout(path: Path) -> tuple[int, Any, int] | None:
    """Where the rows begin, their dtype and their count, if there are any."""
    if not path.exists():
        return None
    with path.open("rb") as file:
        header = file.readline()
    if not header.endswith(b"\n"):
        return None
    dtype = np.lib.format.descr_to_dtype(json.loads(header))
    count = (path.stat().st_size - len(header)) // dtype.itemsize
    return (len(header), dtype, count) if count else None


def read_outcome(trace: Path) -> Outcome | None:
    """None until the controller has written all of it."""
    try:
        return Outcome(**json.loads(_outcome_path(trace).read_text()))
    except (OSError, ValueError):
        return None


def _outcome_path(trace: Path) -> Path:
    return trace.with_name(trace.name + ".json")
