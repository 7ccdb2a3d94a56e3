"""The record of one run, wherever it came from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.scenario import Scenario

TIMING_DTYPE = np.dtype([("period", float), ("latency", float)])


@dataclass
class Run:
    """The arrays are structured, and have one row a control cycle."""

    scenario: Scenario
    telemetry: Any
    """What the controller saw and did: rows of `control.telemetry.row_dtype`."""
    truth: Any | None = None
    """Rows of `TRUTH_DTYPE`, aligned with the telemetry. Only a simulation has them."""
    completed: bool = False
    fault: str | None = None
    fault_message: str | None = None
    missed_cycles: int = 0
    timing: Any | None = None
    """Rows of `TIMING_DTYPE`, in seconds. An offline run has none."""
