"""The rules that a course must keep. Each names the place where it is broken worst."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from compliant_control.control.supervision.monitor import LIMIT_AHEAD
from compliant_control.cspace.collision import WORKPIECE, Collision, Proximity
from compliant_control.cspace.course import Course, traced_length
from compliant_control.cspace.demands import Demands
from compliant_control.cspace.findings import ELSEWHERE, Finding, finding, mm
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.task.path import Path

USABLE = 0.95
"""The fraction of a speed or torque limit that the task may take. The rest is for feedback."""
ILL_CONDITIONED = 50.0
"""The Jacobian's condition number above which tracking suffers, and the check warns."""
SINGULAR = 1000.0
"""That above which the task is refused."""


def speeds(arm: Arm, demands: Demands, cruise: float, tool_limit: float) -> Iterator[Finding]:
    """The joints, and the tool, that would move too fast."""
    names = [*arm.chain, "the tool"]
    units = [*np.where(arm.revolute, "rad/s", "m/s"), "m/s"]
    limits = np.append(arm.speed_limit, tool_limit)
    needed = np.column_stack([np.abs(demands.velocities), demands.tool_speeds])
    for i, at in _beyond(needed, limits):
        what = f"{names[i]} moves at {_of(needed[at, i], limits[i], units[i])}"
        slower = 0.9 * cruise * (limits / needed.max(axis=0).clip(1e-9)).min()
        key = "limits.joint_speed" if i < arm.size else "limits.speed"
        mend = f"Lower path.speed to {slower:.2g} m/s or less, or raise {key}."
        yield finding("speed", demands.stations.place(at), what, mend)


def torques(arm: Arm, demands: Demands) -> Iterator[Finding]:
    """The joints that would need too much torque."""
    for i, at in _beyond(demands.torques, arm.torque_limit):
        unit = "N·m" if arm.revolute[i] else "N"
        what = f"{arm.chain[i]} needs {_of(demands.torques[at, i], arm.torque_limit[i], unit)}"
        mend = "Lower force.target or path.speed, bring the work closer, or raise limits.torque."
        if demands.unloaded[at, i] > USABLE * arm.torque_limit[i]:
            mend = (
                "The arm's weight alone is too much. Bring the work closer, or check "
                "limits.torque and robot.payload_mass."
            )
        yield finding("torque", demands.stations.place(at), what, mend)


def braking(arm: Arm, demands: Demands) -> Iterator[Finding]:
    """Joints that come too fast at a limit to brake."""
    ahead = demands.stations.q + LIMIT_AHEAD * demands.velocities
    for i, at in _beyond(USABLE * np.abs(ahead - arm.middle), (arm.upper - arm.lower) / 2):
        what = f"{arm.chain[i]} nears the end of its range too fast to brake"
        mend = f"{ELSEWHERE}, or lower path.speed."
        yield finding("joint_limit", demands.stations.place(at), what, mend)


def winding(arm: Arm, path: Path, sliding: Course) -> Iterator[Finding]:
    """Joints that wind further with every lap, and run out in one that was not traced."""
    lap = sliding[sliding.s <= path.lap_length]
    turns_back = len(path.rows) - 3 > 1.5 * path.lap_length / path.step
    if traced_length(path) == path.length or turns_back:
        return
    q = lap.q
    for i in np.flatnonzero(arm.revolute & (np.abs(q[-1] - q[0]) > 1.5 * np.pi)).tolist():
        left = arm.upper[i] - q[:, i].max() if q[-1, i] > q[0, i] else q[:, i].min() - arm.lower[i]
        if (laps := 1 + USABLE * left / (2 * np.pi)) < path.length / path.lap_length:
            what = f"{arm.chain[i]} turns once more with every lap, and runs out of range"
            place = replace(lap.place(-1), s=laps * path.lap_length)
            yield finding("joint_limit", place, what, f"Lower path.laps to {int(laps)}.")


def unallowable(course: Course) -> Any:
    """The constraint is allowable where the joints can move the tool across it: nᵀJ ≠ 0."""
    across = np.linalg.norm(np.einsum("ni,nij->nj", course.normals, course.jacobians), axis=1)
    return SINGULAR * across < np.linalg.norm(course.jacobians, axis=(1, 2))


def singularities(course: Course) -> list[Finding]:
    """Where the arm is singular, or passes a singular pose."""
    mend = f"{ELSEWHERE}, away from where the arm is stretched or two of its axes line up."
    kappa = course.conditions
    if (stuck := unallowable(course)).any():
        at = stuck.argmax()
        what = "the constraint is not allowable, as no joint moves the tool along the normal"
    elif kappa.max() > SINGULAR:
        at = kappa.argmax()
        what = f"the arm is singular, with a condition number of {kappa.max():.3g}"
    elif course.crossings.any():
        at = course.crossings.argmax()
        what = "the arm passes a singular pose"
    else:
        return []
    return [finding("singularity", course.place(at), what, mend)]


def ill_conditioning(course: Course) -> Iterator[Finding]:
    """A warning, if the arm comes near a singular pose."""
    kappa = course.conditions
    if kappa.max() > ILL_CONDITIONED:
        what = f"the Jacobian's condition number is {kappa.max():.0f}, over {ILL_CONDITIONED:.0f}"
        mend = f"{ELSEWHERE} to track better there."
        yield finding("singularity", course.place(int(kappa.argmax())), what, mend)


def collisions(collision: Collision, course: Course) -> Iterator[Finding]:
    """One finding for each thing that is hit, where that begins."""
    clearances = collision.along(course.q)
    hits: dict[str, list[tuple[int, Proximity]]] = {}
    for pair in np.flatnonzero((clearances < 0).any(axis=0)).tolist():
        near = collision.proximity(pair, clearances[:, pair].min())
        hits.setdefault("" if near.other.body else near.other.name, []).append((pair, near))
    for found in hits.values():
        deepest = min((near for _, near in found), key=lambda near: near.clearance)
        pairs = [pair for pair, near in found if near.part.name == deepest.part.name]
        rows = np.flatnonzero((clearances[:, pairs] < 0).any(axis=1))
        first = course.place(rows[0])
        strokes = np.array([which.stroke for which in course.which[rows]])
        end = course.s[rows[strokes == first.stroke][-1]]
        until = f", until {end:.3f} m along" if end > first.s else ""
        if more := len(set(strokes.tolist())) - 1:
            until += f", and in {more} more stroke{'s' * (more > 1)}"
        yield finding("collision", first, too_near(deepest) + until, make_room(deepest))


def too_near(near: Proximity) -> str:
    """The words for a pair that touches, or is within its margin."""
    if near.distance <= 0:
        return f"{near.part.name} hits {near.other.name}"
    return (
        f"{near.part.name} comes within {mm(near.distance)} of {near.other.name}, inside the "
        f"margin of {mm(near.margin)}"
    )


def make_room(near: Proximity) -> str:
    """What would part them."""
    if near.other.body or near.other.name == WORKPIECE:
        mend = f"{ELSEWHERE}, or use a longer tool or another robot.posture"
    else:
        mend = f"Move {near.other.name} or the path"
    return f"{mend}, or lower the margins." if near.distance > 0 else f"{mend}."


def _beyond(needed: Array, limits: Array) -> Iterator[tuple[int, int]]:
    """Each column that passes its usable limit, with the row where it is largest."""
    for i in np.flatnonzero(needed.max(axis=0) > USABLE * limits).tolist():
        yield i, int(needed[:, i].argmax())


def _of(needed: float, limit: float, unit: str) -> str:
    return f"{needed:.3g} {unit}, {needed / limit:.0%} of its limit of {limit:.3g}"
