"""Follows a path in configuration space, with the null space moved as the controller moves it.

`travel` is the arc length along the path. Below 0, and beyond its end, it is the height above it.
"""

import math

import numpy as np

from compliant_control.control.reference import posture as law
from compliant_control.control.task_space import (
    TaskSpace,
    fixed_rows,
    joint_motion,
    keep_null_part,
    make_task_space,
    update_kinematics,
)
from compliant_control.cspace.chain import place_tool
from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    Vec,
    assign,
    clip,
    cross,
    dot,
    invert,
    kernel,
    load,
    norm,
    perpendicular,
    store,
    tangent,
    unit,
)
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import Dynamics, make_dynamics
from compliant_control.model.inverse_kinematics import LEVER, TOLERANCE, usable_range
from compliant_control.task.path import HEADING, NORMAL, Path, derivatives, sample

FINEST = 0.0002
"""Metres, the least that the spacing is refined to."""
SMOOTH = 0.08
"""Radians between stations above which another is put between them."""
JUMP = 0.6
"""Radians between the finest stations at which the branch has ended."""
GRACE = 0.002
"""rad by which a joint that starts at the end of its usable range may pass it."""
POSTURE_STEP = 2.5
"""rad/m by which the null space follows the posture, at most, unless it leaves a singular pose."""
ORIGIN, AXIS, OUTWARD, JOINTS = 1, 4, 7, 10
"""The columns of a station, after its travel."""
NO_PATH = Path(
    rows=np.zeros((0, 9)),
    speed_limit=np.zeros(0),
    step=0.0,
    lap_length=0.0,
    length=0.0,
    acceleration=0.0,
)


class Walk(Struct):
    """Where the arm has got to, and the stations that it has just passed."""

    table: Matrix  # Of the `Chain`.
    lower: Array
    upper: Array
    preferred: Array  # The posture, or NaN.
    dynamics: Dynamics  # Only its kinematics, at the pose that is being tried.
    space: TaskSpace
    path: Path
    length: float = 0.0  # From this travel on, the tool rises.
    end: float = 0.0
    spacing: float = 0.0
    speed: float = 0.0  # m/s, by which the null space keeps time.
    travel: float = 0.0
    stride: float = 0.0  # The next step. It is 0 before the first station.
    blocked: bool = False
    q: Array
    posture: Array
    stations: Matrix
    most: int = 0  # Stations in one call.


def make_walk(arm: Arm, table: Matrix, room: int) -> Walk:
    """With room for so many stations."""
    lower, upper = usable_range(arm)
    return Walk(
        table=table,
        lower=lower,
        upper=upper,
        preferred=np.full(arm.size, np.nan) if arm.posture is None else arm.posture,
        dynamics=make_dynamics(arm)[0],
        space=make_task_space(arm),
        path=NO_PATH,
        q=np.zeros(arm.size),
        posture=np.zeros(arm.size),
        stations=np.zeros((room, JOINTS + arm.size)),
    )


@kernel
def advance(w: Walk) -> int:
    """Write the next stations, and return how many. The first is solved for from the guess `q`."""
    d = w.dynamics
    count = 0
    while count < w.most and not w.blocked and (w.stride == 0 or w.travel < w.end):
        first = w.stride == 0
        goal = w.travel if first else _next_travel(w)
        seconds = (goal - w.travel) / w.speed
        assign(d.q, w.q)
        urge = 0.0 if first else _move_null_space(w, goal - w.travel, seconds)
        step = 0.0 if _solve(w, goal, first, w.stations[count]) else math.inf
        for i in range(0 if first else len(w.q)):
            step = max(step, abs(d.q[i] - w.q[i]))
        if step > SMOOTH and goal - w.travel > FINEST:
            w.stride = (goal - w.travel) / 2
        elif step > JUMP:
            w.blocked = True
            w.travel = goal
        else:
            _accept(w, goal, first, urge, seconds)
            assign(w.stations[count, JOINTS:], w.q)
            count += 1
    return count


@kernel
def _next_travel(w: Walk) -> float:
    """Touchdown and lift-off each get a station."""
    stop = min(0.0 if w.travel < 0 else w.length if w.travel < w.length else w.end, w.end)
    steps = math.ceil((stop - w.travel) / w.stride - 1e-6)
    return stop if steps <= 1 else w.travel + (stop - w.travel) / steps


