"""Gives a file to the reader of its format."""

import re
from collections.abc import Callable

from compliant_control.errors import CompliantControlError, ScenarioError
from compliant_control.scenario.table import read_lines
from compliant_control.scenario.toolpath.apt import read_apt
from compliant_control.scenario.toolpath.csv_path import read_csv
from compliant_control.scenario.toolpath.gcode import read_gcode
from compliant_control.scenario.toolpath.handed import SUFFIX, read_handed
from compliant_control.scenario.toolpath.source import Source, ToolPath

Reader = Callable[[Source, list[str]], ToolPath]

MAX_PROGRAM_LINES = 500_000
READERS: dict[str, Reader] = {
    SUFFIX: read_handed,
    **dict.fromkeys((".csv", ".tsv"), read_csv),
    **dict.fromkeys((".nc", ".ngc", ".gcode", ".gco", ".gc", ".g", ".tap", ".cnc"), read_gcode),
    **dict.fromkeys((".apt", ".aptsource", ".cl", ".cls", ".clsf", ".ncl"), read_apt),
}
_GOTO = re.compile(r"\s*GOTO\s*/", re.IGNORECASE)
_MOVE = re.compile(r"\s*(N\d+\s*)?(G[\d.]+\s*)*G0?[0-3]\s*[XYZF]\s*[-+.\d]", re.IGNORECASE)


def read_toolpath(source: Source) -> ToolPath:
    """What a file holds, in SI units. Raises ScenarioError, with the line at fault."""
    try:
        lines = read_lines(source.path)
        reader = READERS.get(source.path.suffix.lower()) or _by_content(lines[:1000])
        if reader is not read_csv:
            if len(lines) > MAX_PROGRAM_LINES:
                raise source.error(f"has over {MAX_PROGRAM_LINES} lines. Split the program.")
            if source.columns is not None:
                source.note("path.columns was not used, as this is no CSV file")
        return reader(source, lines)
    except CompliantControlError as error:
        raise ScenarioError(str(error)) from None


def _by_content(lines: list[str]) -> Reader:
    if any(map(_GOTO.match, lines)):
        return read_apt
    return read_gcode if any(map(_MOVE.match, lines)) else read_csv
