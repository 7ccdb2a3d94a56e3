"""The obstacles around the arm: keeps the kernel's copy current, and gets a way around them."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path as Folder
from typing import Any

from compliant_control.control.faults import OBSTACLE, UNREACHABLE
from compliant_control.control.margin import Margin
from compliant_control.control.planning import Plan, Planner, PlanRequest, usual_planner
from compliant_control.control.state import Core
from compliant_control.errors import Refused
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario
from compliant_control.scenario.obstacles import MOST_OBSTACLES, Obstacle, Obstacles
from compliant_control.task.path import Path


class Cell:
    def __init__(self, scenario: Scenario, arm: Arm, core: Core) -> None:
        self.obstacles: dict[str, Obstacle] = {}
        self.question: PlanRequest | None = None
        """What waits for `answer`. Any thread may look."""
        self.plans_elsewhere = False
        """Whether questions wait for `answer`, or go to the planner within a step."""
        self.why_not = ""
        """Why the last plan failed."""
        self._scenario, self._arm, self._core = scenario, arm, core
        self._asked, self._culprit = 0, ""
        self._answer: Plan | None = None
        if scenario.obstacles:
            self._place(scenario.obstacles, self.planner.margin(scenario.obstacles))

    @cached_property
    def planner(self) -> Planner:
        return usual_planner(self._scenario, self._arm, self._core.surface)

    @property
    def detail(self) -> str:
        """What there is to add to the message of the latched fault."""
        fault = self._core.progress.fault
        if fault == OBSTACLE and (name := self._culprit or self._nearest()):
            return f"The obstacle is {name}."
        return self.why_not if fault == UNREACHABLE else ""

    @staticmethod
    def check(changes: Any) -> dict[str, Obstacle]:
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

    def way_from(self, start: Array) -> Work[Plan]:
        """Ask the planner, and wait for it."""
        core = self._core
        path = {name: getattr(core.path, name) for name in Path.__annotations__}
        self._asked += 1
        question = PlanRequest(self._asked, start, path, self.obstacles, core.gain_goals.motion)
        if not self.plans_elsewhere:
            return self.planner.plan(question)
        self.question, self._answer = question, None
        while self._answer is None and not core.progress.fault:
            yield
        return self._answer or ""

    def answer(self, number: int, answer: Plan) -> None:
        if self.question is None or number != self.question.number:
            raise Refused("That route is not waited for any more.")
        self.question, self._answer = None, answer

    def forget(self) -> None:
        """A new start: what was asked and found before no longer matters."""
        self.question, self.why_not, self._culprit = None, "", ""

    def _place(self, obstacles: dict[str, Obstacle], margin: Margin) -> None:
        if self._core.progress.fault == OBSTACLE:
            self._culprit = self._culprit or self._nearest()
        self.obstacles, self._core.margin = obstacles, margin

    def _nearest(self) -> str:
        return dict(enumerate(self.obstacles)).get(self._core.margin.nearest, "")
