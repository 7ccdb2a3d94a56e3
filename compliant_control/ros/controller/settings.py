"""The scenario that a node runs now: its controller's, with what has come by topic."""

from dataclasses import replace
from typing import Any

from compliant_control.kernels import Array
from compliant_control.ros.loop.cycle import Loop
from compliant_control.scenario import Scenario


class Settings:
    """Any thread may ask."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._path: dict[str, Any] | None = None
        self._known: tuple[tuple[Any, ...], Scenario] | None = None

    @property
    def scenario(self) -> Scenario:
        """It is the same object until something changes."""
        controller = self._loop.controller
        scenario = controller.scenario
        if scenario.application:
            return scenario
        parts = scenario, path, obstacles = scenario, self._path, controller.cell.obstacles
        known = self._known
        if known is None or any(a is not b for a, b in zip(known[0], parts, strict=True)):
            scenario = scenario.through(**path) if path else scenario
            self._known = known = parts, replace(scenario, obstacles=obstacles or None)
        return known[1]

    @property
    def positions(self) -> Array | None:
        """The joints', in the order of `joint_names`, once they have been heard."""
        link = self._loop.link
        return None if link.state_stamp_ns is None else link.joints.positions.copy()

    def note_path(self, settings: dict[str, Any] | None) -> None:
        """A streamed path has taken the job's place, or else a job has taken its."""
        self._path = settings
