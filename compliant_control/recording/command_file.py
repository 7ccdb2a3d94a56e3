"""A replay's commands as CSV, with every digit."""

import csv
from collections.abc import Sequence
from typing import IO, Any

from compliant_control.control.phases import PHASES
from compliant_control.scenario.driver import Commands


class CommandFile:
    """Writes the time, the phase and each joint's command, below a header."""

    def __init__(self, file: IO[str], joint_names: Sequence[str], commands: Commands) -> None:
        """A joint's name never starts a cell, where a spreadsheet would take it for a formula."""
        self._file = file
        plain = all(name.isidentifier() for name in joint_names)
        writer = csv.writer(  # Some programs split at ; too, unless it is quoted.
            file, quoting=csv.QUOTE_MINIMAL if plain else csv.QUOTE_ALL, lineterminator="\n"
        )
        writer.writerow(["time", "phase", *(f"{commands.column}.{name}" for name in joint_names)])
        self._line = "%r,%s" + ",%r" * len(joint_names) + "\n"

    def write(self, rows: Any) -> None:
        """Append a line for each row of telemetry."""
        phases = [PHASES[phase] for phase in rows["phase"].astype(int).tolist()]
        cells = zip(rows["time"].tolist(), phases, *rows["torque"].T.tolist(), strict=True)
        self._file.write("".join([self._line % line for line in cells]))
