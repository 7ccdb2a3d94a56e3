"""The obstacles around the arm: keeps the supervisor's copy current, and gets a way around them."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path as Folder
from typing import TYPE_CHECKING, Any

from compliant_control.applications.surface.inquiry import Inquiry
from compliant_control.applications.surface.setup import Planners, Setup
from compliant_control.control.arm_signals import ArmMode
from compliant_control.control.faults import OBSTACLE, POOR_FIT, UNREACHABLE
from compliant_control.control.planning import Plan, PlanRequest
from compliant_control.control.supervision.margin import Margin
from compliant_control.control.supervision.supervisor import ArmSupervisor
from compliant_control.errors import Refused
from compliant_control.kernels import Array, fields_of
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario.obstacles import MOST_OBSTACLES, Obstacle, Obstacles
from compliant_control.task.path import Path

if TYPE_CHECKING:
    from compliant_control.cspace.cover import Cover
    from compliant_control.cspace.planner import ObstaclePlanner


class Cell:
    """The obstacles by name, and the plan request that is open."""

    def __init__(self, setup: Setup, arm: Arm, supervisor: ArmSupervisor, mode: ArmMode) -> None:
        self.obstacles: dict[str, Obstacle] = {}
        self.plans_elsewhere = False
        """Whether a way around obstacles waits for `answer`, or is planned within a step."""
        self.all_elsewhere = False
        """The same for every way, and for the fit of a touch-off."""
        self.why_not = ""
        """Why the last plan failed."""
        self._arm = arm
        self._supervisor = supervisor
        self._mode = mode
        self._routes: Inquiry[PlanRequest, Plan] = Inquiry(mode, "route")
        self._culprit = ""
        self.turn_to(setup, Planners(setup, arm))
        if obstacles := setup.scenario.obstacles:
            self._place(obstacles, self.cover.margin(obstacles))

    @property
    def question(self) -> PlanRequest | None:
        """What waits for `answer`. Any thread may look."""
        return self._routes.question

    @property
    def planner(self) -> "ObstaclePlanner":
        """That of the present job."""
        return self.planners.among_obstacles

    @cached_property
    def cover(self) -> "Cover":
        """It is slow to import, and so is loaded only once there is an obstacle."""
        from compliant_control.cspace.cover import Cover

        return Cover(self._setup.scenario, self._arm)

    @property
    def detail(self) -> str:
        """What there is to add to the message of the latched fault."""
        if self._mode.fault == OBSTACLE and (name := self._culprit or self._nearest()):
            return f"The obstacle is {name}."
        return self.why_not if self._mode.fault in (UNREACHABLE, POOR_FIT) else ""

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
        margin = self.cover.margin(obstacles)
        return lambda: self._place(obstacles, margin)

    def turn_to(self, setup: Setup, planners: Planners) -> None:
        """Plan for another job from here on, with the margin that its speed takes."""
        self._setup = setup
        self.planners = planners
        self._place(self.obstacles, self._supervisor.monitor.margin)

    def plan(self, start: Array, path: Path) -> Work[Plan]:
        """The way to a path's start: from a planner here, or from whoever answers."""
        if not (self.obstacles or self.all_elsewhere):
            return (yield from self.planners.directly(start, path))
        bandwidth = self._supervisor.adaptation.goals.motion
        request = self._routes.put(
            lambda number: PlanRequest(number, start, fields_of(path), self.obstacles, bandwidth)
        )
        if not (self.plans_elsewhere or self.all_elsewhere):
            return self.planner.plan(request)
        return (yield from self._routes.wait(request)) or ""

    def answer(self, number: int, answer: Plan) -> None:
        """Hand in the plan for the question of that number."""
        self._routes.answer(number, answer)

    def forget(self) -> None:
        """A new start: what was asked and found before no longer matters."""
        self._routes.question = None
        self.why_not = self._culprit = ""

    def _place(self, obstacles: dict[str, Obstacle], margin: Margin) -> None:
        if self._mode.fault == OBSTACLE:
            self._culprit = self._culprit or self._nearest()
        if obstacles:
            from compliant_control.cspace.collision import total_margin

            margin.least = total_margin(self._setup.scenario)
        self.obstacles = obstacles
        self._supervisor.monitor.margin = margin
        self._supervisor.sequencer.may_rehearse = self._setup.has_headroom and not obstacles

    def _nearest(self) -> str:
        return dict(enumerate(self.obstacles)).get(self._supervisor.monitor.margin.nearest, "")
