"""Torques or positions in the message type and the joint order that a driver takes."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from compliant_control.errors import ScenarioError, suggest
from compliant_control.kernels import Array
from compliant_control.messages.cdr import (
    CommandEncoder,
    Form,
    decode_command,
    decode_efforts,
    decode_positions,
    effort_form,
    position_form,
)
from compliant_control.messages.trajectories import (
    decode_trajectory,
    is_streamed,
    point_form,
    refusal,
)
from compliant_control.scenario import Scenario


class CommandCodec:
    """On this side of `encode` and `decode`, a command is in the order of `joint_names`."""

    def __init__(self, scenario: Scenario, joint_names: Sequence[str]) -> None:
        self._ours = ours = tuple(joint_names)
        self.names = theirs = _command_order(scenario, ours)
        self.type = scenario.driver.command_type
        self._positional = scenario.driver.takes_positions
        encode = self._form().fill
        order = np.array([ours.index(name) for name in theirs])
        self.encode: Callable[[Array], bytes] = (
            encode if theirs == ours else lambda command: encode(command[order])
        )

    def decode(self, data: bytes) -> list[float] | None:
        """A finite number for each joint, or None."""
        by_name = self._by_name(data)
        command = [by_name.get(name, math.nan) for name in self._ours]
        return command if math.isfinite(sum(command)) else None

    def _form(self) -> Form:
        if self.type == "array":
            return CommandEncoder(len(self.names))
        if self.type == "joint_trajectory":
            return point_form(self.names)
        return (position_form if self._positional else effort_form)(self.names)

    def _by_name(self, data: bytes) -> dict[str, float]:
        """Empty for a message that the driver would refuse, or that says where to go later."""
        if self.type == "array":
            numbers = decode_command(data)
            fits = len(numbers) == len(self.names)
            return dict(zip(self.names, numbers, strict=True)) if fits else {}
        if self.type == "joint_trajectory":
            trajectory = decode_trajectory(data)
            if refusal(trajectory, self.names) or not is_streamed(trajectory):
                return {}
            return dict(zip(trajectory.names, trajectory.points[0].positions, strict=True))
        return decode_positions(data) if self._positional else decode_efforts(data)


def _command_order(scenario: Scenario, ours: tuple[str, ...]) -> tuple[str, ...]:
    """Only the controlled joints will do: any other would get no command, and might fall."""
    theirs = scenario.driver.command_joints or ours
    if unknown := [name for name in theirs if name not in ours]:
        raise ScenarioError(
            f"{scenario.source}: driver.command_joints has {unknown[0]}, which is no controlled "
            f"joint. {suggest(unknown[0], ours)}"
        )
    if missing := [name for name in ours if name not in theirs]:
        raise ScenarioError(
            f"{scenario.source}: driver.command_joints lacks {', '.join(missing)}. List every "
            "controlled joint, in the order of the driver's controller."
        )
    return theirs
