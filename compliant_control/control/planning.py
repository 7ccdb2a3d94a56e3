"""What the controller asks of a planner, and what it gets back. All of it can be pickled."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, Protocol

import numpy as np

from compliant_control.control.joint_law import MAX_WAYPOINTS, JointReference
from compliant_control.control.margin import Margin
from compliant_control.errors import Refused
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import Obstacle
from compliant_control.task.surface import Surface


@dataclass(frozen=True)
class PlanRequest:
    number: int
    start: Array
    path: dict[str, Any]
    """The fields of the task's Path."""
    obstacles: dict[str, Obstacle]
    bandwidth: float
    """That of the motion, on which the stopping distance depends."""


class JointTrajectory(NamedTuple):
    waypoints: Matrix
    durations: Array
    """Seconds for each leg."""
    overlaps: Array
    """Seconds by which each leg begins before the last has ended."""

    @staticmethod
    def stopping_at(waypoints: Any, durations: Any) -> "JointTrajectory":
        return JointTrajectory(np.array(waypoints), np.array(durations), np.zeros(len(durations)))

    @property
    def arrivals(self) -> Array:
        return np.cumsum(self.durations - self.overlaps)

    def install(self, route: JointReference, here: Array) -> None:
        count = len(self.waypoints)
        route.waypoints[:count] = [here, *self.waypoints[1:]]
        route.arrivals[1:count], route.overlaps[: count - 1] = self.arrivals, self.overlaps
        route.coasting[:], route.count, route.leg = 0.0, count, 0


Plan = JointTrajectory | str
"""A way, or a sentence that says why there is none."""


class Planner(Protocol):
    def margin(self, obstacles: dict[str, Obstacle]) -> Margin:
        """What the kernel needs to watch these obstacles. Any thread may ask."""

    def plan(self, question: PlanRequest) -> Plan:
        """Slow. The same question always gets the same answer."""


def usual_planner(scenario: Scenario, arm: Arm, surface: Surface) -> Planner:
    """It lives in the layer above, and is loaded only once there is an obstacle."""
    return import_module("compliant_control.cspace.planner").ObstaclePlanner(scenario, arm, surface)


def to_request(number: int, answer: Plan) -> dict[str, Any]:
    """The value of a `route` request."""
    if isinstance(answer, str):
        return {"question": number, "why_not": answer}
    return {"question": number, **{key: part.tolist() for key, part in answer._asdict().items()}}


def from_request(value: Any, joints: int) -> tuple[int, Plan]:
    try:
        if "why_not" in value:
            return value["question"], str(value["why_not"])
        way = JointTrajectory(*(np.array(value[key], float) for key in JointTrajectory._fields))
        legs = len(way.durations)
        if (
            [part.shape for part in way] == [(legs + 1, joints), (legs,), (legs,)]
            and 0 < legs < MAX_WAYPOINTS
            and all(np.isfinite(part).all() for part in way)
            and way.overlaps[0] == 0 == way.overlaps.min()
            and (way.durations > way.overlaps).all()
        ):
            return value["question"], way
    except (KeyError, TypeError, ValueError):
        pass
    raise Refused("The route is malformed. Pass on a planner's answer unchanged.")
