"""The lines of G-code as blocks of words, and the codes that are not followed."""

import re
from typing import NamedTuple

from compliant_control.scenario.toolpath.source import Source

EXPAND = "Post the program with plain G0 to G3 moves in one frame."
REFUSED = {
    **dict.fromkeys((5.2, 5.3, 6.2), "is a NURBS curve"),
    7: "gives X as a diameter",
    **dict.fromkeys((7.1, 12.1, 16, 107, 112), "gives polar or cylindrical coordinates"),
    **dict.fromkeys((12, 13, 150), "is a pocket cycle"),
    **dict.fromkeys((32, 33, 33.1), "cuts a thread"),
    51: "scales the path",
    51.1: "mirrors the path",
    **dict.fromkeys((65, 66, 66.1), "calls a macro"),
    **dict.fromkeys((68, 68.1, 68.2), "rotates the frame"),
}
"""G codes that change where the tool goes."""
IDLE = {8, 15, 40, 40.1, 49, 50, 50.1, 67, 69, 97, 98, 99}
"""G codes that turn off what is never on here, or that only serve drilling cycles."""
HARMLESS = {9, 43, 43.1, 43.4, 44, 61, 61.1, 64, 96, 103, 187, 234}
"""G codes that leave the path of the tool's tip as it is written."""

_COMMENT = re.compile(r"\([^()]*\)")
_IGNORED = re.compile(r"^\s*(%|```|M11[78]\b).*|[;(].*|^\s*/\d?|^\s*:\d+|\*\d+\s*$")
_WORD = re.compile(r"([A-Z])([-+]?(?:\d{1,9}(?:\.\d*)?|\.\d+))")
_EXPONENT = re.compile(r"[XYZIJKRF][-+]?[\d.]{1,30}E[-+]?\d+(?![\d.])")
_MACRO = re.compile(r"[#\[]|^(N\d+)?(O(<|\d+[A-Z]{2})|IF|WHILE|GOTO)")
_PARAMETER = re.compile(r"#(<\w+>|\d+)")
_ASSIGNMENT = re.compile(rf"(?:N\d+)?{_PARAMETER.pattern}=\+?(-?(?:\d{{1,9}}(?:\.\d*)?|\.\d+))")
_LONGEST = 4000


class Block(NamedTuple):
    """One line of G-code."""

    line: int
    g: list[float]
    m: list[float]
    words: dict[str, float]
    """All others, by their letter."""


def read_block(source: Source, line: int, text: str, parameters: dict[str, str]) -> Block:
    """The words on a line, without its comments, number and checksum.

    A line such as `#<depth> = -2` is kept in `parameters`, for the lines after it.
    """
    if len(text) > _LONGEST:
        raise source.error("is too long for G-code. Put each block on a line of its own.", line)
    bare = text.upper()
    for _ in range(3):  # Comments are nested now and then.
        bare = _COMMENT.sub(" ", bare)
    bare = _IGNORED.sub("", bare)
    packed = "".join(bare.split())
    if assignment := _ASSIGNMENT.fullmatch(packed):
        if assignment[1].isdigit() and int(assignment[1]) > 2000:
            raise source.error(f"sets #{assignment[1]}, which may move the frame. {EXPAND}", line)
        parameters[assignment[1]] = assignment[2]
        return Block(line, [], [], {})
    if "=" not in packed:
        packed = _PARAMETER.sub(lambda name: parameters.get(name[1], "#"), packed)
    if _MACRO.search(packed):
        raise source.error(f"uses an expression, a subroutine or an unset #. {EXPAND}", line)
    if number := _EXPONENT.search(bare):
        raise source.error(f"G-code has no exponents. Write {number[0]} with decimals.", line)
    if _WORD.sub("", packed):
        raise source.error(
            f"{bare.strip()[:40]} is not G-code. Write each word as a letter and a number with a "
            "decimal point, and put comments in ( ).",
            line,
        )
    block = Block(line, [], [], {})
    for letter, value in _WORD.findall(packed):
        if letter in "GM":
            (block.g if letter == "G" else block.m).append(float(value))
        elif letter in block.words:
            raise source.error(f"has {letter} twice. Put each move on a line of its own.", line)
        elif letter not in "NO":
            block.words[letter] = float(value)
    return block
