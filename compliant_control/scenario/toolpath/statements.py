"""The lines of APT as statements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compliant_control.scenario.toolpath.source import Source

TEXT = ("PARTNO", "PPRINT", "REMARK", "INSERT", "TPRINT")
"""Statements that free text follows."""
_NUMBER = re.compile(r"[-+]?(\d{1,9}(\.\d*)?|\.\d+)(E(-\d{1,3}|\+?0*\d))?")


class Statement(NamedTuple):
    """Such as FEDRAT/600,MMPM."""

    line: int
    major: str
    """The word before the slash."""
    words: list[str]
    numbers: list[float]


def read_statements(source: Source, lines: list[str]) -> Iterator[Statement]:
    """The statements, with continued lines joined and without comments."""
    parts: list[str] = []
    for line, whole in enumerate(lines, 1):
        text = whole.upper().partition("$$")[0].strip()
        if text.startswith(TEXT):
            yield Statement(line, text[:6], [], [])
        elif text.endswith("$"):
            parts.append(text[:-1])
        elif text:
            yield _statement(line - len(parts), "".join([*parts, text]))
            parts.clear()
    if parts:
        raise source.error("ends with $, within a statement. Is it cut short?")


def _statement(line: int, text: str) -> Statement:
    major, _, rest = text.partition("/")
    if _NUMBER.fullmatch(major.partition(",")[0].strip()):  # A further point of the last GOTO.
        major = "GOTO"
        rest = text
    items = [item for item in map(str.strip, re.split(r"[,/()]", rest)) if item]
    words = [item for item in items if not _NUMBER.fullmatch(item)]
    numbers = [float(item) for item in items if _NUMBER.fullmatch(item)]
    return Statement(line, re.sub(r"^N?\d+\s|[\s-]", "", major), words, numbers)
