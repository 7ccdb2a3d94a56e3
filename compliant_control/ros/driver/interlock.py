"""Keeps a position from going out when the arm may have been moved since it was last seen."""

from typing import cast

import numpy as np

from compliant_control.control.position_signals import PositionCommand
from compliant_control.controller import Controller

BLIND = 1.0
"""Seconds without joint states in which the tool may still be lifted."""
NEAR = 2e-3
"""rad or m between the command and the arm's place, within which commands set in again."""


class Interlock:
    """A driver that comes back would leap to an old position. Torques always pass."""

    def __init__(self, controller: Controller) -> None:
        scenario = controller.scenario
        self.open = True
        self._applies = scenario.driver.takes_positions
        self._tolerated = BLIND * scenario.control.rate
        self._estimate = controller.system.pipeline.estimate
        self._command = cast(PositionCommand, controller.system.pipeline.command)

    def note_silence(self, deadlines: int, *, obeyed: bool) -> None:
        """Call it while the states are stale. An arm that is not ours may be moving already."""
        if self._applies and (deadlines > self._tolerated or not obeyed):
            self.open = False

    def note_step(self) -> None:
        """Open once the states are believed again, and the command has come to the arm."""
        if not self.open and self._estimate.fresh:
            self.open = bool(np.abs(self._command.q - self._estimate.place).max() < NEAR)
