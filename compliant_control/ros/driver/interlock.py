"""Keeps a position from going out when the arm may have been moved since it was last seen."""

from collections.abc import Callable

from compliant_control.controller import Controller

BLIND = 1.0
"""Seconds without joint states in which the tool may still be lifted."""
BELIEVED = 2
"""Joint states in a row that open it. One brings the command to the arm, and one its reference."""


class Interlock:
    """A driver that comes back would leap to an old position. Torques always pass.

    `on_change` must have the controller stand by while it is closed. Its command then follows the
    joint states, and so is where the arm is as it opens.
    """

    def __init__(self, controller: Controller, on_change: Callable[[], None]) -> None:
        scenario = controller.scenario
        self.open = True
        self._applies = scenario.driver.takes_positions
        self._tolerated = BLIND * scenario.control.rate
        self._estimate = controller.system.pipeline.estimate
        self._on_change = on_change
        self._believed = 0

    def note_silence(self, deadlines: int, *, obeyed: bool) -> None:
        """Call it while the states are stale. An arm that is not ours may be moving already."""
        if self.open and self._applies and (deadlines > self._tolerated or not obeyed):
            self.open = False
            self._believed = 0
            self._on_change()

    def note_state(self) -> None:
        """Call it after each step."""
        if self.open:
            return
        self._believed = self._believed + 1 if self._estimate.fresh else 0
        if self._believed == BELIEVED:
            self.open = True
            self._on_change()
