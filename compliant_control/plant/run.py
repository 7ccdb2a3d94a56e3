"""The record of one run, wherever it came from."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.scenario import Scenario

TIMING_DTYPE = np.dtype([("period", float), ("latency", float)])


@dataclass(frozen=True)
class PartMap:
    """What some steps did to samples of the described surface, which are in the root frame."""

    steps: tuple[int, ...]
    kind: str
    """`cover` for such a step's region, `area` for what a disc sweeps, or `line`."""
    points: Matrix
    normals: Matrix
    coverage: float
    """The share that was worked."""
    force: Array
    """The tool's mean force while it worked a sample, in N. NaN if it never did."""
    removal: Array
    """By Preston's law, over its mean. NaN likewise."""
    left_out: tuple[tuple[str, Matrix], ...]
    """Why the plan leaves some places out, and which."""


@dataclass(frozen=True)
class Totals:
    """What only all the cycles of a run can tell."""

    figures: dict[str, Any]
    """The errors and counts of the summary."""
    top_speeds: dict[int, float]
    """The reference's highest speed while sliding in each step, in m/s."""
    timing: dict[str, tuple[float, ...]]
    """Of `period` and `latency`: the median, the 99th percentile and the longest, in seconds."""
    maps: tuple[PartMap, ...] = ()
    pass_steps: tuple[int, ...] = ()
    """The step of each of the summary's `pass_errors`."""
    streamed_from: float = math.inf
    """The time from which the tool followed a streamed path, and no longer the job."""
    job_from: float = -math.inf
    """The time from which it worked the last job that was sent to it."""
    worked: Scenario | None = None
    """The scenario of the last job, with the part where a touch-off found it."""


@dataclass
class Run:
    """The arrays are structured, and have one row a control cycle. NaN is what is not known."""

    scenario: Scenario | None
    """None for another controller's bag, read without one."""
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
    joint_names: tuple[str, ...] = ()
    """Needed only where there is no scenario."""
    title: str | None = None
    """By default, the name of the scenario's file."""
    notes: tuple[str, ...] = ()
    """Sentences that a reader must see before trusting the figures."""
    would_be_faults: tuple[tuple[float, str, str], ...] = ()
    """Faults that did not end the run: seconds since its start, name and message."""
    replayed: bool = False
    """Whether the controller ran over a bag, and so moved no arm."""
    totals: Totals | None = None
    """Always set where the arrays hold only some of the cycles."""
    last_second: Any | None = None
    """There also: every row of telemetry in the second up to the first fault, or to the end."""

    @property
    def worked(self) -> Scenario | None:
        """The scenario of the last job that it ran, as far as the totals tell."""
        return (self.totals and self.totals.worked) or self.scenario
