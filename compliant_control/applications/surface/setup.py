"""A job as it is laid on its part, and the planners that take the arm to its strokes."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from compliant_control.control.planning import JointTrajectory, Plan
from compliant_control.control.reference.rehearsal import RISE, STROKE
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.job import plan_job
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario
from compliant_control.task.described import make_surface
from compliant_control.task.dropping import drop
from compliant_control.task.job import Job
from compliant_control.task.path import AXIS, NORMAL, Path
from compliant_control.task.surface import MESH, Surface

if TYPE_CHECKING:
    from compliant_control.cspace.planner import ObstaclePlanner

MOST_SWING = 0.2
"""rad by which the normal may turn along the rehearsal."""


@dataclass(frozen=True, eq=False)
class Setup:
    """All that is slow to work out about a job. It can be pickled."""

    scenario: Scenario
    surface: Surface
    job: Job
    has_headroom: bool
    """Whether the part leaves room for the rehearsal before the first approach."""

    @staticmethod
    def of(scenario: Scenario, arm: Arm) -> "Setup":
        """Raises ScenarioError if the job cannot be laid on its surface."""
        surface = make_surface(scenario)
        job = plan_job(scenario, arm.for_job(scenario), surface)
        return Setup(scenario, surface, job, _has_headroom(scenario, surface, job.strokes[0].path))


class Planners:
    """Those of one setup. Each is made when it is first needed."""

    def __init__(self, setup: Setup, arm: Arm) -> None:
        self._parts = setup.scenario, arm.for_job(setup.scenario), setup.surface

    @cached_property
    def direct(self) -> DirectPlanner:
        """For a cell with no obstacles."""
        return DirectPlanner.of(*self._parts)

    @cached_property
    def among_obstacles(self) -> "ObstaclePlanner":
        """It is slow to import."""
        from compliant_control.cspace.planner import ObstaclePlanner

        return ObstaclePlanner(*self._parts)

    def directly(self, start: Array, path: Path) -> Work[Plan]:
        """The way to a path's start, where there are no obstacles."""
        legs = yield from self.direct.plan(start, path)
        return JointTrajectory.stopping_at(*legs) if legs else ""


def _has_headroom(scenario: Scenario, surface: Surface, path: Path) -> bool:
    """Whether the rehearsal may run above the start of a path on a mesh.

    Over a tight bend it would swing the tool fast, and beside a wall a ball or a cutter may hit it.
    """
    if surface.kind != MESH:
        return True
    tool = scenario.tool_shape
    clearance = scenario.control.clearance
    rows = path.rows[1 : 2 + round(STROKE / path.step)]
    normals = rows[:, NORMAL:AXIS]
    if np.linalg.norm(np.diff(normals, axis=0), axis=1).sum() > MOST_SWING:
        return False
    places = np.vstack(
        [rows[:, :NORMAL] + (clearance + rise) * normals for rise in (0, min(RISE, clearance))]
    )
    room = np.linalg.norm(places - drop(surface.facets, places)[0], axis=1)
    return bool(tool.type == "disc" or room.min() > tool.radius + clearance / 2)
