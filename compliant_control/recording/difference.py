"""How a replay's commands differ from the recorded ones, in bounded memory."""

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.scenario.driver import TORQUES, Commands

STRETCHES = 1000
"""Each keeps its first cycle, and those in which a joint differs most either way."""


class Difference:
    """Each joint's largest and RMS difference, and a thinned series to plot."""

    def __init__(self, joints: int, cycles: int, commands: Commands = TORQUES) -> None:
        """`cycles` is about how many there will be."""
        self.commands = commands
        self.largest = np.zeros(joints)
        self._squares = np.zeros(joints)
        self.compared = 0
        """The cycles for which a command was recorded."""
        self.first: float | None = None
        """The time of the first that differs at all."""
        self._stretch = cycles // STRETCHES + 1
        self._kept = [np.empty((0, 1 + 2 * joints))]

    def add(self, time: Array, replayed: Matrix, recorded: Matrix) -> None:
        """Compare the next cycles. Those with no recorded command are passed over."""
        known = (np.abs(recorded) < 1e9).all(axis=1)
        if not known.any():
            return
        rows = np.column_stack([time, replayed, recorded])[known]
        gap = (replayed - recorded)[known]
        self.largest = np.maximum(self.largest, np.abs(gap).max(axis=0))
        self._squares += np.sum(gap**2, axis=0)
        self.compared += len(gap)
        if self.first is None and gap.any():
            self.first = float(rows[gap.any(axis=1).argmax(), 0])
        kept = [len(gap) - 1]
        for start in range(0, len(gap), self._stretch):
            part = gap[start : start + self._stretch]
            kept += [start, *(start + part.argmax(axis=0)), *(start + part.argmin(axis=0))]
        self._kept.append(rows[np.unique(kept)])

    @property
    def rms(self) -> Array:
        """For each joint, over the cycles that were compared."""
        return np.sqrt(self._squares / max(self.compared, 1))

    def series(self) -> tuple[Array, Matrix, Matrix]:
        """The time, the replayed and the recorded commands of the cycles that were kept."""
        rows = np.concatenate(self._kept)
        replayed, recorded = np.hsplit(rows[:, 1:], 2)
        return rows[:, 0], replayed, recorded
