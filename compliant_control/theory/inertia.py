"""Four ways to the joint-space inertia M(q), and a recursion for the operational-space inertia.

Link i has the spatial inertia Iᵢ and the joint axis sᵢ, and Xᵢ takes motions from link i − 1 into
it. Its Jacobian is Jᵢ = [Xᵢ Jᵢ₋₁, sᵢ], so the kinetic energy gives M = Σ Jᵢᵀ Iᵢ Jᵢ. The four
methods are four orders in which to take that sum.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, Matrix
from compliant_control.theory.inertia_links import Link, poses, skew, transform, transforms


def structurally_recursive(links: list[Link], q: Array) -> Matrix:
    """Grow the arm link by link: Mᵢ is Mᵢ₋₁, bordered with zeros, plus Jᵢᵀ Iᵢ Jᵢ. O(n³)."""
    mass = _rotors(links)
    for i, jacobian in enumerate(_jacobians(links, transforms(links, q))):
        mass[: i + 1, : i + 1] += jacobian.T @ links[i].inertia @ jacobian
    return mass


def inertia_projection(links: list[Link], q: Array) -> Matrix:
    """Each element by itself: Mᵢⱼ = Σ Jₖ[i]ᵀ Iₖ Jₖ[j], over the links k that both move. O(n³)."""
    n = len(links)
    columns, momenta = np.zeros((2, n, n, 6))  # By joint, then by link.
    for k, jacobian in enumerate(_jacobians(links, transforms(links, q))):
        columns[: k + 1, k] = jacobian.T
        momenta[: k + 1, k] = jacobian.T @ links[k].inertia
    mass = _rotors(links)
    for i in range(n):
        for j in range(i + 1):
            mass[i, j] += np.vdot(columns[i, i:], momenta[j, i:])
    return _mirrored(mass)


def modified_composite_rigid_body(links: list[Link], q: Array) -> Matrix:
    """Weld links i to n into one body Kᵢ: row i of M is sᵢᵀ Kᵢ Jᵢ. O(n²).

    Kᵢ is kept as a mass, a first moment and a 3 × 3 inertia, and moved by the parallel-axis rule.
    """
    placed = poses(links, q)
    forces = np.zeros((len(links), 6))
    total = 0.0
    moment, inertia = np.zeros((2, 3, 3))  # The moment as skew(m c).
    for i, link in reversed(list(enumerate(links))):
        total += link.inertia[0, 0]
        moment += link.inertia[3:, :3]
        inertia += link.inertia[3:, 3:]
        linear, angular = link.axis.reshape(2, 3)
        forces[i, :3] = total * linear - moment @ angular
        forces[i, 3:] = moment @ linear + inertia @ angular
        rotation, origin = placed[i]
        shift = skew(origin)
        turned = rotation @ moment @ rotation.T
        moment = turned + total * shift
        inertia = rotation @ inertia @ rotation.T - turned @ shift - shift @ moment
    mass = _rotors(links)
    for i, jacobian in enumerate(_jacobians(links, (transform(*pose) for pose in placed))):
        mass[i, : i + 1] += forces[i] @ jacobian
    return _mirrored(mass)


def spatial_composite_rigid_body(links: list[Link], q: Array) -> Matrix:
    """One sweep inwards, with no Jacobian: Kᵢ₋₁ = Iᵢ₋₁ + Xᵢᵀ Kᵢ Xᵢ. O(n²).

    The force Kᵢ sᵢ accelerates joint i alone. Each joint nearer the root bears its own part of it.
    """
    mass = _rotors(links)
    composite = np.zeros((6, 6))
    forces = np.zeros((len(links), 6))
    for i, x in reversed(list(enumerate(transforms(links, q)))):
        composite += links[i].inertia
        forces[i] = composite @ links[i].axis
        mass[i:, i] += forces[i:] @ links[i].axis
        forces[i:] = forces[i:] @ x
        composite = x.T @ composite @ x
    return _mirrored(mass)


def inverse_operational_inertia(links: list[Link], q: Array) -> Matrix:
    """Ω = J M⁻¹ Jᵀ in the last link's frame, without M or J. O(n).

    The arm grows link by link from the fixed base, whose Ω is zero. With Ω' = X Ωᵢ₋₁ Xᵀ,
    d = sᵀ I s plus the rotor, and the articulated transform L = 1 − s sᵀ I / d across the joint,

        Ωᵢ = s sᵀ / d + L (1 + Ω' I L)⁻¹ Ω' Lᵀ
    """
    omega = np.zeros((6, 6))
    for link, x in zip(links, transforms(links, q), strict=True):
        joint_inertia = link.axis @ link.inertia @ link.axis + link.rotor
        if not joint_inertia > 0:
            raise CompliantControlError(
                f"The link of joint {link.joint} has no inertia about that joint, and the "
                "recursion divides by it. Give the link an inertia, or the joint an armature."
            )
        free = np.outer(link.axis, link.axis) / joint_inertia
        across = np.eye(6) - free @ link.inertia
        parent = x @ omega @ x.T
        loaded = np.linalg.solve(np.eye(6) + parent @ link.inertia @ across, parent)
        omega = free + across @ loaded @ across.T
    return omega


def operational_inertia(links: list[Link], q: Array) -> Matrix:
    """Λ = Ω⁻¹: the inertia that a force on the last link meets, in that link's frame."""
    omega = inverse_operational_inertia(links, q)
    if (rank := np.linalg.matrix_rank(omega, 1e-12 * np.trace(omega))) < 6:
        raise CompliantControlError(
            f"The last link can move in only {rank} of 6 directions at this q, so its inertia is "
            "infinite in the others. Use inverse_operational_inertia."
        )
    return np.asarray(np.linalg.inv(omega), dtype=float)


METHODS = (
    structurally_recursive,
    inertia_projection,
    modified_composite_rigid_body,
    spatial_composite_rigid_body,
)


def _jacobians(links: list[Link], into_links: Iterable[Matrix]) -> Iterator[Matrix]:
    jacobian = np.zeros((6, 0))
    for link, x in zip(links, into_links, strict=True):
        jacobian = np.column_stack([x @ jacobian, link.axis])
        yield jacobian


def _rotors(links: list[Link]) -> Matrix:
    return np.diag([link.rotor for link in links])


def _mirrored(lower: Matrix) -> Matrix:
    return lower + np.tril(lower, -1).T
