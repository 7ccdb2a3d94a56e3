"""The rules that a course must keep. Each names the place where it is broken worst."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from compliant_control.control.supervision.monitor import LIMIT_AHEAD
from compliant_control.cspace.collision import WORKPIECE, Collision, Proximity
from compliant_control.cspace.course import ELSEWHERE, Station
from compliant_control.cspace.demands import Demands
from compliant_control.cspace.findings import Finding, Place, finding
from compliant_control.kernels import Array, as_vec
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.hollows import hollowness
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface, probe

USABLE = 0.95
"""The fraction of a speed or torque limit that the task may take. The rest is for feedback."""
ILL_CONDITIONED = 50.0
"""The Jacobian's condition number above which tracking suffers, and the check warns."""
SINGULAR = 1000.0
"""That above which the task is refused."""


def speeds(scenario: Scenario, arm: Arm, demands: Demands) -> Iterator[Finding]:
    """The joints, and the tool, that would move too fast."""
    names = [*arm.chain, "the tool"]
    units = [*np.where(arm.revolute, "rad/s", "m/s"), "m/s"]
    limits = np.append(arm.speed_limit, scenario.limits.speed)
    needed = np.column_stack([np.abs(demands.velocities), demands.tool_speeds])
    for i, at in _beyond(needed, limits):
        what = f"{names[i]} moves at {_of(needed[at, i], limits[i], units[i])}"
        slower = 0.9 * scenario.path.speed * (limits / needed.max(axis=0).clip(1e-9)).min()
        key = "limits.joint_speed" if i < arm.size else "limits.speed"
        mend = f"Lower path.speed to {slower:.2g} m/s or less, or raise {key}."
        yield finding("speed", demands.stations[at].place, what, mend)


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
        yield finding("torque", demands.stations[at].place, what, mend)


def joint_limits(arm: Arm, path: Path, demands: Demands) -> Iterator[Finding]:
    """Joints that come too fast at a limit to brake, or that wind further with every lap."""
    q = np.array([station.q for station in demands.stations])
    ahead = q + LIMIT_AHEAD * demands.velocities
    for i, at in _beyond(USABLE * np.abs(ahead - arm.middle), (arm.upper - arm.lower) / 2):
        what = f"{arm.chain[i]} nears the end of its range too fast to brake"
        mend = f"{ELSEWHERE}, or lower path.speed."
        yield finding("joint_limit", demands.stations[at].place, what, mend)
    first = demands.stations[0].place
    last = demands.stations[-1].place
    if last.s < path.lap_length or not np.allclose(first.point, last.point, atol=1e-4):
        return
    for i in np.flatnonzero(arm.revolute & (np.abs(q[-1] - q[0]) > 1.5 * np.pi)).tolist():
        left = arm.upper[i] - q[:, i].max() if q[-1, i] > q[0, i] else q[:, i].min() - arm.lower[i]
        if (laps := 1 + USABLE * left / (2 * np.pi)) < path.length / path.lap_length:
            what = f"{arm.chain[i]} turns once more with every lap, and runs out of range"
            place = Place(laps * path.lap_length, last.point)
            yield finding("joint_limit", place, what, f"Lower path.laps to {int(laps)}.")


def conditions(stations: list[Station]) -> Array:
    """κ(J) = σ_max / σ_min at each station."""
    values = np.linalg.svd([station.jacobian for station in stations], compute_uv=False)
    return values[:, 0] / np.maximum(values[:, -1], 1e-12)


def singularities(stations: list[Station]) -> list[Finding]:
    """The constraint is allowable where the joints can move the tool across it: nᵀJ ≠ 0."""
    mend = f"{ELSEWHERE}, away from where the arm is stretched or two of its axes line up."
    for station in stations:
        rows = station.jacobian[:3]
        if SINGULAR * np.linalg.norm(station.normal @ rows) < np.linalg.norm(rows):
            what = "the constraint is not allowable, as no joint moves the tool along the normal"
            return [finding("singularity", station.place, what, mend)]
    kappa = conditions(stations)
    if kappa.max() > SINGULAR:
        what = f"the arm is singular, with a condition number of {kappa.max():.3g}"
        return [finding("singularity", stations[kappa.argmax()].place, what, mend)]
    for before, after in pairwise(stations):
        if np.linalg.det(before.jacobian @ after.jacobian.T) < 0:
            return [finding("singularity", after.place, "the arm passes a singular pose", mend)]
    return []


def ill_conditioning(stations: list[Station]) -> Iterator[Finding]:
    """A warning, if the arm comes near a singular pose."""
    kappa = conditions(stations)
    if kappa.max() > ILL_CONDITIONED:
        what = f"the Jacobian's condition number is {kappa.max():.0f}, over {ILL_CONDITIONED:.0f}"
        mend = f"{ELSEWHERE} to track better there."
        yield finding("singularity", stations[kappa.argmax()].place, what, mend)


def curvature(scenario: Scenario, surface: Surface, places: list[Place]) -> list[Finding]:
    """The ball must fit every hollow, and have room to hover over both ends of the path."""
    radius = scenario.robot.tool_radius
    clearance = scenario.control.clearance
    hollows = hollowness(surface, np.array([place.point for place in places]))
    if radius * max(hollows) >= 1:
        tightest = 1 / max(hollows)
        what = f"the tool's radius of {_mm(radius)} does not fit a hollow of {_mm(tightest)}"
        mend = f"Use a robot.tool_radius below {tightest:.2g} m, or lead the path around it."
        return [finding("curvature", places[int(np.argmax(hollows))], what, mend)]
    for place in (places[0], places[-1]):
        point = as_vec(place.point)
        above = point + (radius + clearance) * probe(surface, point)[1]
        if probe(surface, above)[0] - radius < clearance / 2:
            what = f"the hollow leaves the tool no room to hover {_mm(clearance)} above it"
            return [finding("curvature", place, what, "Lower control.clearance.")]
    return []


def collisions(collision: Collision, stations: list[Station]) -> Iterator[Finding]:
    """One finding for each thing that is hit, where that begins."""
    hits: dict[str, list[tuple[Place, Proximity]]] = {}
    for station in stations:
        for near in collision.too_near(station.q):
            thing = "" if near.other.body else near.other.name
            hits.setdefault(thing, []).append((station.place, near))
    for found in hits.values():
        deepest = min((near for _, near in found), key=lambda near: near.clearance)
        places = [place for place, near in found if near.part.name == deepest.part.name]
        until = f", until {places[-1].s:.3f} m along" if places[-1].s > places[0].s else ""
        yield finding("collision", places[0], too_near(deepest) + until, _make_room(deepest))


def too_near(near: Proximity) -> str:
    """The words for a pair that touches, or is within its margin."""
    if near.distance <= 0:
        return f"{near.part.name} hits {near.other.name}"
    return (
        f"{near.part.name} comes within {_mm(near.distance)} of {near.other.name}, inside the "
        f"margin of {_mm(near.margin)}"
    )


def _make_room(near: Proximity) -> str:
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


def _mm(metres: float) -> str:
    return f"{1e3 * metres:.3g} mm"
