"""A pinocchio model as a Hamiltonian system (3.10 to 3.13), in symbols.

p = M(q) q̇          H(q, p) = ½ pᵀM⁻¹p + V(q)
"""

from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.errors import CompliantControlError, suggest
from compliant_control.kernels import Array
from compliant_control.model.arm import joint_of
from compliant_control.theory.symbolic import (
    Formula,
    Function,
    Symbolic,
    Values,
    ca,
    symbols,
    trace,
)


class System:
    """A chain or tree of joints with one degree of freedom each; q holds angles and strokes.

    Its functions take numbers or symbols, so a constraint may be written with them.
    """

    def __init__(self, model: Any, rotor_inertia: Array | float = 0.0) -> None:
        self.model = model
        self.size = model.nv
        self.q = q = symbols("q", self.size)
        self.p = p = symbols("p", self.size)
        self.z = ca.vertcat(q, p)
        v = symbols("v", self.size)
        self._poses, twists = _kinematics(model, q)
        mass, potential = _energies(model, self._poses, twists)
        mass += np.diag(getattr(model, "armature", np.zeros(self.size)) + rotor_inertia)
        mass = ca.triu2symm(ca.triu(mass))
        velocity = ca.ldl_solve(p, *ca.ldl(ca.densify(mass), False))
        hamiltonian = ca.dot(p, velocity) / 2 + potential

        self.M = mass
        self.H_z = ca.gradient(hamiltonian, self.z).T
        self.mass = Formula([q], mass, axes=2)
        self.potential = Formula([q], potential, axes=0)
        self.hamiltonian = Formula([q, p], hamiltonian, axes=0)
        self.momentum = Formula([q, v], mass @ v)
        self.velocity = Formula([q, p], velocity)

    def position(self, frame: str, offset: Values = (0.0, 0.0, 0.0)) -> Formula:
        """x(q): where a point, given in a frame of the model, is in the root frame."""
        if not self.model.existFrame(frame):
            names = [known.name for known in self.model.frames]
            raise CompliantControlError(f"The model has no frame {frame}. {suggest(frame, names)}")
        found = next(known for known in self.model.frames if known.name == frame)
        rotation, origin = self._poses[joint_of(found)]
        in_joint = found.placement.act(np.array(offset, dtype=float))
        return Formula([self.q], origin + rotation @ in_joint)

    def surface(self, phi: Function) -> Formula:
        """The constraints Φ = (φ, φ̇) that m physical surfaces φ(q) = 0 amount to."""
        value = trace(phi, "The surface", self.q)
        rate = ca.jtimes(value, self.q, self.H_z[:, self.size :].T)
        return Formula([self.q, self.p], ca.vertcat(value, rate))


def _kinematics(model: Any, q: Symbolic) -> tuple[list[Any], list[Any]]:
    """Each joint's pose (R, x) and unit twist (velocity at x, angular velocity), in root axes."""
    poses = [(ca.SX.eye(3), ca.SX.zeros(3))]
    twists = [None]
    for joint in range(1, model.njoints):
        slide, turn = _joint_axis(model, joint)
        placement = model.jointPlacements[joint]
        angle = q[model.joints[joint].idx_v]
        rotation, origin = poses[model.parents[joint]]
        origin = origin + rotation @ placement.translation
        rotation = rotation @ placement.rotation
        twist: Any = rotation @ slide, rotation @ turn
        k = pin.skew(turn)
        rodrigues = ca.SX.eye(3) + ca.sin(angle) * ca.DM(k) + (1 - ca.cos(angle)) * ca.DM(k @ k)
        poses.append((rotation @ rodrigues, origin + angle * twist[0]))
        twists.append(twist)
    return poses, twists


def _joint_axis(model: Any, joint: int) -> tuple[Array, Array]:
    kind = model.joints[joint]
    if kind.nv != 1:
        raise CompliantControlError(
            f"Joint {model.names[joint]} has {kind.nv} degrees of freedom. The brackets need one "
            "coordinate a joint: lock it, or write it as revolute and prismatic joints."
        )
    jacobian = pin.computeJointJacobian(model, model.createData(), pin.neutral(model), joint)
    twist = jacobian.reshape(6, -1)[:, kind.idx_v]
    return twist[:3].copy(), twist[3:].copy()


def _energies(model: Any, poses: list[Any], twists: list[Any]) -> tuple[Symbolic, Symbolic]:
    """M = Σ m JᵥᵀJᵥ + J_ωᵀ I J_ω and V = −Σ m g·c, over the bodies."""
    mass = ca.SX(model.nv, model.nv)
    potential = ca.SX(0)
    for body in range(1, model.njoints):
        inertia = model.inertias[body]
        rotation, origin = poses[body]
        center = origin + rotation @ inertia.lever
        linear = ca.SX(3, model.nv)
        angular = ca.SX(3, model.nv)
        for joint in list(model.supports[body])[1:]:
            slide, turn = twists[joint]
            index = model.joints[joint].idx_v
            linear[:, index] = slide + ca.cross(turn, center - poses[joint][1])
            angular[:, index] = rotation.T @ turn
        mass += inertia.mass * linear.T @ linear + angular.T @ inertia.inertia @ angular
        potential -= inertia.mass * ca.dot(ca.SX(model.gravity.linear), center)
    return mass, potential