@kernel
def _accept(w: Walk, travel: float, first: bool, urge: float, seconds: float) -> None:
    most = (1 - urge) * law.SPEED * seconds
    for i, wanted in enumerate(w.preferred):
        moved = w.dynamics.q[i] - w.q[i]
        w.q[i] += moved
        if first or urge > 0:
            w.posture[i] = w.q[i]
        if not math.isnan(wanted):
            w.posture[i] += clip(wanted - w.posture[i], -most, most)
    w.stride = w.spacing if first else min(2 * w.stride, w.spacing)
    w.travel = travel


@kernel
def _move_null_space(w: Walk, distance: float, seconds: float) -> float:
    """Toward the posture, or away from a singular pose. It returns the urge to do the latter."""
    d = w.dynamics
    space = w.space
    if len(d.q) == fixed_rows(space):
        return 0.0
    place_tool(w.table, d)
    update_kinematics(space, d)
    pull = w.posture.copy()
    for i in range(len(pull)):
        pull[i] -= d.q[i]
    keep_null_part(space, pull)
    most = largest = POSTURE_STEP * distance
    for part in pull:
        largest = max(largest, abs(part))
    for i in range(len(pull)):
        d.q[i] += pull[i] * most / largest
    urge = law.urge_to_escape(space)
    if urge > 0:
        for i, climb in enumerate(law.escape(space, d)):
            d.q[i] += urge * law.ESCAPE_SPEED * seconds * climb
    return urge


@kernel
def _solve(w: Walk, travel: float, first: bool, station: Array) -> bool:
    """Damped least squares from `dynamics.q`, as in `inverse_kinematics.solve`.

    The first pose is sought within the joint limits. The law then moves on without heeding them.
    """
    d = w.dynamics
    s = clip(travel, 0.0, w.length)
    position, axis = sample(w.path, s)
    normal = unit(derivatives(w.path, s, NORMAL)[0], ZERO)
    position += abs(travel - s) * normal
    heading = derivatives(w.path, s, HEADING)[0] if w.path.holds_heading else ZERO
    station[0] = travel
    store(station, ORIGIN, position)
    store(station, AXIS, axis)
    store(station, OUTWARD, normal)
    for _ in range(60 if first else 25):
        excess = 0.0
        for i in range(len(d.q)):
            within = clip(d.q[i], w.lower[i], w.upper[i])
            if first:
                d.q[i] = within
            excess = max(excess, abs(d.q[i] - within))
        place_tool(w.table, d)
        shift = position - d.position
        turn = _turn(d, axis, heading) if len(w.space.jacobian) > 3 else ZERO
        size = dot(shift, shift) + LEVER**2 * dot(turn, turn)
        if size < TOLERANCE**2:
            return excess < GRACE
        _step(w, shift, turn, 0.1 * size + 1e-7, first)
    return False


@kernel
def _turn(d: Dynamics, axis: Vec, heading: Vec) -> Vec:
    x = load(d.rotation.T[0], 0)
    z = load(d.rotation.T[2], 0)
    tilt = math.atan2(norm(cross(z, axis)), dot(z, axis))
    wanted = tangent(heading, z)
    roll = math.atan2(dot(cross(x, wanted), z), dot(x, wanted)) if norm(wanted) > 1e-9 else 0.0
    return tilt * unit(cross(z, axis), perpendicular(z)) + roll * z


@kernel
def _step(w: Walk, shift: Vec, turn: Vec, damping: float, bounded: bool) -> None:
    """If `bounded`, a joint that is pulled against a limit takes no part."""
    d = w.dynamics
    space = w.space
    for i in range(len(d.q)):
        column = d.jacobian.T[i]
        pull = dot(load(column, 0), shift) + LEVER**2 * dot(load(column, 3), turn)
        stuck = d.q[i] <= w.lower[i] if pull < 0 else d.q[i] >= w.upper[i]
        if bounded and stuck and not d.in_joint_space:
            store(column, 0, ZERO)
            store(column, 3, ZERO)
    update_kinematics(space, d)
    for k in range(len(space.gram)):
        space.gram[k, k] += damping if k < 3 else damping / LEVER**2
        space.weights[k] = 1e-12
    invert(space.gram, space.weights, space.inverse_gram)
    motion = joint_motion(space, d, shift, turn)
    largest = 0.4
    for part in motion:
        largest = max(largest, abs(part))
    for i in range(len(d.q)):
        d.q[i] += motion[i] * 0.4 / largest
