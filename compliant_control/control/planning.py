"""What the controller asks of a planner, and what it gets back. All of it can be pickled."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from compliant_control.control.reference.joint_trajectory import MAX_WAYPOINTS, JointReference
from compliant_control.errors import Refused
from compliant_control.kernels import Array, Matrix
from compliant_control.scenario.obstacles import Obstacle


@dataclass(frozen=True)
class PlanRequest:
    """Asks for a trajectory from `start` to the hover point above the start of the path."""

    number: int
    start: Array
    path: dict[str, Any]
    """The fields of the task's Path."""
    obstacles: dict[str, Obstacle]
    bandwidth: float
    """That of the motion, on which the stopping distance depends."""


class JointTrajectory(NamedTuple):
    """Minimum-jerk legs between joint positions."""

    waypoints: Matrix
    durations: Array
    """Seconds for each leg."""
    overlaps: Array
    """Seconds by which each leg begins before the last has ended."""

    @staticmethod
    def stopping_at(waypoints: Any, durations: Any) -> "JointTrajectory":
        """One that rests at each waypoint."""
        return JointTrajectory(np.array(waypoints), np.array(durations), np.zeros(len(durations)))

    @property
    def arrivals(self) -> Array:
        """Seconds from the start to the end of each leg."""
        return np.cumsum(self.durations - self.overlaps)

    def install(self, reference: JointReference, here: Array) -> None:
        """Make it the one that the joints follow, from the positions `here`."""
        reference.count = count = len(self.waypoints)
        reference.leg = 0
        reference.waypoints[:count] = [here, *self.waypoints[1:]]
        reference.arrivals[1:count] = self.arrivals
        reference.overlaps[: count - 1] = self.overlaps
        reference.coasting[:] = 0.0


Plan = JointTrajectory | str
"""A trajectory, or a sentence that says why there is none."""


def to_request(number: int, answer: Plan) -> dict[str, Any]:
    """The value of a `route` request."""
    if isinstance(answer, str):
        return {"question": number, "why_not": answer}
    return {"question": number, **{key: part.tolist() for key, part in answer._asdict().items()}}


def from_request(value: Any, joints: int) -> tuple[int, Plan]:
    """The number and the answer in the value of a `route` request."""
    try:
        if "why_not" in value:
            return value["question"], str(value["why_not"])
        plan = JointTrajectory(*(np.array(value[key], float) for key in JointTrajectory._fields))
        legs = len(plan.durations)
        if (
            [part.shape for part in plan] == [(legs + 1, joints), (legs,), (legs,)]
            and 0 < legs < MAX_WAYPOINTS
            and all(np.isfinite(part).all() for part in plan)
            and plan.overlaps[0] == 0 == plan.overlaps.min()
            and (plan.durations > plan.overlaps).all()
        ):
            return value["question"], plan
    except (KeyError, TypeError, ValueError):
        pass
    raise Refused("The route is malformed. Pass on a planner's answer unchanged.")
