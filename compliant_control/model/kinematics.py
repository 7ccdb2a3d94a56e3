"""The tool's pose and Jacobian at any joint positions, by a product of exponentials."""

import numpy as np

from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    Vec,
    as_vec,
    cross,
    kernel,
    load,
    norm,
    rotate,
    store,
)
from compliant_control.model.arm import Arm
from compliant_control.model.base import turned
from compliant_control.model.dynamics import Dynamics


class Chain(Struct):
    """The arm at q = 0, in the root frame."""

    twists: Matrix  # A row for each joint: its velocity at the root's origin, then its axis.
    tool_position: Vec
    tool_axes: Matrix  # As rows.
    turn: Matrix  # Room for the rotation of the links so far.


def make_chain(arm: Arm) -> Chain:
    """That of an arm."""
    pose, jacobian = arm.tool_pose_and_jacobian(np.zeros(arm.size))
    twists = jacobian.T.copy()
    twists[:, :3] -= np.cross(twists[:, 3:], pose.translation)
    return Chain(
        twists=twists,
        tool_position=as_vec(pose.translation),
        tool_axes=np.array(pose.rotation.T, order="C"),
        turn=np.eye(3),
    )


@kernel
def place_tool(chain: Chain, q: Array, d: Dynamics) -> None:
    """Write the `position`, `rotation` and `jacobian` of `d`, for the positions q."""
    turn = chain.turn
    turn.fill(0.0)
    for k in range(3):
        turn[k, k] = 1.0
    origin = ZERO
    for i, twist in enumerate(chain.twists):
        axis = rotate(turn, load(twist, 3))
        linear = rotate(turn, load(twist, 0)) + cross(origin, axis)
        store(d.jacobian.T[i], 0, linear)
        store(d.jacobian.T[i], 3, axis)
        if norm(axis) > 0.5:
            pivot = cross(axis, linear)
            origin = pivot + turned(origin - pivot, axis, q[i])
            for k in range(3):
                store(turn.T[k], 0, turned(load(turn.T[k], 0), axis, q[i]))
        else:
            origin = origin + q[i] * linear
    d.position = origin + rotate(turn, chain.tool_position)
    for k in range(3):
        store(d.rotation.T[k], 0, rotate(turn, load(chain.tool_axes[k], 0)))
    for column in d.jacobian.T:
        store(column, 0, load(column, 0) + cross(load(column, 3), d.position))
