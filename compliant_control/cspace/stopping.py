"""The check's rule that the margin watched at run time lets the arm follow its course."""

from collections.abc import Iterator

import numpy as np

from compliant_control.control.gains import make_gains
from compliant_control.control.supervision.margin import smallest_gap, stopping_time
from compliant_control.cspace.course import Course
from compliant_control.cspace.cover import Cover
from compliant_control.cspace.findings import Finding, finding
from compliant_control.kernels import Matrix, bind
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import make_dynamics
from compliant_control.scenario import Scenario

BUFFER = 0.03
"""Metres beyond the margin that a plan keeps from obstacles, to stop in and round corners in."""
TRACKING = 0.003
"""Metres that are allowed for the arm to stray from its trajectory."""


class Stopping:
    """The margin to the scenario's obstacles, as the supervisor measures it."""

    def __init__(self, scenario: Scenario, arm: Arm) -> None:
        self._names = list(obstacles := scenario.obstacles or {})
        self._margin = margin = Cover(scenario, arm).margin(obstacles)
        self._state, self._evaluate = make_dynamics(arm)
        ahead = stopping_time(margin, make_gains(scenario).motion)
        self._gap = bind(smallest_gap, margin, self._state, ahead)

    def slacks(self, poses: Matrix, velocities: Matrix) -> Iterator[float]:
        """Metres beyond the margin in each state."""
        for q, v in zip(poses, velocities, strict=True):
            self._state.q[:] = q
            self._state.v[:] = v
            self._evaluate()
            yield self._gap() - self._margin.least

    def findings(self, course: Course, velocities: Matrix | None = None) -> list[Finding]:
        """The first place where the fault `obstacle` would latch, though nothing touches."""
        moving = np.zeros_like(course.q) if velocities is None else velocities
        for i, slack in enumerate(self.slacks(course.q, moving)):
            if slack < TRACKING:
                name = self._names[self._margin.nearest]
                what = f"the arm passes the obstacle {name} with too little room to stop"
                mend = f"Move the obstacle {name} or the path, or lower path.speed."
                return [finding("collision", course.place(i), what, mend)]
        return []
