"""Keeps the tool's place in the world while the base sways and the joint law runs.

Routes are planned for a base at rest. So the joint law is shown q + δ: the joints that would put
the tool where it is now, were the base at rest. δ is the damped least-squares solution, refined by
a step in each cycle. So near a singular pose the tool sways with the base, and no joint races.
"""

import numpy as np

from compliant_control.control.joint_law import JointReference
from compliant_control.control.task_space import TaskSpace, task_vector
from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    Vec,
    assign,
    clip,
    cross,
    invert,
    kernel,
    load,
    norm,
    rotate,
    times,
)
from compliant_control.model.base import Base, turned
from compliant_control.model.dynamics import Dynamics

DAMPING = 20.0
"""Over the task space's least J Jᵀ."""
LARGEST_SHIFT = 0.7
"""rad or m."""
FIRST_STEPS = 20


class Sway(Struct):
    shift: Array  # δ
    damped: Matrix
    inverse: Matrix
    widest: float = 0.0  # The farthest that the base has carried the tool's place, in metres.


def make_sway(space: TaskSpace) -> Sway:
    rows, joints = space.jacobian.shape
    return Sway(shift=np.zeros(joints), damped=np.eye(rows), inverse=np.eye(rows))


@kernel
def discount(
    sway: Sway, d: Dynamics, base: Base, space: TaskSpace, route: JointReference, jumped: bool
) -> None:
    """Write `steady_q` and `steady_v`. If the base's pose has `jumped`, the route jumps with it."""
    for i in range(len(space.gram)):
        assign(sway.damped[i], space.gram[i])
        sway.damped[i, i] += DAMPING * space.least_gram[i]
    invert(sway.damped, space.least_gram, sway.inverse)
    place = base.position + rotate(base.rotation, d.position)
    pointing = rotate(base.rotation, load(d.rotation.T[2], 0))
    sway.widest = max(sway.widest, norm(place - d.position))
    for _ in range(FIRST_STEPS if jumped else 1):
        x, z = _shifted_tool(d, sway.shift)
        miss = task_vector(space, d, place - x, cross(z, pointing))
        shift = _solve(sway, space, miss + times(space.jacobian, sway.shift))
        for i in range(len(shift)):
            new = clip(shift[i], -LARGEST_SHIFT, LARGEST_SHIFT) if abs(shift[i]) < 1e9 else 0.0
            for k in range(route.count if jumped else 0):
                route.waypoints[k, i] += new - sway.shift[i]
            sway.shift[i] = new
    rate = _solve(sway, space, task_vector(space, d, d.carried_velocity, d.carried_spin))
    for i in range(len(rate)):
        d.steady_q[i], d.steady_v[i] = d.q[i] + sway.shift[i], d.v[i] + rate[i]


@kernel
def _solve(sway: Sway, space: TaskSpace, motion: Array) -> Array:
    return times(space.jacobian.T, times(sway.inverse, motion))


@kernel
def _shifted_tool(d: Dynamics, shift: Array) -> tuple[Vec, Vec]:
    """The tool's position and axis at q + shift, from the joints' present axes."""
    x, z = d.position, load(d.rotation.T[2], 0)
    for i in range(len(shift) - 1, -1, -1):
        linear, axis = load(d.jacobian.T[i], 0), load(d.jacobian.T[i], 3)
        if norm(axis) > 0.5:
            pivot = d.position + cross(axis, linear)
            x, z = pivot + turned(x - pivot, axis, shift[i]), turned(z, axis, shift[i])
        else:
            x = x + shift[i] * linear
    return x, z
