"""Writes results beside earlier ones, never over them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from compliant_control.errors import CompliantControlError


def write_new(folder: Path, texts: Mapping[str, str]) -> list[Path]:
    """Write each text under its name. If one is taken, all get the same number: report-2.html."""
    numbers = count(1)
    while True:
        number = next(numbers)
        paths = [_numbered(folder / name, number) for name in texts]
        if not any(map(os.path.lexists, paths)) and _create(paths, list(texts.values())):
            return paths


def _numbered(path: Path, number: int) -> Path:
    return path if number == 1 else path.with_stem(f"{path.stem}-{number}")


def _create(paths: list[Path], texts: list[str]) -> bool:
    """Write all the files or none. False if another process has just taken a name."""
    begun = []
    try:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path, text in zip(paths, texts, strict=True):
            with path.open("x", encoding="utf-8", errors="replace") as file:
                begun.append(path)
                file.write(text)
        begun.clear()
    except OSError as error:
        if isinstance(error, FileExistsError) and paths[0].parent.is_dir():
            return False
        raise CompliantControlError(
            f"{paths[0]}: cannot be written ({error.strerror}). Free some space, or give --out "
            "another folder."
        ) from None
    finally:
        for path in begun:
            with suppress(OSError):
                path.unlink()
    return True
