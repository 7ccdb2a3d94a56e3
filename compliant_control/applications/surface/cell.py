"""The obstacles around the arm: keeps the supervisor's copy current, and gets a way around them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path as Folder
from typing import TYPE_CHECKING, Any

import numpy as np

from compliant_control.control.arm_signals import ArmMode
from compliant_control.control.faults import OBSTACLE, UNREACHABLE
from compliant_control.control.planning import Plan, PlanRequest
from compliant_control.control.reference.rehearsal import RISE, STROKE
from compliant_control.control.supervision.margin import Margin
from compliant_control.control.supervision.supervisor import ArmSupervisor
from compliant_control.errors import Refused
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import MOST_OBSTACLES, Obstacle, Obstacles
from compliant_control.task.dropping import drop
from compliant_control.task.path import AXIS, NORMAL, Path, fields_of
from compliant_control.task.surface import MESH, Surface

if TYPE_CHECKING:
    from compliant_control.cspace.planner import ObstaclePlanner

MOST_SWING = 0.2
"""rad by which the normal may turn along the rehearsal."""


def has_headroom(scenario: Scenario, surface: Surface, path: Path) -> bool:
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


@dataclass
class Cell:
    """The obstacles by name, and the plan request that is open."""

    _scenario: Scenario
    _arm: Arm
    _surface: Surface
    _supervisor: ArmSupervisor
    _mode: ArmMode
    _has_headroom: bool
    """Whether the part leaves room for the rehearsal before the first approach."""
    obstacles: dict[str, Obstacle] = field(default_factory=dict)
    question: PlanRequest | None = None
    """What waits for `answer`. Any thread may look."""
    plans_elsewhere: bool = False
    """Whether questions wait for `answer`, or go to the planner within a step."""
    why_not: str = ""
    """Why the last plan failed."""
    _asked: int = 0
    _culprit: str = ""
    _answer: Plan | None = None

    def __post_init__(self) -> None:
        self._supervisor.sequencer.may_rehearse = self._has_headroom
        if obstacles := self._scenario.obstacles:
            self._place(obstacles, self.planner.margin(obstacles))

    @cached_property
    def planner(self) -> "ObstaclePlanner":
        """It is slow to import, and so is loaded only once there is an obstacle."""
        from compliant_control.cspace.planner import ObstaclePlanner

        return ObstaclePlanner(self._scenario, self._arm, self._surface)

    @property
    def detail(self) -> str:
        """What there is to add to the message of the latched fault."""
        if self._mode.fault == OBSTACLE and (name := self._culprit or self._nearest()):
            return f"The obstacle is {name}."
        return self.why_not if self._mode.fault == UNREACHABLE else ""

    @staticmethod
    def check(changes: Any) -> dict[str, Obstacle]:
        """The shapes among the changes. Raises Refused if one is malformed."""
        try:
            return Obstacles().parse(changes, Folder())
        except ValueError as error:
            raise Refused(f"The change of obstacles {error}") from None

    def prepare(self, changes: Any) -> Callable[[], None]:
        """Shapes by name, as in a scenario; None removes one. Slow, but the call is quick."""
        given = self.check(changes)
        kept = {name: shape for name, shape in self.obstacles.items() if name not in changes}
        if len(obstacles := kept | given) > MOST_OBSTACLES:
            raise Refused(f"That makes over {MOST_OBSTACLES} obstacles. Remove some first.")
        margin = self.planner.margin(obstacles)
        return lambda: self._place(obstacles, margin)

    def plan(self, start: Array, path: Path) -> Work[Plan]:
        """Ask the planner, and wait for it."""
        bandwidth = self._supervisor.adaptation.goals.motion
        self._asked += 1
        request = PlanRequest(self._asked, start, fields_of(path), self.obstacles, bandwidth)
        if not self.plans_elsewhere:
            return self.planner.plan(request)
        self._answer = None
        self.question = request
        while self._answer is None and not self._mode.fault:
            yield
        return self._answer or ""

    def answer(self, number: int, answer: Plan) -> None:
        """Hand in the plan for the question of that number."""
        if self.question is None or number != self.question.number:
            raise Refused("That route is not waited for any more.")
        self.question = None
        self._answer = answer

    def forget(self) -> None:
        """A new start: what was asked and found before no longer matters."""
        self.question = None
        self.why_not = self._culprit = ""

    def _place(self, obstacles: dict[str, Obstacle], margin: Margin) -> None:
        if self._mode.fault == OBSTACLE:
            self._culprit = self._culprit or self._nearest()
        self.obstacles = obstacles
        self._supervisor.monitor.margin = margin
        self._supervisor.sequencer.may_rehearse = self._has_headroom and not obstacles

    def _nearest(self) -> str:
        return dict(enumerate(self.obstacles)).get(self._supervisor.monitor.margin.nearest, "")
