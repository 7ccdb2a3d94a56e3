"""Base-motion compensation: keeps the tool's place in the world while the joint law runs.

Trajectories are planned for a base at rest. So the joint law is shown q + δ: the joints that put
the tool where it is now, were the base at rest. δ is the damped least-squares solution, refined by
a step in each cycle. So near a singular pose the tool sways with the base, and no joint races.
"""

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate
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
from compliant_control.model.base import turned
from compliant_control.model.dynamics import Dynamics, tool_axis

DAMPING = 20.0
"""Over the task space's least J Jᵀ."""
LARGEST_SHIFT = 0.7
"""rad or m, beyond which the tool moves with the base."""
FIRST_STEPS = 20
"""In which δ is found anew, once the base's pose has jumped."""


class BaseCompensation(Struct):
    """δ, and room for its solution."""

    shift: Array
    damped: Matrix
    inverse: Matrix


def make_base_compensation(space: TaskSpace) -> BaseCompensation:
    """For a base at rest."""
    rows, joints = space.jacobian.shape
    return BaseCompensation(shift=np.zeros(joints), damped=np.eye(rows), inverse=np.eye(rows))


@kernel
def compensate(c: BaseCompensation, estimate: ArmEstimate) -> None:
    """Write `steady_q` and `steady_v`, and how far the base has moved them."""
    d = estimate.dynamics
    space = estimate.space
    for i in range(len(space.gram)):
        assign(c.damped[i], space.gram[i])
        c.damped[i, i] += DAMPING * space.least_gram[i]
    invert(c.damped, space.least_gram, c.inverse)
    place = estimate.base.position + rotate(estimate.base.rotation, d.position)
    pointing = rotate(estimate.base.rotation, tool_axis(d))
    estimate.base_travel = max(estimate.base_travel, norm(place - d.position))
    assign(estimate.base_shift, c.shift)
    for _ in range(FIRST_STEPS if estimate.base_jumped else 1):
        x, z = _shifted_tool(d, c.shift)
        miss = task_vector(space, d, place - x, cross(z, pointing))
        for i, shift in enumerate(_solve(c, space, miss + times(space.jacobian, c.shift))):
            c.shift[i] = clip(shift, -LARGEST_SHIFT, LARGEST_SHIFT) if abs(shift) < 1e9 else 0.0
    rate = _solve(c, space, task_vector(space, d, d.carried_velocity, d.carried_spin))
    for i in range(len(rate)):
        estimate.base_shift[i] = c.shift[i] - estimate.base_shift[i]
        d.steady_q[i] = d.q[i] + c.shift[i]
        d.steady_v[i] = d.v[i] + rate[i]


@kernel
def _solve(c: BaseCompensation, space: TaskSpace, motion: Array) -> Array:
    return times(space.jacobian.T, times(c.inverse, motion))


@kernel
def _shifted_tool(d: Dynamics, shift: Array) -> tuple[Vec, Vec]:
    """The tool's position and axis at q + shift, from the joints' present axes."""
    x = d.position
    z = tool_axis(d)
    for i in range(len(shift) - 1, -1, -1):
        linear = load(d.jacobian.T[i], 0)
        axis = load(d.jacobian.T[i], 3)
        if norm(axis) > 0.5:
            pivot = d.position + cross(axis, linear)
            x = pivot + turned(x - pivot, axis, shift[i])
            z = turned(z, axis, shift[i])
        else:
            x = x + shift[i] * linear
    return x, z
