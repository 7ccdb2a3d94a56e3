"""The part's frame, in which a scenario gives its surface and its paths."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Matrix
from compliant_control.model.arm import Arm, UnknownFrame
from compliant_control.recent import Recent
from compliant_control.scenario import Scenario, task

PLACES = ("point", "center", "position")
DIRECTIONS = ("normal", "axis", "facing", "approach", "direction")
"""The settings of any surface that move with the part, and those that only turn with it."""

_arms: Recent[Arm] = Recent(1)


def arm_of(scenario: Scenario) -> Arm:
    """Its arm, which is loaded once for all its jobs. It is shared: ask it `for_job` to move it."""
    urdf = scenario.robot.urdf
    version = urdf.stat().st_mtime_ns if urdf and urdf.exists() else None
    key = scenario.robot, scenario.limits, scenario.tool, scenario.description, version
    return _arms.get(key, lambda: Arm(scenario))


@dataclass(frozen=True)
class PartFrame:
    """Each method takes one vector, or one a row."""

    settings: task.PartSettings
    """In the root frame."""

    @staticmethod
    def of(scenario: Scenario) -> "PartFrame":
        """That of its part. Raises ScenarioError if `part.frame` is not fixed to the root."""
        part = scenario.part
        if part.frame is None:
            return PartFrame(part)
        try:
            pose = arm_of(scenario).frame_in_root(part.frame)
        except UnknownFrame as error:
            raise ScenarioError(
                f"{scenario.source}: part.frame: {error} A frame that only TF knows can be given "
                "in a job that is sent to the node."
            ) from None
        return PartFrame(part).moved(pose)

    @staticmethod
    def at(pose: Any) -> "PartFrame":
        """That at a pinocchio SE3."""
        rpy = tuple(pin.rpy.matrixToRpy(pose.rotation).tolist())
        return PartFrame(task.PartSettings(position=tuple(pose.translation.tolist()), rpy=rpy))

    @property
    def pose(self) -> Any:
        """As a pinocchio SE3."""
        return pin.SE3(self.rotation, np.array(self.settings.position))

    def moved(self, motion: Any) -> "PartFrame":
        """Carried along by an SE3."""
        return PartFrame.at(motion * self.pose)

    @property
    def rotation(self) -> Matrix:
        """The part's axes in the root frame, as columns."""
        return np.array(pin.rpy.rpyToMatrix(*self.settings.rpy))

    def directions(self, in_part: Any) -> Matrix:
        """In the root frame."""
        return np.asarray(in_part, float) @ self.rotation.T

    def points(self, in_part: Any) -> Matrix:
        """In the root frame."""
        return self.directions(in_part) + self.settings.position

    def points_in_part(self, in_root: Any) -> Matrix:
        """The inverse of `points`."""
        return (np.asarray(in_root, float) - self.settings.position) @ self.rotation

    def facing(self, surface: Any, given: task.Point | None = None) -> Matrix:
        """From the part to the tool: as `given`, or as a surface in the root frame suggests."""
        if given:
            return self.directions(given)
        if isinstance(surface, task.Plane):
            return np.array(surface.normal)
        if isinstance(surface, task.Unknown):
            return -np.array(surface.approach)
        return np.array(getattr(surface, "facing", None) or self.directions(task.UP))

    def surface(self, in_part: Any) -> Any:
        """A surface's settings, as they would be given in the root frame."""
        if self.settings == task.PartSettings():
            return in_part
        moved: dict[str, Any] = {}
        for names, move in ((PLACES, self.points), (DIRECTIONS, self.directions)):
            given = (name for name in names if getattr(in_part, name, None) is not None)
            moved |= {name: tuple(move(getattr(in_part, name)).tolist()) for name in given}
        if isinstance(in_part, task.Mesh):
            turn = self.rotation @ pin.rpy.rpyToMatrix(*in_part.rpy)
            moved["rpy"] = tuple(pin.rpy.matrixToRpy(turn).tolist())
        return replace(in_part, **moved)
