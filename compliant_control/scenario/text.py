"""The text of a user's file, in whichever encoding it was saved.

The parsers are not handed the bytes: PyYAML and ElementTree refuse Windows-1252, and trimesh reads
no file whose lines end in CR. A detector will not do either: charset-normalizer takes the "Düse"
of a short Windows-1252 file for Chinese.
"""

import logging
from pathlib import Path

from bs4 import UnicodeDammit

from compliant_control.errors import ScenarioError

ENCODINGS = ["utf-8", "windows-1252", "cp850"]
"""Tried in turn, after a byte-order mark's. The last takes any bytes, so nothing is guessed."""

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of every empty file.


def decode(data: bytes) -> str:
    """Text from UTF-16 with a byte-order mark, UTF-8 with or without one, or Windows-1252."""
    return UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup or ""


def file_text(path: Path, most: int, too_large: str, unreadable: str = "Check the file.") -> str:
    """The text of a file of at most `most` bytes. The last two arguments end the error messages."""
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise ScenarioError(f"{path}: cannot be read ({error.strerror}). {unreadable}") from None
    if len(data) > most:
        raise ScenarioError(f"{path}: {too_large}")
    return decode(data)
