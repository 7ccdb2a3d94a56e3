"""Why an arm cannot get to a place of a stroke: its reach, a joint's limit or a singular pose."""

from copy import copy

import numpy as np

from compliant_control.cspace.branches import candidates
from compliant_control.cspace.course import traced_length
from compliant_control.cspace.findings import ELSEWHERE, Finding, Which, finding
from compliant_control.kernels import ZERO, Array, as_vec, norm, unit
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import finish, solve_at, usable_range
from compliant_control.model.urdf import UNBOUNDED
from compliant_control.task.path import NORMAL, Path, derivatives, waypoint_at


def without_limits(arm: Arm) -> Arm:
    """The same arm, with joints that turn freely."""
    free = copy(arm)
    free.lower = np.full(arm.size, -UNBOUNDED)
    free.upper = np.full(arm.size, UNBOUNDED)
    return free


class Obstruction:
    """At one travel of a stroke."""

    def __init__(self, arm: Arm, path: Path, which: Which, travel: float) -> None:
        s = min(max(travel, 0.0), traced_length(path))
        height = abs(travel - s)
        normal = unit(derivatives(path, s, NORMAL)[0], ZERO)
        waypoint = waypoint_at(path, s)
        self._arm = arm
        self._laps = int(s / path.lap_length - 1e-9)
        self._goal = waypoint._replace(position=waypoint.position + height * normal)
        self._place = which.place(s, self._goal.position, waypoint.axis, normal, height)

    def from_anywhere(self, near: Array) -> Finding:
        """Where no pose at all was found."""
        if not (found := self._anyhow(near)):
            return self._out_of_reach()
        return self._past_limit(min(found, key=lambda q: self._excess(q).sum()))

    def after(self, last: Array) -> Finding:
        """Where the arm cannot go on from its last pose."""
        q = finish(solve_at(without_limits(self._arm), self._goal, last))
        if q is not None and self._excess(q).any():
            return self._past_limit(q)
        if q is None and not self._anyhow(last):
            return self._out_of_reach()
        what = "the arm meets a singular pose, and its joints would have to jump to go on"
        return finding("singularity", self._place, what, f"{ELSEWHERE}.")

    def _anyhow(self, near: Array) -> list[Array]:
        """Poses that would get there, if the joints had no limits."""
        free = without_limits(self._arm)
        free.posture = near
        return next(filter(None, candidates(free, self._goal)), [])

    def _excess(self, q: Array) -> Array:
        return np.abs(q - np.clip(q, *usable_range(self._arm)))

    def _past_limit(self, q: Array) -> Finding:
        i = int(self._excess(q).argmax())
        what = (
            f"{self._arm.chain[i]} would stand at {q[i]:.2f}, at or past an end of its range from "
            f"{self._arm.lower[i]:.2f} to {self._arm.upper[i]:.2f}"
        )
        mend = f"{ELSEWHERE}, or start from another pose."
        if self._laps > 0:
            mend = f"Lower path.laps to {self._laps}."
        elif self._goal.heading != ZERO:
            mend = f"{ELSEWHERE}, split the stroke, or change path.heading."
        return finding("joint_limit", self._place, what, mend)

    def _out_of_reach(self) -> Finding:
        away = norm(self._goal.position - as_vec(self._arm.joint_origins(self._arm.middle)[0]))
        what = f"the tool cannot get there, {away:.2f} m from the first joint"
        mend = "Move the surface and the path into reach (metres, in the URDF's root frame)"
        if self._arm.aligns_tool:
            what += ", with its axis as asked"
            mend += ", or change path.tilt"
        if self._place.height > 0:
            mend += ", or lower control.clearance"
        return finding("reach", self._place, what, f"{mend}.")
