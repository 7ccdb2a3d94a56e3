"""Which of a touch-off's candidate points an arm probes with ease, all on one of its branches."""

from itertools import pairwise

import numpy as np

from compliant_control.kernels import Array, Matrix, as_vec
from compliant_control.model.inverse_kinematics import LEVER, finish, seeds, solve
from compliant_control.scenario import Scenario
from compliant_control.task.dropping import drop
from compliant_control.task.facets import Facets
from compliant_control.task.frame import arm_of

HOMES = 12
"""Candidates, from the middle outward, above which a first pose is sought,"""
SEEDS = 8
"""and the guesses for each."""
LEAST_ROOM = 0.15
"""The rad that each joint keeps from its limits."""
THICKNESS = 0.05
"""The radius that a link is taken to have, over the arm's reach. The check has the true shapes."""


class Reach:
    """The candidates have a row each, in the root frame. `home` is None if all are out of reach.

    `worst_condition` bounds the Jacobian's, at `home` and on the way from it to a probe.
    """

    def __init__(
        self,
        scenario: Scenario,
        leeway: float,
        worst_condition: float,
        facets: Facets | None,
        points: Matrix,
        normals: Matrix,
        axes: Matrix,
    ) -> None:
        self._arm = arm = arm_of(scenario).with_heading(False)
        self._facets = facets
        self._worst_condition = worst_condition
        self._rise = scenario.control.clearance + leeway
        standoff = scenario.tool_shape.standoff
        self._above = points + (standoff + self._rise) * normals
        self._below = points + (standoff - leeway) * normals
        self._axes = axes
        poses = np.hstack([points, LEVER * axes])
        inward = np.linalg.norm(poses - poses.mean(axis=0), axis=1).argsort()
        guesses = list(seeds(arm, arm.middle if arm.posture is None else arm.posture, SEEDS))
        tries = inward[:: max(len(inward) // HOMES, 1)]
        found = (self._pose(index, guess) for index in tries for guess in guesses)
        self.home = next((q for q in found if q is not None), None)

    def has(self, index: int) -> bool:
        """Whether the arm gets from `home` to that probe, and down through its range."""
        if self.home is None or (q := self._pose(index, self.home)) is None:
            return False
        return all(map(self._is_easy, np.linspace(self.home, q, 8)))

    def _pose(self, index: int, seed: Array) -> Array | None:
        axis = as_vec(self._axes[index])
        high = finish(solve(self._arm, as_vec(self._above[index]), axis, seed))
        if high is None or not (self._is_easy(high) and self._clears(high)):
            return None
        low = finish(solve(self._arm, as_vec(self._below[index]), axis, high))
        return high if low is not None and self._is_easy(low) else None

    def _is_easy(self, q: Array) -> bool:
        """Whether a pose is far from singular, and off the limits of the joints that it needs."""
        arm = self._arm
        pose, jacobian = arm.tool_pose_and_jacobian(q)
        rows = jacobian[:3]
        if arm.aligns_tool:
            rows = np.vstack([rows, LEVER * pose.rotation[:, :2].T @ jacobian[3:]])
        room = np.minimum(q - arm.lower, arm.upper - q) / np.minimum(arm.upper - arm.lower, 1.0)
        needed = np.abs(rows).max(axis=0) > 1e-6
        is_regular = np.linalg.cond(rows) < self._worst_condition
        return bool(is_regular and room[needed].min() > LEAST_ROOM)

    def _clears(self, q: Array) -> bool:
        """Whether the links, as sticks between the joints, keep off a mesh."""
        if self._facets is None:
            return True
        joints = self._arm.joint_origins(q)
        sticks = np.vstack([np.linspace(a, b, 8) for a, b in pairwise(joints)])
        gaps = np.linalg.norm(drop(self._facets, sticks)[0] - sticks, axis=1)
        return bool(gaps.min() > THICKNESS * self._arm.reach + self._rise)
