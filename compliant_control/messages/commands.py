"""Torques in the message type and the joint order that a driver takes."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from compliant_control.errors import ScenarioError, suggest
from compliant_control.kernels import Array
from compliant_control.messages.cdr import (
    CommandEncoder,
    decode_command,
    decode_efforts,
    effort_form,
)
from compliant_control.scenario import Scenario


class CommandCodec:
    """On this side of `encode` and `decode`, torques are in the order of `joint_names`."""

    def __init__(self, scenario: Scenario, joint_names: Sequence[str]) -> None:
        self._ours = ours = tuple(joint_names)
        self.names = theirs = _command_order(scenario, ours)
        self.by_name = scenario.driver.command_type == "joint_state"
        encode = (effort_form(theirs) if self.by_name else CommandEncoder(len(ours))).fill
        order = np.array([ours.index(name) for name in theirs])
        self.encode: Callable[[Array], bytes] = (
            encode if theirs == ours else lambda torque: encode(torque[order])
        )

    def decode(self, data: bytes) -> list[float] | None:
        """The torques, or None unless the command has a finite one for each joint."""
        if self.by_name:
            efforts = decode_efforts(data)
        else:
            numbers = decode_command(data)
            if len(numbers) != len(self.names):
                return None
            efforts = dict(zip(self.names, numbers, strict=True))
        torque = [efforts.get(name, math.nan) for name in self._ours]
        return torque if math.isfinite(sum(torque)) else None


def _command_order(scenario: Scenario, ours: tuple[str, ...]) -> tuple[str, ...]:
    """Only the controlled joints will do: any other would get no torque, and fall."""
    theirs = scenario.driver.command_joints or ours
    if unknown := [name for name in theirs if name not in ours]:
        raise ScenarioError(
            f"{scenario.source}: driver.command_joints has {unknown[0]}, which is no controlled "
            f"joint. {suggest(unknown[0], ours)}"
        )
    if missing := [name for name in ours if name not in theirs]:
        raise ScenarioError(
            f"{scenario.source}: driver.command_joints lacks {', '.join(missing)}. List every "
            "controlled joint, in the order of the driver's effort controller."
        )
    return theirs
