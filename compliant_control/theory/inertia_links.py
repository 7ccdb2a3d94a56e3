"""A serial chain in spatial algebra: all that the inertia algorithms know of an arm.

A motion is (linear, angular) and a force is (force, moment), each in the frame of its link.
pinocchio supplies the constants of the model. None of its algorithms is called.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, Matrix

SLIDING = ("JointModelPX", "JointModelPY", "JointModelPZ", "JointModelPrismaticUnaligned")
TURNING = ("JointModelRX", "JointModelRY", "JointModelRZ", "JointModelRevoluteUnaligned")


def skew(a: Array) -> Matrix:
    """The matrix of b ↦ a × b."""
    x, y, z = a.tolist()
    return np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])


def transform(rotation: Matrix, origin: Array) -> Matrix:
    """X, which takes motions into the frame at this pose. Xᵀ takes forces back."""
    x = np.zeros((6, 6))
    x[:3, :3] = x[3:, 3:] = rotation.T
    x[:3, 3:] = -rotation.T @ skew(origin)
    return x


@dataclass(frozen=True)
class Link:
    """A link, and the joint that carries it."""

    joint: str
    rotation: Matrix
    origin: Array
    """With `rotation`, the link's pose in its parent's frame when the joint is at zero."""
    axis: Array
    """s, the link's motion at unit joint speed."""
    inertia: Matrix
    """I, 6 × 6, about the link's origin."""
    rotor: float
    """The motor's inertia, reflected to the joint."""

    def pose(self, position: float) -> tuple[Matrix, Array]:
        """The rotation and the origin in the parent's frame, by Rodrigues' formula."""
        cross = skew(self.axis[3:])
        turn = np.eye(3) + np.sin(position) * cross + (1 - np.cos(position)) * cross @ cross
        return self.rotation @ turn, self.origin + self.rotation @ self.axis[:3] * position


def links_of(model: Any) -> list[Link]:
    """The links of a pinocchio model, from root to tip."""
    return [_link(model, index) for index in range(1, model.njoints)]


def poses(links: list[Link], q: Array) -> list[tuple[Matrix, Array]]:
    """Each link's rotation and origin in its parent's frame."""
    if np.shape(q) != (len(links),):
        raise CompliantControlError(
            f"q has the shape {np.shape(q)}. Give one position for each of the {len(links)} joints."
        )
    return [link.pose(position) for link, position in zip(links, q, strict=True)]


def transforms(links: list[Link], q: Array) -> list[Matrix]:
    """Xᵢ, from link i − 1 into link i."""
    return [transform(*pose) for pose in poses(links, q)]


def _link(model: Any, index: int) -> Link:
    joint = model.joints[index]
    name = model.names[index]
    if model.parents[index] != index - 1:
        raise CompliantControlError(
            f"The model branches at joint {name}, and the inertia algorithms take a serial chain. "
            "Lock the side branches with pinocchio.buildReducedModel."
        )
    if joint.shortname() not in SLIDING + TURNING:
        raise CompliantControlError(
            f"Joint {name} is a {joint.shortname()}. The inertia algorithms take revolute joints "
            "with limits, and prismatic joints."
        )
    body = model.inertias[index]
    lever = skew(body.lever)
    moment = body.mass * lever
    return Link(
        name,
        np.array(model.jointPlacements[index].rotation),
        np.array(model.jointPlacements[index].translation),
        np.array(joint.createData().S).reshape(6),
        np.block([[body.mass * np.eye(3), -moment], [moment, body.inertia - moment @ lever]]),
        float(model.armature[index - 1]),
    )
