"""What a recording holds: its topics, and the three kinds of JSON among them.

A later release may add topics, columns and keys under the same FORMAT. Readers go by name.
"""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.control.telemetry import column_names
from compliant_control.learning.file import frozen
from compliant_control.messages.cdr import JOINT_STATE, NUMBERS, TEXT, WRENCH_STAMPED
from compliant_control.model.urdf import read_description
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.scenario import Scenario, to_dict
from compliant_control.scenario.packed import plain
from compliant_control.task.mesh_file import self_contained

FORMAT = 1

STATES = "/joint_states"
WRENCH = "/wrench"
COMMANDS = "/recording/commands"
"""Never the driver's topic, so that playing a recording moves no arm."""
TELEMETRY = "/recording/telemetry"
TRUTH = "/recording/truth"
MANIFEST = "/recording/manifest"
DESCRIPTION = "/recording/robot_description"
REQUESTS = "/recording/requests"
OUTCOME = "/recording/outcome"

TYPES = {
    STATES: JOINT_STATE,
    WRENCH: WRENCH_STAMPED,
    **dict.fromkeys((COMMANDS, TELEMETRY, TRUTH), NUMBERS),
    **dict.fromkeys((MANIFEST, DESCRIPTION, REQUESTS, OUTCOME), TEXT),
}
LATCHED = (MANIFEST, DESCRIPTION)

CYCLE_COLUMNS = ("cycle", "stamp.sec", "stamp.nanosec", "period", "latency", "missed")
"""What a message on TELEMETRY holds before the controller's own row."""
_AXES: dict[Any, Any] = {(): [""], (3,): [".x", ".y", ".z"], (24,): [f".{i}" for i in range(24)]}
TRUTH_COLUMNS = tuple(
    name + axis for name in TRUTH_DTYPE.names or () for axis in _AXES[TRUTH_DTYPE[name].shape]
)
"""What a message on TRUTH holds after `cycle`."""


class Request(NamedTuple):
    """A request that the controller accepted, in the terms of `control.requests.prepare`."""

    cycle: int
    """The step that it came before, counted from 0."""
    name: str
    value: Any = None


@dataclass(frozen=True)
class Outcome:
    """How a run ended."""

    completed: bool
    fault: str | None
    fault_message: str | None
    missed_cycles: int


@dataclass(frozen=True)
class Manifest:
    """How to make the same controller again: `Controller(scenario, autostart, shadow=dry_run)`."""

    scenario: Scenario
    joint_names: Sequence[str]
    autostart: bool = True
    dry_run: bool = False

    @property
    def columns(self) -> list[str]:
        """The titles of the controller's row of telemetry."""
        return self.scenario.driver.commands.titles(column_names(self.joint_names))

    def resolved(self) -> "Manifest":
        """With the URDF's text in the scenario."""
        scenario = replace(self.scenario, description=read_description(self.scenario))
        return replace(self, scenario=scenario)

    def to_json(self) -> str:
        """All that a replay needs, with the URDF, any mesh and what was learnt in it."""
        scenario = frozen(self_contained(self.scenario))
        settings = to_dict(scenario)
        settings["robot"].update(urdf=None, xacro_args=None)
        return to_json(
            {
                "format": FORMAT,
                "name": Path(self.scenario.source).name,
                "autostart": self.autostart,
                "dry_run": self.dry_run,
                "joint_names": list(self.joint_names),
                "phases": PHASES,
                "faults": FAULTS,
                "telemetry_columns": [*CYCLE_COLUMNS, *self.columns],
                "truth_columns": ["cycle", *TRUTH_COLUMNS],
                "scenario": settings,
                "urdf": read_description(self.scenario),
                "learnt": scenario.learnt and base64.b64encode(scenario.learnt).decode(),
            }
        )


def to_json(data: Any) -> str:
    """Python writes each float so that it is read back to the bit."""
    return json.dumps(data, default=plain)
