"""The folder that a verb's results go to."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from compliant_control.errors import CompliantControlError, not_installed

RUNS = Path("runs")


@contextmanager
def output_folder(chosen: str | None, name: str) -> Iterator[Path]:
    """The folder of --out, or a new runs/<name>-<time>, shown to be writable before any work.

    Folders that were made here and stay empty are removed again.
    """
    if chosen == "":
        raise CompliantControlError("--out is empty. Give a folder, or leave it out.")
    folder = RUNS if chosen is None else Path(os.path.expanduser(chosen))
    made = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        _prepare(folder)
        if chosen is None:
            folder = _new_folder(f"{name[:100]}-{time.strftime('%Y%m%d-%H%M%S')}")
            made.insert(0, folder)
        yield folder
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise CompliantControlError(
            f"{folder}: cannot hold the results ({cause}). Give --out a folder you can write to."
        ) from None


def _new_folder(name: str) -> Path:
    numbers = count(2)
    folder = RUNS / name
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = RUNS / f"{name}-{next(numbers)}"
        else:
            return folder


def can_draw() -> bool:
    """Whether a page can be written. If not, say why: a verdict or a run is still worth having."""
    try:
        import plotly  # noqa: F401
    except ModuleNotFoundError as error:
        print(f"warning: No report is written. {not_installed(error.name)}", file=sys.stderr)
        return False
    return True
