"""The arm's forward kinematics as a table, for kernels and for many poses at once."""

import math

import numpy as np
import pinocchio as pin

from compliant_control.kernels import ZERO, Array, Matrix, Vec, cross, dot, kernel, load, store
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import Dynamics
from compliant_control.model.inverse_kinematics import LEVER

SLIDE = 12
TURN = 15
"""Columns after a joint's x, y, z and origin in its parent: the twist of its unit motion."""
RANK_POSES = 20
LOST = 1e-3
"""A singular value below this share of the largest is zero, but for a URDF's rounded angles."""


class Chain:
    """`table` has a row for each joint, and one for the tool."""

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._ranks: dict[bool, int] = {}
        data = arm.model.createData()
        pin.computeJointJacobians(arm.model, data, np.zeros(arm.size))
        joints = range(arm.size)
        twists = [pin.getJointJacobian(arm.model, data, i + 1, pin.LOCAL)[:, i] for i in joints]
        placements = [*list(arm.model.jointPlacements)[1:], arm.tool_in_joint]
        self._placements = np.array([placement.homogeneous for placement in placements])
        self._twists = np.array(twists)
        columns = self._placements[:, :3].swapaxes(1, 2).reshape(-1, 12)
        self.table = np.hstack([columns, np.vstack([self._twists, np.zeros(6)])])
        self._skews = np.zeros((arm.size, 4, 4))
        self._skews[:, :3, :3] = [pin.skew(twist[3:]) for twist in twists]

    def frames(self, q: Matrix) -> Array:
        """For each pose, those of the root, each joint and the tool, as 4 × 4 matrices."""
        angles = q[..., None, None]
        skews = self._skews
        motions = np.eye(4) + np.sin(angles) * skews + (1 - np.cos(angles)) * (skews @ skews)
        motions[..., :3, 3] = q[..., None] * self._twists[:, :3]
        steps = self._placements[:-1] @ motions
        frames = np.empty((len(q), self._arm.size + 2, 4, 4))
        frames[:, 0] = np.eye(4)
        for i in range(self._arm.size):
            frames[:, i + 1] = frames[:, i] @ steps[:, i]
        frames[:, -1] = frames[:, -2] @ self._placements[-1]
        return frames

    def jacobians(self, q: Matrix, holds_heading: bool) -> Array:
        """For each pose, the rows that the task fixes: position, the tool's axis, its heading."""
        if self._arm.in_joint_space:
            return np.tile(np.eye(3), (len(q), 1, 1))
        frames = self.frames(q)
        joints = frames[:, 1:-1, :3]
        slides = (joints[..., :3] @ self._twists[:, :3, None])[..., 0]
        turns = (joints[..., :3] @ self._twists[:, 3:, None])[..., 0]
        linear = slides + np.cross(turns, frames[:, -1:, :3, 3] - joints[..., 3])
        rows = np.concatenate([linear, LEVER * turns @ frames[:, -1, :3, :3]], axis=2)
        return np.array(rows.swapaxes(1, 2)[:, : 5 + holds_heading if self._arm.aligns_tool else 3])

    def rank(self, holds_heading: bool) -> int:
        """How many of those rows the joints can move in a usual pose. Some arms lack one in all."""
        if holds_heading not in self._ranks:
            draws = np.random.default_rng(0).uniform(-1.5, 1.5, (RANK_POSES, self._arm.size))
            values = np.linalg.svd(self.jacobians(draws, holds_heading), compute_uv=False)
            self._ranks[holds_heading] = int((values > LOST * values[:, :1]).sum(axis=1).max())
        return self._ranks[holds_heading]


@kernel
def place_tool(table: Matrix, d: Dynamics) -> None:
    """Write the tool's position, its rotation and its Jacobian at `d.q`."""
    if d.in_joint_space:
        d.position = load(d.q, 0)
        return
    axes = Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0)
    origin = ZERO
    for i in range(len(table)):
        row = table[i]
        origin += _in_root(axes, load(row, 9))
        axes = (
            _in_root(axes, load(row, 0)),
            _in_root(axes, load(row, 3)),
            _in_root(axes, load(row, 6)),
        )
        if i < len(d.q):
            slide = _in_root(axes, load(row, SLIDE))
            turn = _in_root(axes, load(row, TURN))
            store(d.jacobian.T[i], 0, slide + cross(origin, turn))
            store(d.jacobian.T[i], 3, turn)
            origin += d.q[i] * slide
            angle = d.q[i] * dot(turn, turn)
            c = math.cos(angle)
            s = math.sin(angle)
            axes = (
                _turned(axes[0], turn, c, s),
                _turned(axes[1], turn, c, s),
                _turned(axes[2], turn, c, s),
            )
    d.position = origin
    for k in range(3):
        store(d.rotation.T[k], 0, axes[k])
    for i in range(len(d.q)):
        column = d.jacobian.T[i]
        store(column, 0, load(column, 0) + cross(load(column, 3), origin))


@kernel
def _in_root(axes: tuple[Vec, Vec, Vec], v: Vec) -> Vec:
    return v.x * axes[0] + v.y * axes[1] + v.z * axes[2]


@kernel
def _turned(v: Vec, about: Vec, cosine: float, sine: float) -> Vec:
    return cosine * v + sine * cross(about, v) + (1 - cosine) * dot(about, v) * about
