"""Follows which job a run's cycles belong to, as jobs are sent and touch-offs move the part."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Indices
from compliant_control.scenario import Scenario
from compliant_control.scenario.order import order_in_text
from compliant_control.scenario.task import PartSettings


class Jobs:
    """`scenario` is the same object until the job changes, or its part moves."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = self.described = scenario
        self.sent = 0
        """How many jobs have taken the first one's place."""
        self._first: list[float] | None = None
        self._pose: list[float] | None = None

    def take(self, text: Any) -> None:
        """That of a `job` request. One that cannot be read leaves the job before."""
        with suppress(CompliantControlError):
            order = order_in_text(str(text), files=False)
            self.scenario = self.described = order.applied(replace(self.described, obstacles=None))
            self.sent += 1
            self._first = self._pose = None

    def note(self, row: Any) -> None:
        """Move the part to where a row of telemetry has it. A job's first is as described."""
        pose = row["part"].tolist()
        if pose == self._pose or not np.isfinite(pose).all():
            return
        self._pose = pose
        self._first = self._first or pose
        self.scenario = self.described
        if pose != self._first:
            from compliant_control.task.probes import moved_to  # It is slow to import.

            part = PartSettings(position=tuple(pose[:3]), rpy=tuple(pose[3:]))
            with suppress(CompliantControlError, ValueError):
                self.scenario = moved_to(self.described, part)


def part_moves(rows: Any) -> Indices:
    """The rows in which the part's pose is another than in the row before."""
    poses = np.nan_to_num(rows["part"])
    return np.flatnonzero((poses[1:] != poses[:-1]).any(axis=1)) + 1
